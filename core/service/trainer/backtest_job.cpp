#include "core/service/trainer/backtest_job.h"

#include <algorithm>
#include <format>

#include "core/base/text.h"
#include "core/learn/registry/algorithms.h"
#include "core/service/backtest_request.h"
#include "core/service/catalog.h"
#include "core/service/trainer/training_job.h"
#include "core/store/models.h"
#include "core/strategy/universe.h"

namespace ballast::service {
namespace {

/// Trains, inside the backtest's own job, the models that its strategies ask for. Nothing is stored or promoted.
class Retrainer {
 public:
  Retrainer(const TrainerContext& context, const BacktestJobRequest& request, const market::PriceHistory& prices,
            Attempt& attempt)
      : context_(context),
        request_(request),
        prices_(prices),
        attempt_(attempt),
        snapshot_(context.catalog.current()) {}

  /// Finds models that have seen the prices up to `until`, and trains each when it is first asked for.
  strategy::ModelLookup lookup(Date until) {
    models_.clear();
    return [this, until](const std::string& name, const std::string& algorithm) {
      const auto found = models_.find(name);
      return found != models_.end() ? found->second : models_[name] = train(name, algorithm, until);
    };
  }

  /// The losses of the last training under that name.
  [[nodiscard]] const store::LossCurves& losses(const std::string& name) const { return losses_.at(name); }

 private:
  /// The request by which the named model was trained. An algorithm's own name needs no model, and then has defaults.
  [[nodiscard]] TrainingRequest original_request(const std::string& name, const std::string& algorithm) const {
    if (name == algorithm && !snapshot_->serving_model(name)) return {.algorithm = algorithm};
    const std::int64_t id = snapshot_->model_id(name, algorithm);
    return context_.jobs.decode_training(context_.database.autocommit(
        [&](store::Session& session) { return store::get_job(session, store::get_model(session, id).job).request; }));
  }

  strategy::ModelHandle train(const std::string& name, const std::string& algorithm, Date until) {
    TrainingRequest request = original_request(name, algorithm);
    for (const auto& [key, value] : request_.training_settings) request.settings[key] = value;
    request.seed = request_.backtest.seed;
    request.until = until;
    require_training_memory(context_, request);
    const learn::TrainingTask task =
        training_task(request, training_assets(request, prices_), prices_, context_.device);

    const std::string stage = std::format("training {} to {}", algorithm, to_string(until));
    store::LossCurves& curves = losses_[name] = {};
    learn::TrainingHooks hooks;
    hooks.progress = [&](int done, int steps) { attempt_.report(stage, done, steps); };
    hooks.losses = [&](int step, const learn::Losses& losses) {
      for (const auto& [key, value] : losses) curves[key].push_back({step, value});
    };
    const auto learner = learn::start_algorithm(request.algorithm, request.settings, task);
    return {0, name, request.algorithm, until, learn::load_model(learn::train(*learner, hooks).model)};
  }

