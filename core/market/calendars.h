#pragma once

#include <span>
#include <vector>

#include "core/market/series.h"

// How series that are quoted on different days stand side by side, and how much time each one's returns cover.
namespace ballast::market {

/// The dates from `from` to `to` on which any of the assets was quoted.
[[nodiscard]] std::vector<Date> calendar(std::span<const SeriesPtr> assets, Date from, Date to);

/// The rows of a table of returns, and the row to which each asset's prices belong.
///
/// Daily prices have a row for each date on which an asset was quoted, except that an asset which trades every day of
/// the week adds no weekends. Weekly and monthly prices have a row for each period, on whichever of its days each asset
/// was quoted.
class PanelCalendar {
 public:
  /// The rows for the prices after `start` and up to `end`. The assets are of one frequency.
  PanelCalendar(std::span<const SeriesPtr> assets, Date start, Date end);

  /// For each row, the latest date of a price in it.
  [[nodiscard]] const std::vector<Date>& dates() const { return dates_; }

  /// Whether every price has the row of its own date.
  [[nodiscard]] bool by_date() const { return by_date_; }

  /// The row of an asset's price on that date, or -1 if its return is carried into its next price's.
  [[nodiscard]] int row(std::size_t asset, Date date) const;

 private:
  void align_by_period(std::span<const SeriesPtr> assets, Date end);

  Date start_;
  Frequency frequency_;
  std::vector<Date> dates_;
  bool by_date_ = true;
  std::vector<int> rows_;       // By days since the start; or, with phases, by periods since the first.
  std::vector<double> phases_;  // For each asset, how long after a period's end it is usually quoted, in periods.
  long first_period_ = 0;
};

/// One asset's returns up to some date, on its own calendar and oldest first. A period is a trading day, of which a
/// year has 252, or a week, or a month.
struct OwnReturns {
  std::span<const double> values;  ///< NaN where there is none, as for the first row.
  std::span<const Row> rows;       ///< The price at the end of each.
  /// Whether it is quoted about once a period, as on any exchange. Each return then counts as one period, holidays
  /// notwithstanding. Otherwise it counts as the share of a year that it covers.
  bool regular;
  double periods_per_day;

  /// How many periods the return at `place` covers. `place` is not the first.
  [[nodiscard]] double length(std::size_t place) const {
    return regular ? 1 : periods_per_day * static_cast<double>((rows[place].date - rows[place - 1].date).count());
  }
};

[[nodiscard]] OwnReturns own_returns(const Series& series, Date as_of);

/// How many of the `dates`, which are in order, fall in a month: the frequency's usual number if they come about once a
/// period, and otherwise their own rate, such as 30.4 for every day of the week.
[[nodiscard]] double dates_per_month(std::span<const Date> dates, Frequency frequency);

/// Throws Refused if the dates of some weekly or monthly asset could mean the start of a period or the day of the
/// price, nobody has said which, and the answer would change how it lines up with another.
void require_clear_dating(std::span<const SeriesPtr> assets, Date as_of);

}  // namespace ballast::market
