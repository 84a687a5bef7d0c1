#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/evaluate/track.h"
#include "core/store/database.h"

// Named portfolios' allocations, and the tracks that are worked out from them for the dashboards.
namespace ballast::store {

/// A named portfolio's decisions that have not been superseded, in order of their starts.
struct AllocationHistory {
  std::vector<evaluate::Allocation> live;
  std::vector<evaluate::Allocation> simulated;
};

[[nodiscard]] AllocationHistory load_allocations(Session& session, const std::string& portfolio);

/// What a track is worked out from: a portfolio's decisions up to a position, and a price revision.
struct TrackVersion {
  std::string portfolio;
  std::int64_t last_position;
  std::int64_t revision;
};

/// Up to `count` portfolios whose tracks lack a decision or are of a revision before this one.
[[nodiscard]] std::vector<TrackVersion> outdated_tracks(Session& session, std::int64_t revision, int count);

/// Stores the live or the simulated track, unless a newer one is stored already.
void save_track(Session& session, const TrackVersion& version, bool simulated,
                std::span<const evaluate::Allocation> allocations, std::span<const evaluate::TrackPoint> points);

}  // namespace ballast::store
