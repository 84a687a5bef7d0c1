#pragma once

#include <vector>

#include "core/learn/periods.h"

namespace ballast::learn {

/// The seed of draws that must not depend on the run's, so that runs are compared on the same portfolios.
inline constexpr std::uint64_t kFixedSeed = 1;

/// Some of a task's assets, from a month end on.
struct SampledPortfolio {
  std::vector<int> assets;  ///< Positions in the task.
  int month = 0;
};

/// Draws random portfolios of a task's assets, for training and for validation.
class PortfolioSampler {
 public:
  /// Each portfolio has `size` assets that are usable for `months` training months. Throws Refused unless the task has
  /// such portfolios, and unless some last `least_months` if that is more.
  PortfolioSampler(const TrainingTask& task, int size, int months, int least_months = 0);

  [[nodiscard]] int size() const { return size_; }
  /// How many training months the portfolios cover between them.
  [[nodiscard]] int covered_months() const { return starts_.back() + months_ - starts_.front(); }

  /// The first month is drawn uniformly, and then the assets, uniformly among those usable throughout.
  [[nodiscard]] SampledPortfolio draw(Random& random) const;

  /// `count` portfolios that start `lead` months, at most twelve, before the validation months and last through them.
  /// They are the same for every seed.
  [[nodiscard]] std::vector<SampledPortfolio> validation(int count, int lead = 0) const;

  /// Whether the portfolio's assets are usable for the next `months`, all of which are training months.
  [[nodiscard]] bool lasts(const SampledPortfolio& portfolio, int months) const;

  /// Views at the portfolio's month end and at each of the `months` that follow.
  [[nodiscard]] std::vector<market::MarketView> views(const SampledPortfolio& portfolio, int months = kMonths) const;

 private:
  Periods periods_;
  int size_;
  int months_;
  std::vector<int> starts_;
};

/// The size of the training portfolios of a learner that serves any number of assets: `wanted`, or all of the task's
/// assets if it has fewer.
[[nodiscard]] int portfolio_size(const TrainingTask& task, int wanted);

}  // namespace ballast::learn
