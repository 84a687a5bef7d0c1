#include "core/learn/learner.h"
#include "core/learn/torch/nn/captured_step.h"
#include "core/learn/torch/nn/replay_batch.h"
#include "core/learn/torch/nsrdmm/paper_model.h"
#include "core/learn/validation_score.h"

namespace ballast::learn {
namespace nsrdmm {
namespace {

using nn::Gaussian;
using nn::Noise;

/// The three terms of the negative evidence lower bound, for each trajectory.
struct LowerBoundTerms {
  Tensor state;
  Tensor reward;
  Tensor divergence;
  Gaussian prior;

  [[nodiscard]] nn::LossTensors losses() const { return {{"state", state}, {"reward", reward}, {"kl", divergence}}; }
};

/// The thesis's Algorithm 6.
class PaperTraining final : public Algorithm {
 public:
  PaperTraining(const ParsedSettings& settings, const TrainingTask& task)
      : seed_(task.seed),
        device_(task.device),
        model_(PaperSettings(settings), Noise(seed_, 0, device_)),
        settings_(model_.settings),
        episodes_(task, model_.settings.features, 2 * kMonths),
        exploration_(at::ones({}, device_)) {
    const MarketPaths paths = episodes_.validation(kMonths);
    validation_states_ = nn::to_tensor(paths.states, {Episodes::kValidationPortfolios, 2 * kMonths + 1, -1}, device_);
    validation_returns_ = nn::to_tensor(paths.returns, {Episodes::kValidationPortfolios, 2 * kMonths, -1}, device_);
  }

  [[nodiscard]] Schedule schedule() const override { return settings_.schedule; }

  Losses step(int step, Replay& replay) override {
    Noise noise(seed_, step + 1, device_);
    exploration_.fill_(std::sqrt(1 - static_cast<double>(step) / settings_.schedule.steps));
    for (int i = 0; i < (step == 0 ? settings_.prefill + 1 : 1); ++i) collect(replay, noise);
    if (step >= settings_.model_stop || stopping_.exhausted(settings_.model_patience)) {
      model_.summary_network().freeze();
      for (nn::Block* block : {&model_.encoder, &model_.prior, &model_.reward_decoder}) block->freeze();
    }

    std::vector<nn::ReplayIndex> pairs(std::size_t{2} * settings_.batch);  // the earlier years, then the later
    for (int i = 0; i < settings_.batch; ++i) {
      Index later = 0;
      while (!replay[later].follows) later = noise.below(std::ssize(replay));
      pairs[i] = {later - 1};
      pairs[settings_.batch + i] = {later};
    }
    const bool warming = step < settings_.warm_up;
    const bool policy_warming = step < settings_.policy_warm_up;
    const int phase = (warming ? 1 : 0) + (policy_warming ? 2 : 0) + (model_.encoder.frozen() ? 4 : 0);
    return nn::to_losses(learning_(phase, gather(replay, pairs), noise, [&](const nn::Tensors& years) {
      const LowerBoundTerms bound = lower_bound({years[0], years[1], years[2]}, warming, &noise);
      nn::adam_step(
          bound.state + bound.reward + bound.divergence,
          {&model_.summary_network(), &model_.encoder, &model_.prior, &model_.state_decoder, &model_.reward_decoder},
          settings_.learning_rate);
      nn::LossTensors losses = bound.losses();
      const Tensor states = years[0].slice(0, settings_.batch).narrow(1, 0, kMonths);
      if (!warming) losses["policy"] = improve_policy(states, bound.prior, policy_warming, noise);
      return losses;
    }));
  }

  Validation validate(int steps_done) override {
    const at::NoGradGuard no_gradients;
    const auto window = [&](int first) {
      return std::pair(validation_states_.narrow(1, first, kMonths + 1), validation_returns_.narrow(1, first, kMonths));
    };
    const YearBatch both = PaperModel::equal_weight_year(at::cat({window(0).first, window(kMonths).first}),
                                                         at::cat({window(0).second, window(kMonths).second}));
    const bool warming = steps_done <= settings_.warm_up;
    Validation validation{nn::to_losses(lower_bound(both, warming, nullptr).losses()), std::nullopt};
    if (warming) return validation;
    if (!model_.encoder.frozen()) stopping_.observe(-validation.losses["reward"] - validation.losses["kl"]);

    std::vector<Tensor> portfolio_returns;
    for (int month = 0; month < kMonths; ++month) {
      const auto [states, returns] = window(month);
      const Gaussian latent = model_.next_latent(PaperModel::equal_weight_year(states, returns), nullptr);
      portfolio_returns.push_back(
          (model_.serve(states.select(1, kMonths), latent) * validation_returns_.select(1, kMonths + month)).sum(-1));
    }
    const Tensor returns = at::stack(portfolio_returns, 1);
    validation.score = settings_.objective == Objective::least_variance
                           ? -std::sqrt(12.0) * returns.std(1).mean().item<double>()
                           : mean_sharpe_ratio(nn::to_values(returns));
    return validation;
  }

