#pragma once

#include "core/base/settings.h"
#include "core/strategy/strategy.h"

namespace ballast::strategy {

/// A strategy being made: the settings that its recipe reads, and what the recipe fills in.
struct Draft {
  Settings& settings;
  const ModelLookup& lookup;
  Strategy& strategy;

  /// The model named by the setting `key`, which defaults to the one serving under its algorithm's name.
  std::shared_ptr<const learn::Model> model(const std::string& key, const std::string& algorithm) const;
  /// Reads `risk`, and sets the strategy's forecaster. A learned one is chosen by the setting `model_key`.
  void read_risk(const std::string& model_key = "model", bool learned_by_default = false) const;
};

/// A plan that takes the nearest weights to `proposal` that the limits allow.
[[nodiscard]] Plan nearest_to(Vector proposal);

// rules.cpp
void equal_weight(const Draft& draft);
void inverse_volatility(const Draft& draft);
void hrp(const Draft& draft);

// optimisers.cpp
void min_variance(const Draft& draft);
void mean_variance(const Draft& draft);
void max_sharpe(const Draft& draft);
void equal_risk(const Draft& draft);
void max_diversification(const Draft& draft);
void min_cvar(const Draft& draft);

// nsrdmm.cpp
void nsrdmm(const Draft& draft);

// learned.cpp
void learned_policy(const Draft& draft);
/// A policy that chooses among allocators, which need every asset to have some risk.
void learned_choice(const Draft& draft);
void emv(const Draft& draft);

}  // namespace ballast::strategy
