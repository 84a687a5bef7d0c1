#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/market/history.h"
#include "core/strategy/strategy.h"

namespace ballast::strategy {

struct ScenarioRequest {
  std::map<std::string, double> weights;
  Date as_of;
  learn::ScenarioOptions options;
  bool in_sample = false;
  int max_age_days = market::kDefaultMaxAgeDays;
  std::string currency;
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

/// Simulates daily paths of a portfolio that keeps its weights. `model` comes from `world_model`.
[[nodiscard]] Outlook simulate_scenarios(const ModelHandle& model, const market::PriceHistory& history,
                                         const ScenarioRequest& request);

}  // namespace ballast::strategy
