#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/market/revisions.h"
#include "core/service/context.h"
#include "core/store/requests.h"

// Changes to the stored prices other than imports. Each makes a new revision, unless it finds nothing to change.
namespace ballast::service {

/// Either one asset's alerts, on one date if that is given, or all alerts.
struct AlertSelection {
  std::string asset;
  std::optional<Date> date;
  bool all = false;
  std::optional<bool> unit_changed;  ///< The answer to one asset's alert about its unit.
};

/// Accepts quarantined prices as real.
[[nodiscard]] EncodedReply accept_prices(const Context& context, const store::Call& call, const AlertSelection& alerts);

/// Declares the currency, multiplier or dating of stored series.
[[nodiscard]] EncodedReply update_assets(const Context& context, const store::Call& call,
                                         const std::vector<std::string>& assets,
                                         const market::Declaration& declaration);

[[nodiscard]] EncodedReply rename_asset(const Context& context, const store::Call& call, const std::string& asset,
                                        const std::string& new_name);

/// Puts back what a revision changed.
[[nodiscard]] EncodedReply undo_revision(const Context& context, const store::Call& call, std::int64_t revision);

}  // namespace ballast::service
