// The learner `emv`: exploratory mean-variance on stored prices.

#include "core/learn/continuous_time/funds.h"
#include "core/learn/continuous_time/mean_variance.h"
#include "core/learn/learners.h"
#include "core/learn/years.h"

namespace ballast::learn {
namespace continuous {
namespace {

constexpr Index kStepsPerMonth = 4;
constexpr Index kSteps = kStepsPerMonth * kMonths;
constexpr int kLeastMonths = 36;
constexpr int kYears = 500;

/// docs/continuous-time.md describes each setting.
struct EmvSettings {
  explicit EmvSettings(Settings& settings)
      : schedule(read_schedule(settings, 1000, true)),
        method(settings.choice("method", {"policy-gradient", "q-learning"}) == "q-learning" ? Method::q_learning
                                                                                            : Method::policy_gradient),
        assets(settings.integer("assets", 10, 1, 200)),
        tilts(settings.flag("tilts", true)),
        temperature(settings.number("temperature", 1, 0.01, 100)),
        batch(settings.integer("batch", 128, 8, 4096)),
        cash_rate(settings.number("cash_rate", 0, -0.05, 0.5)) {}

  Schedule schedule;
  Method method;
  int assets;
  bool tilts;
  double temperature;
  int batch;
  double cash_rate;
};

/// Each fund's return over cash in each quarter of a month, for a year.
Matrix fund_returns(const Years::Year& year, double cash_rate) {
  Matrix steps = Matrix::Zero(kSteps, kFunds);
  for (Index month = 0; month < kMonths; ++month) {
    const market::MarketView& view = year.views[month];
    const Matrix weights = funds(view, positive_covariance(view));
    const market::Returns days = year.views[month + 1].returns_since(view.as_of());
    const Index count = days.values.rows();
    const Matrix earned =
        (days.values.array().exp() - 1 - cash_rate / static_cast<double>(12 * count)).matrix() * weights;
    for (Index day = 0; day < count; ++day)
      steps.row(kStepsPerMonth * month + kStepsPerMonth * day / count) += earned.row(day);
  }
  return steps;
}

/// The portfolios share one history, so a fund's evidence is counted by calendar month.
class Evidence {
 public:
  void add(int first, const Matrix& year) {
    for (int month = 0; month < kMonths; ++month) {
      auto& [total, count] = months_.try_emplace(first + month, Vector::Zero(kFunds), 0).first->second;
      total += year.middleRows(kStepsPerMonth * month, kStepsPerMonth).colwise().sum().transpose();
      ++count;
    }
  }

  /// Whether the fund's mean return is three standard errors above zero.
  [[nodiscard]] bool supports(Index fund) const {
    Vector means(std::ssize(months_));
    Index k = 0;
    for (const auto& [month, entry] : months_) means[k++] = entry.first[fund] / entry.second;
    return means.sum() > 3 * (means.array() - means.mean()).matrix().norm() + 1e-9;
  }

 private:
  std::map<int, std::pair<Vector, int>> months_;
};

class EmvModel final : public GoalPolicy {
 public:
  explicit EmvModel(const Checkpoint& checkpoint) {
    const std::vector<float>& values = checkpoint.tensor("gain").values;
    const std::vector<float>& facts = checkpoint.tensor("closed_share_and_years").values;
    if (std::ssize(values) != kFunds || facts.size() != 2)
      throw Corrupt("CORRUPT_CHECKPOINT", "the checkpoint's tensors do not fit emv");
    gain_ = Eigen::Map<const Eigen::VectorXf>(values.data(), kFunds).cast<double>();
    annual_return_ = -std::log1p(-std::min<double>(facts[0], 0.999));
    years_ = facts[1];
  }

  [[nodiscard]] Pursuit pursue(const market::MarketView& view, const Matrix& covariance) const override {
    require_daily(view);
    return {funds(view, covariance) * gain_, annual_return_, years_};
  }

