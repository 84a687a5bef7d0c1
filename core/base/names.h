#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace ballast {

/// Where `name` stands among the sorted `names`.
[[nodiscard]] inline std::optional<std::ptrdiff_t> index_of(std::span<const std::string> names, std::string_view name) {
  const auto found = std::lower_bound(names.begin(), names.end(), name);
  return found != names.end() && *found == name ? std::optional(found - names.begin()) : std::nullopt;
}

}  // namespace ballast
