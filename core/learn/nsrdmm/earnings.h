#pragma once

#include <span>

#include "core/learn/nsrdmm/tables.h"

namespace ballast::learn::nsrdmm {

/// What an asset's past jumps say of its next earnings report. A company reports on about the same day of each quarter,
/// and its price then moves several times as much as on other days.
struct EarningsOutlook {
  float next_month;   ///< The probability that a report falls in the coming month; a third if nothing is known.
  float last_month;   ///< That one fell in the month just gone.
  float mean_square;  ///< Of the residual on a report's day, in ordinary days' variances.
  float typical;      ///< The square of its mean size, in the same unit, which one huge jump moves less.
  float certainty;    ///< The information in the day of the quarter: 0 if all days are as likely, and at most ln 91.
};

/// `squares` are the asset's squared residuals, each over the variance of its ordinary days at the time, and negative
/// on a day without a return. `ages` are the calendar days from each to the date of the forecast.
[[nodiscard]] EarningsOutlook earnings_outlook(const Line& squares, std::span<const int> ages);

}  // namespace ballast::learn::nsrdmm
