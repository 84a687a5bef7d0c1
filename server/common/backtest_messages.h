#pragma once

#include "ballast/v1/backtest.pb.h"
#include "core/service/backtest_request.h"
#include "core/service/codec.h"

namespace ballast::server {

[[nodiscard]] service::BacktestJobRequest from_message(const v1::StartBacktestRequest& message);

[[nodiscard]] v1::BacktestResult to_message(const service::BacktestReport& report);

}  // namespace ballast::server
