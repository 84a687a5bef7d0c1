#include <ATen/Parallel.h>

#include "core/learn/learner.h"
#include "core/learn/portfolio_sampler.h"
#include "core/learn/torch/nn/captured_step.h"
#include "core/learn/torch/nsrdmm/any_size_model.h"
#include "core/learn/torch/nsrdmm/networks.h"
#include "core/settings/learners.h"

namespace ballast::learn {
namespace nsrdmm {
namespace {

using nn::Noise;

constexpr Index kMostDaysInMonth = 23;  // A month with fewer trading days is padded.

/// Steps take these sizes in turn, and as many portfolios as make kAssetsPerStep, so that each costs about the same.
constexpr std::array<int, 4> kPortfolioSizes = {10, 20, 5, 40};
constexpr int kAssetsPerStep = 480;
constexpr int kMostPortfoliosPerStep = 48;

/// How often each collected month is replayed, on average. A higher ratio spends less time on observing the market, and
/// shows the networks fewer different months.
constexpr int kReplayRatio = 4;

/// With fewer asset-months than this, the learned forecast's weight is the square root of the share that there is.
constexpr double kEnoughAssetMonths = 6000;

constexpr std::size_t kMostIndicators = 16;

/// Months of portfolios of one size, with what followed.
struct Batch {
  NetworkInputs inputs;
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
  const Tensor inverse = batch.inputs.deviation.reciprocal();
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
        periods_(task) {
    std::ignore = periods_.training_starts(2, kMonths);
    double asset_months = 0;
    for (int month = 0; month + 2 <= periods_.training_end(); ++month) {
      const auto count = std::ssize(periods_.usable(month, month + 2));
      if (count >= 2) starts_.push_back(month);
      most_assets_ = std::max(most_assets_, static_cast<int>(count));
      asset_months += static_cast<double>(count);
    }
    networks_.data_sufficiency = static_cast<float>(std::min(1.0, std::sqrt(asset_months / kEnoughAssetMonths)));
    measure_training_ranges();
    prepare_validation();
  }

  [[nodiscard]] Schedule schedule() const override { return settings_.schedule; }

