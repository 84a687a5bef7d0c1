#pragma once

#include <memory>
#include <set>

#include "core/learn/registry/algorithms.h"
#include "core/learn/torch/runtime.h"
#include "core/strategy/rebalance.h"
#include "tests/support/markets.h"

namespace ballast::test {

inline strategy::ModelHandle no_models(const std::string& name, const std::string& /*algorithm*/) {
  throw Refused("NO_MODEL", "no model is serving as {}", name);
}

/// Gives `target` something to hold: weights that rise with the assets' places.
inline void give_target(strategy::RebalanceRequest& request) {
  if (request.strategy != strategy::kTargetStrategy) return;
  const auto n = static_cast<double>(request.assets.size());
  double place = 0;
  for (const std::string& asset : request.assets) request.target.weights[asset] = ++place / (n * (n + 1) / 2);
}

/// For a test whose quotes are round or random numbers, and have nothing to do with the stored prices.
inline void confirm_quotes(trade::Account& account) {
  for (const auto& entry : account.quotes) account.confirmed_assets.insert(entry.first);
}

inline strategy::ModelLookup only(strategy::ModelHandle model) {
  return [model = std::move(model)](const std::string&, const std::string&) { return model; };
}

inline learn::TrainingTask task_on(const market::PriceHistory& history, Date until, std::uint64_t seed = 0) {
  return {.assets = history.all_assets(market::Frequency::daily),
          .indicators = history.indicators(),
          .until = until,
          .seed = seed};
}

inline learn::TrainingResult trained(const std::string& algorithm, const SettingMap& settings,
                                     const learn::TrainingTask& task) {
  static const std::string device = learn::prepare_runtime("cpu", 1);
  return learn::train(*learn::start_algorithm(algorithm, settings, task));
}

inline strategy::ModelHandle handle_of(const learn::Checkpoint& checkpoint, Date last_seen) {
  return {1, checkpoint.algorithm, checkpoint.algorithm, last_seen,
          learn::load_model(learn::decode(learn::encode(checkpoint)))};
}

inline bool has_fixed_size(const std::string& name) {
  return std::set<std::string>{"nsrdmm-paper", "ddpg", "sac", "reinforce", "actor-critic"}.contains(name);
}

/// Briefly trained models of `small_market`, up to 2021; those of a fixed size take five assets.
inline strategy::ModelHandle small_models(const std::string& /*name*/, const std::string& algorithm) {
  static std::map<std::string, strategy::ModelHandle> models;
  if (!models.contains(algorithm)) {
    SettingMap settings = {{"steps", algorithm == "emv" ? "200" : "20"}};
    if (algorithm != "nsrdmm") settings["assets"] = "5";
    const Date until = day("2021-12-31");
    models[algorithm] = handle_of(trained(algorithm, settings, task_on(small_market(), until)).model, until);
  }
  return models[algorithm];
}

}  // namespace ballast::test
