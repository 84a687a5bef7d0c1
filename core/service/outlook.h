#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/service/context.h"
#include "core/strategy/regimes.h"
#include "core/strategy/scenarios.h"

// What a world model says besides decisions. The API's messages of the same names document the requests' fields.
namespace ballast::service {

struct RegimeHistoryRequest {
  std::string model;
  std::vector<std::string> assets;
  std::optional<Date> from;
  std::optional<Date> to;
  std::string currency;
};

struct RegimeMonth {
  Date date;
  forecast::Regime regime;
  bool in_sample;
};

struct RegimeHistory {
  std::int64_t model_id;
  std::vector<RegimeMonth> months;
};

/// The daily assets that the model was trained on, as `prices` now has them and in order of name. They are its market,
/// so a series that was stored later changes no regime.
[[nodiscard]] std::vector<market::SeriesPtr> training_market(const Context& context, std::int64_t model,
                                                             const market::PriceHistory& prices);

[[nodiscard]] RegimeHistory regime_history(const Context& context, const RegimeHistoryRequest& request);

struct SimulateScenariosRequest {
  std::string model;
  std::map<std::string, double> weights;
  std::optional<Date> as_of;
  std::optional<int> horizon_months;
  std::optional<int> paths;
  std::uint64_t seed = 0;
  bool in_sample = false;
  std::string currency;
};

struct SimulatedScenarios {
  std::int64_t model_id;
  strategy::Outlook outlook;
};

[[nodiscard]] SimulatedScenarios simulate_scenarios(const Context& context, const SimulateScenariosRequest& request);

}  // namespace ballast::service
