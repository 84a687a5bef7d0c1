#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/forecast/risk_model.h"
#include "core/market/view.h"

namespace ballast::forecast {

/// A model's estimate of the market's latent state.
struct Regime {
  std::vector<double> mean;
  std::vector<double> deviation;
  std::optional<double> stress;  ///< From 0 to 1, where one half is the assets' usual risk.
};

[[nodiscard]] inline const char* stress_label(double stress) {
  if (stress < 0.3) return "calm";
  return stress > 0.7 ? "stressed" : "normal";
}

/// What is expected of next month's returns, in the order of the view's assets.
struct Forecast {
  RiskModel risk;
  /// What the default estimator says, if `risk` is a learned forecast that started from it.
  std::optional<RiskModel> statistical_risk;
  std::optional<Regime> regime;
  Vector tilt;  ///< Learned monthly returns on top of what risk alone would earn; empty if there are none.
  std::vector<std::string> notes;  ///< What the caller should know about how it was made.
};

/// Turns a view of the market into a forecast. Implementations are immutable and may be called from any thread.
class Forecaster {
 public:
  virtual ~Forecaster() = default;
  [[nodiscard]] virtual Forecast forecast(const market::MarketView& view) const = 0;
};

}  // namespace ballast::forecast
