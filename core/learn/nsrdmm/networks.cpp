#include "core/learn/nsrdmm/networks.h"

#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/learn/periods.h"

namespace ballast::learn::nsrdmm {
namespace {

constexpr Index kSummary = 16;
constexpr Index kComponents = kCorrelations + 2;
constexpr Index kInputs = 3 * (kAssetFeatures + kCorrelations) + 1;
constexpr std::array<float, kComponents> kFirstShares = {1.5F, 0, 0, -1, -1};  // as logits

// What all the assets share differs only from month to month, of which there are few, so it is turned down.
constexpr double kPooledScale = 0.3;

// How sharply an asset attends to those most correlated with it.
constexpr double kAttention = 10;

}  // namespace

AnySizeSettings::AnySizeSettings(Settings& settings)
    : schedule(read_schedule(settings, 2000)),
      indicators(split(settings.text("indicators", ""), ',')),
      uses_latent(settings.flag("latent", true)),
      latent_size(settings.integer("latent_size", 4, 1, 32)),
      width(settings.integer("width", 64, 8, 256)),
      dropout(static_cast<float>(settings.number("dropout", 0.2, 0, 0.9))),
      learning_rate(settings.number("learning_rate", 2e-3, 1e-8, 1)),
      decision_weight(settings.number("decision_weight", 1, 0, 100)),
      mean_penalty(settings.number("mean_penalty", 1, 0, 1000)) {
  if (indicators.size() > 16) throw TooLarge("TOO_LARGE", "nsrdmm takes at most 16 indicators");
}

void flatten(const Observation& observation, std::vector<float>& row) {
  const auto append = [&](const auto& values) { row.insert(row.end(), values.data(), values.data() + values.size()); };
  append(observation.deviation);
  append(observation.features);
  for (const Matrix& correlation : observation.correlations) append(correlation);
  append(observation.months);
}

Seen Seen::from(const Tensor& rows, Index assets, Index month_features) {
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
      summary_("summary", settings.month_features(), kSummary, settings.dropout, noise),
      encoder_("encoder", {kSummary, settings.width, 2 * settings.latent_size, settings.dropout}, noise),
      prior_("prior", {kSummary + settings.latent_size, settings.width, 2 * settings.latent_size, settings.dropout},
             noise),
      state_decoder_("state_decoder",
                     {settings.month_features() + settings.latent_size, settings.width, 2 * settings.month_features(),
                      settings.dropout},
                     noise),
      risk_decoder_("risk_decoder", {kInputs, settings.width, 1 + kComponents, settings.dropout, 0, 0}, noise),
      mean_decoder_("mean_decoder", {kAssetFeatures + kCorrelations, settings.width, 1, settings.dropout, 0, 0}, noise),
      skip_(linear_.add("skip", at::zeros({kInputs, 1 + kComponents}, noise.device()))),
      regime_weights_(linear_.add("regime", at::zeros({settings.latent_size, 1 + kComponents}, noise.device()))) {}

Networks::Belief Networks::believe(const Tensor& months, nn::Noise* noise) const {
  const Tensor h = summary_(months, noise);
  const nn::Gaussian present = nn::Gaussian::from(encoder_(h, noise));
  return {present, nn::Gaussian::from(prior_(at::cat({present.mean.detach(), h}, -1), noise))};
}

Reading Networks::read(const Seen& seen, nn::Noise* noise) const {
  const Index n = seen.deviation.size(1);
  const Tensor mean_correlation = (seen.correlations.sum(-1) - 1) / std::max<Index>(n - 1, 1);
  const Tensor features = at::cat({seen.features, 3 * (mean_correlation.transpose(1, 2) - 0.3)}, -1).clamp(-5, 5);
  const Tensor pooled = features.mean(1, true);
  const Tensor relative = features - pooled;
  const double size = std::log(static_cast<double>(std::clamp<Index>(n, 5, 40)) / 15) / 2;  // as far as training goes
  const Tensor identity = at::eye(n, features.options());
  const Tensor neighbours = (kAttention * (seen.correlations.select(1, 0) - 10 * identity)).softmax(-1).bmm(relative);
  const Tensor inputs = at::cat({relative, neighbours, (kPooledScale * pooled).expand_as(relative),
                                 at::full_like(seen.deviation, size).unsqueeze(-1)},
                                -1);
  const Tensor outputs = (risk_decoder_(inputs, noise) + nn::project(inputs, skip_)).clamp(-3, 3);

  const Tensor shares =
      (2 * outputs.slice(-1, 1) + nn::to_tensor(kFirstShares, {kComponents}, inputs.device())).log_softmax(-1);
  const Tensor amplitudes = (outputs.slice(-1, 0, 1) + shares / 2).exp().transpose(1, 2);
  const Tensor own = identity.expand({inputs.size(0), 1, n, n});
  const Tensor common = own.maximum((2 * mean_correlation.select(1, 0).mean(1)).clamp(0, 0.95).view({-1, 1, 1, 1}));
  return {at::cat({seen.correlations, common, own}, 1) * amplitudes.unsqueeze(-1) * amplitudes.unsqueeze(-2),
          mean_decoder_(relative, noise).squeeze(-1)};
}

Tensor Networks::blend(const Tensor& latent) const {
  const Tensor effects = nn::project(visible(latent), regime_weights_);
  return (2 * effects.slice(-1, 0, 1) + effects.slice(-1, 1)).clamp(-6, 6).exp();
}

Tensor Networks::covariance(const Reading& reading, const Tensor& latent) const {
  return (reading.components * blend(latent).unsqueeze(-1).unsqueeze(-1)).sum(1);
}

nn::Gaussian Networks::next_month(const Tensor& months, const Tensor& latent, nn::Noise* noise) const {
  return nn::Gaussian::from(state_decoder_(at::cat({months.select(1, -1), visible(latent)}, -1), noise));
}

std::vector<nn::Network*> Networks::all() {
  return {&summary_, &encoder_, &prior_, &state_decoder_, &risk_decoder_, &mean_decoder_, &linear_};
}

void Networks::save(Checkpoint& checkpoint, bool with_optimiser) const {
  for (const nn::Network* network : std::initializer_list<const nn::Network*>{
           &summary_, &encoder_, &prior_, &state_decoder_, &risk_decoder_, &mean_decoder_, &linear_}) {
    network->save(checkpoint, with_optimiser);
  }
  checkpoint.tensors["familiar"] = {{kTraits, 2}, familiarity.bounds};
  checkpoint.tensors["evidence"] = {{}, {evidence}};
  checkpoint.tensors["tilt_share"] = {{}, {tilt_share}};
}

void Networks::load(const Checkpoint& checkpoint) {
  for (nn::Network* network : all()) network->load(checkpoint);
  for (std::size_t i = 0; i < familiarity.bounds.size(); ++i)
    familiarity.bounds[i] = checkpoint.tensor("familiar").values.at(i);
  evidence = checkpoint.tensor("evidence").values.at(0);
  tilt_share = checkpoint.tensor("tilt_share").values.at(0);
}

}  // namespace ballast::learn::nsrdmm
