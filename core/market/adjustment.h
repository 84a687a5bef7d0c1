#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/market/revisions.h"

// Dividends and splits. The rows and actions of a series here are in date order.
namespace ballast::market {

/// Takes closes that are given as adjusted for plain ones, if they clearly fall by the dividends listed beside them.
void find_missing_adjustment(SeriesToImport& series);

/// Works out the adjusted closes of a series that has only plain ones, so that they end at the last close.
/// adjustment.cpp gives the rules.
void adjust_closes(SeriesToImport& series);

/// What the stored adjusted closes are multiplied by to meet rows that start after `last_stored`, so that the return
/// between the two has its dividend and split. Nothing if the source does not say enough.
[[nodiscard]] std::optional<double> scale_across_seam(const Row& last_stored, const SeriesToImport& series);

/// The new shares for each old one of the listed splits that the new rows allow for and the `stored` ones, of which
/// there are some, do not. It is 1 unless the step from the stored rows to the new ones shows them.
[[nodiscard]] double split_at_join(std::span<const Row> stored, const SeriesToImport& series);

/// Whether a ratio of two prices is too far from 1 for an ordinary dividend to explain.
[[nodiscard]] bool is_split_sized(double ratio);

/// The splits that the source lists, and those that show as a step in the plain close against the adjusted one.
[[nodiscard]] std::vector<Alert> find_splits(const SeriesToImport& series);

}  // namespace ballast::market
