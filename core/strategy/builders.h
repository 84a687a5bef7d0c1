#pragma once

#include "core/settings/parse.h"
#include "core/strategy/strategy.h"

// Each function here completes a strategy whose name and forecaster are set, by giving it its `plan`. table.cpp says
// which builds which.
namespace ballast::strategy {

struct BuildContext {
  const ParsedSettings& settings;
  const ModelLookup& lookup;
  Strategy& strategy;

  /// Loads the model that `setting` names, and records it in the strategy. Throws Refused unless `algorithm` trained
  /// it.
  [[nodiscard]] std::shared_ptr<const learn::Model> model(const TextOption& setting,
                                                          const std::string& algorithm) const;
};

/// A plan that takes the nearest weights to `proposal` that the limits allow.
[[nodiscard]] Plan nearest_to(Vector proposal);

/// The assets that the mandate lets be held long; all of them if there are none. A rule shares the portfolio among
/// these, so that an asset which is there only to be sold or tracked takes no share.
[[nodiscard]] std::vector<Index> investable(const mandate::CompiledMandate& mandate);

/// 1/N of the investable assets.
[[nodiscard]] Vector equal_shares(const mandate::CompiledMandate& mandate);

/// A plan that holds a model portfolio, or else the nearest weights that the limits allow, with as much cash as it has.
[[nodiscard]] Plan holding(Vector model);

// rules.cpp
void equal_weight(const BuildContext& context);
void inverse_volatility(const BuildContext& context);
void hrp(const BuildContext& context);

// optimisers.cpp
void min_variance(const BuildContext& context);
void mean_variance(const BuildContext& context);
void max_sharpe(const BuildContext& context);
void equal_risk(const BuildContext& context);
void max_diversification(const BuildContext& context);
void min_cvar(const BuildContext& context);

// target.cpp
void target(const BuildContext& context);

// nsrdmm.cpp
void nsrdmm(const BuildContext& context);

// learned.cpp
void learned_policy(const BuildContext& context);
void emv(const BuildContext& context);

}  // namespace ballast::strategy
