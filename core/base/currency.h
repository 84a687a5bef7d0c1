#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace ballast {

/// The unit that a price is written in.
struct PriceUnit {
  std::string currency;  ///< An ISO 4217 code, in capitals.
  double size = 1;       ///< In that currency: 0.01 for pence.

  bool operator==(const PriceUnit&) const = default;
};

/// Reads an ISO 4217 code in any letter case, or an exchange's name for a minor unit: GBp and GBX are pence, ZAc and
/// ZAC South African cents, ILA agorot. Gives nothing for any other text.
[[nodiscard]] std::optional<PriceUnit> parse_price_unit(std::string_view text);

/// The name of the hundredth in which some exchanges quote this currency, such as GBp. Empty if there is none.
[[nodiscard]] std::string_view minor_unit_of(std::string_view currency);

/// The currency that a listing's exchange suffix implies, such as HKD for `0005.HK`. Empty if there is no known suffix.
/// It never implies a minor unit, since one exchange quotes in both.
[[nodiscard]] std::string_view currency_of_suffix(std::string_view asset);

}  // namespace ballast
