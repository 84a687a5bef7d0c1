#pragma once

#include <cstdint>
#include <vector>

#include "core/market/history.h"

namespace ballast::market {

struct SimulationOptions {
  int assets = 40;
  int years = 20;
  int first_year = 2004;
  std::uint64_t seed = 1;
  double annual_return = 0.08;        ///< Every asset's expected return, before any signal.
  double stress_volatility = 2.2;     ///< The stressed regime's market volatility, as a multiple of the calm one's.
  double calm_months = 30;            ///< The mean length of a calm spell.
  double stressed_months = 9;         ///< The mean length of a stressed spell.
  double volatility_feedback = 0.05;  ///< GARCH's weight on the last squared shock.
  double signal = 0;  ///< The standard deviation of each asset's slowly changing annual drift, which momentum detects.
};

struct Simulation {
  PriceHistory history;  ///< Weekday prices of SIM01, SIM02 and so on.
  std::vector<Date> dates;
  std::vector<bool> stressed;  ///< The true regime on each date.
};

/// A one-factor market with two Markov regimes, Student-t shocks and GARCH(1,1) volatility.
[[nodiscard]] Simulation simulate(const SimulationOptions& options = {});

/// Whether the name is one that `simulate` gives: SIM and then digits.
[[nodiscard]] inline bool is_simulated(std::string_view name) {
  return name.starts_with("SIM") && name.size() > 4 &&
         name.find_first_not_of("0123456789", 3) == std::string_view::npos;
}

}  // namespace ballast::market
