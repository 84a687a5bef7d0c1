#pragma once

#include "core/learn/periods.h"

namespace ballast::learn {

/// Years of random portfolios, for the learners that serve any number of assets.
class Years {
 public:
  struct Year {
    int first;                              ///< The month end at which it starts.
    std::vector<market::MarketView> views;  ///< At its thirteen month ends.
  };

  /// Portfolios have `size` assets, or all of the task's if it has fewer. Throws Refused unless so many last
  /// `least_months` of the training months.
  Years(const TrainingTask& task, int size, int least_months = kMonths);

  [[nodiscard]] int size() const { return size_; }
  /// How many months there are to learn from.
  [[nodiscard]] int months() const { return starts_.back() + kMonths - starts_.front(); }
  [[nodiscard]] Year draw(Random& random) const;
  /// The validation months of some portfolios, which are the same for every seed.
  [[nodiscard]] std::vector<Year> validation() const;

 private:
  [[nodiscard]] Year year(int first, Random& random) const;

  Periods periods_;
  int size_;
  std::vector<int> starts_;
};

/// The default estimator's covariance, in which even a price that never moved has a trace of risk.
[[nodiscard]] Matrix positive_covariance(const market::MarketView& view);

}  // namespace ballast::learn
