#include <ATen/Parallel.h>

#include "core/learn/learner.h"
#include "core/learn/nsrdmm/training_months.h"
#include "core/learn/portfolio_sampler.h"
#include "core/learn/torch/nn/captured_step.h"
#include "core/learn/torch/nsrdmm/any_size_model.h"
#include "core/learn/torch/nsrdmm/networks.h"
#include "core/settings/learners.h"

namespace ballast::learn {
namespace nsrdmm {
namespace {

using nn::Noise;

/// Steps take these sizes in turn, and as many portfolios as make kAssetsPerStep, so that each costs about the same.
constexpr std::array<int, 4> kPortfolioSizes = {10, 20, 5, 40};
constexpr int kAssetsPerStep = 480;
constexpr int kMostPortfoliosPerStep = 48;

/// How often each collected month is replayed, on average. A higher ratio spends less time on observing the market, and
/// shows the networks fewer different months.
constexpr int kReplayRatio = 2;

/// With fewer asset-months than this, the learned forecast's weight is the square root of the share that there is.
constexpr double kEnoughAssetMonths = 6000;

/// Added to each variance, so that twins' covariance has a Cholesky factor in single precision.
constexpr double kRidge = 2e-5;

constexpr std::size_t kMostIndicators = 16;

/// Months of portfolios of one size, with what followed.
struct Batch {
  NetworkInputs inputs;
  Tensor correlations;  // [batch, asset, asset], by the default estimator
  Tensor later_months;  // the months as they stood a month later
  Tensor returns;       // [batch, day, asset], in the default estimator's deviations
  Tensor present;       // [batch, day]: 1 for a day on which every asset has a return
};

/// The negative Student-t log-likelihood of the daily returns, for each asset and day and without its constant. For n
/// assets, v degrees of freedom and the covariance C, a day's returns r cost
/// ln det C / 2 + (v + n) / 2 ln(1 + r'C^-1 r / (v - 2)).
Tensor student_loss(const Tensor& covariance, const Batch& batch) {
  const Index n = covariance.size(-1);
  const Tensor factor = std::get<0>(at::linalg_cholesky_ex(covariance));
  const Tensor distances = at::linalg_solve_triangular(factor, batch.returns.transpose(1, 2), false).square().sum(1);
  const Tensor days = factor.diagonal(0, 1, 2).log().sum(1, true) +
                      static_cast<double>(kDegreesOfFreedom + n) / 2 * (distances / (kDegreesOfFreedom - 2)).log1p();
  return (days * batch.present).sum() / batch.present.sum().clamp_min(1) / n;
}

/// The log of the ratio of two realised volatilities: the long-only minimum-variance portfolio's under `covariance`,
/// and the inverse-volatility portfolio's. Which assets the first holds is found without gradients, by four primal-dual
/// active-set steps; the weights on those are differentiable. The 1e-3 keeps the log finite in a month without returns.
Tensor decision_loss(const Tensor& covariance, const Batch& batch) {
  const Tensor inverse = batch.inputs.deviations.reciprocal();
  const Tensor budget = (inverse / inverse.mean(1, true)).unsqueeze(-1);
  const auto solve = [&](const Tensor& matrix, const Tensor& held) {
    const Tensor reduced = matrix * held * held.transpose(1, 2) + at::diag_embed(1 - held.squeeze(-1));
    return std::get<0>(at::linalg_solve_ex(reduced, budget * held));
  };
  Tensor held = at::ones_like(budget);
  const Tensor fixed = covariance.detach();
  for (int i = 0; i < 4; ++i) {
    const Tensor amounts = solve(fixed, held);
    held = at::where(held > 0, amounts > 0, fixed.bmm(amounts) < budget).to(at::kFloat);
  }
  const Tensor amounts = solve(covariance, held);
  const Tensor variance = batch.returns.bmm(amounts / (amounts * budget).sum(1, true)).square().sum({1, 2});
  return ((variance + 1e-3).log() - (batch.returns.mean(2).square().sum(1) + 1e-3).log()).mean() / 2;
}

/// Next month's return less the mean over the assets, in monthly deviations. Outliers are clipped at four.
Tensor relative_returns(const Batch& batch) {
  const Tensor month = (batch.returns.sum(1) / std::sqrt(double{kMonthDays})).clamp(-4, 4);
  return month - month.mean(1, true);
}

class AnySizeTraining final : public Algorithm {
 public:
  AnySizeTraining(const ParsedSettings& settings, const TrainingTask& task)
      : seed_(task.seed),
        device_(task.device),
        networks_(AnySizeSettings(settings), Noise(seed_, 0, device_)),
        settings_(networks_.settings),
        months_(task, settings_.indicators) {
    networks_.data_sufficiency =
        static_cast<float>(std::min(1.0, std::sqrt(months_.asset_months() / kEnoughAssetMonths)));
    measure_training_ranges();
    prepare_validation();
  }

