#pragma once

#include <string>
#include <vector>

#include "core/learn/nn/network.h"
#include "core/learn/nsrdmm/observation.h"
#include "core/learn/training.h"

namespace ballast::learn::nsrdmm {

using nn::Tensor;

/// The reward decoder's daily returns are Student-t with this many degrees of freedom.
inline constexpr int kDegrees = 6;

/// docs/learners.md describes each setting.
struct AnySizeSettings {
  explicit AnySizeSettings(Settings& settings);

  [[nodiscard]] Index month_features() const { return kMonthFeatures + std::ssize(indicators); }

  Schedule schedule;
  std::vector<std::string> indicators;
  bool uses_latent;
  Index latent_size;
  Index width;
  float dropout;
  double learning_rate;
  double decision_weight;
  double mean_penalty;
};

/// Observations of portfolios of one size. The first extent of each is the batch.
struct Seen {
  Tensor deviation;     ///< [batch, asset]
  Tensor features;      ///< [batch, asset, feature]
  Tensor correlations;  ///< [batch, speed, asset, asset]
  Tensor months;        ///< [batch, month, feature]

  /// From rows made by `flatten`; anything after an observation in its row is ignored.
  [[nodiscard]] static Seen from(const Tensor& rows, Index assets, Index month_features);
};

void flatten(const Observation& observation, std::vector<float>& row);

/// What the reward decoder makes of the assets, before the regime is known.
struct Reading {
  /// [batch, component, asset, asset]: the three correlation estimates, a common factor and the assets' own risk,
  /// each scaled asset by asset. In units of the default estimator's deviations.
  Tensor components;
  Tensor tilt;  ///< [batch, asset]: next month's return against the others', in monthly deviations.
};

/// The networks of `nsrdmm`. Each asset goes through the same ones, beside the mean over its neighbours and over all,
/// so they serve any number of assets in any order.
class Networks {
 public:
  Networks(AnySizeSettings given, nn::Noise noise);

  /// The posterior over the regime of the last of `months`, and the prior over the next month's.
  struct Belief {
    nn::Gaussian present;
    nn::Gaussian next;
  };
  [[nodiscard]] Belief believe(const Tensor& months, nn::Noise* noise) const;

  [[nodiscard]] Reading read(const Seen& seen, nn::Noise* noise) const;
  /// How the regime weighs the components: [batch, component].
  [[nodiscard]] Tensor blend(const Tensor& latent) const;
  /// The daily covariance, in the components' units.
  [[nodiscard]] Tensor covariance(const Reading& reading, const Tensor& latent) const;
  /// The month after `months`.
  [[nodiscard]] nn::Gaussian next_month(const Tensor& months, const Tensor& latent, nn::Noise* noise) const;

  [[nodiscard]] std::vector<nn::Network*> all();
  void save(Checkpoint& checkpoint, bool with_optimiser) const;
  void load(const Checkpoint& checkpoint);

  AnySizeSettings settings;
  Familiarity familiarity;
  float evidence = 0;    ///< From 0 to 1: whether training had enough asset-months to be trusted in full.
  float tilt_share = 0;  ///< How much of the tilt the validation months bore out.

 private:
  [[nodiscard]] Tensor visible(const Tensor& latent) const {
    return settings.uses_latent ? latent : at::zeros_like(latent);
  }

  nn::Gru summary_;
  nn::Block encoder_;
  nn::Block prior_;
  nn::Block state_decoder_;
  nn::Block risk_decoder_;
  nn::Block mean_decoder_;
  nn::Network linear_{"linear"};
  Tensor skip_;
  Tensor regime_weights_;
};

}  // namespace ballast::learn::nsrdmm
