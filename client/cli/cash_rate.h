#pragma once

#include <string>

#include "client/files/prices.h"

namespace ballast::cli {

/// The name of the indicator that cash in this currency earns, or cash in none if it is empty. Throws InvalidInput
/// unless it is an ISO 4217 code.
[[nodiscard]] std::string cash_rate_name(const std::string& currency);

/// Gives the file's one series that name. Throws InvalidInput if it has several.
void name_as_cash_rate(const std::string& path, const std::string& name, files::PriceFile& file);

}  // namespace ballast::cli
