#include "core/base/currency.h"

#include <algorithm>
#include <array>
#include <utility>

namespace ballast {
namespace {

/// The codes in use, and those withdrawn since 1999 that histories of exchange rates still hold.
constexpr std::string_view kCodes =
    "AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BRL BSD BTN BWP BYN BZD CAD CDF CHF "
    "CLP CNH CNY COP CRC CUP CVE CYP CZK DJF DKK DOP DZD EEK EGP ERN ETB EUR FJD FKP GBP GEL GHS GIP GMD GNF GTQ GYD "
    "HKD HNL HRK HTG HUF IDR ILS INR IQD IRR ISK JMD JOD JPY KES KGS KHR KMF KRW KWD KYD KZT LAK LBP LKR LRD LSL LTL "
    "LVL LYD MAD MDL MGA MKD MMK MNT MOP MRU MTL MUR MVR MWK MXN MYR MZN NAD NGN NIO NOK NPR NZD OMR PAB PEN PGK PHP "
    "PKR PLN PYG QAR ROL RON RSD RUB RWF SAR SBD SCR SDG SEK SGD SIT SKK SLE SOS SRD SZL THB TJS TMT TND TOP TRL TRY "
    "TTD TWD TZS UAH UGX USD UYU UZS VES VND VUV WST XAF XCD XOF XPF YER ZAR ZMW ";

using Pair = std::pair<std::string_view, std::string_view>;

/// Each currency's usual name for its hundredth comes first.
constexpr std::array kHundredths = {Pair{"GBp", "GBP"}, Pair{"GBX", "GBP"}, Pair{"ZAc", "ZAR"}, Pair{"ZAC", "ZAR"},
                                    Pair{"ILA", "ILS"}};

/// Yahoo's suffixes, and Stooq's and Reuters' where they differ. Single letters that also name share classes are left
/// out.
constexpr std::array kSuffixes = {
    Pair{"EUR", " AS AT BE BR DE DU HE HM IR LS MC MI MU PA SG VI "},
    Pair{"GBP", " L UK "},
    Pair{"USD", " US OQ "},
    Pair{"CAD", " TO NE CN "},
    Pair{"CHF", " SW VX "},
    Pair{"JPY", " T JP "},
    Pair{"HKD", " HK "},
    Pair{"CNY", " SS SZ "},
    Pair{"INR", " NS BO "},
    Pair{"AUD", " AX "},
    Pair{"NZD", " NZ "},
    Pair{"KRW", " KS KQ "},
    Pair{"TWD", " TW TWO "},
    Pair{"SGD", " SI "},
    Pair{"SEK", " ST "},
    Pair{"NOK", " OL "},
    Pair{"DKK", " CO "},
    Pair{"PLN", " WA "},
    Pair{"CZK", " PR "},
    Pair{"HUF", " BD "},
    Pair{"TRY", " IS "},
    Pair{"ILS", " TA "},
    Pair{"ZAR", " JO "},
    Pair{"BRL", " SA "},
    Pair{"MXN", " MX "},
    Pair{"IDR", " JK "},
    Pair{"MYR", " KL "},
    Pair{"THB", " BK "},
    Pair{"SAR", " SR "},
};

std::string uppercase(std::string_view text) {
  std::string result(text);
  for (char& letter : result) letter = letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
  return result;
}

}  // namespace

std::optional<PriceUnit> parse_price_unit(std::string_view text) {
  if (text.size() != 3) return std::nullopt;
  std::string code = text == "GBp" ? "GBX" : uppercase(text);
  if (const auto* minor = std::ranges::find(kHundredths, code, &Pair::first); minor != kHundredths.end())
    return PriceUnit{std::string(minor->second), 0.01};
  if (kCodes.find(code + ' ') == std::string_view::npos) return std::nullopt;
  return PriceUnit{std::move(code)};
}

std::string_view minor_unit_of(std::string_view currency) {
  const auto* minor = std::ranges::find(kHundredths, currency, &Pair::second);
  return minor == kHundredths.end() ? std::string_view() : minor->first;
}

std::string_view currency_of_suffix(std::string_view asset) {
  const std::size_t dot = asset.rfind('.');
  if (dot == std::string_view::npos || dot == 0) return {};
  const std::string suffix = ' ' + uppercase(asset.substr(dot + 1)) + ' ';
  for (const auto& [currency, suffixes] : kSuffixes) {
    if (suffixes.find(suffix) != std::string_view::npos) return currency;
  }
  return {};
}

}  // namespace ballast
