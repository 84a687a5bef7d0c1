#include "core/learn/nsrdmm/paper_model.h"

#include "core/base/errors.h"
#include "core/learn/nn/serving.h"

namespace ballast::learn::nsrdmm {
namespace {

constexpr Index kSummary = 64;
constexpr Index kWidth = 64;
constexpr Index kStateWidth = 120;
constexpr int kMostCholeskyAssets = 16;

Objective read_objective(Settings& settings) {
  const std::vector<std::string> names = {"variance-penalised", "sharpe", "clipped-sharpe", "least-variance"};
  return static_cast<Objective>(std::ranges::find(names, settings.choice("objective", names)) - names.begin());
}

/// A phase's length, given as a share of all the steps.
int read_phase(Settings& settings, const std::string& key, double fallback, int steps) {
  return static_cast<int>(std::lround(settings.number(key, fallback, 0, 1) * steps));
}

Index decoder_outputs(const StateFeatures& features) {
  const Index d = features.size();
  return 2 * d + (features.momentum() ? 0 : d * (d - 1) / 2);
}

}  // namespace

PaperSettings::PaperSettings(Settings& settings)
    : schedule(read_schedule(settings, 10'000)),
      features(settings),
      objective(read_objective(settings)),
      risk_aversion(settings.number("risk_aversion", 1, 0, 1000)),
      sharpe_clip(settings.number("sharpe_clip", 1, 0.01, 100)),
      market_neutral(settings.choice("output", {"softmax", "market-neutral"}) != "softmax"),
      leverage(settings.number("leverage", 1, 0.01, 10)),
      exploration_decays(settings.choice("exploration", {"learned", "decaying"}) == "decaying"),
      uses_latent(settings.flag("latent", true)),
      latent_size(settings.integer("latent_size", 8, 1, 64)),
      batch(settings.integer("batch", 20, 1, 256)),
      samples(settings.integer("samples", 20, 1, 100)),
      prefill(settings.integer("prefill", 200, 1, 10'000)),
      dropout(static_cast<float>(settings.number("dropout", 0.2, 0, 0.9))),
      learning_rate(settings.number("learning_rate", 1e-4, 1e-8, 1)),
      warm_up(read_phase(settings, "warm_up", 0.15, schedule.steps)),
      policy_warm_up(warm_up + read_phase(settings, "policy_warm_up", 0.05, schedule.steps)),
      model_stop(read_phase(settings, "model_stop", 0.3, schedule.steps)),
      model_patience(settings.integer("model_patience", 10, 0, 100)) {
  if (model_stop <= warm_up) {
    throw InvalidInput("INVALID_SETTING",
                       "nsrdmm-paper: model_stop must come after warm_up, or no variance is ever learned");
  }
  if (!features.momentum() && features.assets() > kMostCholeskyAssets) {
    throw TooLarge("TOO_LARGE",
                   "nsrdmm-paper: with momentum=false the decoder grows as assets^4; the limit is {} assets",
                   kMostCholeskyAssets);
  }
}

PaperModel::PaperModel(PaperSettings given, nn::Noise noise)
    : settings(std::move(given)),
      summary("summary", settings.features.size() + settings.features.assets() + 1, kSummary, settings.dropout, noise),
      encoder("encoder", {kSummary, kWidth, Index{2} * settings.latent_size, settings.dropout}, noise),
      prior("prior", {settings.latent_size + kSummary, kWidth, Index{2} * settings.latent_size, settings.dropout},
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

Tensor PaperModel::summarise(const Year& year, nn::Noise* noise) const {
  return summary(at::cat({year.states.narrow(1, 0, kMonths), year.actions, year.rewards}, -1), noise);
}

nn::Gaussian PaperModel::next_latent(const Year& year, nn::Noise* noise) const {
  const Tensor h = summarise(year, noise);
  const Tensor latent = encoder(h, noise).narrow(-1, 0, settings.latent_size);
  return nn::Gaussian::from(prior(at::cat({latent, h}, -1), noise));
}

Tensor PaperModel::to_weights(const Tensor& scores) const {
  if (!settings.market_neutral) return scores.softmax(-1);
  const Tensor centred = scores - scores.mean(-1, true);
  return settings.leverage * centred / centred.abs().sum(-1, true).clamp_min(1e-12);
}

Tensor PaperModel::serve(const Tensor& state, const nn::Gaussian& prior_before) const {
  const Tensor outputs = policy(state.unsqueeze(1), visible(prior_before.mean), nullptr);
  return to_weights(outputs.select(1, 0).narrow(-1, 0, settings.features.assets()).to(at::kDouble));
}

Tensor PaperModel::rewards(const Tensor& weights, const Tensor& returns) {
  return (weights * returns).sum(-1, true) / kRewardScale;
}

Year PaperModel::equal_weight_year(const Tensor& states, const Tensor& returns) {
  const Tensor equal = at::full_like(returns, 1.0 / static_cast<double>(returns.size(-1)));
  return {states, equal, rewards(equal, returns)};
}

Proposal PaperModel::propose(const market::MarketView& view, const Vector& /*held*/) const {
  const StateFeatures& features = settings.features;
  features.require_suitable(view);
  const Date end = last_completed_month(view.as_of());
  const market::MarketView year_ago = view.at(month_end(end, -kMonths));
  for (Index i = 0; i < view.size(); ++i) {
    if (year_ago.returns(20).spans.col(i).any()) continue;
    throw Refused("TOO_LITTLE_HISTORY",
                  "nsrdmm-paper reads the twelve months from {}, and {} has no returns that early",
                  to_string(year_ago.as_of()), view.names()[i]);
  }
  Paths path;
  for (int back = kMonths; back > 0; --back) {
    const Date start = month_end(end, -back);
    features.append(view.at(start), path.states);
    for (const double growth : view.at(std::min(month_end(start, 1), view.as_of())).growth_since(start)) {
      path.returns.push_back(static_cast<float>(growth));
    }
  }
  features.append(view, path.states);

  const nn::Serving serving;
  const Tensor states = nn::to_tensor(path.states, {1, kMonths + 1, -1});
  const nn::Gaussian latent =
      next_latent(equal_weight_year(states, nn::to_tensor(path.returns, {1, kMonths, -1})), nullptr);
  const Tensor weights = serve(states.select(1, kMonths), latent).contiguous();
  return {Eigen::Map<const Vector>(weights.const_data_ptr<double>(), view.size()),
          forecast::Regime{nn::to_values<double>(latent.mean), nn::to_values<double>(latent.deviation)}};
}

allocate::Stance PaperModel::stance() const {
  return settings.market_neutral ? allocate::Stance{true, 0, 0} : allocate::Stance{};
}

void PaperModel::save(Checkpoint& checkpoint, bool with_optimiser) const {
  settings.features.save(checkpoint);
  summary.save(checkpoint, with_optimiser);
  for (const nn::Block* block : {&encoder, &prior, &state_decoder, &reward_decoder, &policy})
    block->save(checkpoint, with_optimiser);
}

void PaperModel::load(const Checkpoint& checkpoint) {
  settings.features.load(checkpoint);
  summary.load(checkpoint);
  for (nn::Block* block : {&encoder, &prior, &state_decoder, &reward_decoder, &policy}) block->load(checkpoint);
}

}  // namespace ballast::learn::nsrdmm
