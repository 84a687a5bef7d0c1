// A price is believed if its log distance from the stored close is at most
//
//   least + s (kShock + kDrift sqrt(t)),
//
// where s is the asset's daily volatility over the last year and t the trading days between the two, at least one. For
// a stock with a volatility of 25% a year that is a fall of 17% in a day, and of 34% in a month.

#include "core/trade/price_check.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <numbers>

#include "core/base/currency.h"
#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/market/quality.h"

namespace ballast::trade {
namespace {

/// One piece of news, in daily deviations. With a day's drift it makes ten, which few earnings reports pass.
constexpr double kShock = 6;
/// The ordinary drift, in deviations of the time between.
constexpr double kDrift = 4;
/// Any asset may be this far off, for a dividend, a spread, or a close that has been adjusted since.
constexpr double kLeastMove = 0.03;
/// A limit is set away from the market on purpose, and the order may have been waiting for a month.
constexpr double kLeastLimitMove = 0.1;
constexpr Days kOrderAge{30};
/// Less than ln 10, so that a misplaced decimal point never passes.
constexpr double kMostMove = 2;
/// Stands for the volatility of an asset that has fewer than kFewestReturns: that of a volatile stock, 48% a year.
constexpr double kUnknownVolatility = 0.03;
constexpr int kFewestReturns = 10;
constexpr double kTradingDaysPerDay = 252.0 / 365;

/// Holdings with no date may have been exported this long before.
constexpr Days kUndatedAge{7};
/// With neither a date nor a quote, nothing else would show a split that the stored prices lack. So such a price may
/// differ by no more than this share from an adjusted close, and three times as much from a plain one.
constexpr double kSplitSuspicion = 0.1;
/// A month-end statement is in use until the next one arrives, up to half a month after its date.
constexpr Days kSplitWindow{45};

double daily_volatility(const market::Series& series, Date as_of) {
  double squares = 0;
  double days = 0;
  int count = 0;
  const std::span<const market::Row> rows = series.rows();
  for (std::size_t i = series.count_until(as_of); i > 1 && (days < 365 || count < kFewestReturns); --i) {
    const double log_return = series.log_returns()[i - 1];
    if (std::isnan(log_return)) continue;
    squares += log_return * log_return;
    days += static_cast<double>((rows[i - 1].date - rows[i - 2].date).count());
    ++count;
  }
  return count < kFewestReturns ? kUnknownVolatility : std::sqrt(squares / (days * kTradingDaysPerDay));
}

double log_distance(double one, double other) {
  return std::abs(std::log(one / other));
}

/// From 50 to 200, up or down, which allows for a price that has also halved or doubled.
bool is_hundredfold(double one, double other) {
  return std::abs(log_distance(one, other) - std::log(100)) <= std::numbers::ln2;
}

std::string describe_split(const market::Alert& split) {
  const std::string size =
      split.ratio < 1 ? std::format("{:.3g} for 1", 1 / split.ratio) : std::format("1 for {:.3g}", split.ratio);
  return split.date == split.until
             ? std::format("split {} on {}", size, to_string(split.date))
             : std::format("split {} between {} and {}", size, to_string(split.date), to_string(split.until));
}

}  // namespace

double close_of(const market::Row& row) {
  return std::isnan(row.close) ? row.adjusted : row.close;
}

PriceCheck::PriceCheck(const std::string& asset, const Account& account, const Pricing& pricing)
    : asset_(asset),
      account_(account),
      as_of_(pricing.as_of),
      replay_(pricing.replay),
      confirmed_(pricing.replay || account.confirmed_assets.contains(asset)),
      series_(pricing.series(asset)),
      last_(series_ ? series_->last_row(as_of_) : std::nullopt) {
  if (const auto given = account.quotes.find(asset); given != account.quotes.end()) quote_ = given->second;
}

std::optional<market::Row> PriceCheck::row_of_holdings() const {
  if (!last_ || !account_.holdings_date || *account_.holdings_date >= as_of_) return last_;
  return series_->last_row(*account_.holdings_date).value_or(*last_);
}

std::optional<double> PriceCheck::reference() const {
  const std::optional<market::Row> row = row_of_holdings();
  return row ? std::optional(close_of(*row)) : quote_;
}

bool PriceCheck::could_move(double from, double to, Days days, double least) const {
  const double distance = log_distance(to, from);
  if (distance <= least) return true;
  const double trading_days = std::max(1.0, std::abs(static_cast<double>(days.count())) * kTradingDaysPerDay);
  const double volatility = series_ ? daily_volatility(*series_, as_of_) : kUnknownVolatility;
  return distance <= std::min(kMostMove, least + volatility * (kShock + kDrift * std::sqrt(trading_days)));
}

void PriceCheck::refuse(const std::string& given, const market::Row& row) const {
  const char* kind = std::isnan(row.close) ? "adjusted close" : "close";
  throw Refused("PRICE_MISMATCH",
                "{}, but {} on {} is {:.6g}, which is further than it could have moved; it may have split or be in "
                "another unit, so correct one of them, or confirm the asset",
                given, last_ ? std::format("its stored {}", kind) : "its quote", to_string(row.date), close_of(row))
      .with("asset", asset_)
      .with("date", to_string(row.date));
}

// If the last close is itself suspect, a price may agree with the one before it.
bool PriceCheck::fits_price_before_alert(double price) const {
  const market::Alert* alert = market::quarantining_alert(*series_, as_of_);
  return alert != nullptr && last_ && alert->date == last_->date &&
         could_move(close_of(*last_) / alert->ratio, price, as_of_ - last_->date, kLeastMove);
}

void PriceCheck::check_quote(double price) const {
  if (confirmed_ || !last_) return;
  if (could_move(close_of(*last_), price, as_of_ - last_->date, kLeastMove) || fits_price_before_alert(price)) return;
  refuse(std::format("the quote for {} is {:.6g}", asset_, price), *last_);
}

void PriceCheck::check_unit(const Holding& row, std::string_view what, double price,
                            std::string_view minor_unit) const {
  if (replay_ || minor_unit.empty() || !last_) return;
  if (!is_hundredfold(price, close_of(*last_)) || fits_price_before_alert(price)) return;
  const std::string currency = parse_price_unit(minor_unit).value().currency;
  const bool is_lower = price < close_of(*last_);
  const std::string unit(is_lower ? std::string_view(currency) : minor_unit);
  throw Refused("PRICE_MISMATCH",
                "{}{} for {} is at {:.6g}{}{}, which is about {} its stored close of {:.6g} on {}; if it is in {} and "
                "the stored prices are in {}, state both currencies so",
                where(row), what, printable(asset_), row.price.value(), row.currency.empty() ? "" : " ", row.currency,
                is_lower ? "a hundredth of" : "a hundred times", close_of(*last_), to_string(last_->date), unit,
                is_lower ? minor_unit : std::string_view(currency))
      .with("asset", asset_)
      .with("date", to_string(last_->date))
      .with("unit", unit);
}

void PriceCheck::check_worth(const Holding& holding, double price, std::optional<double> quoted) const {
  if (replay_ || !holding.value || !(quoted || last_)) return;
  const double used = quoted ? *quoted : close_of(*last_);
  if (!is_hundredfold(price, used)) return;
  throw Refused("PRICE_MISMATCH",
                "{}the value of {} is given as {:.2f}, but at its {} it would be worth about {} that; correct the row, "
                "or declare the asset's multiplier or the unit of its prices",
                where(holding), printable(asset_), *holding.value, quoted ? "quote" : "stored close",
                used > price ? "a hundred times" : "a hundredth of")
      .with("asset", asset_)
      .with("field", "value");
}

void PriceCheck::check_splits(const Holding& holding, std::optional<double> price,
                              std::optional<Date> counted_on) const {
  if (!last_) return;
  for (const market::Alert& split : series_->info().alerts) {
    if (split.kind != market::AlertKind::split || split.accepted || split.date > as_of_) continue;
    const auto refusal = [&](const std::string& finding) {
      return Refused("SPLIT_SUSPECTED", "{}{} {}, {}", where(holding), asset_, describe_split(split), finding)
          .with("asset", asset_)
          .with("date", to_string(split.date));
    };
    if (counted_on && *counted_on < split.date) {
      throw refusal(std::format("and its shares were counted before that, on {}; give the shares since the split",
                                to_string(*counted_on)));
    }
    if (as_of_ > split.until + kSplitWindow) continue;
    const double after = close_of(*last_);
    if (price && log_distance(*price, after / split.ratio) < log_distance(*price, after)) {
      throw refusal(
          std::format("and its price of {:.6g} is one from before that; give the shares since the split", *price));
    }
    if (price || (counted_on && *counted_on >= split.until)) continue;
    throw refusal("and its shares may have been counted before that; give their price or their date, or confirm them")
        .with("missing", "holdings_date");
  }
}

void PriceCheck::check_holding(const Holding& holding, std::optional<double> price) const {
  if (confirmed_ || holding.shares == 0) return;
  const std::optional<Date> date = account_.holdings_date;
  check_splits(holding, price, date);
  if (!price || !reference()) return;
  const market::Row row = row_of_holdings().value_or(market::Row{as_of_, *reference(), *reference()});
  const Days apart = date ? *date - row.date : std::max(kUndatedAge, as_of_ - row.date);
  const double most = std::isnan(row.close) ? kSplitSuspicion : 3 * kSplitSuspicion;
  if (could_move(close_of(row), *price, apart, kLeastMove) &&
      (date || quote_ || std::abs(*price / close_of(row) - 1) <= most))
    return;
  // Shares of an earlier date may be shown at today's prices.
  if (date && last_ && could_move(close_of(*last_), *price, Days(1), kLeastMove)) return;
  refuse(std::format("{}the holdings value {} at {:.6g} a share", where(holding), printable(asset_), *price), row);
}

void PriceCheck::check_open_order(const Holding& order, std::optional<double> price) const {
  if (confirmed_ || order.shares == 0) return;
  check_splits(order, price, price ? std::nullopt : account_.holdings_date);
  if (!price || !(last_ || quote_)) return;
  const market::Row row = last_ ? *last_ : market::Row{as_of_, *quote_, *quote_};
  if (could_move(close_of(row), *price, kOrderAge + (as_of_ - row.date), kLeastLimitMove)) return;
  refuse(std::format("{}the open order for {} is at {:.6g}", where(order), printable(asset_), *price), row);
}

}  // namespace ballast::trade
