#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "core/market/revisions.h"

// Dates that are not the day of their price: those that a time zone has shifted, and those that label a period's start.
// All rows here are in date order.
namespace ballast::market {

/// Deals with daily prices that may be dated a day early. Throws Refused if they look so and `choice` is to ask.
/// `stored` is the series that they would join or replace, if there is one.
void settle_sunday_dates(SeriesToImport& series, const Series* stored, SundayDates choice, Date today);

/// Whether the series is weekly or monthly, most of its latest dates lie at a period's start, and nobody has said what
/// they mean.
[[nodiscard]] bool has_unclear_dating(const Series& series, Date as_of);

/// Throws Refused, asking what such dates mean. `purpose` is what its prices cannot be until then, such as "converted".
[[noreturn]] void refuse_unclear_dating(const Series& series, Date as_of, std::string_view purpose);

/// Moves each row and action to the end of its week or month, or to `today` if that is earlier. Of several rows in one
/// period, the last is kept.
void move_to_period_ends(SeriesToImport& series, Frequency frequency, Date today);

/// The same for a stored series' rows and alerts.
void move_to_period_ends(SeriesInfo& info, std::vector<Row>& rows, Date today);

/// Removes the stored rows that were dated before their period had ended, if `incoming` has a later price for it.
void drop_superseded_rows(std::vector<Row>& stored, std::span<const Row> incoming, Frequency frequency);

}  // namespace ballast::market
