#pragma once

#include <vector>

#include "core/market/view.h"

namespace ballast::forecast {

struct SimilarMonth {
  Date month_end;
  double next_month_return;
};

/// Where today's regime stands in a portfolio's history.
struct Precedents {
  /// The regime has had today's label at every month end from this date on. It is the date of the latest price if the
  /// label is new.
  Date since;
  std::vector<SimilarMonth> similar_months;  ///< Up to three, the most alike first.
};

/// Reads the portfolio's whole history in one pass, by moving averages of its squared returns. They are scaled so that
/// today's gives `stress`, whatever forecast that came from.
[[nodiscard]] Precedents find_precedents(const market::MarketView& view, const Vector& weights, double stress);

}  // namespace ballast::forecast