  [[nodiscard]] Checkpoint save(bool resumable) const override {
    Checkpoint checkpoint;
    model_.save(checkpoint, resumable);
    if (!resumable) return checkpoint;
    checkpoint.tensors["portfolio"] = {{std::ssize(portfolio_.assets)},
                                       {portfolio_.assets.begin(), portfolio_.assets.end()}};
    checkpoint.numbers["month"] = portfolio_.month;
    stopping_.save(checkpoint, "model_score");
    return checkpoint;
  }

  void load(const Checkpoint& checkpoint) override {
    model_.load(checkpoint);
    const std::vector<float>& assets = checkpoint.tensor("portfolio").values;
    portfolio_ = {{assets.begin(), assets.end()}, static_cast<int>(checkpoint.number("month"))};
    stopping_.load(checkpoint, "model_score");
  }

 private:
  /// The fields of a YearBatch.
  [[nodiscard]] static nn::Tensors gather(const Replay& replay, std::span<const nn::ReplayIndex> picks) {
    const auto by_month = [&](nn::Field field, Index months) {
      return nn::gather(replay, field, picks, std::ssize(replay.front().*field)).unflatten(1, {months, -1});
    };
    return {by_month(&Trajectory::states, kMonths + 1), by_month(&Trajectory::actions, kMonths),
            by_month(&Trajectory::rewards, kMonths)};
  }

  /// Weights drawn from the policy. Decaying exploration replaces its own variance by one that falls linearly to zero
  /// at the last step, as the optimal exploratory mean-variance policy's falls toward its horizon.
  [[nodiscard]] Tensor explore(const Tensor& states, const Tensor& latent, bool unit, Noise& noise) const {
    Gaussian scores = Gaussian::from(model_.policy(states, latent, &noise), unit || settings_.exploration_decays);
    if (settings_.exploration_decays) scores.deviation *= exploration_;
    return model_.to_weights(scores.sample(noise));
  }

  /// Adds one more year whose previous year is also in the replay, since the prior is fitted on such pairs.
  void collect(Replay& replay, Noise& noise) {
    const at::NoGradGuard no_gradients;
    if (!episodes_.has_year(portfolio_)) {
      portfolio_ = episodes_.draw(noise);
      replay.push_back(play_year(first_year_, {}, noise));
    }
    Trajectory next =
        play_year(later_year_, gather(replay, std::array{nn::ReplayIndex{std::ssize(replay) - 1}}), noise);
    next.previous_latent = replay.back().latent;
    next.follows = true;
    replay.push_back(std::move(next));
  }

  /// Plays the current portfolio's next year. Its latent is drawn from the prior given `before`, the year before, if
  /// there is one.
  Trajectory play_year(nn::CapturedStep& captured, nn::Tensors before, Noise& noise) {
    MarketPaths year = episodes_.next_year(portfolio_);
    before.insert(before.begin(),
                  {nn::to_tensor(year.states, {1, kMonths + 1, -1}), nn::to_tensor(year.returns, {1, kMonths, -1})});
    nn::NamedTensors played = captured(0, before, noise, [&](const nn::Tensors& given) -> nn::NamedTensors {
      const Tensor latent = given.size() == 2
                                ? noise.normals({1, settings_.latent_size})
                                : model_.next_latent({given[2], given[3], given[4]}, &noise).sample(noise);
      const Tensor weights = explore(given[0].narrow(1, 0, kMonths), model_.mask_latent(latent), false, noise);
      return {{"latent", latent}, {"weights", weights}, {"rewards", PaperModel::rewards(weights, given[1])}};
    });
    return {.states = std::move(year.states),
            .actions = nn::to_values(played["weights"]),
            .rewards = nn::to_values(played["rewards"]),
            .latent = nn::to_values(played["latent"])};
  }

