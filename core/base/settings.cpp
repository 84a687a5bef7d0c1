#include "core/base/settings.h"

#include "core/base/errors.h"
#include "core/base/text.h"

namespace ballast {

SettingMap parse_settings(const std::vector<std::string>& assignments) {
  SettingMap settings;
  for (const std::string_view assignment : assignments) {
    const std::size_t equals = assignment.find('=');
    if (equals == std::string_view::npos) {
      throw InvalidInput("INVALID_SETTING", "{} is not a setting; write KEY=VALUE", quote(assignment));
    }
    const std::string_view key = trim(assignment.substr(0, equals));
    if (!settings.emplace(key, trim(assignment.substr(equals + 1))).second) {
      throw InvalidInput("INVALID_SETTING", "the setting {} is given twice", quote(key));
    }
  }
  return settings;
}

}  // namespace ballast
