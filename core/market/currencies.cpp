#include "core/market/currencies.h"

#include <algorithm>
#include <format>

#include "core/base/errors.h"
#include "core/base/text.h"

namespace ballast::market {
namespace {

using Asset = CurrencyEvidence::Asset;

bool is_declared(const Asset& asset) {
  return asset.series && !asset.series->info().currency.empty();
}

std::string known_currency(const Asset& asset) {
  return is_declared(asset) ? declared_unit(asset.series->info()).value().currency : asset.stated;
}

[[noreturn]] void refuse_undeclared(const Asset& asset, const std::string& doubt) {
  throw Refused("UNDECLARED_CURRENCY", "{} has no declared currency, and {}; {}", printable(asset.name), doubt,
                asset.series ? "declare the currency of each asset" : "give the currency of its quote")
      .with(asset.series ? "asset" : "quoted_asset", asset.name);
}

/// Collects the signs of which currencies a portfolio has, and refuses `subject` once they point to two.
class SingleCurrency {
 public:
  explicit SingleCurrency(const Asset& subject) : subject_(subject) {}

  void add(std::string_view currency, const std::string& sign) {
    if (currency.empty() || currency == currency_) return;
    if (!currency_.empty()) refuse_undeclared(subject_, std::format("{} while {}", sign_, sign));
    currency_ = currency;
    sign_ = sign;
  }

 private:
  const Asset& subject_;
  std::string currency_;
  std::string sign_;
};

std::string suffix_sign(const Asset& asset) {
  return std::format("the suffix of {} implies {}", printable(asset.name), currency_of_suffix(asset.name));
}

/// A name with no suffix may be listed anywhere, but by every vendor's convention it is American. So it is in doubt
/// beside the suffix of any other country, and beside holdings that state any other currency.
void check_bare_names(const CurrencyEvidence& evidence, const std::vector<const Asset*>& unknown) {
  const auto bare =
      std::ranges::find_if(unknown, [](const Asset* asset) { return currency_of_suffix(asset->name).empty(); });
  if (bare == unknown.end()) return;
  for (const Asset& asset : evidence.assets) {
    const std::string_view implied = currency_of_suffix(asset.name);
    if (!implied.empty() && implied != "USD") refuse_undeclared(**bare, suffix_sign(asset));
    if (!asset.stated.empty() && asset.stated != "USD" && !is_declared(asset))
      refuse_undeclared(**bare, std::format("{} is in {}", printable(asset.name), asset.stated));
  }
}

/// Throws unless the assets of unknown currency can only be in the one currency that the portfolio has.
void check_unknown(const CurrencyEvidence& evidence, const std::string& base, const std::vector<const Asset*>& unknown,
                   const std::map<std::string, const Asset*>& known) {
  const auto declared = std::ranges::find_if(evidence.assets, is_declared);
  const auto stored = std::ranges::find_if(unknown, [](const Asset* asset) { return asset->series != nullptr; });
  if (declared != evidence.assets.end() && stored != unknown.end())
    refuse_undeclared(**stored, std::format("{} is in {}", declared->name, printable(known_currency(*declared))));

  SingleCurrency single(*unknown.front());
  for (const auto& [currency, asset] : known)
    single.add(currency, std::format("{} is in {}", printable(asset->name), printable(currency)));
  for (const Asset* asset : unknown) {
    const std::string_view implied = currency_of_suffix(asset->name);
    if (!implied.empty()) single.add(implied, suffix_sign(*asset));
    // To name a base is to ask for returns in it, which is not to say that the prices are.
    if (implied.empty() && known.empty() && !base.empty())
      refuse_undeclared(*asset, "so it cannot be valued in " + base);
  }
  single.add(base, "the base currency is " + base);
  for (const std::string& currency : evidence.cash) single.add(currency, "there is cash in " + currency);
  check_bare_names(evidence, unknown);
}

}  // namespace

std::optional<PriceUnit> declared_unit(const SeriesInfo& info) {
  if (info.currency.empty()) return std::nullopt;
  return parse_price_unit(info.currency).value_or(PriceUnit{info.currency});
}

std::string parse_base_currency(std::string_view text) {
  if (text.empty()) return {};
  const std::optional<PriceUnit> unit = parse_price_unit(text);
  if (!unit || unit->size != 1) {
    throw InvalidInput("INVALID_CURRENCY", "the base currency is {}; it must be an ISO 4217 code, such as {}",
                       quote(text), unit ? unit->currency : "USD")
        .with("field", "currency");
  }
  return unit->currency;
}

Currencies settle_currencies(const CurrencyEvidence& evidence) {
  Currencies currencies{.base = parse_base_currency(evidence.base)};
  std::map<std::string, const Asset*> known;  // The first asset in each currency.
  std::vector<const Asset*> unknown;
  for (const Asset& asset : evidence.assets) {
    std::string currency = known_currency(asset);
    if (currency.empty()) unknown.push_back(&asset);
    if (currency.empty()) continue;
    if (!currencies.base.empty() && currency != currencies.base) currencies.foreign[asset.name] = currency;
    known.try_emplace(std::move(currency), &asset);
  }
  if (!unknown.empty() && !evidence.trust_undeclared) check_unknown(evidence, currencies.base, unknown, known);
  if (!currencies.base.empty() || known.empty()) return currencies;
  if (known.size() > 1) {
    const auto& [one, first] = *known.begin();
    const auto& [other, second] = *std::next(known.begin());
    throw Refused("MIXED_CURRENCIES",
                  "{} is in {} and {} is in {}, so the portfolio needs a base currency and exchange rates; say which "
                  "currency it is in",
                  printable(first->name), printable(one), printable(second->name), printable(other))
        .with("asset", second->name)
        .with("field", "currency");
  }
  currencies.base = known.begin()->first;
  return currencies;
}

Currencies settle_currencies(const std::vector<SeriesPtr>& assets, const std::string& base) {
  CurrencyEvidence evidence{.base = base};
  for (const SeriesPtr& series : assets) evidence.assets.push_back({series->name(), series});
  return settle_currencies(evidence);
}

}  // namespace ballast::market
