#include "core/store/jobs.h"

#include <array>

#include "core/base/errors.h"
#include "core/store/session.h"

namespace ballast::store {
namespace {

constexpr std::array kKinds = {"train", "tune", "backtest"};
constexpr std::array kStates = {"queued", "running", "waiting", "succeeded", "failed", "cancelled"};
constexpr int kMostUnfinished = 1000;

std::string columns(bool with_bodies) {
  return std::format(
      "id, kind, state, parent_id, {}, revision, caller, attempt, lapses, stage, steps_done, steps, {}, extract(epoch "
      "FROM created_at), small_bytes",
      with_bodies ? "request" : "''::bytea", with_bodies ? "result" : "''::bytea");
}

Job from_row(pqxx::row_ref row) {
  return {row[0].as<std::int64_t>(),
          enum_of<JobKind>(row[1], kKinds),
          enum_of<JobState>(row[2], kStates),
          row[3].as<std::optional<std::int64_t>>(),
          bytes_of(row[4]),
          row[5].as<std::int64_t>(),
          row[6].as<std::string>(),
          row[7].as<int>(),
          row[8].as<int>(),
          Progress{row[9].as<std::string>(), row[10].as<std::int64_t>(), row[11].as<std::int64_t>()},
          bytes_of(row[12]),
          time_of(row[13]),
          row[14].as<std::optional<double>>()};
}

std::vector<Job> from_rows(const pqxx::result& rows) {
  std::vector<Job> jobs;
  for (const auto row : rows) jobs.push_back(from_row(row));
  return jobs;
}

void wake_trainers(Session& session) {
  session("NOTIFY ballast_jobs");
}

/// A job that has ended needs no checkpoint, and may have a waiting parent to queue. The parent's row is locked
/// whatever its state, so that a parent which is just starting to wait cannot miss the ending.
void after_ending(Session& session, std::int64_t id) {
  session("DELETE FROM checkpoints WHERE job_id = $1", id);
  const auto parents = session(
      "UPDATE jobs SET state = CASE state WHEN 'waiting' THEN 'queued' ELSE state END "
      "WHERE id = (SELECT parent_id FROM jobs WHERE id = $1)",
      id);
  if (parents.affected_rows() > 0) wake_trainers(session);
}

[[noreturn]] void throw_lease_lost(const Lease& lease) {
  throw Interrupted("LEASE_LOST", "attempt {} at job {} is over: it was cancelled, or its lease expired", lease.attempt,
                    lease.job);
}

constexpr const char* kLeaseIsValid =
    "id = $1 AND attempt = $2 AND state = 'running' AND lease_until > clock_timestamp()";

std::optional<Job> claim(Session& session, std::chrono::milliseconds lease, std::optional<double> most_small_bytes) {
  const pqxx::result rows = session(
      "UPDATE jobs SET lapses = lapses + (state = 'running')::int, state = 'running', attempt = attempt + 1, "
      "progressed_at = CASE state WHEN 'queued' THEN now() ELSE progressed_at END, "
      "lease_until = clock_timestamp() + $1 * interval '1 ms' WHERE id = (SELECT id FROM jobs WHERE ended_at IS NULL "
      "AND (state = 'queued' OR (state = 'running' AND lease_until <= clock_timestamp())) "
      "AND ($2::float8 IS NULL OR small_bytes <= $2) "
      "ORDER BY id LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED) RETURNING " +
          columns(true),
      lease.count(), most_small_bytes);
  return rows.empty() ? std::nullopt : std::optional(from_row(rows[0]));
}

}  // namespace

const char* to_string(JobKind kind) {
  return kKinds.at(static_cast<std::size_t>(kind));
}

Job enqueue_job(Session& session, const Job& job) {
  if (session("SELECT count(*) FROM jobs WHERE ended_at IS NULL")[0][0].as<int>() >= kMostUnfinished) {
    throw TooLarge("QUEUE_FULL", "{} jobs are unfinished, which is the limit; cancel some or start more trainers",
                   kMostUnfinished);
  }
  wake_trainers(session);
  return from_row(session(
      "INSERT INTO jobs (kind, parent_id, request, revision, caller, small_bytes) "
      "VALUES ($1, $2, $3, $4, $5, $6) RETURNING " +
          columns(false),
      std::string(to_string(job.kind)), job.parent, binary(job.request), job.revision, job.caller, job.small_bytes)[0]);
}

Job get_job(Session& session, std::int64_t id) {
  const pqxx::result rows = session("SELECT " + columns(true) + " FROM jobs WHERE id = $1", id);
  if (rows.empty()) throw NotFound("UNKNOWN_JOB", "there is no job {}", id);
  return from_row(rows[0]);
}

std::vector<Job> list_jobs(Session& session, const Page& page) {
  return from_rows(session("SELECT " + columns(false) + " FROM jobs WHERE id < $1 ORDER BY id DESC LIMIT $2",
                           page.before, page.size));
}

std::vector<Job> list_children(Session& session, std::int64_t parent) {
  return from_rows(session("SELECT " + columns(true) + " FROM jobs WHERE parent_id = $1 ORDER BY id", parent));
}

void cancel_job(Session& session, std::int64_t id) {
  // The children come first, because a trainer locks a child before its parent. They come again at the end, in case
  // the parent added any meanwhile.
  for (const char* column : {"parent_id", "id", "parent_id"}) {
    for (const auto row : session(std::format("UPDATE jobs SET state = 'cancelled', ended_at = now() WHERE {} = $1 AND "
                                              "ended_at IS NULL RETURNING id",
                                              column),
                                  id)) {
      after_ending(session, row[0].as<std::int64_t>());
    }
  }
}

std::optional<Job> claim_job(Session& session, std::chrono::milliseconds lease) {
  return claim(session, lease, std::nullopt);
}

std::optional<Job> claim_small_job(Session& session, std::chrono::milliseconds lease, double bytes) {
  return claim(session, lease, bytes);
}

// This is one statement outside a transaction, so that a trainer which is paused here keeps no lock.
void heartbeat(Database& database, const Lease& lease, const Progress& progress) {
  database.autocommit([&](Session& session) {
    const auto updated =
        session(std::format("UPDATE jobs SET lease_until = clock_timestamp() + $3 * interval '1 ms', stage = $4, "
                            "steps_done = $5, steps = $6, progressed_at = CASE WHEN (stage, steps_done) = ($4, $5) "
                            "THEN progressed_at ELSE now() END WHERE {}",
                            kLeaseIsValid),
                lease.job, lease.attempt, lease.length.count(), progress.stage, progress.done, progress.total);
    if (updated.affected_rows() == 0) throw_lease_lost(lease);
  });
}

// The job's row stays locked from the check to the commit, so no other trainer can claim it in between. So that a
// trainer paused in that moment does not block the job for ever, the database ends a transaction that stalls for a
// lease.
void write_fenced(Database& database, const Lease& lease, const std::function<void(Session&)>& work) {
  database.transaction([&](Session& session) {
    session(
        "SELECT set_config(name, $1, true) FROM unnest(ARRAY['idle_in_transaction_session_timeout', "
        "'transaction_timeout']) name "
        "WHERE current_setting(name, true) IS NOT NULL",
        std::to_string(lease.length.count()));
    if (session(std::format("UPDATE jobs SET lease_until = clock_timestamp() + $3 * interval '1 ms' WHERE {}",
                            kLeaseIsValid),
                lease.job, lease.attempt, lease.length.count())
            .affected_rows() == 0) {
      throw_lease_lost(lease);
    }
    work(session);
  });
}

void set_progress(Session& session, std::int64_t job, const Progress& progress) {
  session("UPDATE jobs SET stage = $2, steps_done = $3, steps = $4 WHERE id = $1", job, progress.stage, progress.done,
          progress.total);
}

void release_job(Session& session, const Lease& lease, JobState state, const std::string& result) {
  const bool ended = state >= JobState::succeeded;
  session(
      "UPDATE jobs SET state = $2, result = $3, ended_at = CASE WHEN $4 THEN now() END, stage = CASE WHEN $4 THEN '' "
      "ELSE stage END, "
      "steps_done = CASE $2 WHEN 'succeeded' THEN steps ELSE steps_done END WHERE id = $1",
      lease.job, std::string(kStates.at(static_cast<std::size_t>(state))), binary(result), ended);
  if (ended) after_ending(session, lease.job);
  if (state == JobState::queued) wake_trainers(session);
}

}  // namespace ballast::store
