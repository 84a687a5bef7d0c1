#pragma once

#include <string>
#include <vector>

#include "core/learn/nsrdmm/observation.h"
#include "core/learn/periods.h"
#include "core/learn/trajectory.h"

namespace ballast::learn::nsrdmm {

/// A month with fewer trading days is padded.
inline constexpr Index kMostDaysInMonth = 23;

/// A portfolio from `date` to `end`.
struct PortfolioMonth {
  std::vector<market::SeriesPtr> assets;
  Date date;
  Date end;
};

/// The portfolios and months that `nsrdmm` learns from and is validated on.
class TrainingMonths {
 public:
  /// Throws Refused if the task has too little history. `indicators` name those of the task's that are inputs.
  TrainingMonths(const TrainingTask& task, std::vector<std::string> indicators);

  /// The most assets that any training month has.
  [[nodiscard]] int most_assets() const { return most_assets_; }
  /// The real assets of each training month, summed.
  [[nodiscard]] double asset_months() const { return asset_months_; }

  /// A training month of real assets or of made funds. It may start on any day, which gives far more different months
  /// than the month ends alone would. `size` is at most `most_assets()`.
  [[nodiscard]] PortfolioMonth draw(int size, Random& random) const;

  /// For each validation month in turn, `count` portfolios of up to `size` real assets.
  [[nodiscard]] std::vector<PortfolioMonth> validation(int size, int count, Random& random) const;

  [[nodiscard]] Observation observation(const PortfolioMonth& month) const;

  /// The month as the replay stores it. The states are the flattened observation, the statistical correlations, and
  /// the observation's months as they stood at the end. The actions are equal weights. The rewards are each asset's
  /// daily returns in deviations, clipped at 50 against bad prices, and then a flag for each day on which every asset
  /// has a return.
  [[nodiscard]] Trajectory trajectory(const PortfolioMonth& month) const;

 private:
  [[nodiscard]] std::vector<market::SeriesPtr> series_of(const std::vector<int>& positions) const;

  TrainingTask task_;
  std::vector<std::string> indicators_;
  Periods periods_;
  std::vector<int> starts_;
  int most_assets_ = 0;
  double asset_months_ = 0;
  std::vector<market::SeriesPtr> funds_;
};

}  // namespace ballast::learn::nsrdmm
