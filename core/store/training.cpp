#include "core/store/training.h"

#include "core/base/bytes.h"
#include "core/store/session.h"

namespace ballast::store {

void add_trajectories(Session& session, std::int64_t job, std::size_t first, std::span<const learn::Trajectory> batch) {
  // The batch is one statement. Each field is sent as its values end to end, with the offsets at which each
  // trajectory's values begin, counted from 1 as SQL's substr does.
  std::vector<int> follows;
  for (const learn::Trajectory& trajectory : batch) follows.push_back(trajectory.follows ? 1 : 0);
  using learn::Trajectory;
  std::vector<std::string> values;
  std::vector<std::vector<std::int64_t>> bounds;
  for (const auto field : {&Trajectory::states, &Trajectory::actions, &Trajectory::rewards,
                           &Trajectory::previous_latent, &Trajectory::latent}) {
    std::string& bytes = values.emplace_back();
    std::vector<std::int64_t>& ends = bounds.emplace_back(1, 1);
    for (const Trajectory& trajectory : batch) ends.push_back(std::ssize(bytes += as_text(trajectory.*field)) + 1);
  }
  std::string pieces;
  for (int k = 4; k < 14; k += 2) {
    pieces += std::format(", substr(${0}::bytea, (${1}::int[])[i], (${1}::int[])[i + 1] - (${1}::int[])[i])", k, k + 1);
  }
  session(
      "INSERT INTO trajectories (job_id, position, follows, states, actions, rewards, previous_latent, latent) "
      "SELECT $1, $2 + i - 1, follows = 1" +
          pieces + " FROM unnest($3::int[]) WITH ORDINALITY AS batch (follows, i)",
      job, first, follows, binary(values[0]), bounds[0], binary(values[1]), bounds[1], binary(values[2]), bounds[2],
      binary(values[3]), bounds[3], binary(values[4]), bounds[4]);
}

void add_losses(Session& session, std::int64_t job, int step, const std::map<std::string, double>& losses) {
  for (const auto& [name, value] : losses) {
    session("INSERT INTO losses (job_id, name, step, value) VALUES ($1, $2, $3, $4)", job, name, step, value);
  }
}

void save_checkpoint(Session& session, std::int64_t job, int step, std::size_t replay_size,
                     const std::string& contents) {
  session(
      "INSERT INTO checkpoints (job_id, step, replay_size, contents) VALUES ($1, $2, $3, $4) ON CONFLICT (job_id) "
      "DO UPDATE SET step = excluded.step, replay_size = excluded.replay_size, contents = excluded.contents",
      job, step, replay_size, binary(contents));
  session("UPDATE jobs SET lapses = 0 WHERE id = $1", job);
}

std::optional<std::string> rewind_to_checkpoint(Session& session, std::int64_t job) {
  const pqxx::result found = session("SELECT step, replay_size, contents FROM checkpoints WHERE job_id = $1", job);
  session("DELETE FROM losses WHERE job_id = $1 AND step > $2", job, found.empty() ? 0 : found[0][0].as<int>());
  session("DELETE FROM trajectories WHERE job_id = $1 AND position >= $2", job,
          found.empty() ? 0 : found[0][1].as<int>());
  return found.empty() ? std::nullopt : std::optional(bytes_of(found[0][2]));
}

std::vector<learn::Trajectory> load_trajectories(Session& session, std::int64_t job) {
  constexpr int kPage = 1000;
  std::vector<learn::Trajectory> trajectories;
  for (std::size_t wanted = 0; trajectories.size() == wanted; wanted += kPage) {
    for (const auto row : session("SELECT states, actions, rewards, previous_latent, latent, follows FROM trajectories "
                                  "WHERE job_id = $1 AND position >= $2 ORDER BY position LIMIT $3",
                                  job, wanted, kPage)) {
      const auto floats = [&](int column) { return numbers_of<float>(row[column]); };
      trajectories.push_back({floats(0), floats(1), floats(2), floats(3), floats(4), row[5].as<bool>()});
    }
  }
  return trajectories;
}

LossCurves load_losses(Session& session, std::int64_t job) {
  LossCurves curves;
  for (const auto row : session("SELECT name, step, value FROM losses WHERE job_id = $1 ORDER BY name, step", job)) {
    curves[row[0].as<std::string>()].push_back({row[1].as<int>(), row[2].as<double>()});
  }
  return curves;
}

void prune_trajectories(Session& session, int keep) {
  session(
      "DELETE FROM trajectories WHERE job_id IN (SELECT id FROM (SELECT id FROM jobs WHERE ended_at IS NOT NULL "
      "AND EXISTS (SELECT FROM trajectories WHERE job_id = jobs.id) ORDER BY ended_at DESC OFFSET $1) old "
      "WHERE NOT EXISTS (SELECT FROM models JOIN decisions ON models.id = ANY (model_ids) WHERE job_id = old.id))",
      keep);
}

}  // namespace ballast::store