  Losses step(int step, Replay& replay) override {
    Noise noise(seed_, step + 1, device_);
    const int size = std::min(kPortfolioSizes.at(step % kPortfolioSizes.size()), most_assets_);
    const int count = std::min(kAssetsPerStep / size, kMostPortfoliosPerStep);
    collect(size, step < std::ssize(kPortfolioSizes) ? count : count / kReplayRatio, replay, noise);
    for (; indexed_ < replay.size(); ++indexed_) by_size_[replay[indexed_].actions.size()].push_back(indexed_);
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
    const Tensor reward = student_loss(networks_.covariance(decoded, latent), batch);

    // The evidence lower bound uses the posterior, which has seen the month. A decision has only the prior, so the
    // prior's forecast is fitted too: by its likelihood, and by the risk of the portfolio that it leads to.
    const Tensor served = networks_.covariance(decoded, prior.mean);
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
      const Tensor served =
          networks_.covariance(decoded, networks_.infer_latent(batch.inputs.months, nullptr).prior.mean);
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
  /// A portfolio from `date` to `end`, which lie between the month ends `first` and `last`.
  struct PortfolioMonth {
    std::vector<int> assets;
    int first;
    int last;
    Date date;
    Date end;
  };

  /// A month may start on any day, which gives far more different months than the month ends alone would.
  [[nodiscard]] PortfolioMonth draw(int size, Random& random) const {
    while (true) {
      const int month = starts_[random.below(starts_.size())];
      std::vector<int> usable = periods_.usable(month, month + 2);
      if (std::ssize(usable) < size) continue;
      const Date date = periods_.date(month) + Days(random.below(28));
      return {random.sample(std::move(usable), size), month, month + 2, date, date + Days(30)};
    }
  }

  /// The month as the replay stores it. The actions are equal weights. The rewards are each asset's daily returns in
  /// deviations, clipped at 50 against bad prices, and then a flag for each day on which every asset has a return.
  [[nodiscard]] Trajectory make_trajectory(const PortfolioMonth& draw) const {
    const market::MarketView whole = periods_.view(draw.assets, draw.first, draw.last);
    const Observation observation = observe(whole.at(draw.date), settings_.indicators);
    const market::MarketView later = whole.at(draw.end);
    const Index n = whole.size();
    Trajectory month{.actions = std::vector(n, 1 / static_cast<float>(n)),
                     .rewards = std::vector<float>(kMostDaysInMonth * (n + 1), 0)};
    flatten(observation, month.states);
    const RowMatrix later_months = observe_months(later, settings_.indicators);
    month.states.insert(month.states.end(), later_months.data(), later_months.data() + later_months.size());
    const market::Returns returns = later.returns_since(draw.date);
    for (Index day = 0; day < std::min(kMostDaysInMonth, returns.values.rows()); ++day) {
      if ((returns.spans.row(day).array() != 1).any()) continue;
      for (Index i = 0; i < n; ++i)
        month.rewards[day * n + i] =
            static_cast<float>(std::clamp(returns.values(day, i) / observation.deviation[i], -50.0, 50.0));
      month.rewards[kMostDaysInMonth * n + day] = 1;
    }
    return month;
  }

  [[nodiscard]] Replay make_trajectories(const std::vector<PortfolioMonth>& draws) const {
    Replay months(draws.size());
    at::parallel_for(0, std::ssize(draws), 1, [&](Index first, Index last) {
      for (Index i = first; i < last; ++i) months[i] = make_trajectory(draws[i]);
    });
    return months;
  }

  [[nodiscard]] Batch gather(const std::vector<const Trajectory*>& picks) const {
    const Index n = std::ssize(picks.front()->actions);
    const Tensor states = nn::stack(picks, &Trajectory::states, device_);
    const Tensor rewards = nn::stack(picks, &Trajectory::rewards, device_);
    return {NetworkInputs::from(states, n, settings_.month_features()),
            states.slice(1, -kMonths * settings_.month_features()).unflatten(1, {kMonths, -1}),
            rewards.slice(1, 0, kMostDaysInMonth * n).unflatten(1, {kMostDaysInMonth, n}),
            rewards.slice(1, kMostDaysInMonth * n)};
  }

  [[nodiscard]] Batch gather_all(const Replay& months) const {
    std::vector<const Trajectory*> all;
    for (const Trajectory& month : months) all.push_back(&month);
    return gather(all);
  }

  void collect(int size, int count, Replay& replay, Noise& noise) const {
    const at::NoGradGuard no_gradients;
    std::vector<PortfolioMonth> draws(count);
    for (PortfolioMonth& one : draws) one = draw(size, noise);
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
    const int size = std::min(10, most_assets_);
    Random random(kFixedSeed);
    RowMatrix descriptors(kPortfolios * size, kDescriptors);
    for (Index i = 0; i < kPortfolios; ++i) {
      const PortfolioMonth one = draw(size, random);
      descriptors.middleRows(i * size, size) =
          observe(periods_.view(one.assets, one.first, one.first), settings_.indicators).descriptors;
    }
    networks_.training_ranges = TrainingRanges(descriptors);
  }

  /// Two batches of fixed portfolios, with 240 assets for each validation month: 24 of 10 assets, and 6 of 40.
  void prepare_validation() {
    Random random(kFixedSeed, 1);
    for (const auto& [wanted, count] : {std::pair(10, 24), std::pair(40, 6)}) {
      const int first = periods_.training_end();
      const std::vector<int> usable = periods_.usable(first, periods_.validation_end());
      std::vector<PortfolioMonth> draws;
      for (int month = first; month < periods_.validation_end(); ++month) {
        for (int i = 0; i < count; ++i) {
          draws.push_back({random.sample(usable, std::min<std::size_t>(wanted, usable.size())), month, month + 1,
                           periods_.date(month), periods_.date(month + 1)});
        }
      }
      validation_.push_back(gather_all(make_trajectories(draws)));
    }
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
  Periods periods_;
  std::vector<int> starts_;
  int most_assets_ = 0;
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
                constexpr double kBytesPerAssetMonth = 500;
                return kBytesPerAssetMonth * nsrdmm::kAssetsPerStep / nsrdmm::kReplayRatio * settings[option::kSteps];
              },
          .start = [](const ParsedSettings& settings,
                      const TrainingTask& task) { return std::make_unique<nsrdmm::AnySizeTraining>(settings, task); },
          .load = nsrdmm::load_any_size,
          .default_ranges = {{"learning_rate", 3e-4, 1e-2}, {"dropout", 0, 0.4}, {"decision_weight", 0, 3}}};
}

}  // namespace ballast::learn
