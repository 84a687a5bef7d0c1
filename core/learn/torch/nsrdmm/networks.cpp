#include "core/learn/torch/nsrdmm/networks.h"

#include "core/base/text.h"
#include "core/learn/periods.h"
#include "core/settings/learners.h"

namespace ballast::learn::nsrdmm {
namespace {

constexpr Index kSummaryWidth = 16;

/// An asset's features three times over (its own, its neighbours' and the portfolio's), and then the portfolio's size.
constexpr Index kInputs = 3 * kAssetFeatures + 1;

enum Output : std::uint8_t { kScale, kShift, kResidualScale, kOwnRisk, kStyle, kOutputs };

/// Own risk and style enter the covariance as squares, which have no gradient at zero, so they start away from it.
constexpr std::array<float, kOutputs> kInitialOutputs = {0, 0, 0, 1, 0.1F};

/// Scales the features' mean over the portfolio. It differs only from month to month, and there are few months, so it
/// is the input most easily overfitted.
constexpr double kPooledScale = 0.3;

/// The more assets there are, the more exactly an optimiser hedges the market, and the more an error in a beta costs.
/// So beyond this many, the corrections to the betas fall in inverse proportion to the assets.
constexpr double kAssetsForWholeBetas = 30;

/// The corrected loadings on the market, drawn toward the multiple of the `statistical` ones that is nearest to them.
Tensor with_faded_betas(const Tensor& loadings, const Tensor& statistical) {
  const double kept = kAssetsForWholeBetas / static_cast<double>(loadings.size(1));
  if (kept >= 1) return loadings;
  const Tensor level = (loadings * statistical).sum(1, true) / (statistical.square().sum(1, true) + 1e-12);
  return at::lerp(level * statistical, loadings, kept);
}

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

Vector first_row(const Tensor& batch) {
  const std::vector<double> values = nn::to_values<double>(batch[0]);
  return Eigen::Map<const Vector>(values.data(), std::ssize(values));
}

Tensor RowReader::take(at::IntArrayRef shape) {
  const Index size = c10::multiply_integers(shape);
  return rows_.narrow(1, std::exchange(start_, start_ + size), size).unflatten(1, shape);
}

NetworkInputs NetworkInputs::read(RowReader& rows, Index assets, Index month_features) {
  return {rows.take({assets}),
          rows.take({assets}),
          rows.take({assets}),
          rows.take({assets}),
          rows.take({assets, kAssetFeatures}),
          rows.take({assets, kAssetFeatures}),
          rows.take({kMonths, month_features})};
}

// The shift and the style are in proportion to the residual, and the own variance to the part that nothing hedges, so
// that an output of one means as much for a fund as for a stock.
Corrections::Corrections(const NetworkInputs& observed, const Tensor& outputs, const Tensor& effects) {
  const std::vector<Tensor> output = outputs.unbind(-1);
  const std::vector<Tensor> regime = effects.exp().chunk(2, -1);
  const Tensor half_residuals = observed.residuals / 2;
  scale = output[kScale].exp();
  shift = regime[0] *
              with_faded_betas(scale * (observed.loadings + half_residuals * output[kShift]), observed.loadings) /
              scale -
          observed.loadings;
  residual_scale = regime[1] * output[kResidualScale].exp();
  style = regime[1] * half_residuals * output[kStyle];
  own_variance = observed.unexplained * (0.3 * regime[1] * output[kOwnRisk]).square();
}

Tensor Corrections::covariance(const Tensor& correlations, const Tensor& loadings) const {
  const Tensor residual = (scale * residual_scale).unsqueeze(-1);
  const Tensor factors = at::stack({loadings + shift, style}, -1) * scale.unsqueeze(-1);
  const Tensor rest = correlations - loadings.unsqueeze(-1) * loadings.unsqueeze(-2);
  return at::baddbmm(rest * residual * residual.transpose(1, 2) + at::diag_embed(scale.square() * own_variance),
                     factors, factors.transpose(1, 2));
}

Correction Corrections::first() const {
  return {first_row(scale), first_row(shift), first_row(residual_scale), first_row(style), first_row(own_variance)};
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
      risk_decoder_("risk_decoder", {kInputs, settings.width, kOutputs, settings.dropout, 0, 0}, noise),
      mean_decoder_("mean_decoder", {kReturnFeatures, settings.width, 1, settings.dropout, 0, 0}, noise),
      skip_(linear_.add("skip", at::zeros({kInputs, kOutputs}, noise.device()))),
      offsets_(linear_.add("offsets", nn::to_tensor(kInitialOutputs, {kOutputs}, noise.device()).clone())),
      regime_weights_(linear_.add("regime", at::zeros({settings.latent_size, 2}, noise.device()))) {}

Networks::LatentDistributions Networks::infer_latent(const Tensor& months, nn::Noise* noise) const {
  const Tensor h = summary_(months, noise);
  const nn::Gaussian posterior = nn::Gaussian::from(encoder_(h, noise));
  return {posterior, nn::Gaussian::from(prior_(at::cat({posterior.mean.detach(), h}, -1), noise))};
}

// The clamps keep outliers from overflowing the exponentials of a correction.
DecodedAssets Networks::decode_assets(const NetworkInputs& observed, nn::Noise* noise) const {
  const Tensor pooled = observed.features.mean(1, true);
  const Tensor relative = observed.features - pooled;
  // Training sees portfolios of 5 to 40 assets, and the network is not asked to extrapolate beyond them.
  const double size = std::log(static_cast<double>(std::clamp<Index>(relative.size(1), 5, 40)) / 15) / 2;
  const Tensor inputs = at::cat({relative, observed.neighbours - pooled, (kPooledScale * pooled).expand_as(relative),
                                 at::full_like(observed.deviations, size).unsqueeze(-1)},
                                -1);
  return {(risk_decoder_(inputs, noise) + nn::project(inputs, skip_) + offsets_).clamp(-3, 3),
          mean_decoder_(relative.slice(-1, 0, kReturnFeatures).contiguous(), noise).squeeze(-1)};
}

Tensor Networks::regime_effects(const Tensor& latent) const {
  return nn::project(mask_latent(latent), regime_weights_).clamp(-3, 3);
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
