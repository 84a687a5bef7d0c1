#include "core/settings/learners.h"

namespace ballast {
namespace {

using namespace learn::option;

Options any_size_options() {
  return {with_default(kSteps, 600),
          with_default(kKeep, "last"),
          kPatience,
          any_size::kIndicators,
          kLatent,
          any_size::kLatentSize,
          any_size::kWidth,
          kDropout,
          with_default(kLearningRate, 3e-3),
          any_size::kDecisionWeight,
          any_size::kMeanPenalty};
}

Options paper_options() {
  using namespace paper;
  return {kSteps,       kKeep,         kPatience,   kFixedAssets,  kMomentum,
          kObjective,   kRiskAversion, kSharpeClip, kOutput,       kLeverage,
          kExploration, kData,         kSummary,    kLatent,       kLatentSize,
          kBatch,       kSamples,      kPrefill,    kDropout,      with_default(kLearningRate, 1e-4),
          kWarmUp,      kPolicyWarmUp, kModelStop,  kModelPatience};
}

Options off_policy_options() {
  return {kSteps,
          kKeep,
          kPatience,
          kFixedAssets,
          kMomentum,
          kCostBps,
          off_policy::kBatch,
          kPrefillMonths,
          kLearningRate,
          with_default(kDiscount, 0.99),
          kTargetRate};
}

Options on_policy_options() {
  return {with_default(kSteps, 3000), kKeep,         kPatience, kFixedAssets, kMomentum, kCostBps,
          on_policy::kBatch,          kLearningRate, kDiscount};
}

Options selection_options() {
  using namespace selection;
  return {kSteps,       kKeep,    kPatience,
          kAssets,      kCostBps, kRiskAversion,
          kExploration, kBatch,   with_default(kPrefillMonths, 1000),
          kDiscount};
}

Options dqn_options() {
  Options options = selection_options();
  options.insert(options.end(), {kLearningRate, kTargetRate});
  return options;
}

Options emv_options() {
  using namespace emv;
  return {with_default(kSteps, 1000),
          with_default(kKeep, "last"),
          kPatience,
          kMethod,
          kAssets,
          kTilts,
          kTemperature,
          kBatch,
          kCashRate};
}

}  // namespace

const std::vector<Configurable>& learner_declarations() {
  static const std::vector<Configurable> declarations = {
      {"nsrdmm", "A latent-regime forecast of risk, for any number of assets", any_size_options()},
      {"nsrdmm-paper", "NSRDMM as published: a model and a policy for a fixed number of assets", paper_options()},
      {"ddpg", "Deep deterministic policy gradient", off_policy_options()},
      {"sac", "Soft actor-critic, with twin critics and a learned temperature", off_policy_options()},
      {"reinforce", "A policy gradient on the rewards that follow each action", on_policy_options()},
      {"actor-critic", "A policy gradient on temporal-difference errors", on_policy_options()},
      {"dqn", "A deep Q-network that picks one of six allocators each month", dqn_options()},
      {"q-learning", "Tabular Q-learning that picks one of six allocators each month", selection_options()},
      {"emv", "Exploratory mean-variance in continuous time, toward a goal for wealth", emv_options()},
  };
  return declarations;
}

}  // namespace ballast
