#pragma once

#include <string>
#include <vector>

#include "ballast/v1/job_service.pb.h"
#include "core/learn/periods.h"
#include "core/market/history.h"

namespace ballast::server {

/// The request with its defaults filled in. Throws if it cannot be trained on these prices.
[[nodiscard]] v1::StartTrainingRequest complete(v1::StartTrainingRequest request, const market::PriceHistory& prices);
[[nodiscard]] v1::StartTuningRequest complete(v1::StartTuningRequest request, const market::PriceHistory& prices);

/// What a completed request trains on.
[[nodiscard]] learn::TrainingTask task_of(const v1::StartTrainingRequest& request, const market::PriceHistory& prices);

/// The date of the last daily price of any asset.
[[nodiscard]] std::optional<Date> last_daily_price(const std::vector<market::SeriesPtr>& assets);

/// The trial's request: the tuning's own with `values`, one for each range, set.
[[nodiscard]] v1::StartTrainingRequest trial_of(const v1::StartTuningRequest& tuning,
                                                const std::vector<double>& values);

}  // namespace ballast::server
