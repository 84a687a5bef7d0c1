#include "core/learn/nsrdmm/training_months.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "core/learn/nsrdmm/made_funds.h"

namespace ballast::learn::nsrdmm {
namespace {

using market::MarketView;
using market::SeriesPtr;

/// The share of the training portfolios that are of made funds.
constexpr double kFundShare = 0.35;
/// With fewer real assets than this for each fund of a portfolio, some mix of the funds would be all but riskless.
constexpr int kAssetsPerFund = 4;

}  // namespace

TrainingMonths::TrainingMonths(const TrainingTask& task, std::vector<std::string> indicators)
    : task_(task), indicators_(std::move(indicators)), periods_(task) {
  std::ignore = periods_.training_starts(2, kMonths);
  for (int month = 0; month + 2 <= periods_.training_end(); ++month) {
    const auto count = static_cast<int>(periods_.usable(month, month + 2).size());
    if (count >= 2) starts_.push_back(month);
    most_assets_ = std::max(most_assets_, count);
    asset_months_ += count;
  }
  Random random(task.seed, UINT64_MAX);  // The low streams are the steps'.
  funds_ = make_funds(task.assets, periods_.date(periods_.training_end()), random);
}

std::vector<SeriesPtr> TrainingMonths::series_of(const std::vector<int>& positions) const {
  std::vector<SeriesPtr> chosen;
  chosen.reserve(positions.size());
  for (const int i : positions) chosen.push_back(task_.assets[i]);
  return chosen;
}

PortfolioMonth TrainingMonths::draw(int size, Random& random) const {
  int month = 0;
  std::vector<int> usable;
  while (std::ssize(usable) < size) {
    month = starts_[random.below(starts_.size())];
    usable = periods_.usable(month, month + 2);
  }
  const Date date = periods_.date(month) + Days(random.below(28));
  PortfolioMonth drawn{.date = date, .end = std::min(date + Days(30), periods_.date(month + 2))};
  if (random.uniform() < kFundShare && std::ssize(usable) >= Index{kAssetsPerFund} * size &&
      std::ssize(funds_) >= size) {
    drawn.assets = random.sample(funds_, size);
    if (std::ranges::all_of(drawn.assets, [&](const SeriesPtr& fund) { return market::usable(*fund, date); }))
      return drawn;
  }
  drawn.assets = series_of(random.sample(std::move(usable), size));
  return drawn;
}

std::vector<PortfolioMonth> TrainingMonths::validation(int size, int count, Random& random) const {
  const std::vector<int> usable = periods_.usable(periods_.training_end(), periods_.validation_end());
  std::vector<PortfolioMonth> months;
  for (int month = periods_.training_end(); month < periods_.validation_end(); ++month) {
    for (int i = 0; i < count; ++i) {
      months.push_back({series_of(random.sample(usable, std::min<std::size_t>(size, usable.size()))),
                        periods_.date(month), periods_.date(month + 1)});
    }
  }
  return months;
}

Observation TrainingMonths::observation(const PortfolioMonth& month) const {
  return observe(MarketView(month.assets, month.date, month.date, task_.indicators), indicators_);
}

Trajectory TrainingMonths::trajectory(const PortfolioMonth& month) const {
  const MarketView later(month.assets, month.end, month.date, task_.indicators);
  const Observation seen = observe(later.at(month.date), indicators_);
  const Index n = later.size();
  Trajectory made{.actions = std::vector(n, 1 / static_cast<float>(n)),
                  .rewards = std::vector<float>(kMostDaysInMonth * (n + 1), 0)};
  const Vector scales = seen.split.deviations.cwiseInverse();
  Matrix correlations = scales.asDiagonal() * seen.risk.dense() * scales.asDiagonal();
  correlations.diagonal().setOnes();  // Also for a price that never moved.
  flatten(seen, made.states);
  append(correlations, made.states);
  append(observe_months(later, indicators_), made.states);

  const market::Returns returns = later.returns_since(month.date);
  for (Index day = 0; day < std::min(kMostDaysInMonth, returns.values.rows()); ++day) {
    if ((returns.spans.row(day).array() != 1).any()) continue;
    for (Index i = 0; i < n; ++i) {
      const double deviations = returns.values(day, i) * scales[i] * std::sqrt(double{kMonthDays});
      made.rewards[day * n + i] = static_cast<float>(std::clamp(deviations, -50.0, 50.0));
    }
    made.rewards[kMostDaysInMonth * n + day] = 1;
  }
  return made;
}

}  // namespace ballast::learn::nsrdmm
