#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/learn/trajectory.h"
#include "core/store/database.h"

// What a training job stores as it runs.
namespace ballast::store {

/// `first` is the position of the batch's first trajectory among the job's.
void add_trajectories(Session& session, std::int64_t job, std::size_t first, std::span<const learn::Trajectory> batch);
void add_losses(Session& session, std::int64_t job, int step, const std::map<std::string, double>& losses);
/// Replaces the job's checkpoint. Its trajectories must be stored already.
void save_checkpoint(Session& session, std::int64_t job, int step, std::size_t replay_size,
                     const std::string& contents);

/// Drops what an earlier attempt stored after its last checkpoint, and returns that checkpoint if there is one.
[[nodiscard]] std::optional<std::string> rewind_to_checkpoint(Session& session, std::int64_t job);
[[nodiscard]] std::vector<learn::Trajectory> load_trajectories(Session& session, std::int64_t job);

struct LossPoint {
  int step;
  double value;
};

/// By the name of the loss, each in the order of its steps.
using LossCurves = std::map<std::string, std::vector<LossPoint>>;

[[nodiscard]] LossCurves load_losses(Session& session, std::int64_t job);

/// Deletes the trajectories of ended jobs, except the latest `keep` and those whose model a decision cites.
void prune_trajectories(Session& session, int keep);

}  // namespace ballast::store
