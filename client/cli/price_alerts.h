#pragma once

#include <string>

#include "ballast/v1/market_data_service.pb.h"

namespace ballast::cli {

inline constexpr const char* kUnitQuestion =
    "Say why each price moved a hundredfold, with `ballast prices accept ASSET --unit-changed` or `--split`.";

/// The API's word for a quarantined price is "held".
[[nodiscard]] inline bool is_quarantined(const v1::PriceAlert& alert) {
  return alert.state() == "held";
}

/// Splits and unadjusted days are no errors in the prices, so they are listed only on request.
[[nodiscard]] inline bool is_noted(const v1::PriceAlert& alert) {
  return alert.state() == "noted";
}

[[nodiscard]] inline std::string state_in_words(const v1::PriceAlert& alert) {
  return is_quarantined(alert) ? "quarantined" : alert.state();
}

}  // namespace ballast::cli
