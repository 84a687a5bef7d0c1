#include "core/market/simulation.h"

#include <cmath>
#include <format>

#include "core/base/random.h"

namespace ballast::market {
namespace {

constexpr double kDays = 252;  // Trading days in a year.
/// Each asset's drift is an AR(1) process of unit variance with this coefficient, so a swing lasts about a year.
constexpr double kDriftMemory = 1 - 1.0 / 250;

/// GARCH(1,1) shocks e_t = sqrt(h_t) z_t, with h_(t+1) = (1 - p) + a e_t^2 + (p - a) h_t, so the long-run variance
/// is 1. The feedback is a. A persistence p of 0.97 halves a burst of volatility in about a month, and z_t is a
/// Student-t variable of unit variance with six degrees of freedom, whose tails are fat but whose kurtosis is finite.
class Shocks {
 public:
  double next(Random& random, double feedback) {
    constexpr double kPersistence = 0.97;
    const double scale = random.student_scale(6);
    const double shock = std::sqrt(variance_) * scale * random.normal();
    variance_ = 1 - kPersistence + feedback * shock * shock + (kPersistence - feedback) * variance_;
    return shock;
  }

 private:
  double variance_ = 1;
};

struct Asset {
  double beta;
  double specific_volatility;
  double price;
  double drift;
  Shocks shocks;
};

}  // namespace

Simulation simulate(const SimulationOptions& options) {
  namespace chrono = std::chrono;
  Random random(options.seed);
  std::vector<Asset> assets;
  std::vector<Change> changes(options.assets);
  for (int i = 0; i < options.assets; ++i) {
    assets.push_back({random.uniform(0.5, 1.4),
                      random.uniform(0.12, 0.3) / std::sqrt(kDays),
                      random.uniform(10, 60),
                      random.normal(),
                      {}});
    changes[i].info.id = i + 1;
    changes[i].info.name = std::format("SIM{:02}", i + 1);
  }

  Simulation simulation;
  Shocks market_shocks;
  bool stressed = false;
  const Date end = chrono::year(options.first_year + options.years) / 1 / 1;
  for (Date date = chrono::year(options.first_year) / 1 / 1; date < end; date += Days(1)) {
    if (chrono::weekday(date).iso_encoding() > 5) continue;
    if (random.uniform() * 21 * (stressed ? options.stressed_months : options.calm_months) < 1) stressed = !stressed;
    simulation.dates.push_back(date);
    simulation.stressed.push_back(stressed);
    const double level = stressed ? options.stress_volatility : 1;
    const double market_volatility = level * 0.12 / std::sqrt(kDays);
    const double market = market_volatility * market_shocks.next(random, options.volatility_feedback);
    for (int i = 0; i < options.assets; ++i) {
      Asset& asset = assets[i];
      asset.drift = kDriftMemory * asset.drift + std::sqrt(1 - kDriftMemory * kDriftMemory) * random.normal();
      const double own = std::sqrt(level) * asset.specific_volatility;
      const double variance = own * own + std::pow(asset.beta * market_volatility, 2);
      asset.price *= std::exp((options.annual_return + options.signal * asset.drift) / kDays - variance / 2 +
                              asset.beta * market + own * asset.shocks.next(random, options.volatility_feedback));
      changes[i].rows.push_back({date, asset.price, asset.price});
    }
  }
  simulation.history = PriceHistory().with(1, std::move(changes));
  return simulation;
}

}  // namespace ballast::market
