#pragma once

#include <string>

#include "ballast/v1/market_data_service.pb.h"

namespace ballast::cli {

/// The API's word for a quarantined price is "held".
[[nodiscard]] inline bool is_quarantined(const v1::PriceAlert& alert) {
  return alert.state() == "held";
}

[[nodiscard]] inline std::string state_in_words(const v1::PriceAlert& alert) {
  return is_quarantined(alert) ? "quarantined" : alert.state();
}

}  // namespace ballast::cli
