#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/base/date.h"
#include "core/store/database.h"

namespace ballast::store {

/// A job that is `waiting` has no trainer; it is queued again when one of its children ends.
enum class JobState : std::uint8_t { queued, running, waiting, succeeded, failed, cancelled };

struct Progress {
  std::string stage;
  std::int64_t done = 0;
  std::int64_t total = 0;

  bool operator==(const Progress&) const = default;
};

struct Job {
  std::int64_t id = 0;
  std::string kind;
  JobState state = JobState::queued;
  std::optional<std::int64_t> parent;
  std::string request;
  std::int64_t revision = 0;
  std::string caller;
  int attempt = 0;
  int lapses = 0;  ///< Leases that ran out since the last checkpoint.
  Progress progress;
  std::string result;
  Timestamp created;

  [[nodiscard]] bool ended() const { return state >= JobState::succeeded; }
};

/// Queues a job with this kind, parent, request, revision and caller. Throws TooLarge if 1,000 are unfinished.
[[nodiscard]] Job enqueue(Session& session, const Job& job);

/// Throws NotFound.
[[nodiscard]] Job get_job(Session& session, std::int64_t id);
/// Without their results.
[[nodiscard]] std::vector<Job> list_jobs(Session& session, const Page& page);
/// Oldest first.
[[nodiscard]] std::vector<Job> children(Session& session, std::int64_t parent);

/// Cancels the job and its children, unless they have ended.
void cancel_job(Session& session, std::int64_t id);

/// Whether this is the first claim, by any server, to fire `schedule` for the month that ends on `month`.
[[nodiscard]] bool claim_scheduled_run(Session& session, const std::string& schedule, Date month);

/// A trainer's hold on one attempt at a job.
struct Lease {
  std::int64_t job = 0;
  int attempt = 0;
  std::chrono::milliseconds length{};
};

/// Takes the oldest job that is queued or whose lease has run out on the database's clock.
[[nodiscard]] std::optional<Job> claim(Session& session, std::chrono::milliseconds lease);

/// Extends the lease. Throws Interrupted if it was lost, or the job was cancelled.
void heartbeat(Database& database, const Lease& lease, const Progress& progress);

/// Runs `work` in a transaction that commits only while the lease is held, and otherwise throws Interrupted.
/// Every write that a trainer makes goes through here.
void write_fenced(Database& database, const Lease& lease, const std::function<void(Session&)>& work);

/// Within `write_fenced`.
void set_progress(Session& session, std::int64_t job, const Progress& progress);

/// Within `write_fenced`: ends the attempt, leaving the job in `state`. A parent that waits for it is queued.
void release(Session& session, const Lease& lease, JobState state, const std::string& result = {});

}  // namespace ballast::store
