#pragma once

#include <list>
#include <optional>

#include "core/market/history.h"
#include "core/strategy/strategy.h"

namespace ballast::strategy {

/// The most assets in one portfolio.
inline constexpr std::size_t kMostAssets = 2000;

/// A bound on the bytes of memory that a decision for so many assets takes.
[[nodiscard]] inline double working_bytes(std::size_t assets) {
  const auto n = static_cast<double>(std::min(assets, kMostAssets));
  return 1e6 + 1e5 * n + 150 * n * n;
}

/// The named assets, sorted by name. Throws TooLarge for more than kMostAssets, and what PriceHistory::assets throws.
[[nodiscard]] std::vector<market::SeriesPtr> universe(const market::PriceHistory& history,
                                                      std::vector<std::string> names);

/// A view whose assets are known to be usable, and the forecasts made from it so far, which strategies share.
/// For one thread at a time.
class Month {
 public:
  /// Throws Refused if an asset's price is stale, held or too new.
  Month(market::MarketView view, Beliefs beliefs, int max_age_days);

  [[nodiscard]] const market::MarketView& view() const { return view_; }
  [[nodiscard]] const Beliefs& beliefs() const { return beliefs_; }
  /// The forecast that the strategy uses, or the caller's own covariance.
  const forecast::Forecast& forecast(const Strategy& strategy);

 private:
  market::MarketView view_;
  Beliefs beliefs_;
  std::list<std::pair<const forecast::Forecaster*, forecast::Forecast>> forecasts_;
};

struct Holdings {
  const Vector& weights;  ///< All zero for an account in cash.
  double liquidated = 0;  ///< The weight of holdings outside the view that are being sold.
  std::optional<Goal> goal;
};

struct Decision {
  allocate::Problem problem;  ///< Refers to the month, the limits and the holdings.
  Vector weights;
  std::optional<forecast::Regime> regime;
  Plan plan;
  bool in_sample = false;  ///< Whether a model had seen prices after the view's date.
};

/// Whether the model has seen prices after `as_of`. Throws Refused if it has and that is not `allowed`.
[[nodiscard]] bool sees_the_future(const ModelHandle& model, Date as_of, bool allowed);

/// The one function that makes a decision, for the server and for backtests alike. Its result is a function of its
/// arguments alone, and has passed the independent check.
///
/// Throws Refused if the limits cannot be met, or if a model has seen later prices and `allow_in_sample` is false.
[[nodiscard]] Decision decide(const Strategy& strategy, Month& month, const allocate::Limits& limits,
                              const Holdings& holdings, bool allow_in_sample);

}  // namespace ballast::strategy
