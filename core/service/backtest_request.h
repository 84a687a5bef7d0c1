#pragma once

#include "core/base/settings.h"
#include "core/evaluate/backtest.h"

namespace ballast::service {

/// The StartBacktestRequest message documents each field.
struct BacktestJobRequest {
  evaluate::BacktestRequest backtest;
  SettingMap training_settings;
};

}  // namespace ballast::service
