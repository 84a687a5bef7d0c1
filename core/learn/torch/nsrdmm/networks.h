#pragma once

#include <string>
#include <vector>

#include "core/learn/nsrdmm/observation.h"
#include "core/learn/torch/nn/network.h"
#include "core/learn/training.h"

namespace ballast::learn::nsrdmm {

using nn::Tensor;

/// The reward decoder's daily returns are Student-t with this many degrees of freedom. The tails are then heavy, as
/// daily returns' are, and the variance and kurtosis are still finite.
inline constexpr int kDegreesOfFreedom = 6;

/// core/settings/learners.h describes each setting.
struct AnySizeSettings {
  explicit AnySizeSettings(const ParsedSettings& settings);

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

[[nodiscard]] Vector first_row(const Tensor& batch);

/// Reads consecutive parts of each row of a matrix.
class RowReader {
 public:
  explicit RowReader(Tensor rows) : rows_(std::move(rows)) {}

  /// The next values of each row, as [row, shape...].
  [[nodiscard]] Tensor take(at::IntArrayRef shape);

 private:
  Tensor rows_;
  Index start_ = 0;
};

/// Observations of portfolios of one size. The first extent of each is the batch.
struct NetworkInputs {
  Tensor deviations;  ///< [batch, asset], like the next three. They are those of the MarketSplit.
  Tensor loadings;
  Tensor residuals;
  Tensor unexplained;
  Tensor features;    ///< [batch, asset, feature]
  Tensor neighbours;  ///< [batch, asset, feature]
  Tensor months;      ///< [batch, month, feature]

  /// Reads what `flatten` wrote.
  [[nodiscard]] static NetworkInputs read(RowReader& rows, Index assets, Index month_features);
};

/// The reward decoder's outputs for the assets, which do not depend on the regime.
struct DecodedAssets {
  Tensor risk;  ///< [batch, asset, part]: one for each part of a Correction. All zero is no correction.
  Tensor tilt;  ///< [batch, asset]: next month's return against the others', in monthly deviations.
};

/// A batch of Corrections. Each part is [batch, asset].
struct Corrections {
  /// `outputs` are a DecodedAssets' `risk`, and `effects` are the regime's.
  Corrections(const NetworkInputs& observed, const Tensor& outputs, const Tensor& effects);

  /// What `corrected` gives, in the split's units and with gradients. `correlations` are [batch, asset, asset].
  [[nodiscard]] Tensor covariance(const Tensor& correlations, const Tensor& loadings) const;
  /// The batch's first.
  [[nodiscard]] Correction first() const;

  Tensor scale;
  Tensor shift;
  Tensor residual_scale;
  Tensor style;
  Tensor own_variance;
};

/// The networks of `nsrdmm`. Every asset passes through the same ones, together with the means over its neighbours and
/// over the portfolio, so they serve any number of assets in any order.
class Networks {
 public:
  Networks(AnySizeSettings given, nn::Noise noise);

  /// The posterior over the regime of the last of `months`, and the prior over the next month's.
  struct LatentDistributions {
    nn::Gaussian posterior;
    nn::Gaussian prior;
  };
  [[nodiscard]] LatentDistributions infer_latent(const Tensor& months, nn::Noise* noise) const;

  [[nodiscard]] DecodedAssets decode_assets(const NetworkInputs& observed, nn::Noise* noise) const;
  /// What the regime `latent` adds to the log volatility of the market, and to that of the residuals: [batch, 2].
  [[nodiscard]] Tensor regime_effects(const Tensor& latent) const;
  /// The state decoder's distribution of the month after `months`.
  [[nodiscard]] nn::Gaussian next_month(const Tensor& months, const Tensor& latent, nn::Noise* noise) const;

  [[nodiscard]] std::vector<nn::Network*> all();
  void save(Checkpoint& checkpoint, bool with_optimiser) const;
  void load(const Checkpoint& checkpoint);

  AnySizeSettings settings;
  TrainingRanges training_ranges;
  float data_sufficiency = 0;  ///< From 0 to 1; it is 1 if training had enough asset-months.
  float tilt_share = 0;        ///< The share of the tilt that the validation months support.

 private:
  [[nodiscard]] Tensor mask_latent(const Tensor& latent) const {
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
  Tensor offsets_;
  Tensor regime_weights_;
};

}  // namespace ballast::learn::nsrdmm
