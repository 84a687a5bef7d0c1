#pragma once

#include <vector>

#include "core/settings/option.h"

namespace ballast {

/// Every algorithm that can be trained, with its settings.
[[nodiscard]] const std::vector<Configurable>& learner_declarations();

}  // namespace ballast

namespace ballast::learn {

/// What is trained when a request names no algorithm.
inline constexpr const char* kDefaultAlgorithm = "nsrdmm";

}  // namespace ballast::learn

// Checkpoints store these keys, so none may be renamed. Where a learner has another default, learners.cpp gives it.
namespace ballast::learn::option {

/// How many times a run is validated.
inline constexpr int kValidations = 100;

inline constexpr IntegerOption kSteps{"steps", 10'000, 10, 200'000, "Gradient steps"};
inline constexpr ChoiceOption kKeep{
    "keep", "best", {"best", "last"}, "Keep the model with the best validation score, or the last one"};
inline constexpr IntegerOption kPatience{"patience", 0, 0, kValidations,
                                         "Stop after this many validations without a better score; 0 never stops"};
inline constexpr NumberOption kLearningRate{"learning_rate", 1e-3, 1e-8, 1, "Adam's step size"};
inline constexpr NumberOption kDropout{"dropout", 0.2, 0, 0.9, "The share of hidden units dropped in training"};
inline constexpr FlagOption kLatent{"latent", true, "Use the latent regime; false fixes it at zero"};
inline constexpr IntegerOption kFixedAssets{"assets", 10, 2, 50,
                                            "How many assets the model takes; any other number is refused"};
inline constexpr FlagOption kMomentum{"momentum", true, "Add momentum features to the covariance in the state"};
inline constexpr NumberOption kCostBps{"cost_bps", 10, 0, 1000, "The cost of trading in the reward, in basis points"};
inline constexpr NumberOption kDiscount{"discount", 0.5, 0, 0.999, "The discount factor for each month's reward"};
inline constexpr IntegerOption kPrefillMonths{"prefill", 200, 1, 100'000,
                                              "Months of random actions collected before the first step"};
inline constexpr NumberOption kTargetRate{"target_rate", 0.005, 1e-6, 1,
                                          "How far a target network moves toward the live one at each step"};

/// `nsrdmm`
namespace any_size {
inline constexpr TextOption kIndicators{
    "indicators", "", "Up to 16 stored indicators, such as VIX, as further inputs; each decision then needs them"};
inline constexpr IntegerOption kLatentSize{"latent_size", 4, 1, 32, "Dimensions of the latent regime"};
inline constexpr IntegerOption kWidth{"width", 48, 8, 256, "Units in each hidden layer"};
inline constexpr NumberOption kDecisionWeight{"decision_weight", 2, 0, 100,
                                              "The weight of the minimum-variance portfolio's risk in the loss"};
inline constexpr NumberOption kMeanPenalty{"mean_penalty", 1, 0, 1000, "The ridge penalty on the return tilt"};
}  // namespace any_size

/// `nsrdmm-paper`
namespace paper {
inline constexpr ChoiceOption kObjective{"objective",
                                         "variance-penalised",
                                         {"variance-penalised", "sharpe", "clipped-sharpe", "least-variance"},
                                         "What the policy maximises"};
inline constexpr NumberOption kRiskAversion{"risk_aversion", 1, 0, 1000,
                                            "The weight of variance in the variance-penalised objective"};
inline constexpr NumberOption kSharpeClip{"sharpe_clip", 1, 0.01, 100, "The cap in the clipped-sharpe objective"};
inline constexpr ChoiceOption kOutput{
    "output", "softmax", {"softmax", "market-neutral"}, "Long-only weights, or weights that sum to zero"};
inline constexpr NumberOption kLeverage{"leverage", 1, 0.01, 10, "The gross exposure of market-neutral weights"};
inline constexpr ChoiceOption kExploration{
    "exploration", "learned", {"learned", "decaying"}, "The policy's variance: learned, or falling linearly to zero"};
inline constexpr ChoiceOption kData{
    "data", "real", {"real", "simulated"}, "The policy learns on real states, or on paths drawn from the decoders"};
inline constexpr ChoiceOption kSummary{
    "summary", "gru", {"gru", "attention"}, "What summarises a year for the latent: a GRU, or a transformer"};
inline constexpr IntegerOption kLatentSize{"latent_size", 8, 1, 64, "Dimensions of the latent regime"};
inline constexpr IntegerOption kBatch{"batch", 20, 1, 256, "Trajectories in each step"};
inline constexpr IntegerOption kSamples{"samples", 20, 1, 100, "Samples of the latent for each trajectory"};
inline constexpr IntegerOption kPrefill{"prefill", 200, 1, 10'000, "Trajectories collected before the first step"};
inline constexpr NumberOption kWarmUp{"warm_up", 0.15, 0, 1,
                                      "The share of the steps in which the model's variances are fixed at one"};
inline constexpr NumberOption kPolicyWarmUp{"policy_warm_up", 0.05, 0, 1,
                                            "The further share in which the policy's variance is fixed at one"};
inline constexpr NumberOption kModelStop{
    "model_stop", 0.3, 0, 1, "The share of the steps after which only the policy and the state decoder learn"};
inline constexpr IntegerOption kModelPatience{
    "model_patience", 10, 0, kValidations, "Stop the model sooner, after this many validations without a lower loss"};
}  // namespace paper

/// `ddpg` and `sac`
namespace off_policy {
inline constexpr IntegerOption kBatch{"batch", 20, 1, 4096, "Months drawn from the replay for each step"};
}  // namespace off_policy

/// `reinforce` and `actor-critic`
namespace on_policy {
inline constexpr IntegerOption kBatch{"batch", 20, 2, 4096, "How many times each step plays its year"};
}  // namespace on_policy

/// `dqn` and `q-learning`
namespace selection {
inline constexpr IntegerOption kAssets{"assets", 10, 2, 200, "Assets in a training portfolio, or all if fewer"};
inline constexpr NumberOption kRiskAversion{"risk_aversion", 1, 0, 100,
                                            "The weight of the squared return in the reward"};
inline constexpr NumberOption kExploration{"exploration", 0.3, 0, 1, "The share of random choices in training"};
inline constexpr IntegerOption kBatch = with_default(off_policy::kBatch, 32);
}  // namespace selection

namespace emv {
inline constexpr ChoiceOption kMethod{"method",
                                      "policy-gradient",
                                      {"policy-gradient", "q-learning"},
                                      "The on-policy actor-critic, or off-policy q-learning"};
inline constexpr IntegerOption kAssets{"assets", 10, 1, 200, "Assets in a training portfolio, or all if fewer"};
inline constexpr FlagOption kTilts{"tilts", true, "Use the trend funds that the training months support"};
inline constexpr NumberOption kTemperature{"temperature", 1, 0.01, 100,
                                           "The weight of entropy, which sets how widely the policy explores"};
inline constexpr IntegerOption kBatch{"batch", 128, 8, 4096, "Years in each step"};
inline constexpr NumberOption kCashRate{"cash_rate", 0, -0.05, 0.5, "What cash earned a year in the training months"};
}  // namespace emv

}  // namespace ballast::learn::option
