// The learner `emv`: exploratory mean-variance on stored prices.

#include "core/learn/continuous_time/funds.h"
#include "core/learn/continuous_time/mean_variance.h"
#include "core/learn/learner.h"
#include "core/learn/portfolio_sampler.h"
#include "core/learn/training_risk.h"
#include "core/settings/learners.h"

namespace ballast::learn {
namespace continuous {
namespace {

/// A year is discretised into steps of about a week.
constexpr Index kStepsPerMonth = 4;
constexpr Index kSteps = kStepsPerMonth * kMonths;
/// With fewer training months, the mean return on which the gain depends would be mostly noise.
constexpr int kLeastMonths = 36;
/// Batches are drawn from this many years of random portfolios, which are prepared once.
constexpr int kTrainingYears = 500;
constexpr int kValidationPortfolios = 32;

// The names of a model's tensors.
constexpr const char* kGain = "gain";
constexpr const char* kFacts = "closed_share_and_years";

/// core/settings/learners.h describes each setting.
struct EmvSettings {
  explicit EmvSettings(const ParsedSettings& settings)
      : schedule(read_schedule(settings)),
        method(settings[option::emv::kMethod] == "q-learning" ? Method::q_learning : Method::policy_gradient),
        assets(settings[option::emv::kAssets]),
        tilts(settings[option::emv::kTilts]),
        temperature(settings[option::emv::kTemperature]),
        batch(settings[option::emv::kBatch]),
        cash_rate(settings[option::emv::kCashRate]) {}

  Schedule schedule;
  Method method;
  int assets;
  bool tilts;
  double temperature;
  int batch;
  double cash_rate;
};

/// Each fund's return over cash in each quarter of a month, for a year.
Matrix fund_returns(const std::vector<market::MarketView>& views, double cash_rate) {
  Matrix steps = Matrix::Zero(kSteps, kFunds);
  for (Index month = 0; month < kMonths; ++month) {
    const market::MarketView& view = views[month];
    const Matrix weights = funds(view, training_risk(view));
    const market::Returns days = views[month + 1].returns_since(view.as_of());
    const Index count = days.values.rows();
    const Matrix earned =
        (days.values.array().exp() - 1 - cash_rate / static_cast<double>(12 * count)).matrix() * weights;
    for (Index day = 0; day < count; ++day)
      steps.row(kStepsPerMonth * month + kStepsPerMonth * day / count) += earned.row(day);
  }
  return steps;
}

/// Tests whether a fund earned anything. The portfolios share one history, so each calendar month is one observation:
/// the mean over the portfolios that cover it.
class FundSignificance {
 public:
  void add(int first, const Matrix& year) {
    for (int month = 0; month < kMonths; ++month) {
      auto& [total, count] = months_.try_emplace(first + month, Vector::Zero(kFunds), 0).first->second;
      total += year.middleRows(kStepsPerMonth * month, kStepsPerMonth).colwise().sum().transpose();
      ++count;
    }
  }

  /// Whether the fund's mean return is three standard errors above zero.
  [[nodiscard]] bool is_significant(Index fund) const {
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
    const std::vector<float>& values = checkpoint.tensor(kGain).values;
    const std::vector<float>& facts = checkpoint.tensor(kFacts).values;
    if (std::ssize(values) != kFunds || facts.size() != 2)
      throw Corrupt("CORRUPT_CHECKPOINT", "the checkpoint's tensors do not fit emv");
    gain_ = Eigen::Map<const Eigen::VectorXf>(values.data(), kFunds).cast<double>();
    // A policy that earns the rate k on each unit of the gap closes 1 - e^(-k) of it in a year.
    annual_return_ = -std::log1p(-std::min<double>(facts[0], 0.999));
    years_ = facts[1];
  }

  [[nodiscard]] FeedbackRule feedback_rule(const market::MarketView& view,
                                           const forecast::RiskModel& risk) const override {
    require_daily(view);
    return {funds(view, risk) * gain_, annual_return_, years_};
  }

