#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <vector>

// The statistics of a series of returns. Backtests, live tracks, scenarios, training and reports all use these.
namespace ballast {

/// The value that stands `share` of the way through the sorted `values`, of which there is at least one. A place
/// between two values is rounded to the nearer, and upward from halfway.
template <class Value>
[[nodiscard]] Value quantile(std::vector<Value> values, double share) {
  const auto place = values.begin() + std::lround(share * static_cast<double>(values.size() - 1));
  std::nth_element(values.begin(), place, values.end());
  return *place;
}

/// NaN if there are no values, as is `root_mean_square`.
[[nodiscard]] double mean(std::span<const double> values);

[[nodiscard]] double root_mean_square(std::span<const double> values);

/// With the divisor n - 1. NaN for fewer than two values.
[[nodiscard]] double standard_deviation(std::span<const double> values);

/// sqrt(periods_per_year) x mean / standard deviation. Nothing if the returns are fewer than two or do not vary.
[[nodiscard]] std::optional<double> sharpe_ratio(std::span<const double> excess_returns, double periods_per_year);

/// As the Sharpe ratio, over the root mean square of min(return, 0). Nothing if no return is negative.
[[nodiscard]] std::optional<double> sortino_ratio(std::span<const double> excess_returns, double periods_per_year);

/// The mean of the largest `1 - confidence` share of the equally likely `losses`. The loss at the edge of that share
/// counts in part.
[[nodiscard]] double conditional_value_at_risk(std::span<const double> losses, double confidence);

/// Compounds returns from a wealth of one, and follows its drawdown: the share lost since its highest value.
class WealthIndex {
 public:
  /// When a fall began, was deepest and was made up, each as the number of returns compounded by then.
  struct Fall {
    std::size_t peak = 0;
    std::size_t trough = 0;
    std::optional<std::size_t> recovery;
  };

  void compound(double simple_return) {
    growth_ *= 1 + simple_return;
    ++steps_;
    if (growth_ >= peak_) {
      if (max_drawdown_ > 0 && !worst_.recovery) worst_.recovery = steps_;
      peak_ = growth_;
      peak_step_ = steps_;
    } else if (drawdown() > max_drawdown_) {
      max_drawdown_ = drawdown();
      worst_ = {peak_step_, steps_};
    }
  }

  [[nodiscard]] double growth() const { return growth_; }
  [[nodiscard]] double drawdown() const { return 1 - growth_ / peak_; }
  [[nodiscard]] double max_drawdown() const { return max_drawdown_; }
  [[nodiscard]] const Fall& worst_fall() const { return worst_; }

 private:
  double growth_ = 1;
  double peak_ = 1;
  double max_drawdown_ = 0;
  std::size_t steps_ = 0;
  std::size_t peak_step_ = 0;
  Fall worst_;
};

}  // namespace ballast
