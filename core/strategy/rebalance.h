#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/market/conversion.h"
#include "core/strategy/request_universe.h"
#include "core/strategy/result.h"
#include "core/strategy/universe.h"

namespace ballast::strategy {

/// Answers one request by any number of strategies, which share its view of the market and its forecasts.
/// It refers to the request and the history, which must outlive it, and is for one thread at a time.
class Rebalancer {
 public:
  /// Throws if the request is wrong whatever the strategy.
  Rebalancer(const RebalanceRequest& request, const market::PriceHistory& history, ModelLookup lookup);

  /// Decides by `strategy_text`, and works out the orders.
  [[nodiscard]] RebalanceResult by(const std::string& strategy_text);

 private:
  /// What strategies that decide on the same assets share.
  struct Market {
    market::Currencies currencies;
    market::ConvertedAssets converted;
    forecast::ForecastCache forecasts;
    Beliefs beliefs;
  };

  [[nodiscard]] Market market_of(const std::vector<market::SeriesPtr>& assets) const;
  [[nodiscard]] RebalanceResult decide_on(const std::vector<market::SeriesPtr>& assets, const Strategy& strategy);

  const RebalanceRequest& request_;
  const market::PriceHistory& history_;
  ModelLookup lookup_;
  RequestUniverse universe_;
  std::optional<Market> market_;
};

/// Says why the default strategy has learning off: for want of daily prices, or else of a model.
[[nodiscard]] std::string learning_off_note(bool for_want_of_daily_prices);

/// Answers by the request's strategy or, if that is refused, by its fallback. A pure function of its arguments.
[[nodiscard]] RebalanceResult rebalance(const RebalanceRequest& request, const market::PriceHistory& history,
                                        const ModelLookup& lookup);

}  // namespace ballast::strategy
