#pragma once

#include <cstdint>
#include <variant>

#include "core/learn/episodes.h"
#include "core/learn/model.h"
#include "core/learn/torch/nn/network.h"
#include "core/learn/torch/nn/transformer.h"
#include "core/learn/training.h"

namespace ballast::learn::nsrdmm {

using nn::Tensor;

/// In the order of the choices of the setting `objective`.
enum class Objective : std::uint8_t { variance_penalised, sharpe, clipped_sharpe, least_variance };

/// core/settings/learners.h describes each setting.
struct PaperSettings {
  explicit PaperSettings(const ParsedSettings& settings);

  /// Throws if the settings do not go together.
  void check() const;

  Schedule schedule;
  StateFeatures features;
  Objective objective;
  double risk_aversion;
  double sharpe_clip;
  bool market_neutral;
  double leverage;
  bool exploration_decays;
  bool simulated_data;
  bool uses_attention;
  bool uses_latent;
  int latent_size;
  int batch;
  int samples;
  int prefill;
  float dropout;
  double learning_rate;
  int warm_up;         ///< The steps during which every variance is fixed at one.
  int policy_warm_up;  ///< The step from which the policy's own variance is learned.
  int model_stop;      ///< The step by which the summary, encoder, prior and reward decoder stop learning.
  int model_patience;
};

/// Twelve months of some portfolios: [batch, month, ...]. `states` may have a thirteenth month.
struct YearBatch {
  Tensor states;
  Tensor actions;
  Tensor rewards;
};

/// What reads a year, for the encoder and the prior.
using Summary = std::variant<nn::Gru, nn::Transformer>;

/// NSRDMM as the thesis publishes it, for a fixed number of assets.
class PaperModel final : public Policy {
 public:
  PaperModel(PaperSettings given, nn::Noise noise);

  [[nodiscard]] Proposal propose(forecast::ForecastCache& market, const Vector& held) const override;
  [[nodiscard]] mandate::DefaultLimits default_limits() const override;
  [[nodiscard]] int assets() const override { return settings.features.assets(); }

  [[nodiscard]] nn::Network& summary_network();
  [[nodiscard]] Tensor summarise(const YearBatch& year, nn::Noise* noise) const;
  /// The prior over the latent of the year after `year`.
  [[nodiscard]] nn::Gaussian next_latent(const YearBatch& year, nn::Noise* noise) const;
  /// The latent that the policy and the decoders see, which is zero with `latent=false`.
  [[nodiscard]] Tensor mask_latent(const Tensor& latent) const {
    return settings.uses_latent ? latent : at::zeros_like(latent);
  }
  /// Weights from the policy's outputs.
  [[nodiscard]] Tensor to_weights(const Tensor& scores) const;
  /// The weights served for `state` [batch, size], given the prior from the year before.
  [[nodiscard]] Tensor serve(const Tensor& state, const nn::Gaussian& prior_before) const;

  /// The form of the state decoder's covariance, once it is learned.
  [[nodiscard]] nn::CovarianceForm state_covariance() const {
    return settings.features.momentum() ? nn::CovarianceForm::diagonal : nn::CovarianceForm::cholesky;
  }
  /// The twelve states [batch, month, size] after `state` [batch, size]. The state decoder draws each from the one
  /// before, the weights that the policy would serve for that one, and `latent`.
  ///
  /// They have no gradient: a portfolio does not move the market, so the policy must not learn to steer the decoder.
  [[nodiscard]] Tensor simulate(Tensor state, const Tensor& latent, nn::Noise& noise) const;

  /// The year with equal weights as its actions, and their returns as its rewards.
  [[nodiscard]] static YearBatch equal_weight_year(const Tensor& states, const Tensor& returns);
  [[nodiscard]] static Tensor rewards(const Tensor& weights, const Tensor& returns);

  void save(Checkpoint& checkpoint, bool with_optimiser) const;
  void load(const Checkpoint& checkpoint);

  PaperSettings settings;
  Summary summary;
  nn::Block encoder;
  nn::Block prior;
  nn::Block state_decoder;
  nn::Block reward_decoder;
  nn::Block policy;

 private:
  /// The means [batch, assets] of the policy's outputs for `state` [batch, size].
  [[nodiscard]] Tensor mean_scores(const Tensor& state, const Tensor& latent) const;
};

}  // namespace ballast::learn::nsrdmm
