#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/trade/account.h"
#include "core/trade/pricing.h"

// Comparing the prices and share counts that a caller gives with the stored prices.
namespace ballast::trade {

/// The plain close, or for want of one the adjusted close.
[[nodiscard]] double close_of(const market::Row& row);

/// The checks of one asset. Each throws Refused, unless the account confirms the asset or it says otherwise. Every
/// price is in the unit of the stored ones. It refers to its arguments.
class PriceCheck {
 public:
  PriceCheck(const std::string& asset, const Account& account, const Pricing& pricing);

  /// What the holdings' own price should be near: the close on their date, the last close, or else the quote.
  [[nodiscard]] std::optional<double> reference() const;

  /// PRICE_MISMATCH, if the quote is further from the last close than the asset could have moved since.
  void check_quote(double price) const;

  /// `price` is the holding's own, or the one that its value implies. SPLIT_SUSPECTED if the shares may have been
  /// counted before a split, and PRICE_MISMATCH if the price is too far from the stored one.
  void check_holding(const Holding& holding, std::optional<double> price) const;

  /// The same for an open order, whose limit may lie further off.
  void check_open_order(const Holding& order, std::optional<double> price) const;

  /// PRICE_MISMATCH, confirmed or not, if a quote's or an open order's `price` is about a hundredfold from the last
  /// close. `minor_unit` is that of the listing's currency, and if it is empty nothing is checked.
  void check_unit(const Holding& row, std::string_view what, double price, std::string_view minor_unit) const;

  /// PRICE_MISMATCH, confirmed or not, if the `price` that a holding's value implies is about a hundredfold from the
  /// one that would value it: `quoted`, or else the last close.
  void check_worth(const Holding& holding, double price, std::optional<double> quoted) const;

 private:
  [[nodiscard]] std::optional<market::Row> row_of_holdings() const;
  [[nodiscard]] bool could_move(double from, double to, Days days, double least) const;
  [[nodiscard]] bool fits_price_before_alert(double price) const;
  void check_splits(const Holding& holding, std::optional<double> price, std::optional<Date> counted_on) const;
  [[noreturn]] void refuse(const std::string& given, const market::Row& row) const;

  const std::string& asset_;
  const Account& account_;
  Date as_of_;
  bool replay_;
  bool confirmed_;
  market::SeriesPtr series_;
  std::optional<market::Row> last_;
  std::optional<double> quote_;
};

}  // namespace ballast::trade
