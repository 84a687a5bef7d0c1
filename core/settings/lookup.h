#pragma once

#include <string_view>

#include "core/settings/option.h"

namespace ballast {

/// Throws InvalidInput (UNKNOWN_STRATEGY), listing the strategies, if there is none of that name.
[[nodiscard]] const Configurable& strategy_declaration(std::string_view name);

/// Throws InvalidInput (UNKNOWN_ALGORITHM), listing the algorithms, if there is none of that name.
[[nodiscard]] const Configurable& learner_declaration(std::string_view name);

[[nodiscard]] std::vector<std::string> names_of(const std::vector<Configurable>& declarations);

}  // namespace ballast
