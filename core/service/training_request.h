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
  std::string currency;
};

/// The assets that a request trains on, all in one currency.
struct TrainingAssets {
  std::vector<market::SeriesPtr> series;
  std::string currency;               ///< Empty if they declare none.
  std::vector<std::string> left_out;  ///< The stored daily assets that are not in it, and cannot be converted.
};

[[nodiscard]] TrainingAssets training_assets(const TrainingRequest& request, const market::PriceHistory& prices);

/// The request with its defaults filled in. Throws if it cannot be trained on these prices.
[[nodiscard]] TrainingRequest complete(TrainingRequest request, const market::PriceHistory& prices);

/// What the request trains on: the months up to its `until`, which must be set, that the assets share.
[[nodiscard]] learn::TrainingTask training_task(const TrainingRequest& request, const TrainingAssets& assets,
                                                const market::PriceHistory& prices, const std::string& device);

}  // namespace ballast::service
