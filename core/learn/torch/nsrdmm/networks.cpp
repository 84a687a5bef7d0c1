#include "core/learn/torch/nsrdmm/networks.h"

#include "core/base/text.h"
#include "core/learn/periods.h"
#include "core/settings/learners.h"

namespace ballast::learn::nsrdmm {
namespace {

constexpr Index kSummaryWidth = 16;

/// The correlation estimates, then a common factor, then the assets' own risk.
constexpr Index kComponents = kCorrelations + 2;

/// An asset's features and mean correlations three times over (its own, its neighbours' and the portfolio's), and then
/// the portfolio's size.
constexpr Index kInputs = 3 * (kAssetFeatures + kCorrelations) + 1;

/// Before training, the correlation of `two-speed` has 62% of each asset's variance, the other two estimates 14%
/// each, and the last two components 5% each.
constexpr std::array<float, kComponents> kInitialShareLogits = {1.5F, 0, 0, -1, -1};

/// Scales the features' mean over the portfolio. It differs only from month to month, and there are few months, so it
/// is the input most easily overfitted.
constexpr double kPooledScale = 0.3;

/// An asset's neighbours are weighted by softmax(this x correlation): 0.1 more correlation gives e times the weight.
constexpr double kAttentionSharpness = 10;

}  // namespace

AnySizeSettings::AnySizeSettings(const ParsedSettings& settings)
    : schedule(read_schedule(settings)),
      indicators(split(settings[option::any_size::kIndicators], ',')),
      uses_latent(settings[option::kLatent]),
      latent_size(settings[option::any_size::kLatentSize]),
      width(settings[option::any_size::kWidth]),
      dropout(static_cast<float>(settings[option::kDropout])),
      learning_rate(settings[option::kLearningRate]),
      decision_weight(settings[option::any_size::kDecisionWeight]),
      mean_penalty(settings[option::any_size::kMeanPenalty]) {}

void flatten(const Observation& observation, std::vector<float>& row) {
  const auto append = [&](const auto& values) { row.insert(row.end(), values.data(), values.data() + values.size()); };
  append(observation.deviation);
  append(observation.features);
  for (const Matrix& correlation : observation.correlations) append(correlation);
  append(observation.months);
}

NetworkInputs NetworkInputs::from(const Tensor& rows, Index assets, Index month_features) {
  Index start = 0;
  const auto take = [&](at::IntArrayRef shape) {
    const Index size = c10::multiply_integers(shape);
    start += size;
    return rows.narrow(1, start - size, size).unflatten(1, shape);
  };
  return {take({assets}), take({assets, kAssetFeatures}), take({kCorrelations, assets, assets}),
          take({kMonths, month_features})};
}

Networks::Networks(AnySizeSettings given, nn::Noise noise)
    : settings(std::move(given)),
      summary_("summary", settings.month_features(), kSummaryWidth, settings.dropout, noise),
      encoder_("encoder", {kSummaryWidth, settings.width, 2 * settings.latent_size, settings.dropout}, noise),
      prior_("prior",
             {kSummaryWidth + settings.latent_size, settings.width, 2 * settings.latent_size, settings.dropout}, noise),
      state_decoder_("state_decoder",
                     {settings.month_features() + settings.latent_size, settings.width, 2 * settings.month_features(),
                      settings.dropout},
                     noise),
      risk_decoder_("risk_decoder", {kInputs, settings.width, 1 + kComponents, settings.dropout, 0, 0}, noise),
      mean_decoder_("mean_decoder", {kAssetFeatures + kCorrelations, settings.width, 1, settings.dropout, 0, 0}, noise),
      skip_(linear_.add("skip", at::zeros({kInputs, 1 + kComponents}, noise.device()))),
      regime_weights_(linear_.add("regime", at::zeros({settings.latent_size, 1 + kComponents}, noise.device()))) {}

Networks::LatentDistributions Networks::infer_latent(const Tensor& months, nn::Noise* noise) const {
  const Tensor h = summary_(months, noise);
  const nn::Gaussian posterior = nn::Gaussian::from(encoder_(h, noise));
  return {posterior, nn::Gaussian::from(prior_(at::cat({posterior.mean.detach(), h}, -1), noise))};
}

// The network gives asset i a log correction c_i to its volatility and shares s_ik of its variance, which sum to one.
// Component k is then a_ik a_jk R_k(i, j), with a_ik = e^(c_i) sqrt(s_ik) and R_k a correlation matrix. Each is
// positive semidefinite, so any positive weighting of them is too. The clamps keep outliers from overflowing the
// exponentials.
DecodedAssets Networks::decode_assets(const NetworkInputs& observed, nn::Noise* noise) const {
  const Index n = observed.deviation.size(1);
  const Tensor mean_correlation = (observed.correlations.sum(-1) - 1) / std::max<Index>(n - 1, 1);
  // A stock's mean correlation is near 0.3, so this centres it and scales it to order one.
  const Tensor features = at::cat({observed.features, 3 * (mean_correlation.transpose(1, 2) - 0.3)}, -1).clamp(-5, 5);
  const Tensor pooled = features.mean(1, true);
  const Tensor relative = features - pooled;
  // Training sees portfolios of 5 to 40 assets, and the network is not asked to extrapolate beyond them.
  const double size = std::log(static_cast<double>(std::clamp<Index>(n, 5, 40)) / 15) / 2;
  const Tensor identity = at::eye(n, features.options());
  // Taking 10 from the diagonal keeps an asset out of its own neighbours.
  const Tensor neighbours =
      (kAttentionSharpness * (observed.correlations.select(1, 0) - 10 * identity)).softmax(-1).bmm(relative);
  const Tensor inputs = at::cat({relative, neighbours, (kPooledScale * pooled).expand_as(relative),
                                 at::full_like(observed.deviation, size).unsqueeze(-1)},
                                -1);
  const Tensor outputs = (risk_decoder_(inputs, noise) + nn::project(inputs, skip_)).clamp(-3, 3);

  const Tensor shares =
      (2 * outputs.slice(-1, 1) + nn::to_tensor(kInitialShareLogits, {kComponents}, inputs.device())).log_softmax(-1);
  const Tensor amplitudes = (outputs.slice(-1, 0, 1) + shares / 2).exp().transpose(1, 2);
  const Tensor own = identity.expand({inputs.size(0), 1, n, n});
  const Tensor common = own.maximum((2 * mean_correlation.select(1, 0).mean(1)).clamp(0, 0.95).view({-1, 1, 1, 1}));
  return {at::cat({observed.correlations, common, own}, 1) * amplitudes.unsqueeze(-1) * amplitudes.unsqueeze(-2),
          mean_decoder_(relative, noise).squeeze(-1)};
}

Tensor Networks::component_weights(const Tensor& latent) const {
  const Tensor effects = nn::project(mask_latent(latent), regime_weights_);
  return (2 * effects.slice(-1, 0, 1) + effects.slice(-1, 1)).clamp(-6, 6).exp();
}

Tensor Networks::covariance(const DecodedAssets& decoded, const Tensor& latent) const {
  return (decoded.components * component_weights(latent).unsqueeze(-1).unsqueeze(-1)).sum(1);
}

nn::Gaussian Networks::next_month(const Tensor& months, const Tensor& latent, nn::Noise* noise) const {
  return nn::Gaussian::from(state_decoder_(at::cat({months.select(1, -1), mask_latent(latent)}, -1), noise));
}

std::vector<nn::Network*> Networks::all() {
  return {&summary_, &encoder_, &prior_, &state_decoder_, &risk_decoder_, &mean_decoder_, &linear_};
}

void Networks::save(Checkpoint& checkpoint, bool with_optimiser) const {
  for (const nn::Network* network : std::initializer_list<const nn::Network*>{
           &summary_, &encoder_, &prior_, &state_decoder_, &risk_decoder_, &mean_decoder_, &linear_}) {
    network->save(checkpoint, with_optimiser);
  }
  checkpoint.tensors["familiar"] = {{kDescriptors, 2}, training_ranges.bounds};
  checkpoint.tensors["evidence"] = {{}, {data_sufficiency}};
  checkpoint.tensors["tilt_share"] = {{}, {tilt_share}};
}

void Networks::load(const Checkpoint& checkpoint) {
  for (nn::Network* network : all()) network->load(checkpoint);
  for (std::size_t i = 0; i < training_ranges.bounds.size(); ++i)
    training_ranges.bounds[i] = checkpoint.tensor("familiar").values.at(i);
  data_sufficiency = checkpoint.tensor("evidence").values.at(0);
  tilt_share = checkpoint.tensor("tilt_share").values.at(0);
}

}  // namespace ballast::learn::nsrdmm
