#include "core/settings/strategies.h"

namespace ballast {
namespace {

using namespace strategy::option;

/// `own`, after the options that choose the forecast of risk.
Options with_risk(const Options& own = {}, const ChoiceOption& risk = kRisk, const TextOption& model = kModel) {
  Options options = {risk, Option(model).only_when(risk, "nsrdmm")};
  options.insert(options.end(), own.begin(), own.end());
  return options;
}

/// A strategy that follows a policy trained by the algorithm of the same name.
Configurable learned(const char* name, const char* summary, Options own = {}) {
  own.insert(own.begin(), with_default(kPolicyModel, name));
  return {name, summary, with_risk(own, kRisk, kRiskModel)};
}

}  // namespace

const std::vector<Configurable>& strategy_declarations() {
  static const std::vector<Configurable> declarations = {
      {"equal-weight", "The same weight in every asset (1/N)", with_risk()},
      {"inverse-volatility", "Weights in inverse proportion to volatility", with_risk()},
      {"min-variance", "The least variance, weighed against costs", with_risk({kShorts, kRiskAversion})},
      {"equal-risk", "Equal shares of the variance, or the mandate's risk budgets", with_risk({kRiskAversion})},
      {"max-diversification", "The best ratio of the assets' mean volatility to the portfolio's", with_risk()},
      {"hrp", "Hierarchical risk parity: risk is shared between groups of assets that move together", with_risk()},
      {"min-cvar", "The least mean loss in the worst periods of recent history", with_risk({kConfidence})},
      {"mean-variance", "Expected return against variance and costs, or the best for a target",
       with_risk({kTargetReturn, kTargetVolatility, kReturns, kRiskAversion})},
      {"max-sharpe", "The best ratio of expected return over cash to volatility", with_risk({kReturns})},
      {"target", "Your own model portfolio, or else the mandate's benchmark", with_risk()},
      {"nsrdmm", "Equal risks under a learned forecast, or your target with its risk cut under stress",
       with_risk({kRiskAversion, kSpeed, kTilt, kMaxCut}, with_default(kRisk, "nsrdmm"))},
      learned("nsrdmm-paper", "The policy of NSRDMM as published, for a fixed number of assets"),
      learned("ddpg", "A deep deterministic policy, for a fixed number of assets"),
      learned("sac", "A soft actor-critic's policy, for a fixed number of assets"),
      learned("reinforce", "A REINFORCE policy, for a fixed number of assets"),
      learned("actor-critic", "An actor-critic's policy, for a fixed number of assets"),
      learned("dqn", "The classical allocator that a deep Q-network picks each month"),
      learned("q-learning", "The classical allocator that a table of Q-values picks each month"),
      learned("emv", "As much risk as a goal for wealth needs, and the rest in cash", {kHorizonMonths, kGoalReturn}),
  };
  return declarations;
}

}  // namespace ballast
