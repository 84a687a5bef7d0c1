#pragma once

#include "core/base/settings.h"
#include "core/evaluate/backtest.h"

namespace ballast::service {

/// The StartBacktestRequest message documents each field.
struct BacktestJobRequest {
  evaluate::BacktestRequest backtest;
  SettingMap training_settings;
};

struct Snapshot;

/// Plans the backtest on `prices`. If it names no strategy it gets the default, with learning off and a note that says
/// so if no model can be had: `models` has those that are serving.
[[nodiscard]] evaluate::BacktestPlan plan_backtest(const BacktestJobRequest& request,
                                                   const market::PriceHistory& prices, const Snapshot& models);

}  // namespace ballast::service
