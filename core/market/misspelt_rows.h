#pragma once

#include <vector>

#include "core/market/revisions.h"

namespace ballast::market {

/// Throws InvalidInput if a new series is plainly a few rows of another in the import: its name is a misspelling of
/// that one's, it has only dates which that one lacks, and its prices fit there.
void check_no_misspelt_rows(const PriceHistory& history, const std::vector<SeriesToImport>& incoming);

}  // namespace ballast::market
