#include "core/service/outlook.h"

#include <algorithm>
#include <set>

#include "core/base/parallel.h"
#include "core/service/catalog.h"
#include "core/service/training_request.h"
#include "core/store/jobs.h"
#include "core/store/models.h"
#include "core/store/regimes.h"

namespace ballast::service {
namespace {

/// A regime history that names no assets reads up to this many.
constexpr std::size_t kDefaultRegimeAssets = 200;
/// Each thread of a regime history has a forecast of its own, so larger universes get one thread.
constexpr std::size_t kMostAssetsInParallel = 500;
/// Simulated paths take memory however few the assets are, so a simulation reserves that of at least so many.
constexpr std::size_t kLeastScenarioAssets = 500;

}  // namespace

std::vector<market::SeriesPtr> training_market(const Context& context, std::int64_t model,
                                               const market::PriceHistory& prices) {
  const auto [job, stored] = context.database.autocommit([&](store::Session& session) {
    const store::Job training = store::get_job(session, store::get_model(session, model).job);
    return std::pair(training, store::series_as_of(session, training.revision));
  });
  const std::vector<std::string> names = context.jobs.decode_training(job.request).assets;
  const std::set<std::string> named(names.begin(), names.end());
  std::set<std::int64_t> ids;
  for (const auto& [id, name] : stored) {
    if (named.empty() || named.contains(name)) ids.insert(id);
  }
  std::vector<market::SeriesPtr> assets = prices.all_assets(market::Frequency::daily);
  std::erase_if(assets, [&](const market::SeriesPtr& series) { return !ids.contains(series->info().id); });
  return assets;
}

RegimeHistory regime_history(const Context& context, const RegimeHistoryRequest& request) {
  const auto snapshot = context.catalog.current();
  const strategy::ModelHandle model = strategy::world_model(request.model, context.catalog.lookup(snapshot));
  const int threads = request.assets.size() > kMostAssetsInParallel ? 1 : std::min(processor_count(), 4);
  // Memory grows with the square of the assets, so that of twice as many covers four threads.
  const Quota::Reservation memory =
      context.reserve_memory(std::max(request.assets.size(), kDefaultRegimeAssets) * std::min(threads, 2));
  RegimeHistory history{model.id};
  strategy::RegimeRequest wanted{request.assets, {}, request.currency, request.from, request.to};
  if (request.assets.empty()) wanted.market = training_market(context, model.id, snapshot->prices);
  for (auto& [date, regime] : strategy::regime_history(model, snapshot->prices, wanted, threads))
    history.months.push_back({date, std::move(regime), date < model.last_seen});
  return history;
}

SimulatedScenarios simulate_scenarios(const Context& context, const SimulateScenariosRequest& request) {
  const auto snapshot = context.catalog.current();
  const strategy::ModelHandle model = strategy::world_model(request.model, context.catalog.lookup(snapshot));
  const learn::ScenarioOptions defaults;
  const strategy::ScenarioRequest with_defaults{.weights = request.weights,
                                                .as_of = request.as_of.value_or(context.today()),
                                                .options = {request.horizon_months.value_or(defaults.months),
                                                            request.paths.value_or(defaults.paths), request.seed},
                                                .in_sample = request.in_sample,
                                                .max_age_days = context.max_price_age_days,
                                                .currency = request.currency};
  const Quota::Reservation memory = context.reserve_memory(std::max(request.weights.size(), kLeastScenarioAssets));
  return {model.id, strategy::simulate_scenarios(model, snapshot->prices, with_defaults)};
}

}  // namespace ballast::service
