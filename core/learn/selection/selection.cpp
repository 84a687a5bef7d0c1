// What the learners that select among allocators share: the environment, the replay, validation and serving.

#include "core/learn/selection/selection.h"

#include <format>

#include "core/learn/portfolio_sampler.h"
#include "core/learn/training_risk.h"
#include "core/learn/validation_score.h"
#include "core/settings/learners.h"

namespace ballast::learn::selection {
namespace {

/// Rewards are in percent, since a candidate's monthly return differs from equal weights' by about that much.
constexpr double kRewardUnit = 0.01;
constexpr int kValidationPortfolios = 32;

/// core/settings/learners.h describes each setting.
struct SelectionSettings {
  explicit SelectionSettings(const ParsedSettings& settings)
      : schedule(read_schedule(settings)),
        assets(settings[option::selection::kAssets]),
        cost(settings[option::kCostBps] / 1e4),
        risk_aversion(settings[option::selection::kRiskAversion]),
        exploration(settings[option::selection::kExploration]),
        batch(settings[option::selection::kBatch]),
        prefill(settings[option::kPrefillMonths]),
        discount(settings[option::kDiscount]) {}

  Schedule schedule;
  int assets;
  double cost;
  double risk_aversion;
  double exploration;
  int batch;
  int prefill;
  double discount;
};

class SelectionPolicy final : public Policy {
 public:
  SelectionPolicy(std::unique_ptr<ActionValues> values, int assets) : values_(std::move(values)), assets_(assets) {}

  [[nodiscard]] Proposal propose(forecast::ForecastCache& market, const Vector& held) const override {
    require_daily(market.view());
    const CandidatePortfolios candidates(market.view(), training_risk(market));
    const Index best = values_->best(candidates.state(held));
    return {candidates.weights(best), std::nullopt,
            std::format("This month the model follows {}.", kAllocators.at(best))};
  }

  [[nodiscard]] int assets() const override { return assets_; }

 private:
  std::unique_ptr<ActionValues> values_;
  int assets_;
};

/// The candidates at a year's thirteen month ends, and the assets' returns between them.
struct Episode {
  explicit Episode(const std::vector<market::MarketView>& views) {
    for (std::size_t month = 0; month < views.size(); ++month) {
      candidates.emplace_back(views[month], training_risk(views[month]));
      if (month > 0) returns.push_back(views[month].growth_since(views[month - 1].as_of()));
    }
  }

  std::vector<CandidatePortfolios> candidates;
  std::vector<Vector> returns;
};

class SelectionTraining final : public Algorithm {
 public:
  SelectionTraining(MakeActionValues make, const ParsedSettings& settings, const TrainingTask& task)
      : settings_(settings),
        seed_(task.seed),
        values_(make(settings, seed_, task.device)),
        sampler_(task, portfolio_size(task, settings_.assets), kMonths) {
    for (const SampledPortfolio& portfolio : sampler_.validation(kValidationPortfolios)) {
      validation_.emplace_back(sampler_.views(portfolio));
    }
  }

  [[nodiscard]] Schedule schedule() const override { return settings_.schedule; }

  // One month is collected for each update, a year at a time.
  Losses step(int step, Replay& replay) override {
    Random random(seed_, step + 1);
    while (std::ssize(replay) * kMonths <= settings_.prefill + step) {
      std::vector<float> net_returns;
      const Episode episode(sampler_.views(sampler_.draw(random)));
      replay.push_back(play(episode, step == 0 ? 1 : settings_.exploration, random, net_returns));
    }
    std::vector<Transition> batch(settings_.batch);
    for (Transition& transition : batch) {
      const Trajectory& year = replay[random.below(replay.size())];
      const Index month = random.below(kMonths);
      const auto states = std::span(year.states).subspan(month * kStateSize, 2 * kStateSize);
      transition = {states.first(kStateSize), std::lround(year.actions[month]), year.rewards[month],
                    states.last(kStateSize)};
    }
    return {{"critic", values_->update(batch, settings_.discount)}};
  }

  Validation validate(int /*steps_done*/) override {
    Random unused(0);
    std::vector<float> net_returns;
    for (const Episode& episode : validation_) std::ignore = play(episode, 0, unused, net_returns);
    return {{}, mean_sharpe_ratio(net_returns)};
  }

  [[nodiscard]] Checkpoint save(bool resumable) const override {
    Checkpoint checkpoint{.numbers = {{"assets", sampler_.size()}}};
    values_->save(checkpoint, resumable);
    return checkpoint;
  }

  void load(const Checkpoint& checkpoint) override { values_->load(checkpoint); }

 private:
  /// Plays the year epsilon-greedily, and adds each month's return after costs to `net_returns`.
  ///
  /// The utility of a return r is r - risk_aversion r^2. A reward is the month's utility less that of equal weights,
  /// which removes the market's noise and does not change which action is best.
  [[nodiscard]] Trajectory play(const Episode& episode, double exploration, Random& random,
                                std::vector<float>& net_returns) const {
    const auto utility = [&](double net_return) {
      return net_return - settings_.risk_aversion * net_return * net_return;
    };
    Trajectory year;
    Vector held = Vector::Zero(sampler_.size());
    for (std::size_t month = 0;; ++month) {
      const std::vector<float> state = episode.candidates[month].state(held);
      year.states.insert(year.states.end(), state.begin(), state.end());
      if (month == episode.returns.size()) return year;
      const Index action = random.uniform() < exploration ? random.below(kCandidates) : values_->best(state);
      const Vector weights = episode.candidates[month].weights(action);
      const Vector& returns = episode.returns[month];
      const double net = weights.dot(returns) - (month > 0 ? settings_.cost * (weights - held).lpNorm<1>() : 0);
      year.actions.push_back(static_cast<float>(action));
      year.rewards.push_back(static_cast<float>((utility(net) - utility(returns.mean())) / kRewardUnit));
      net_returns.push_back(static_cast<float>(net));
      held = weights.array() * (1 + returns.array()) / (1 + weights.dot(returns));
    }
  }

  SelectionSettings settings_;
  std::uint64_t seed_;
  std::unique_ptr<ActionValues> values_;
  PortfolioSampler sampler_;
  std::vector<Episode> validation_;
};

}  // namespace

Learner selection_learner(MakeActionValues make) {
  return {
      .training_bytes =
          [](const ParsedSettings& settings) {
            // The replay gains a month at each step. Twice its states leaves room for its other fields.
            return 2.0 * sizeof(float) * kStateSize * (settings[option::kSteps] + settings[option::kPrefillMonths]);
          },
      .start = [make](const ParsedSettings& settings,
                      const TrainingTask& task) { return std::make_unique<SelectionTraining>(make, settings, task); },
      .load =
          [make](const ParsedSettings& settings, const Checkpoint& checkpoint) {
            std::unique_ptr<ActionValues> values = make(settings, 0, "cpu");
            values->load(checkpoint);
            return std::make_shared<SelectionPolicy>(std::move(values), static_cast<int>(checkpoint.number("assets")));
          },
      .default_ranges = {{"discount", 0, 0.95}, {"risk_aversion", 0, 5}}};
}

}  // namespace ballast::learn::selection
