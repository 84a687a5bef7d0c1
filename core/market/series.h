#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/base/date.h"

namespace ballast::market {

enum class Kind : std::uint8_t { asset, indicator };
enum class Frequency : std::uint8_t { daily, weekly, monthly };

[[nodiscard]] const char* to_string(Frequency frequency);

/// 21 for daily prices, 52/12 for weekly and 1 for monthly.
[[nodiscard]] double periods_per_month(Frequency frequency);

/// The longest step between two prices, in calendar days, that still gives a return. Longer is a hole in the history.
[[nodiscard]] Days longest_step(Frequency frequency);

enum class AlertKind : std::uint8_t { spike, jump, flat };

/// Prices that look wrong; market/quality.h finds them.
struct Alert {
  AlertKind kind;
  Date date;     ///< Of the price, or the day on which a flat stretch became too long. Nothing is known before it.
  Date until;    ///< The last day before a spike reversed, or of a flat stretch; otherwise `date`.
  double ratio;  ///< The price over the one before.
  bool holds;    ///< Whether it stops decisions: a spike only until it reverses, the others for the look-back.
  bool accepted = false;

  bool operator==(const Alert&) const = default;
};

struct SeriesInfo {
  std::int64_t id = 0;  ///< Stable over renames; 0 until stored.
  std::string name;
  Kind kind = Kind::asset;
  Frequency frequency = Frequency::daily;
  std::string currency;     ///< Empty if not declared.
  bool price_only = false;  ///< Dividends are not in the adjusted closes.

  std::vector<Alert> alerts;

  bool operator==(const SeriesInfo&) const = default;
};

struct Row {
  Date date;
  double adjusted;  ///< The adjusted close, or an indicator's level.
  double close;     ///< The plain close; NaN where the source gave none.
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
  /// The rows less the spikes that were set aside.
  [[nodiscard]] std::span<const Row> rows() const { return without_spikes_.empty() ? stored_ : without_spikes_; }

  /// The log return into each of `rows` from the one before; NaN for the first, after a hole and for a held jump.
  [[nodiscard]] std::span<const double> log_returns() const { return log_returns_; }

  /// A bit for each of the 64 days from day number 64 x `word`, set if `rows` has it.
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
