#include "core/service/schedule.h"

#include <set>

#include "core/base/text.h"
#include "core/learn/registry/algorithms.h"
#include "core/learn/shared_months.h"
#include "core/service/catalog.h"
#include "core/service/job_result.h"
#include "core/service/training_request.h"
#include "core/store/jobs.h"
#include "core/store/models.h"
#include "core/store/retraining.h"

namespace ballast::service {
namespace {

/// The end of the latest month that `last_price` completes and whose number is a multiple of `months`.
Date last_due_date(Date last_price, int months) {
  const Date completed = last_completed_month(last_price);
  const auto number = static_cast<int>(static_cast<unsigned>(std::chrono::year_month_day(completed).month()));
  return month_end(completed, -(number % months));
}

/// Queues the entry's training if it is due, and returns the entry's state.
store::Retraining queue_if_due(const Context& context, store::Session& session, const Retraining& retraining,
                               const Snapshot& snapshot) {
  store::Retraining entry{retraining.name, retraining.months};
  if (snapshot.prices.series().empty()) return entry;
  TrainingRequest request{.algorithm = retraining.name};
  std::optional<Date> last_seen;
  if (const auto serving = snapshot.serving_model(retraining.name)) {
    const store::Model model = store::get_model(session, *serving);
    last_seen = model.last_seen;
    request = context.jobs.decode_training(store::get_job(session, model.job).request);
  }
  request.until.reset();
  request.promote = true;
  request = complete(request, snapshot.prices);

  // A few assets' prices must not use up a period's one run before the rest have theirs.
  const Date last_price = request.until.value();
  const Date shared = learn::shared_until(training_assets(request, snapshot.prices).series, last_price);
  const Date due = last_due_date(shared, retraining.months);
  if ((!last_seen || last_completed_month(*last_seen) < due) &&
      store::claim_scheduled_run(session, retraining.name, due)) {
    entry.job = store::enqueue_job(session, {.kind = store::JobKind::train,
                                             .request = context.jobs.encode(request),
                                             .revision = snapshot.version.revision,
                                             .caller = "schedule"})
                    .id;
  }
  // The rest have a month in which to catch up.
  if (last_completed_month(last_price) > month_end(due, retraining.months)) {
    entry.problem = std::format("some of its assets have prices to {}, but too many only to {}; import theirs",
                                to_string(last_price), to_string(shared));
  }
  return entry;
}

/// Why a scheduled job left no new model serving. Empty while it may yet.
std::string job_problem(const Context& context, store::Session& session, std::int64_t id) {
  const store::Job job = store::get_job(session, id);
  if (!job.ended()) return {};
  if (job.state == store::JobState::cancelled) return std::format("job {} was cancelled", id);
  const JobResultSummary result = context.jobs.decode_result(job.result);
  if (job.state == store::JobState::failed) return std::format("job {} failed: {}", id, result.failure_message);
  return result.not_promoted;
}

}  // namespace

void check_schedule(const std::vector<Retraining>& schedule, const Snapshot& snapshot) {
  const std::vector<std::string> algorithms = learn::algorithm_names();
  std::set<std::string> known(algorithms.begin(), algorithms.end());
  for (const auto& [name, id] : snapshot.serving) known.insert(name);
  std::set<std::string> seen;
  for (const Retraining& entry : schedule) {
    if (!seen.insert(entry.name).second)
      throw InvalidInput("INVALID_ARGUMENT", "the retraining schedule names {} twice", quote(entry.name));
    if (known.contains(entry.name)) continue;
    throw InvalidInput("INVALID_ARGUMENT",
                       "the retraining schedule names {}, which is neither an algorithm nor a serving model; choose "
                       "from {}",
                       quote(entry.name), listed({known.begin(), known.end()}, 30))
        .with("name", entry.name);
  }
}

std::string queue_due_retraining(const Context& context, const Retraining& retraining, const Snapshot& snapshot) {
  store::Retraining entry;
  try {
    context.database.transaction([&](store::Session& session) {
      entry = queue_if_due(context, session, retraining, snapshot);
      store::save_retraining(session, entry);
    });
  } catch (const Unavailable&) {
    throw;
  } catch (const std::exception& error) {
    entry = {retraining.name, retraining.months, std::nullopt, "it cannot be queued: " + to_failure(error).message};
    context.database.autocommit([&](store::Session& session) { store::save_retraining(session, entry); });
  }
  return entry.problem;
}

std::vector<RetrainingStatus> retraining_status(const Context& context, store::Session& session) {
  std::vector<RetrainingStatus> entries;
  for (store::Retraining& entry : store::list_retraining(session)) {
    if (entry.problem.empty() && entry.job && !entry.promoted_since)
      entry.problem = job_problem(context, session, *entry.job);
    entries.push_back({std::move(entry.name), entry.months, entry.job, std::move(entry.problem)});
  }
  return entries;
}

}  // namespace ballast::service
