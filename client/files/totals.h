#pragma once

#include "client/files/holdings_rows.h"

namespace ballast::files {

/// Compares rows with those that add them up, and throws InvalidInput, naming the line, where they disagree.
///
/// Lots must add up to their position; where the file has no row for that, they become positions themselves. A total
/// must be within 1% of the rows since the last total, of its account, of the file, or of the totals before it. A
/// smaller difference is noted, and so is a total that only exchange rates could check.
void check_totals(const Table& table, HoldingsRows& file);

}  // namespace ballast::files