  const TrainerContext& context_;
  const BacktestJobRequest& request_;
  const market::PriceHistory& prices_;
  Attempt& attempt_;
  std::shared_ptr<const Snapshot> snapshot_;
  std::map<std::string, strategy::ModelHandle> models_;
  std::map<std::string, store::LossCurves> losses_;
};

/// The training losses of the strategy's first model, if it has one.
store::LossCurves model_losses(const TrainerContext& context, const Retrainer& retrainer,
                               const strategy::Strategy& strategy) {
  if (strategy.models.empty()) return {};
  const auto& [asked_as, model] = *strategy.models.begin();
  const std::int64_t id = model.id;
  if (id == 0) return retrainer.losses(asked_as);
  return context.database.autocommit(
      [&](store::Session& session) { return store::load_losses(session, store::get_model(session, id).job); });
}

/// The first stretch of over ten days within the backtest in which a daily series has no price, if a later one follows.
std::optional<std::string> first_break(const market::Series& series, const evaluate::BacktestPlan& plan) {
  const auto rows = series.rows().subspan(std::max<std::size_t>(series.count_until(plan.days.front()), 1) - 1);
  const auto found = std::ranges::adjacent_find(
      rows, [](const market::Row& one, const market::Row& next) { return next.date - one.date > Days(10); });
  if (series.info().frequency != market::Frequency::daily || found == rows.end() || found->date >= plan.days.back())
    return std::nullopt;
  return std::format("{} ({} to {})", series.name(), to_string(found[0].date), to_string(found[1].date));
}

/// What a reader should know about the prices before trusting the result.
std::vector<std::string> price_notes(const evaluate::BacktestPlan& plan) {
  std::map<std::string, market::SeriesPtr> by_name;
  for (const auto& portfolio : plan.listed) {
    for (const market::SeriesPtr& series : portfolio.series) by_name.emplace(series->name(), series);
  }
  for (const market::SeriesPtr& series : plan.benchmark_assets.series) by_name.emplace(series->name(), series);
  std::vector<market::SeriesPtr> assets;
  std::vector<std::string> jumps;
  std::vector<std::string> breaks;
  for (const auto& [name, series] : by_name) {
    assets.push_back(series);
    if (auto found = first_break(*series, plan)) breaks.push_back(std::move(*found));
    for (const market::Alert& alert : series->info().alerts) {
      const bool within = alert.date > plan.days.front() && alert.date <= plan.days.back();
      if (within && alert.kind == market::AlertKind::jump && !alert.accepted)
        jumps.push_back(name + " on " + to_string(alert.date));
    }
  }
  std::vector<std::string> notes = plan.notes;
  if (const auto note = strategy::price_only_note(assets, plan.days.back())) notes.push_back(*note);
  if (!breaks.empty())
    notes.push_back("These stand at their last price through a break, which hides their risk: " + listed(breaks) + ".");
  if (!jumps.empty()) {
    notes.push_back(
        "These quarantined jumps count as returns, and stop the decisions after them until they are accepted "
        "or corrected: " +
        listed(jumps) + ".");
  }
  const auto survives = [&](const market::SeriesPtr& series) {
    return series->rows().back().date >= plan.date(plan.months() - 1);
  };
  if (std::ranges::all_of(assets, survives))
    notes.emplace_back(
        "Every asset survives to the end. If they were picked with hindsight, every strategy is flattered.");
  return notes;
}

void note_unused_inputs(const evaluate::BacktestPlan& plan, const evaluate::BacktestRun& run,
                        std::vector<std::string>& notes) {
  std::vector<std::string> without_signal;
  for (std::size_t s = 0; s < run.paths.size(); ++s) {
    if (s != plan.baseline && std::ranges::none_of(run.paths[s], &evaluate::BacktestPath::used_signal))
      without_signal.push_back(plan.request.strategies[s]);
  }
  if (!plan.request.signal.empty() && !without_signal.empty())
    notes.push_back("These take no expected returns, so the signal only tells them which assets they may hold: " +
                    listed(without_signal) + ".");
  if (!plan.target.empty() && std::ranges::none_of(run.strategies, &strategy::Strategy::takes_target))
    notes.emplace_back("Only the strategies target and nsrdmm follow a target, so its weights had no effect.");
}

}  // namespace

void run_backtest(const TrainerContext& context, const store::Job& job, Attempt& attempt) {
  const BacktestJobRequest request = context.jobs.decode_backtest(job.request);
  const auto prices = context.catalog.prices_at(job.revision);
  const evaluate::BacktestPlan plan = plan_backtest(request, *prices, *context.catalog.current());
  context.require_memory(evaluate::backtest_bytes(plan, context.threads),
                         "use fewer or smaller portfolios, or no report");

  Retrainer retrainer(context, request, *prices, attempt);
  const auto models = [&](Date date) {
    return request.backtest.retrain_every > 0 ? retrainer.lookup(date)
                                              : context.catalog.lookup(context.catalog.current());
  };
  const auto progress = [&](std::int64_t done, std::int64_t total) { attempt.report("backtesting", done, total); };
  const evaluate::BacktestRun run =
      evaluate::walk_forward(plan, {.models = models, .progress = progress, .threads = context.threads});

  BacktestReport report{.job_id = job.id,
                        .price_revision = job.revision,
                        .plan = plan,
                        .run = run,
                        .results = evaluate::score(plan, run, context.threads),
                        .notes = price_notes(plan)};
  note_unused_inputs(plan, run, report.notes);
  for (const strategy::Strategy& strategy : run.strategies)
    report.losses.push_back(request.backtest.keep_weights ? model_losses(context, retrainer, strategy)
                                                          : store::LossCurves());
  const std::string result = context.jobs.encode(report);
  attempt.write([&](store::Session& session) {
    store::release_job(session, attempt.lease(), store::JobState::succeeded, result);
  });
}

}  // namespace ballast::service
