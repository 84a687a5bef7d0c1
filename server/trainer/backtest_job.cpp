#include "core/learn/registry/algorithms.h"
#include "server/common/convert.h"
#include "server/common/training_request.h"
#include "server/trainer/backtest_messages.h"
#include "server/trainer/jobs.h"

namespace ballast::server {
namespace {

using Curves = google::protobuf::RepeatedPtrField<v1::LossCurve>;

/// Trains, inside the backtest's own job, the models that its strategies ask for. Nothing is stored or promoted.
class Retrainer {
 public:
  Retrainer(const Workshop& workshop, const v1::StartBacktestRequest& request, const market::PriceHistory& prices,
            Attempt& attempt)
      : workshop_(workshop),
        request_(request),
        prices_(prices),
        attempt_(attempt),
        snapshot_(workshop.catalog.current()) {}

  strategy::ModelLookup lookup(Date until) {
    models_.clear();
    return [this, until](const std::string& name, const std::string& algorithm) {
      const auto found = models_.find(name);
      return found != models_.end() ? found->second : models_[name] = train(name, algorithm, until);
    };
  }

  /// Of each name's last training.
  std::map<std::string, std::map<std::string, v1::LossCurve>> losses;

 private:
  /// The request that the named model was trained by, if there is one.
  [[nodiscard]] v1::StartTrainingRequest pattern(const std::string& name, const std::string& algorithm) const {
    v1::StartTrainingRequest request;
    request.set_algorithm(algorithm);
    if (name == algorithm && !snapshot_->serving.contains(name)) return request;
    const std::int64_t id = model_id(*snapshot_, name, algorithm);
    return parse<v1::StartTrainingRequest>(workshop_.database.read(
        [&](store::Session& session) { return store::get_job(session, store::get_model(session, id).job).request; }));
  }

  strategy::ModelHandle train(const std::string& name, const std::string& algorithm, Date until) {
    v1::StartTrainingRequest request = pattern(name, algorithm);
    for (const auto& [key, value] : request_.training_settings()) (*request.mutable_settings())[key] = value;
    request.set_seed(request_.seed());
    request.set_until(to_string(until));
    workshop_.require_room(learn::training_bytes(request.algorithm(), to_map(request.settings())), kSmallerTraining);
    learn::TrainingTask task = task_of(request, prices_);
    task.device = workshop_.device;

    const std::string stage = std::format("training {} to {}", algorithm, request.until());
    auto& curves = losses[name] = {};
    const learn::TrainingHooks hooks{.progress = [&](int done, int steps) { attempt_.report(stage, done, steps); },
                                     .losses =
                                         [&](int step, const learn::Losses& values) {
                                           for (const auto& [key, value] : values) {
                                             curves[key].set_name(key);
                                             curves[key].add_steps(step);
                                             curves[key].add_values(value);
                                           }
                                         }};
    const auto learner = learn::start_algorithm(request.algorithm(), to_map(request.settings()), task);
    return {0, name, request.algorithm(), until, learn::load_model(learn::train(*learner, hooks).model)};
  }

  const Workshop& workshop_;
  const v1::StartBacktestRequest& request_;
  const market::PriceHistory& prices_;
  Attempt& attempt_;
  std::shared_ptr<const Snapshot> snapshot_;
  std::map<std::string, strategy::ModelHandle> models_;
};

void add_training_losses(const Workshop& workshop, Retrainer& retrainer, const v1::ModelUse& use, Curves& curves) {
  for (const auto& [key, curve] : retrainer.losses[use.asked_as()]) *curves.Add() = curve;
  if (use.model_id().empty()) return;
  curves = workshop.database.read([&](store::Session& session) {
    Curves stored;
    add_losses(session, store::get_model(session, parse_id("model_id", use.model_id())).job, stored);
    return stored;
  });
}

}  // namespace

void run_backtest(const Workshop& workshop, const store::Job& job, Attempt& attempt) {
  const auto request = parse<v1::StartBacktestRequest>(job.request);
  const auto prices = workshop.catalog.prices_at(job.revision);
  const evaluate::BacktestPlan course = evaluate::plan_backtest(from_message(request), *prices);
  workshop.require_room(evaluate::backtest_bytes(course, workshop.threads),
                        "use fewer or smaller portfolios, or no report");
  Retrainer retrainer(workshop, request, *prices, attempt);
  const evaluate::BacktestRun walk = evaluate::walk_forward(
      course, {.models =
                   [&](Date date) {
                     return request.retrain_every_months() > 0 ? retrainer.lookup(date)
                                                               : workshop.catalog.lookup(workshop.catalog.current());
                   },
               .progress = [&](std::int64_t done, std::int64_t total) { attempt.report("backtesting", done, total); },
               .threads = workshop.threads});

  v1::Job outcome;
  v1::BacktestResult& result = *outcome.mutable_backtest() =
      to_message(course, walk, evaluate::score(course, walk, workshop.threads));
  result.set_price_revision(job.revision);
  result.set_job_id(std::to_string(job.id));
  for (v1::StrategyResult& strategy : *result.mutable_results()) {
    if (request.detail() && !strategy.models().empty())
      add_training_losses(workshop, retrainer, strategy.models(0), *strategy.mutable_losses());
  }
  const std::string bytes = outcome.SerializeAsString();
  attempt.write(
      [&](store::Session& session) { store::release(session, attempt.lease(), store::JobState::succeeded, bytes); });
}

}  // namespace ballast::server
