#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/service/context.h"
#include "core/store/requests.h"

// Changes to the stored prices other than imports. Each makes a new revision, unless it finds nothing to change.
namespace ballast::service {

/// Either one asset's alerts, on one date if that is given, or all alerts.
struct AlertSelection {
  std::string asset;
  std::optional<Date> date;
  bool all = false;
};

/// Accepts quarantined prices as real.
[[nodiscard]] EncodedReply accept_prices(const Context& context, const store::Call& call, const AlertSelection& alerts);

[[nodiscard]] EncodedReply rename_asset(const Context& context, const store::Call& call, const std::string& asset,
                                        const std::string& new_name);

/// Puts back what a revision changed.
[[nodiscard]] EncodedReply undo_revision(const Context& context, const store::Call& call, std::int64_t revision);

}  // namespace ballast::service