 private:
  Vector gain_;
  double annual_return_ = 0;
  double years_ = 0;
};

class EmvTraining final : public Algorithm {
 public:
  EmvTraining(Settings& settings, const TrainingTask& task)
      : settings_(settings), seed_(task.seed), years_(task, settings_.assets, kLeastMonths) {
    Random random(seed_);
    Evidence evidence;
    for (int i = 0; i < kYears; ++i) {
      const Years::Year year = years_.draw(random);
      evidence.add(year.first, pool_.emplace_back(fund_returns(year, settings_.cash_rate)));
    }
    for (Index fund = 1; settings_.tilts && fund < kFunds; ++fund) {
      if (evidence.supports(fund)) used_.push_back(fund);
    }
    for (Matrix& year : pool_) year = Matrix(year(Eigen::placeholders::all, used_));
    for (const Years::Year& year : years_.validation())
      validation_.emplace_back(fund_returns(year, settings_.cash_rate)(Eigen::placeholders::all, used_));
    learner_.emplace(MeanVarianceOptions{.assets = std::ssize(used_),
                                         .steps = kSteps,
                                         .batch = settings_.batch,
                                         .temperature = settings_.temperature,
                                         .method = settings_.method},
                     [this](Matrix& returns, Index count, Random& draws) {
                       for (Index path = 0; path < count; ++path)
                         returns(Eigen::seqN(path, kSteps, count), Eigen::placeholders::all) =
                             pool_[draws.below(kYears)];
                     });
  }

  [[nodiscard]] Schedule schedule() const override { return settings_.schedule; }

  Losses step(int step, Replay& /*replay*/) override {
    Random random(seed_, step + 1);
    const double earned = learner_->step(step, random);
    return {{"policy", -earned}, {"multiplier", learner_->multiplier()}};
  }

  /// Minus the mean squared miss of the training's target, by the policy's mean.
  Validation validate(int /*steps_done*/) override {
    const double multiplier = learner_->multiplier();
    double squares = 0;
    for (const Matrix& year : validation_) {
      const double wealth = multiplier + (1 - multiplier) * (1 - (year * learner_->policy().gain()).array()).prod();
      squares += std::pow(wealth - MeanVarianceOptions().target, 2);
    }
    return {{}, -squares / static_cast<double>(validation_.size())};
  }

  [[nodiscard]] Checkpoint save(bool resumable) const override {
    Checkpoint checkpoint;
    Vector gain = Vector::Zero(kFunds);
    gain(used_) = learner_->policy().gain();
    checkpoint.tensors["gain"] = {{kFunds}, {gain.begin(), gain.end()}};
    checkpoint.tensors["closed_share_and_years"] = {
        {2}, {static_cast<float>(learner_->closed_share()), static_cast<float>(years_.months()) / 12}};
    if (resumable) learner_->save(checkpoint);
    return checkpoint;
  }

  void load(const Checkpoint& checkpoint) override { learner_->load(checkpoint); }

 private:
  EmvSettings settings_;
  std::uint64_t seed_;
  Years years_;
  std::vector<Index> used_ = {0};
  std::vector<Matrix> pool_;
  std::vector<Matrix> validation_;
  std::optional<MeanVarianceLearner> learner_;
};

}  // namespace
}  // namespace continuous

Learner emv() {
  return {.read_settings =
              [](Settings& settings) { return 500.0 * continuous::kSteps * continuous::EmvSettings(settings).batch; },
          .start = [](Settings& settings, const TrainingTask& task) -> std::unique_ptr<Algorithm> {
            return std::make_unique<continuous::EmvTraining>(settings, task);
          },
          .load = [](Settings&, const Checkpoint& checkpoint) -> std::shared_ptr<const Model> {
            return std::make_shared<continuous::EmvModel>(checkpoint);
          },
          .ranges = {{"temperature", 0.1, 10}}};
}

}  // namespace ballast::learn
