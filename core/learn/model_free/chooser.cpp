// What the learners that choose among allocators share: the environment, the replay, validation and serving.

#include "core/learn/model_free/chooser.h"

#include <format>

#include "core/learn/episodes.h"
#include "core/learn/years.h"

namespace ballast::learn::model_free {
namespace {

constexpr double kUnit = 0.01;  // of a reward

class ChooserPolicy final : public Policy {
 public:
  ChooserPolicy(std::unique_ptr<Chooser> chooser, int assets) : chooser_(std::move(chooser)), assets_(assets) {}

  [[nodiscard]] Proposal propose(const market::MarketView& view, const Vector& held) const override {
    require_daily(view);
    const Choices choices(view);
    const Index best = chooser_->best(choices.state(held));
    return {choices.weights(best), std::nullopt, std::format("This month the model follows {}.", kAllocators.at(best))};
  }

  [[nodiscard]] int assets() const override { return assets_; }

 private:
  std::unique_ptr<Chooser> chooser_;
  int assets_;
};

/// A year's thirteen sets of choices, and the assets' returns between them.
struct Course {
  explicit Course(const Years::Year& year) {
    for (std::size_t month = 0; month < year.views.size(); ++month) {
      choices.emplace_back(year.views[month]);
      if (month > 0) returns.push_back(year.views[month].growth_since(year.views[month - 1].as_of()));
    }
  }

  std::vector<Choices> choices;
  std::vector<Vector> returns;
};

class ChooserTraining final : public Algorithm {
 public:
  ChooserTraining(MakeChooser make, Settings& settings, const TrainingTask& task)
      : settings_(settings),
        seed_(task.seed),
        chooser_(make(settings, seed_, task.device)),
        years_(task, settings_.assets) {
    for (const Years::Year& year : years_.validation()) validation_.emplace_back(year);
  }

  [[nodiscard]] Schedule schedule() const override { return settings_.schedule; }

  // One month is collected for each update, a year at a time.
  Losses step(int step, Replay& replay) override {
    Random random(seed_, step + 1);
    while (std::ssize(replay) * kMonths <= settings_.prefill + step) {
      std::vector<float> earned;
      replay.push_back(play(Course(years_.draw(random)), step == 0 ? 1 : settings_.exploration, random, earned));
    }
    std::vector<Chosen> batch(settings_.batch);
    for (Chosen& chosen : batch) {
      const Trajectory& year = replay[random.below(replay.size())];
      const Index month = random.below(kMonths);
      const auto states = std::span(year.states).subspan(month * kChoiceFeatures, 2 * kChoiceFeatures);
      chosen = {states.first(kChoiceFeatures), std::lround(year.actions[month]), year.rewards[month],
                states.last(kChoiceFeatures)};
    }
    return {{"critic", chooser_->update(batch, settings_.discount)}};
  }

  Validation validate(int /*steps_done*/) override {
    Random unused(0);
    std::vector<float> earned;
    for (const Course& course : validation_) std::ignore = play(course, 0, unused, earned);
    return {{}, mean_sharpe(earned)};
  }

  [[nodiscard]] Checkpoint save(bool resumable) const override {
    Checkpoint checkpoint{.numbers = {{"assets", years_.size()}}};
    chooser_->save(checkpoint, resumable);
    return checkpoint;
  }

  void load(const Checkpoint& checkpoint) override { chooser_->load(checkpoint); }

 private:
  /// Adds each month's net return to `earned`. A reward is the month's utility less that of equal weights, which
  /// takes the market's noise out of it and leaves the best choice as it was.
  [[nodiscard]] Trajectory play(const Course& course, double exploration, Random& random,
                                std::vector<float>& earned) const {
    const auto utility = [&](double gain) { return gain - settings_.risk_aversion * gain * gain; };
    Trajectory year;
    Vector held = Vector::Zero(years_.size());
    for (std::size_t month = 0;; ++month) {
      const std::vector<float> state = course.choices[month].state(held);
      year.states.insert(year.states.end(), state.begin(), state.end());
      if (month == course.returns.size()) return year;
      const Index choice = random.uniform() < exploration ? random.below(kChoices) : chooser_->best(state);
      const Vector weights = course.choices[month].weights(choice);
      const Vector& returns = course.returns[month];
      const double net = weights.dot(returns) - (month > 0 ? settings_.cost * (weights - held).lpNorm<1>() : 0);
      year.actions.push_back(static_cast<float>(choice));
      year.rewards.push_back(static_cast<float>((utility(net) - utility(returns.mean())) / kUnit));
      earned.push_back(static_cast<float>(net));
      held = weights.array() * (1 + returns.array()) / (1 + weights.dot(returns));
    }
  }

  ChooserSettings settings_;
  std::uint64_t seed_;
  std::unique_ptr<Chooser> chooser_;
  Years years_;
  std::vector<Course> validation_;
};

}  // namespace

ChooserSettings::ChooserSettings(Settings& settings)
    : schedule(read_schedule(settings, 10'000)),
      assets(settings.integer("assets", 10, 2, 200)),
      cost(settings.number("cost_bps", 10, 0, 1000) / 1e4),
      risk_aversion(settings.number("risk_aversion", 1, 0, 100)),
      exploration(settings.number("exploration", 0.3, 0, 1)),
      batch(settings.integer("batch", 32, 1, 4096)),
      prefill(settings.integer("prefill", 1000, 1, 100'000)),
      discount(settings.number("discount", 0.5, 0, 0.999)) {}

std::unique_ptr<Algorithm> start_chooser(MakeChooser make, Settings& settings, const TrainingTask& task) {
  return std::make_unique<ChooserTraining>(make, settings, task);
}

std::shared_ptr<const Model> load_chooser(MakeChooser make, Settings& settings, const Checkpoint& checkpoint) {
  std::unique_ptr<Chooser> chooser = make(settings, 0, "cpu");
  chooser->load(checkpoint);
  return std::make_shared<ChooserPolicy>(std::move(chooser), static_cast<int>(checkpoint.number("assets")));
}

}  // namespace ballast::learn::model_free
