#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/market/history.h"
#include "core/strategy/strategy.h"

// What a world model can say besides a decision.
namespace ballast::strategy {

/// The `nsrdmm` model with that name or id, which defaults to "nsrdmm".
[[nodiscard]] ModelHandle world_model(const std::string& name_or_id, const ModelLookup& lookup);

/// The regime at each month end, from the prices known then. Each month uses those of `assets` that are usable then;
/// without any named, up to 200 of the stored daily ones.
[[nodiscard]] std::vector<std::pair<Date, forecast::Regime>> regime_history(const ModelHandle& model,
                                                                            const market::PriceHistory& history,
                                                                            const std::vector<std::string>& assets,
                                                                            std::optional<Date> from,
                                                                            std::optional<Date> to, int threads);

struct ScenarioRequest {
  std::map<std::string, double> weights;
  Date as_of;
  learn::ScenarioOptions options;
  bool in_sample = false;
  int max_age_days = market::kDefaultMaxAgeDays;
};

/// The TailRisk message defines these.
struct TailRisk {
  double confidence;
  double value_at_risk;
  double cvar;
  double max_drawdown;
};

struct Outlook {
  double mean_return;
  double volatility;
  std::vector<TailRisk> risks;
  std::optional<forecast::Regime> regime;
  bool in_sample;
  std::vector<std::string> notes;
};

[[nodiscard]] Outlook simulate_scenarios(const ModelHandle& model, const market::PriceHistory& history,
                                         const ScenarioRequest& request);

}  // namespace ballast::strategy
