#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/evaluate/gate.h"

// The parts of the gate.
namespace ballast::evaluate {

struct Finding {
  bool passed;
  std::string text;
};

/// Adds the check to the verdict, with `remedy` if it fails. One that throws has failed, unless the job was stopped.
void add_check(GateVerdict& verdict, const std::string& name, const std::string& remedy,
               const std::function<Finding()>& check);

inline constexpr const char* kTrainAgain = "train again, with another seed or the default settings";
inline constexpr const char* kKeepServingModel = "keep the serving model, or promote this one by force";

/// A forecast for each portfolio and held-out month.
using HeldOutRisks = std::vector<std::vector<forecast::RiskModel>>;

/// Some fixed portfolios over the held-out months.
struct HeldOut {
  std::vector<Date> dates;  ///< The twelve month ends of the decisions, and then the last.
  std::vector<market::MarketView> portfolios;
  int threads;
  HeldOutRisks default_risks;

  /// Throws Refused if a forecast is not finite.
  [[nodiscard]] HeldOutRisks forecast(const forecast::Forecaster& forecaster) const;
};

/// That the model is the one that was validated, and that the run did not diverge on the way to it.
void check_training(const TrainingRun& run, bool forecasts_risk, GateVerdict& verdict);

/// The likelihood and calibration of a risk forecast. `serving` may be null.
void check_forecasts(const forecast::Forecaster& candidate, const forecast::Forecaster* serving,
                     const HeldOut& held_out, GateVerdict& verdict);

/// The trading, concentration and performance of the model's strategy. `serving` may be null.
void check_decisions(const strategy::ModelHandle& candidate, const strategy::ModelHandle* serving,
                     const HeldOut& held_out, const GateContext& context, GateVerdict& verdict);

}  // namespace ballast::evaluate
