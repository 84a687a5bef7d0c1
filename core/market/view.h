#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/base/matrix.h"
#include "core/market/calendars.h"
#include "core/market/series.h"

namespace ballast::market {

/// No estimator looks back over more periods than this: about eight years of daily prices.
inline constexpr Index kLookback = 2048;

using SpanMatrix = Eigen::Matrix<std::uint8_t, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// The latest log returns of some assets: a row for each trading day, week or month, oldest first. PanelCalendar
/// says which those are.
struct Returns {
  /// Zero where `spans` is zero, which means "no return", not "no change".
  Eigen::Map<const RowMatrix> values;
  /// How many rows each return covers: 1 normally, more after missing prices, 0 where there is none.
  Eigen::Map<const SpanMatrix> spans;
  /// Whether every span is 1.
  bool complete;
};

/// The market as it could be known on `as_of`. A view can be wound back, never forward.
///
/// Copies are cheap and share their data; a view may be read from any thread.
class MarketView {
 public:
  /// A view that can be wound back as far as fourteen months before `earliest`, which defaults to `as_of`.
  /// `assets` are of one frequency.
  MarketView(std::vector<SeriesPtr> assets, Date as_of, std::optional<Date> earliest = std::nullopt,
             std::vector<SeriesPtr> indicators = {});

  /// The same assets on an earlier date. It gives what a view made for that date gives, bit for bit.
  [[nodiscard]] MarketView at(Date earlier) const;

  [[nodiscard]] Date as_of() const { return as_of_; }
  [[nodiscard]] Index size() const;
  [[nodiscard]] Frequency frequency() const;
  [[nodiscard]] const std::vector<std::string>& names() const;
  [[nodiscard]] const SeriesInfo& info(Index asset) const;

  /// The asset's last price, if it has one yet.
  [[nodiscard]] std::optional<Row> last_row(Index asset) const;

  /// An indicator's latest rows, up to `count` of them. Throws Refused if it is not stored or is stale.
  [[nodiscard]] std::span<const Row> indicator(const std::string& name, std::size_t count) const;

  /// Up to `periods` rows, which is at most kLookback.
  [[nodiscard]] Returns returns(Index periods) const;

  /// The date of each of those rows.
  [[nodiscard]] std::span<const Date> dates(Index periods) const;

  /// One asset's returns on its own calendar, which do not depend on the other assets.
  [[nodiscard]] OwnReturns own_returns(Index asset) const;

  /// The rows after `start`, which is a date that the view can be wound back to.
  [[nodiscard]] Returns returns_since(Date start) const;

  /// Each asset's simple return from its last price on or before `start`; NaN if it has none that early.
  [[nodiscard]] Vector growth_since(Date start) const;

  /// Throws Refused, naming the asset, unless each has a fresh price and enough history: see `usable`. Also if it
  /// is in doubt what their dates mean. The price of an asset that is `frozen` may be of any age.
  void require_usable(int max_age_days, std::span<const std::string> frozen = {}) const;

 private:
  struct Panel;

  std::shared_ptr<const Panel> panel_;
  Date as_of_;
  Index end_;  // The number of the panel's rows on or before as_of_.
};

/// Four days let Thursday's close serve on the Monday of a weekend with a holiday on either side.
inline constexpr int kDefaultMaxAgeDays = 4;

/// Whether the last price on or before `as_of` is at most `max_age_days` old, or a period more if weekly or monthly.
[[nodiscard]] bool fresh(const Series& series, Date as_of, int max_age_days);

/// Whether a decision on `as_of` may use the asset: its price is fresh, and it has 20 returns (12 if weekly or
/// monthly) in the two years before, and it is not quarantined.
[[nodiscard]] bool usable(const Series& series, Date as_of, int max_age_days = kDefaultMaxAgeDays);

}  // namespace ballast::market
