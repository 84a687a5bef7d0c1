#include "core/service/jobs.h"

#include "core/service/backtest_request.h"
#include "core/service/catalog.h"
#include "core/service/idempotency.h"
#include "core/service/job_result.h"
#include "core/service/tuning_request.h"

namespace ballast::service {
namespace {

using SnapshotPtr = std::shared_ptr<const Snapshot>;

/// A backtest is small if its decisions, counting each once for every asset, are no more than this. It then takes
/// seconds on one thread. Ten years of months for five strategies on 400 assets are within it.
constexpr double kMostSmallAssetDecisions = 250'000;

/// `prepare` checks the request against the snapshot, and returns a job with its stored form. A retry skips that,
/// since the request may no longer pass on the current prices and models.
EncodedReply start(const Context& context, const store::Call& call, store::JobKind kind,
                   const std::function<store::Job(const SnapshotPtr&)>& prepare) {
  if (auto stored =
          context.database.autocommit([&](store::Session& session) { return store::find_reply(session, call); }))
    return std::move(*stored);
  const SnapshotPtr snapshot = context.catalog.current();
  store::Job job = prepare(snapshot);
  job.kind = kind;
  job.revision = snapshot->version.revision;
  job.caller = call.caller;
  return write_once(context, call,
                    [&](store::Session& session) { return JobReport{store::enqueue_job(session, job)}; });
}

/// The memory that the backtest takes on one thread, if it is small.
std::optional<double> bytes_if_small(const evaluate::BacktestPlan& plan) {
  double assets = 0;
  for (const auto& portfolio : plan.portfolios) assets += static_cast<double>(portfolio.size());
  const auto decisions = static_cast<double>(plan.months() * std::ssize(plan.request.strategies));
  if (plan.request.retrain_every > 0 || assets * decisions > kMostSmallAssetDecisions) return std::nullopt;
  return evaluate::backtest_bytes(plan, 1);
}

void check_backtest(const Context& context, const BacktestJobRequest& request, const evaluate::BacktestPlan& plan,
                    const SnapshotPtr& snapshot) {
  if (request.backtest.retrain_every > 0) return;  // The job then trains its own models.
  if (!request.training_settings.empty())
    throw InvalidInput("INVALID_ARGUMENT", "training settings need retrain_every_months")
        .with("field", "training_settings");
  for (const std::string& text : plan.request.strategies)
    std::ignore = strategy::make_strategy(text, context.catalog.lookup(snapshot));
}

JobReport load_report(const Context& context, store::Session& session, std::int64_t id) {
  JobReport report{store::get_job(session, id)};
  if (report.job.kind == store::JobKind::backtest) return report;
  if (const auto model = context.jobs.decode_result(report.job.result).model_id)
    report.model = store::get_model(session, *model);
  return report;
}

}  // namespace

EncodedReply start_training(const Context& context, const store::Call& call, const TrainingRequest& request) {
  return start(context, call, store::JobKind::train, [&](const SnapshotPtr& snapshot) {
    return store::Job{.request = context.jobs.encode(complete(request, snapshot->prices))};
  });
}

EncodedReply start_tuning(const Context& context, const store::Call& call, const TuningRequest& request) {
  return start(context, call, store::JobKind::tune, [&](const SnapshotPtr& snapshot) {
    return store::Job{.request = context.jobs.encode(complete(request, snapshot->prices))};
  });
}

EncodedReply start_backtest(const Context& context, const store::Call& call, const BacktestJobRequest& request,
                            const std::string& encoded_request) {
  return start(context, call, store::JobKind::backtest, [&](const SnapshotPtr& snapshot) {
    const evaluate::BacktestPlan plan = plan_backtest(request, snapshot->prices, *snapshot);
    check_backtest(context, request, plan, snapshot);
    return store::Job{.request = encoded_request, .small_bytes = bytes_if_small(plan)};
  });
}

EncodedReply cancel_job(const Context& context, const store::Call& call, std::int64_t id) {
  return write_once(context, call, [&](store::Session& session) {
    store::cancel_job(session, id);
    return load_report(context, session, id);
  });
}

JobReport get_job(const Context& context, std::int64_t id) {
  return context.database.autocommit([&](store::Session& session) { return load_report(context, session, id); });
}

std::vector<store::Job> list_jobs(const Context& context, const store::Page& page) {
  return context.database.autocommit([&](store::Session& session) { return store::list_jobs(session, page); });
}

}  // namespace ballast::service
