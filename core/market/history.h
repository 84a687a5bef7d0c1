#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "core/market/series.h"

namespace ballast::market {

/// What one revision did to one series: its description afterwards, and the rows that changed, in date order.
/// A row whose adjusted close is NaN is removed, and a series with no rows left is gone.
struct Change {
  SeriesInfo info;
  std::vector<Row> rows;
  /// Before `rows` are applied, the adjusted closes up to `scale_until` are multiplied by this.
  double scale = 1;
  Date scale_until;
};

/// Every series as of one revision. Immutable; a later revision shares the series that it did not touch.
class PriceHistory {
 public:
  /// The history after `changes`, which are applied in order.
  [[nodiscard]] PriceHistory with(std::int64_t revision, std::vector<Change> changes) const;

  [[nodiscard]] std::int64_t revision() const { return revision_; }
  /// The highest id that any series has had.
  [[nodiscard]] std::int64_t last_id() const { return last_id_; }
  [[nodiscard]] const std::map<std::string, SeriesPtr, std::less<>>& series() const { return by_name_; }

  /// The series of that name, or null if there is none.
  [[nodiscard]] SeriesPtr find(std::string_view name) const;

  /// The series with that id, whatever it is now called, or null if there is none.
  [[nodiscard]] SeriesPtr find(std::int64_t id) const;

  /// The series of that name. Throws NotFound, suggesting a likely spelling.
  [[nodiscard]] SeriesPtr get(std::string_view name) const;

  /// The named assets, in the order given. Throws if one is unknown, repeated or an indicator, or if they differ in
  /// frequency.
  [[nodiscard]] std::vector<SeriesPtr> assets(std::span<const std::string> names) const;

  /// Every asset of that frequency, in order of name.
  [[nodiscard]] std::vector<SeriesPtr> all_assets(Frequency frequency) const;

  /// Every indicator, in order of name.
  [[nodiscard]] const std::vector<SeriesPtr>& indicators() const { return indicators_; }

 private:
  std::vector<SeriesPtr> indicators_;
  std::int64_t revision_ = 0;
  std::int64_t last_id_ = 0;
  std::map<std::string, SeriesPtr, std::less<>> by_name_;
  std::map<std::int64_t, SeriesPtr> by_id_;
};

/// Applies a change's scale and rows.
void apply_change(const Change& change, std::vector<Row>& rows);

}  // namespace ballast::market
