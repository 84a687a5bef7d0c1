#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/base/settings.h"
#include "core/learn/periods.h"
#include "core/market/history.h"

namespace ballast::service {

/// The StartTrainingRequest message documents each field.
struct TrainingRequest {
  std::string algorithm;
  std::optional<Date> until;
  std::vector<std::string> assets;
  std::uint64_t seed = 0;
  SettingMap settings;
  std::string name;
  bool promote = false;
};

/// The request with its defaults filled in. Throws if it cannot be trained on these prices.
[[nodiscard]] TrainingRequest complete(TrainingRequest request, const market::PriceHistory& prices);

/// What the request trains on. Its `until` must be set.
[[nodiscard]] learn::TrainingTask training_task(const TrainingRequest& request, const market::PriceHistory& prices,
                                                const std::string& device);

/// The date of the latest price of any of the series, if there are any.
[[nodiscard]] std::optional<Date> last_price_date(const std::vector<market::SeriesPtr>& series);

}  // namespace ballast::service
