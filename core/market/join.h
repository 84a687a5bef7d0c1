#pragma once

#include <span>
#include <vector>

#include "core/market/revisions.h"

namespace ballast::market {

struct JoinOptions {
  bool replace = false;
  Date today;
  SundayDates sundays = SundayDates::ask;
};

/// The import of one series, after it is joined to its history and before its prices are checked for errors.
struct JoinedSeries {
  SeriesPtr stored;  ///< Null for a new series.
  Change change;
  std::vector<Row> merged;  ///< Empty for a new series, all of whose rows are in the change.
  ImportSummary summary;

  /// The series' rows as they will be after the import.
  [[nodiscard]] std::span<const Row> rows() const { return stored ? merged : change.rows; }
  [[nodiscard]] bool changes_rows() const { return !change.rows.empty() || change.scale != 1; }
};

/// Checks one series, brings it into the stored one's unit and dates, and joins the two. `stored` may be null.
[[nodiscard]] JoinedSeries join_series(const SeriesPtr& stored, SeriesToImport series, const JoinOptions& options);

}  // namespace ballast::market
