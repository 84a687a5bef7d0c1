#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/allocate/frictions.h"
#include "core/forecast/cache.h"
#include "core/forecast/expected_returns.h"
#include "core/learn/model.h"
#include "core/settings/strategies.h"
#include "core/strategy/goal.h"

namespace ballast::strategy {

/// A loaded model and where it came from. Holding one keeps the model alive.
struct ModelHandle {
  std::int64_t id = 0;
  std::string name;
  std::string algorithm;
  Date last_seen;
  std::shared_ptr<const learn::Model> model;
};

/// The model serving under a name, or the one with an id. Throws if there is none. `algorithm` is what is expected.
using ModelLookup = std::function<ModelHandle(const std::string& name_or_id, const std::string& algorithm)>;

/// The `nsrdmm` model with that name or id, which defaults to "nsrdmm".
[[nodiscard]] ModelHandle world_model(const std::string& name_or_id, const ModelLookup& lookup);

/// What the caller knows or believes, by the view's assets and for one month.
struct Beliefs {
  std::optional<forecast::Forecast> forecast;  ///< From the caller's own estimate of risk. It replaces the strategy's.
  std::optional<Vector> expected_returns;
  std::vector<forecast::ReturnView> views;
  double cash_rate = 0;
};

/// An asset whose monthly variance is no more than this, a volatility of 0.003% a year, has no risk.
inline constexpr double kLeastVariance = 1e-10;

/// All that a strategy may look at.
struct StrategyInputs {
  forecast::ForecastCache& market;  ///< The view, and any other forecast that a policy needs.
  const forecast::Forecast& forecast;
  const mandate::Problem& problem;
  const Beliefs& beliefs;
  const std::optional<Goal>& goal;
  const std::optional<Vector>& target;  ///< The caller's model portfolio.
};

/// What a strategy makes of one month's inputs.
struct Plan {
  /// Gives the ideal for a problem without frictions. It also gives the target where a cap on trading is the only one.
  allocate::Allocator solve;
  /// Gives the target where trading costs something. A strategy without it does not weigh costs.
  std::function<Vector(const mandate::Problem&, const Vector& ideal)> weigh_costs;
  /// For a strategy that trades only part of the way: it gives the target in place of both.
  allocate::Allocator step;
  /// How little it may invest, if that is under its default floor. A floor that the mandate states still holds.
  std::optional<double> min_net;
  std::vector<Index> cash_like;            ///< The assets that it counts as cash, and so does not want.
  std::optional<forecast::Regime> regime;  ///< If the policy has one of its own.
  std::optional<Vector> expected_returns;  ///< Monthly, if the strategy used any.
  std::vector<std::string> notes;          ///< For the reply.
  std::optional<GoalTracker> goal;
};

/// A parsed `NAME[:key=value,...]` with its models loaded. Immutable; it may be used from any thread.
struct Strategy {
  std::string name;
  std::string full_text;  ///< With every default written out.
  std::shared_ptr<const forecast::Forecaster> forecaster;
  std::map<std::string, ModelHandle> models;  ///< By the name or id that was looked up.
  mandate::DefaultLimits default_limits;
  bool needs_risk = true;      ///< Whether an asset without risk makes its answer meaningless.
  bool takes_target = false;   ///< Whether it holds or steers the caller's model portfolio.
  bool fixed_weights = false;  ///< Whether prices change its ideal only by way of a limit.
  std::optional<Goal>
      default_goal;  ///< If it pursues goals: the horizon and return that it takes where none are given.
  std::function<Plan(const StrategyInputs&)> plan;
};

/// The NAME of `NAME[:key=value,...]`, in lower case.
[[nodiscard]] std::string strategy_name(const std::string& text);

/// Throws InvalidInput for an unknown name or setting, and whatever `lookup` throws.
[[nodiscard]] Strategy make_strategy(const std::string& text, const ModelLookup& lookup);

/// Every strategy, in the order of their declarations.
[[nodiscard]] std::vector<std::string> strategy_names();

/// The classical strategies that GetBenchmarkAllocations shows.
[[nodiscard]] std::vector<std::string> benchmark_names();

}  // namespace ballast::strategy
