#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/base/date.h"
#include "core/store/database.h"

namespace ballast::store {

enum class JobKind : std::uint8_t { train, tune, backtest };

/// The kind as it is stored, and as the API reports it.
[[nodiscard]] const char* to_string(JobKind kind);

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
  JobKind kind = JobKind::train;
  JobState state = JobState::queued;
  std::optional<std::int64_t> parent;
  std::string request;  ///< Encoded by the caller, as is the result.
  std::int64_t revision = 0;
  std::string caller;
  int attempt = 0;
  int expired_leases = 0;  ///< Since the last checkpoint.
  Progress progress;
  std::string result;
  Timestamp created;
  std::optional<double> small_bytes;  ///< Set only for a small job: the memory that it takes on one thread.

  [[nodiscard]] bool ended() const { return state >= JobState::succeeded; }
};

/// Queues a job with this kind, parent, request, revision, caller and size. Throws TooLarge if 1,000 are unfinished.
[[nodiscard]] Job enqueue_job(Session& session, const Job& job);

/// Throws NotFound.
[[nodiscard]] Job get_job(Session& session, std::int64_t id);
/// The jobs without their requests and results.
[[nodiscard]] std::vector<Job> list_jobs(Session& session, const Page& page);
/// The job's children, oldest first.
[[nodiscard]] std::vector<Job> list_children(Session& session, std::int64_t parent);

/// Cancels the job and its children, unless they have ended.
void cancel_job(Session& session, std::int64_t id);

/// A trainer's exclusive right to a job, for one attempt.
struct Lease {
  std::int64_t job = 0;
  int attempt = 0;
  std::chrono::milliseconds length{};
};

/// Takes the oldest job that is queued or whose lease has expired on the database's clock.
[[nodiscard]] std::optional<Job> claim_job(Session& session, std::chrono::milliseconds lease);

/// The same, among the small jobs that take no more than `bytes`.
[[nodiscard]] std::optional<Job> claim_small_job(Session& session, std::chrono::milliseconds lease, double bytes);

/// Extends the lease. Throws Interrupted if it was lost, or the job was cancelled.
void heartbeat(Database& database, const Lease& lease, const Progress& progress);

/// Runs `work` in a transaction that commits only while the lease is valid, and otherwise throws Interrupted.
/// Every write that a trainer makes goes through here.
void write_fenced(Database& database, const Lease& lease, const std::function<void(Session&)>& work);

/// Within `write_fenced`.
void set_progress(Session& session, std::int64_t job, const Progress& progress);

/// Within `write_fenced`: ends the attempt, leaving the job in `state`. A parent that waits for it is queued.
void release_job(Session& session, const Lease& lease, JobState state, const std::string& result = {});

}  // namespace ballast::store
