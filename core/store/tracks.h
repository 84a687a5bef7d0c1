#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/evaluate/track.h"
#include "core/store/database.h"

// What is worked out from decisions and prices for the dashboards.
namespace ballast::store {

/// A named portfolio's decisions that have not been superseded, in order of their starts.
struct Histories {
  std::vector<evaluate::Allocation> live;
  std::vector<evaluate::Allocation> simulated;

  /// Simulated history gives way to live.
  [[nodiscard]] std::optional<Date> simulated_end() const {
    return live.empty() ? std::nullopt : std::optional(live.front().start);
  }
};

[[nodiscard]] Histories load_histories(Session& session, const std::string& portfolio);

struct PortfolioState {
  std::string name;
  std::int64_t last_position;
  std::int64_t revision;
};

/// Up to `count` portfolios whose tracks lack a decision or are of a revision before this one.
[[nodiscard]] std::vector<PortfolioState> outdated_tracks(Session& session, std::int64_t revision, int count);

/// A track that is newer than this one stays.
void save_track(Session& session, const PortfolioState& state, bool simulated,
                std::span<const evaluate::Allocation> allocations, std::span<const evaluate::TrackPoint> points);

struct RegimeRow {
  Date date;
  double stress;
  std::vector<double> latent;
};

/// Whether the stored regimes are that model's, from that revision or a later one.
[[nodiscard]] bool has_regimes(Session& session, std::int64_t model, std::int64_t revision);

/// In a transaction: replaces them.
void save_regimes(Session& session, std::int64_t model, std::int64_t revision, std::span<const RegimeRow> rows);

}  // namespace ballast::store
