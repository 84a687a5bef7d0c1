#pragma once

#include <vector>

#include "core/learn/portfolio_sampler.h"
#include "core/learn/state_features.h"

namespace ballast::learn {

/// Rewards are monthly returns divided by this, about a stock portfolio's monthly volatility, so that they are of
/// order one.
inline constexpr float kRewardScale = 0.05F;

/// States at consecutive month ends, and the assets' simple returns between them. Several paths may be laid end to end.
struct MarketPaths {
  std::vector<float> states;
  std::vector<float> returns;
};

/// The years that the learners of a fixed number of assets train and are validated on.
class Episodes {
 public:
  static constexpr int kValidationPortfolios = 64;

  /// `months` is how long a drawn portfolio must last. Standardises `features`, which must outlive this, on the
  /// training months.
  Episodes(const TrainingTask& task, StateFeatures& features, int months);

  [[nodiscard]] SampledPortfolio draw(Random& random) const { return sampler_.draw(random); }
  /// Whether the portfolio lasts another year of the training months.
  [[nodiscard]] bool has_year(const SampledPortfolio& portfolio) const { return sampler_.lasts(portfolio, kMonths); }
  /// The portfolio's next year. Moves the portfolio to the end of it.
  [[nodiscard]] MarketPaths next_year(SampledPortfolio& portfolio) const;

  /// Fixed portfolios over the validation months and the `lead` months before them, at most twelve.
  [[nodiscard]] MarketPaths validation(int lead) const;

 private:
  void append(const SampledPortfolio& portfolio, int months, MarketPaths& paths) const;

  PortfolioSampler sampler_;
  const StateFeatures& features_;
};

}  // namespace ballast::learn