  [[nodiscard]] Schedule schedule() const override { return settings_.schedule; }

  Losses step(int step, Replay& replay) override {
    Noise noise(seed_, step + 1, device_);
    const int size = std::min(kPortfolioSizes.at(step % kPortfolioSizes.size()), months_.most_assets());
    const int count = std::min(kAssetsPerStep / size, kMostPortfoliosPerStep);
    collect(size, step < std::ssize(kPortfolioSizes) ? count : count / kReplayRatio, replay, noise);
    for (; indexed_ < replay.size(); ++indexed_) {
      // A run that was paused under checkpoint format 1 stored other observations, which are not replayed.
      const Trajectory& month = replay[indexed_];
      if (std::ssize(month.states) == state_size(std::ssize(month.actions)))
        by_size_[month.actions.size()].push_back(indexed_);
    }
    std::vector<const Trajectory*> picks(count);
    for (const Trajectory*& pick : picks) pick = &replay[by_size_[size][noise.below(by_size_[size].size())]];
    const Batch batch = gather(picks);

    const auto latents = networks_.infer_latent(at::cat({batch.inputs.months, batch.later_months}), &noise);
    const nn::Gaussian prior{latents.prior.mean.slice(0, 0, count), latents.prior.deviation.slice(0, 0, count)};
    const nn::Gaussian posterior{latents.posterior.mean.slice(0, count), latents.posterior.deviation.slice(0, count)};
    const DecodedAssets decoded = networks_.decode_assets(batch.inputs, &noise);
    const Tensor latent = posterior.sample(noise);
    const Tensor divergence = nn::divergence(posterior, prior).sum() / count;
    const Tensor state =
        -networks_.next_month(batch.inputs.months, latent, &noise).log_density(batch.later_months.select(1, -1)).sum() /
        count;
    const Tensor reward = student_loss(covariance(batch, decoded, latent), batch);

    // The evidence lower bound uses the posterior, which has seen the month. A decision has only the prior, so the
    // prior's forecast is fitted too: by its likelihood, and by the risk of the portfolio that it leads to.
    const Tensor served = covariance(batch, decoded, prior.mean);
    const Tensor forecast = student_loss(served, batch);
    const Tensor decision = decision_loss(served, batch);
    const Tensor mean =
        ((decoded.tilt - relative_returns(batch)).square() + settings_.mean_penalty * decoded.tilt.square()).mean();
    // The reward's loss is for one day, so the terms for a whole month are divided by its days.
    const Tensor bound = reward + (state + divergence) / kMonthDays;
    nn::adam_step(bound + forecast + 2 * settings_.decision_weight * decision + mean, networks_.all(),
                  settings_.learning_rate * (1 - static_cast<double>(step) / settings_.schedule.steps));
    return nn::to_losses({{"state", state},
                          {"reward", reward},
                          {"kl", divergence},
                          {"forecast", forecast},
                          {"decision", decision},
                          {"mean", mean}});
  }

  Validation validate(int /*steps_done*/) override {
    const at::NoGradGuard no_gradients;
    Validation validation;
    for (const Batch& batch : validation_) {
      const DecodedAssets decoded = networks_.decode_assets(batch.inputs, nullptr);
      const Tensor served = covariance(batch, decoded, networks_.infer_latent(batch.inputs.months, nullptr).prior.mean);
      validation.losses["forecast"] += student_loss(served, batch).item<double>() / 2;
      validation.losses["decision"] += decision_loss(served, batch).item<double>() / 2;
      networks_.tilt_share = validated_tilt_share(decoded.tilt, batch);
    }
    validation.score = -validation.losses["forecast"] - validation.losses["decision"];
    return validation;
  }

  [[nodiscard]] Checkpoint save(bool resumable) const override {
    Checkpoint checkpoint;
    networks_.save(checkpoint, resumable);
    return checkpoint;
  }

  void load(const Checkpoint& checkpoint) override { networks_.load(checkpoint); }

 private:
  [[nodiscard]] Tensor covariance(const Batch& batch, const DecodedAssets& decoded, const Tensor& latent) const {
    const Corrections corrections(batch.inputs, decoded.risk, networks_.regime_effects(latent));
    return corrections.covariance(batch.correlations, batch.inputs.loadings) +
           kRidge * at::eye(batch.correlations.size(1), batch.correlations.options());
  }

  [[nodiscard]] Index state_size(Index assets) const {
    return assets * (4 + 2 * kAssetFeatures + assets) + Index{2} * kMonths * settings_.month_features();
  }