 private:
  Vector gain_;
  double annual_return_ = 0;
  double years_ = 0;
};

class EmvTraining final : public Algorithm {
 public:
  EmvTraining(const ParsedSettings& settings, const TrainingTask& task)
      : settings_(settings),
        seed_(task.seed),
        sampler_(task, portfolio_size(task, settings_.assets), kMonths, kLeastMonths) {
    Random random(seed_);
    FundSignificance significance;
    for (int i = 0; i < kTrainingYears; ++i) {
      const SampledPortfolio portfolio = sampler_.draw(random);
      significance.add(portfolio.month,
                       training_years_.emplace_back(fund_returns(sampler_.views(portfolio), settings_.cash_rate)));
    }
    for (Index fund = 1; settings_.tilts && fund < kFunds; ++fund) {
      if (significance.is_significant(fund)) used_.push_back(fund);
    }
    for (Matrix& year : training_years_) year = Matrix(year(Eigen::placeholders::all, used_));
    for (const SampledPortfolio& portfolio : sampler_.validation(kValidationPortfolios)) {
      const Matrix year = fund_returns(sampler_.views(portfolio), settings_.cash_rate);
      validation_.emplace_back(year(Eigen::placeholders::all, used_));
    }
    learner_.emplace(MeanVarianceOptions{.assets = std::ssize(used_),
                                         .steps = kSteps,
                                         .batch = settings_.batch,
                                         .temperature = settings_.temperature,
                                         .method = settings_.method},
                     [this](Matrix& returns, Index count, Random& draws) {
                       for (Index path = 0; path < count; ++path)
                         returns(Eigen::seqN(path, kSteps, count), Eigen::placeholders::all) =
                             training_years_[draws.below(kTrainingYears)];
                     });
    update_model();
  }

  [[nodiscard]] Schedule schedule() const override { return settings_.schedule; }

  Losses step(int step, Replay& /*replay*/) override {
    Random random(seed_, step + 1);
    const double mean_return = learner_->step(step, random);
    update_model();
    return {{"policy", -mean_return}, {"multiplier", learner_->multiplier()}};
  }

  /// The score is minus the mean squared distance of final wealth from the target, when the policy's mean is followed.
  Validation validate(int /*steps_done*/) override {
    const Vector gain =
        Eigen::Map<const Eigen::VectorXf>(model_.tensor(kGain).values.data(), kFunds)(used_).cast<double>();
    const double multiplier = lagrange_multiplier(MeanVarianceOptions().target, model_.tensor(kFacts).values.at(0));
    double squares = 0;
    for (const Matrix& year : validation_) {
      const double wealth = multiplier + (1 - multiplier) * (1 - (year * gain).array()).prod();
      squares += std::pow(wealth - MeanVarianceOptions().target, 2);
    }
    return {{}, -squares / static_cast<double>(validation_.size())};
  }

  [[nodiscard]] Checkpoint save(bool resumable) const override {
    Checkpoint checkpoint = model_;
    if (resumable) learner_->save(checkpoint);
    return checkpoint;
  }

  void load(const Checkpoint& checkpoint) override {
    learner_->load(checkpoint);
    for (auto& [name, tensor] : model_.tensors) tensor = checkpoint.tensor(name);
  }

 private:
  void update_model() {
    Vector gain = Vector::Zero(kFunds);
    gain(used_) = learner_->policy().gain();
    model_.tensors[kGain] = {{kFunds}, {gain.begin(), gain.end()}};
    model_.tensors[kFacts] = {
        {2}, {static_cast<float>(learner_->closed_share()), static_cast<float>(sampler_.covered_months()) / 12}};
  }

  EmvSettings settings_;
  std::uint64_t seed_;
  PortfolioSampler sampler_;
  std::vector<Index> used_ = {0};
  std::vector<Matrix> training_years_;
  std::vector<Matrix> validation_;
  std::optional<MeanVarianceLearner> learner_;
  Checkpoint model_;  // What would serve, and so what is validated.
};

}  // namespace
}  // namespace continuous

Learner emv() {
  return {.training_bytes =
              [](const ParsedSettings& settings) {
                constexpr double kBytesPerPoint = 500;  // for each step of each path, with its gradients
                return kBytesPerPoint * continuous::kSteps * settings[option::emv::kBatch];
              },
          .start = [](const ParsedSettings& settings,
                      const TrainingTask& task) { return std::make_unique<continuous::EmvTraining>(settings, task); },
          .load = [](const ParsedSettings&,
                     const Checkpoint& checkpoint) { return std::make_shared<continuous::EmvModel>(checkpoint); },
          .default_ranges = {{"temperature", 0.1, 10}}};
}

}  // namespace ballast::learn
