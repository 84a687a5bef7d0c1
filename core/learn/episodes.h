#pragma once

#include <vector>

#include "core/learn/checkpoint.h"
#include "core/learn/periods.h"

namespace ballast::learn {

/// Rewards are monthly returns in units of this, so that they are of order one.
inline constexpr float kRewardScale = 0.05F;

/// The thesis's state of a fixed number of assets, standardised.
class StateFeatures {
 public:
  /// Reads `assets` and `momentum`.
  explicit StateFeatures(Settings& settings);

  [[nodiscard]] int assets() const { return assets_; }
  [[nodiscard]] bool momentum() const { return momentum_; }
  /// With momentum, the whole covariance and two crossovers an asset; without, the covariance's lower triangle.
  [[nodiscard]] int size() const { return momentum_ ? assets_ * (assets_ + 2) : assets_ * (assets_ + 1) / 2; }

  void append(const market::MarketView& view, std::vector<float>& states) const;

  /// From now on, gives each feature less its mean in `states`, over its deviation there.
  void standardise_like(const std::vector<float>& states);

  /// Throws Refused unless the view has daily prices of as many assets as the model takes.
  void require_suitable(const market::MarketView& view) const;

  void save(Checkpoint& checkpoint) const;
  void load(const Checkpoint& checkpoint);

 private:
  int assets_;
  bool momentum_;
  std::vector<float> centre_;
  std::vector<float> scale_;
};

/// States at consecutive month ends, and the assets' simple returns between them. Paths may be laid end to end.
struct Paths {
  std::vector<float> states;
  std::vector<float> returns;
};

/// Random portfolios of a task's assets, cut into paths.
class Episodes {
 public:
  static constexpr int kValidationPortfolios = 64;

  /// `months` is how long a drawn portfolio must last. Standardises `features` on the training months.
  Episodes(const TrainingTask& task, StateFeatures& features, int months);

  /// A portfolio, and the month at which its next path starts.
  struct Cursor {
    std::vector<int> assets;
    int month = 0;
  };

  [[nodiscard]] Cursor draw(Random& random) const;
  /// Whether the portfolio lasts another year of the training months.
  [[nodiscard]] bool has_year(const Cursor& cursor) const;
  /// The portfolio's next year; moves the cursor past it.
  [[nodiscard]] Paths next_year(Cursor& cursor) const;

  /// Fixed portfolios over the validation months and the `lead` months before them, at most twelve.
  [[nodiscard]] Paths validation(int lead) const;

 private:
  void append(const std::vector<int>& assets, int first, int last, Paths& paths) const;

  Periods periods_;
  const StateFeatures& features_;
  int months_;
  std::vector<int> starts_;
};

/// The mean, over portfolios laid end to end, of the annualised Sharpe ratio of twelve monthly returns.
[[nodiscard]] double mean_sharpe(const std::vector<float>& returns);

}  // namespace ballast::learn
