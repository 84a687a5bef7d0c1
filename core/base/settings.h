#pragma once

#include <map>
#include <string>
#include <vector>

namespace ballast {

/// Settings as text, by key. core/settings declares and checks them.
using SettingMap = std::map<std::string, std::string>;

/// Splits each `key=value`. Throws InvalidInput if one has no '=' or a key is repeated.
[[nodiscard]] SettingMap parse_settings(const std::vector<std::string>& assignments);

}  // namespace ballast