  /// `years` holds a batch of earlier years and then the years that follow them. Without noise, the posterior's mean
  /// is the only sample.
  [[nodiscard]] LowerBoundTerms lower_bound(const YearBatch& years, bool warming, Noise* noise) const {
    const Index batch = years.states.size(0) / 2;
    const Tensor h = model_.summarise(years, noise);
    const Tensor encoded = model_.encoder(h, noise);
    const Tensor earlier = encoded.slice(0, 0, batch).narrow(-1, 0, settings_.latent_size).detach();
    const Gaussian posterior = Gaussian::from(encoded.slice(0, batch), warming);
    const Gaussian prior = Gaussian::from(model_.prior(at::cat({earlier, h.slice(0, 0, batch)}, -1), noise), warming);
    const Tensor latents = model_.mask_latent(
        noise == nullptr
            ? posterior.mean.unsqueeze(0)
            : posterior.mean + posterior.deviation * noise->normals({settings_.samples, batch, settings_.latent_size}));

    const Tensor states = years.states.slice(0, batch);
    const Tensor inputs = at::cat({states.narrow(1, 0, kMonths), years.actions.slice(0, batch)}, -1);
    const nn::CovarianceForm form = warming ? nn::CovarianceForm::unit : nn::CovarianceForm::diagonal;
    const nn::CovarianceForm state_form = warming ? form : model_.state_covariance();
    return {model_.state_decoder.likelihood(inputs, latents, states.slice(1, 1), state_form, noise),
            model_.reward_decoder.likelihood(inputs, latents, years.rewards.slice(0, batch), form, noise),
            nn::divergence(posterior, prior).sum() / batch,
            {prior.mean.detach(), prior.deviation.detach()}};
  }

  [[nodiscard]] Tensor utility(const Gaussian& reward) const {
    switch (settings_.objective) {
      case Objective::sharpe:
        return reward.mean / reward.deviation;
      case Objective::clipped_sharpe:
        return (reward.mean / reward.deviation).clamp(0, settings_.sharpe_clip);
      case Objective::least_variance:
        return -reward.deviation.square();
      case Objective::variance_penalised:
        break;
    }
    return reward.mean - settings_.risk_aversion * kRewardScale * reward.deviation.square();
  }

  /// One step that raises the objective under the reward decoder's distribution. With simulated data, the real
  /// years give only the state and the prior from which each path starts.
  Tensor improve_policy(const Tensor& real_states, const Gaussian& prior, bool warming, Noise& noise) {
    const Tensor latent = model_.mask_latent(prior.sample(noise));
    const Tensor states =
        settings_.simulated_data ? model_.simulate(real_states.select(1, 0), latent, noise) : real_states;
    const Tensor weights = explore(states, latent, warming, noise);
    const Tensor loss =
        -utility(Gaussian::from(model_.reward_decoder(at::cat({states, weights}, -1), latent, &noise))).mean();
    nn::adam_step(loss, {&model_.policy}, settings_.learning_rate);
    return loss;
  }

  std::uint64_t seed_;
  at::Device device_;
  PaperModel model_;
  const PaperSettings& settings_;
  Episodes episodes_;
  SampledPortfolio portfolio_;
  EarlyStopping stopping_;
  Tensor exploration_;  // the deviation of decaying exploration at this step
  nn::CapturedStep first_year_;
  nn::CapturedStep later_year_;
  nn::CapturedStep learning_;
  Tensor validation_states_;
  Tensor validation_returns_;
};

/// In bytes. The years are those of the replay, of a batch's copies, and of the sample that standardises the states.
/// The Cholesky decoder's weights, gradients and optimiser grow with the square of the state's size. The transformer
/// keeps about 2,000 numbers for each month of a batch's pairs of years.
double memory_needed(const PaperSettings& settings) {
  const double years = 1.5 * (settings.schedule.steps + settings.prefill) + 8.0 * settings.batch + 3000;
  const double size = settings.features.size();
  const double activations = settings.uses_attention ? 2000.0 * 2 * kMonths * settings.batch : 0;
  return sizeof(float) *
         (size * (years * (kMonths + 1) + (settings.features.momentum() ? 0 : 1000 * size)) + activations);
}

}  // namespace
}  // namespace nsrdmm

Learner nsrdmm_paper() {
  using nsrdmm::PaperSettings;
  return {
      .check = [](const ParsedSettings& settings) { PaperSettings(settings).check(); },
      .training_bytes = [](const ParsedSettings& settings) { return nsrdmm::memory_needed(PaperSettings(settings)); },
      .start = [](const ParsedSettings& settings,
                  const TrainingTask& task) { return std::make_unique<nsrdmm::PaperTraining>(settings, task); },
      .load =
          [](const ParsedSettings& settings, const Checkpoint& checkpoint) {
            auto model = std::make_shared<nsrdmm::PaperModel>(PaperSettings(settings), nn::Noise(0, 0, at::kCPU));
            model->load(checkpoint);
            return model;
          },
      .default_ranges = {{"learning_rate", 2e-5, 2e-3}, {"dropout", 0, 0.4}}};
}

}  // namespace ballast::learn