  [[nodiscard]] Replay make_trajectories(const std::vector<PortfolioMonth>& draws) const {
    Replay months(draws.size());
    at::parallel_for(0, std::ssize(draws), 1, [&](Index first, Index last) {
      for (Index i = first; i < last; ++i) months[i] = months_.trajectory(draws[i]);
    });
    return months;
  }

  [[nodiscard]] Batch gather(const std::vector<const Trajectory*>& picks) const {
    const Index n = std::ssize(picks.front()->actions);
    RowReader states(nn::stack(picks, &Trajectory::states, device_));
    RowReader rewards(nn::stack(picks, &Trajectory::rewards, device_));
    return {NetworkInputs::read(states, n, settings_.month_features()), states.take({n, n}),
            states.take({kMonths, settings_.month_features()}), rewards.take({kMostDaysInMonth, n}),
            rewards.take({kMostDaysInMonth})};
  }

  [[nodiscard]] Batch gather_all(const Replay& months) const {
    std::vector<const Trajectory*> all;
    for (const Trajectory& month : months) all.push_back(&month);
    return gather(all);
  }

  void collect(int size, int count, Replay& replay, Noise& noise) const {
    const at::NoGradGuard no_gradients;
    std::vector<PortfolioMonth> draws(count);
    for (PortfolioMonth& one : draws) one = months_.draw(size, noise);
    Replay months = make_trajectories(draws);
    const auto latents = networks_.infer_latent(gather_all(months).inputs.months, nullptr);
    for (int i = 0; i < count; ++i) {
      months[i].previous_latent = nn::to_values(latents.posterior.mean[i]);
      months[i].latent = nn::to_values(latents.prior.mean[i]);
      replay.push_back(std::move(months[i]));
    }
  }

  void measure_training_ranges() {
    constexpr Index kPortfolios = 600;
    const int size = std::min(10, months_.most_assets());
    Random random(kFixedSeed);
    std::vector<PortfolioMonth> draws(kPortfolios);
    for (PortfolioMonth& one : draws) one = months_.draw(size, random);
    RowMatrix descriptors(kPortfolios * size, kDescriptors);
    at::parallel_for(0, kPortfolios, 1, [&](Index first, Index last) {
      for (Index i = first; i < last; ++i)
        descriptors.middleRows(i * size, size) = months_.observation(draws[i]).descriptors;
    });
    networks_.training_ranges = TrainingRanges(descriptors);
  }

  /// Two batches of fixed portfolios, with 240 assets for each validation month: 24 of 10 assets, and 6 of 40.
  void prepare_validation() {
    Random random(kFixedSeed, 1);
    for (const auto& [size, count] : {std::pair(10, 24), std::pair(40, 6)})
      validation_.push_back(gather_all(make_trajectories(months_.validation(size, count, random))));
  }

  /// The regression slope of returns on the tilt over the validation months, less three standard errors of its monthly
  /// values, and kept from 0 to 1. A tilt that is only noise therefore almost always gets zero.
  [[nodiscard]] static float validated_tilt_share(const Tensor& tilt, const Batch& batch) {
    const Tensor centred = tilt - tilt.mean(1, true);
    const Tensor slopes =
        (centred * relative_returns(batch)).view({kMonths, -1}).mean(1) / (centred.square().mean() + 1e-12);
    return (slopes.mean() - 3 * slopes.std() / std::sqrt(kMonths)).clamp(0, 1).item<float>();
  }

  std::uint64_t seed_;
  at::Device device_;
  Networks networks_;
  const AnySizeSettings& settings_;
  TrainingMonths months_;
  std::vector<Batch> validation_;
  std::map<std::size_t, std::vector<std::size_t>> by_size_;  // positions in the replay
  std::size_t indexed_ = 0;
};

}  // namespace
}  // namespace nsrdmm

Learner nsrdmm_any_size() {
  return {.check =
              [](const ParsedSettings& settings) {
                if (nsrdmm::AnySizeSettings(settings).indicators.size() <= nsrdmm::kMostIndicators) return;
                throw TooLarge("TOO_LARGE", "nsrdmm takes at most {} indicators", nsrdmm::kMostIndicators)
                    .with("setting", option::any_size::kIndicators.key);
              },
          .training_bytes =
              [](const ParsedSettings& settings) {
                constexpr double kBytesPerAssetMonth = 800;
                return kBytesPerAssetMonth * nsrdmm::kAssetsPerStep / nsrdmm::kReplayRatio * settings[option::kSteps];
              },
          .start = [](const ParsedSettings& settings,
                      const TrainingTask& task) { return std::make_unique<nsrdmm::AnySizeTraining>(settings, task); },
          .load = nsrdmm::load_any_size,
          .default_ranges = {{"learning_rate", 3e-4, 1e-2}, {"dropout", 0, 0.4}, {"decision_weight", 0, 5}}};
}

}  // namespace ballast::learn
