#pragma once

#include <cmath>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/base/date.h"

namespace ballast::market {

/// An asset can be held in a portfolio. An indicator is a rate or a level, such as the VIX, that models only read.
/// An exchange rate is named as `EURUSD` is, and holds the units of the second currency that one of the first buys.
enum class Kind : std::uint8_t { asset, indicator, exchange_rate };
enum class Frequency : std::uint8_t { daily, weekly, monthly };

/// What the dates of a weekly or monthly series mean in its source. Vendors date a period's last price either on its
/// own day or on the period's first. Rows of the second sort are moved to the period's end as they are stored.
enum class Dating : std::uint8_t { unstated, day_of_price, period_start };

[[nodiscard]] const char* to_string(Frequency frequency);

/// 21 for daily prices, 52/12 for weekly and 1 for monthly.
[[nodiscard]] double periods_per_month(Frequency frequency);

/// The longest step between two prices, in calendar days, that still gives a return. A longer one is a gap in the
/// history, across which no return is taken.
[[nodiscard]] Days longest_step(Frequency frequency);

enum class AlertKind : std::uint8_t {
  spike,
  jump,
  flat,
  unit,        ///< A download rescaled the history by about 100 or 1/100, so its unit may have changed.
  split,       ///< Shares were split on some day from `date` to `until`. `ratio` is the new price over the old.
  unadjusted,  ///< The days from `date` to `until` were appended without an overlap, and may lack a dividend.
};

/// A price, or a run of prices, that looks like an error in the data. market/quality.h finds these.
struct Alert {
  AlertKind kind;
  /// The date of the price, or the day on which a flat stretch became too long. The alert has no effect before it.
  Date date;
  /// The last day before a spike reversed, or the last day of a flat stretch. For a jump it equals `date`.
  Date until;
  /// The price divided by the one before it.
  double ratio;
  /// Whether the alert stops decisions on the asset: a spike until it reverses, the others for kQuarantinePeriod.
  bool quarantines;
  /// Whether an operator has confirmed that the price is real, which ends the quarantine.
  bool accepted = false;

  bool operator==(const Alert&) const = default;
};

/// Everything about a series except its prices.
struct SeriesInfo {
  std::int64_t id = 0;  ///< Does not change when the series is renamed. It is 0 until the series is stored.
  std::string name;
  Kind kind = Kind::asset;
  Frequency frequency = Frequency::daily;
  std::string currency;     ///< As declared, so it may be a minor unit such as GBp. Empty if it was not.
  bool price_only = false;  ///< Dividends are not in the adjusted closes.

  std::vector<Alert> alerts;

  /// One share is worth this many times its price: 0.01 for a bond in percent of par, 100 for a stock option. It is
  /// apart from the currency's unit, and unset if it was not declared.
  std::optional<double> multiplier;
  Dating dating = Dating::unstated;

  bool operator==(const SeriesInfo&) const = default;
};

/// One date's prices.
struct Row {
  Date date;
  double adjusted;      ///< The adjusted close, or an indicator's level.
  double close;         ///< The plain close; NaN where the source gave none.
  double volume = NAN;  ///< The shares traded; NaN where the source gave none.
};

class Series;
using SeriesPtr = std::shared_ptr<const Series>;

/// One asset's or indicator's rows, in date order. Immutable, and so shared freely between threads and revisions.
class Series {
 public:
  Series(SeriesInfo info, std::vector<Row> stored);

  [[nodiscard]] const SeriesInfo& info() const { return info_; }
  [[nodiscard]] const std::string& name() const { return info_.name; }

  /// The rows as imported.
  [[nodiscard]] std::span<const Row> stored_rows() const { return stored_; }
  /// The rows without the spikes that were set aside.
  [[nodiscard]] std::span<const Row> rows() const { return without_spikes_.empty() ? stored_ : without_spikes_; }

  /// The log return into each of `rows` from the one before. It is NaN for the first row, after a gap, and for a
  /// quarantined jump.
  [[nodiscard]] std::span<const double> log_returns() const { return log_returns_; }

  /// One word of a bitmap of the dates in `rows`: bit b is set if there is a row on day number 64 * `word` + b.
  [[nodiscard]] std::uint64_t quoted_days(std::int64_t word) const {
    const auto place = static_cast<std::size_t>(word - first_word_);
    return place < quoted_.size() ? quoted_[place] : 0;
  }

  /// How many of `rows` are dated on or before `date`.
  [[nodiscard]] std::size_t count_until(Date date) const;

  /// The last row on or before `date`, as known then: a spike counts until it reverses.
  [[nodiscard]] std::optional<Row> last_row(Date date) const;

  /// Whether on `date` the last price was a spike that had yet to reverse.
  [[nodiscard]] bool in_spike(Date date) const;

  /// The series with nothing after `date`, and with any spike that was then its last price put back.
  [[nodiscard]] SeriesPtr known_on(Date date) const;

 private:
  SeriesInfo info_;
  std::vector<Row> stored_;
  std::vector<Row> without_spikes_;  // empty if there are none
  std::vector<double> log_returns_;
  std::int64_t first_word_ = 0;
  std::vector<std::uint64_t> quoted_;
};

/// How many of `rows`, which are in date order, are dated on or before `date`.
[[nodiscard]] std::size_t count_until(std::span<const Row> rows, Date date);

}  // namespace ballast::market
