#include "core/learn/torch/nsrdmm/paper_model.h"

#include "core/base/errors.h"
#include "core/learn/torch/nn/cholesky_factor.h"
#include "core/learn/torch/nn/inference_scope.h"
#include "core/settings/learners.h"

namespace ballast::learn::nsrdmm {
namespace {

// The widths of the summary, of most blocks, and of the state decoder.
constexpr Index kSummaryWidth = 64;
constexpr Index kWidth = 64;
constexpr Index kStateWidth = 120;
/// The transformer's heads, which are then 16 wide: enough to tell twelve months apart.
constexpr Index kHeads = 4;

/// At this size the state has 136 features, and the decoder that gives their Cholesky factor has 9,452 outputs.
constexpr int kMostCholeskyAssets = 16;

Objective read_objective(const ParsedSettings& settings) {
  const auto& names = option::paper::kObjective.choices;
  return static_cast<Objective>(std::ranges::find(names, settings[option::paper::kObjective]) - names.begin());
}

int share_of_steps(double share, int steps) {
  return static_cast<int>(std::lround(share * steps));
}

/// A mean and a deviation for each feature and, without momentum, the Cholesky factor below its diagonal.
Index decoder_outputs(const StateFeatures& features) {
  const Index d = features.size();
  return 2 * d + (features.momentum() ? 0 : d * (d - 1) / 2);
}

Summary make_summary(const PaperSettings& settings, nn::Noise& noise) {
  const Index inputs = settings.features.size() + settings.features.assets() + 1;
  if (!settings.uses_attention)
    return Summary(std::in_place_type<nn::Gru>, "summary", inputs, kSummaryWidth, settings.dropout, noise);
  return Summary(std::in_place_type<nn::Transformer>, "summary",
                 nn::TransformerShape{inputs, kMonths, kSummaryWidth, kHeads, settings.dropout}, noise);
}

}  // namespace

PaperSettings::PaperSettings(const ParsedSettings& settings)
    : schedule(read_schedule(settings)),
      features(settings),
      objective(read_objective(settings)),
      risk_aversion(settings[option::paper::kRiskAversion]),
      sharpe_clip(settings[option::paper::kSharpeClip]),
      market_neutral(settings[option::paper::kOutput] == "market-neutral"),
      leverage(settings[option::paper::kLeverage]),
      exploration_decays(settings[option::paper::kExploration] == "decaying"),
      simulated_data(settings[option::paper::kData] == "simulated"),
      uses_attention(settings[option::paper::kSummary] == "attention"),
      uses_latent(settings[option::kLatent]),
      latent_size(settings[option::paper::kLatentSize]),
      batch(settings[option::paper::kBatch]),
      samples(settings[option::paper::kSamples]),
      prefill(settings[option::paper::kPrefill]),
      dropout(static_cast<float>(settings[option::kDropout])),
      learning_rate(settings[option::kLearningRate]),
      warm_up(share_of_steps(settings[option::paper::kWarmUp], schedule.steps)),
      policy_warm_up(warm_up + share_of_steps(settings[option::paper::kPolicyWarmUp], schedule.steps)),
      model_stop(share_of_steps(settings[option::paper::kModelStop], schedule.steps)),
      model_patience(settings[option::paper::kModelPatience]) {}

void PaperSettings::check() const {
  if (model_stop <= warm_up) {
    throw InvalidInput("INVALID_SETTING",
                       "nsrdmm-paper: model_stop must come after warm_up, or no variance is ever learned")
        .with("owner", "nsrdmm-paper")
        .with("setting", option::paper::kModelStop.key);
  }
  if (!features.momentum() && features.assets() > kMostCholeskyAssets) {
    throw TooLarge("TOO_LARGE",
                   "nsrdmm-paper: with momentum=false the decoder grows as assets^4; the limit is {} assets",
                   kMostCholeskyAssets)
        .with("setting", option::kFixedAssets.key);
  }
}

PaperModel::PaperModel(PaperSettings given, nn::Noise noise)
    : settings(std::move(given)),
      summary(make_summary(settings, noise)),
      encoder("encoder", {kSummaryWidth, kWidth, Index{2} * settings.latent_size, settings.dropout}, noise),
      prior("prior", {settings.latent_size + kSummaryWidth, kWidth, Index{2} * settings.latent_size, settings.dropout},
            noise),
      state_decoder("state_decoder",
                    {settings.features.size() + settings.features.assets(), kStateWidth,
                     decoder_outputs(settings.features), settings.dropout, settings.latent_size},
                    noise),
      reward_decoder(
          "reward_decoder",
          {settings.features.size() + settings.features.assets(), kWidth, 2, settings.dropout, settings.latent_size},
          noise),
      policy("policy",
             {settings.features.size(), kWidth, Index{2} * settings.features.assets(), settings.dropout,
              settings.latent_size},
             noise) {}

nn::Network& PaperModel::summary_network() {
  return std::visit([](nn::Network& network) -> nn::Network& { return network; }, summary);
}

Tensor PaperModel::summarise(const YearBatch& year, nn::Noise* noise) const {
  const Tensor months = at::cat({year.states.narrow(1, 0, kMonths), year.actions, year.rewards}, -1);
  return std::visit([&](const auto& network) { return network(months, noise); }, summary);
}

nn::Gaussian PaperModel::next_latent(const YearBatch& year, nn::Noise* noise) const {
  const Tensor h = summarise(year, noise);
  const Tensor latent = encoder(h, noise).narrow(-1, 0, settings.latent_size);
  return nn::Gaussian::from(prior(at::cat({latent, h}, -1), noise));
}

Tensor PaperModel::to_weights(const Tensor& scores) const {
  if (!settings.market_neutral) return scores.softmax(-1);
  const Tensor centred = scores - scores.mean(-1, true);
  return settings.leverage * centred / centred.abs().sum(-1, true).clamp_min(1e-12);
}

Tensor PaperModel::mean_scores(const Tensor& state, const Tensor& latent) const {
  return policy(state.unsqueeze(1), latent, nullptr).select(1, 0).narrow(-1, 0, settings.features.assets());
}

Tensor PaperModel::serve(const Tensor& state, const nn::Gaussian& prior_before) const {
  return to_weights(mean_scores(state, mask_latent(prior_before.mean)).to(at::kDouble));
}

Tensor PaperModel::simulate(Tensor state, const Tensor& latent, nn::Noise& noise) const {
  const at::NoGradGuard no_gradients;
  const Index d = settings.features.size();
  std::vector<Tensor> path;
  path.reserve(kMonths);
  for (const Tensor& shock : noise.normals({kMonths, state.size(0), d}).unbind()) {
    const Tensor inputs = at::cat({state, to_weights(mean_scores(state, latent))}, -1);
    const Tensor outputs = state_decoder(inputs.unsqueeze(1), latent, nullptr).select(1, 0);
    const nn::Gaussian next = nn::Gaussian::from(outputs.narrow(-1, 0, 2 * d));
    if (state_covariance() == nn::CovarianceForm::cholesky) {
      state = next.mean + (nn::cholesky_factor(next.deviation, outputs.slice(-1, 2 * d)) * shock.unsqueeze(1)).sum(-1);
    } else {
      state = next.mean + next.deviation * shock;
    }
    path.push_back(state);
  }
  return at::stack(path, 1);
}

Tensor PaperModel::rewards(const Tensor& weights, const Tensor& returns) {
  return (weights * returns).sum(-1, true) / kRewardScale;
}

YearBatch PaperModel::equal_weight_year(const Tensor& states, const Tensor& returns) {
  const Tensor equal = at::full_like(returns, 1.0 / static_cast<double>(returns.size(-1)));
  return {states, equal, rewards(equal, returns)};
}

Proposal PaperModel::propose(forecast::ForecastCache& market, const Vector& /*held*/) const {
  const market::MarketView& view = market.view();
  const StateFeatures& features = settings.features;
  features.require_suitable(view);
  const Date end = last_completed_month(view.as_of());
  const market::MarketView year_ago = view.at(month_end(end, -kMonths));
  for (Index i = 0; i < view.size(); ++i) {
    if (year_ago.returns(20).spans.col(i).any()) continue;
    throw Refused("TOO_LITTLE_HISTORY",
                  "nsrdmm-paper reads the twelve months from {}, and {} has no returns that early",
                  to_string(year_ago.as_of()), view.names()[i])
        .with("asset", view.names()[i]);
  }
  MarketPaths path;
  for (int back = kMonths; back > 0; --back) {
    const Date start = month_end(end, -back);
    features.append(view.at(start), path.states);
    for (const double growth : view.at(std::min(month_end(start, 1), view.as_of())).growth_since(start)) {
      path.returns.push_back(static_cast<float>(growth));
    }
  }
  features.append(view, path.states);

  const nn::InferenceScope inference;
  const Tensor states = nn::to_tensor(path.states, {1, kMonths + 1, -1});
  const nn::Gaussian latent =
      next_latent(equal_weight_year(states, nn::to_tensor(path.returns, {1, kMonths, -1})), nullptr);
  const Tensor weights = serve(states.select(1, kMonths), latent).contiguous();
  return {Eigen::Map<const Vector>(weights.const_data_ptr<double>(), view.size()),
          forecast::Regime{nn::to_values<double>(latent.mean), nn::to_values<double>(latent.deviation)}};
}

mandate::DefaultLimits PaperModel::default_limits() const {
  return settings.market_neutral ? mandate::DefaultLimits{true, 0, 0} : mandate::DefaultLimits{};
}

void PaperModel::save(Checkpoint& checkpoint, bool with_optimiser) const {
  settings.features.save(checkpoint);
  std::visit([&](const nn::Network& network) { network.save(checkpoint, with_optimiser); }, summary);
  for (const nn::Block* block : {&encoder, &prior, &state_decoder, &reward_decoder, &policy})
    block->save(checkpoint, with_optimiser);
}

void PaperModel::load(const Checkpoint& checkpoint) {
  settings.features.load(checkpoint);
  summary_network().load(checkpoint);
  for (nn::Block* block : {&encoder, &prior, &state_decoder, &reward_decoder, &policy}) block->load(checkpoint);
}

}  // namespace ballast::learn::nsrdmm
