#include "core/base/settings.h"

#include <algorithm>
#include <cmath>

#include "core/base/errors.h"
#include "core/base/text.h"

namespace ballast {

std::string Settings::text(const std::string& key, const std::string& fallback) {
  known_.push_back(key);
  const auto found = given_.find(key);
  return used_[key] = found == given_.end() ? fallback : found->second;
}

double Settings::number(const std::string& key, double fallback, double least, double most) {
  const auto value = to_number(text(key, std::format("{}", fallback)));
  if (!value || *value < least || *value > most) reject(key, std::format("a number from {} to {}", least, most));
  return *value;
}

std::optional<double> Settings::optional_number(const std::string& key, double least, double most) {
  if (given_.contains(key)) return number(key, least, least, most);
  known_.push_back(key);
  return std::nullopt;
}

int Settings::integer(const std::string& key, int fallback, int least, int most) {
  const auto value = to_number(text(key, std::to_string(fallback)));
  if (!value || *value < least || *value > most || *value != std::floor(*value)) {
    reject(key, std::format("a whole number from {} to {}", least, most));
  }
  return static_cast<int>(*value);
}

bool Settings::flag(const std::string& key, bool fallback) {
  return choice(key, {fallback ? "true" : "false", fallback ? "false" : "true"}) == "true";
}

std::string Settings::choice(const std::string& key, const std::vector<std::string>& choices) {
  const std::string value = lowercase(text(key, choices.front()));
  if (std::ranges::find(choices, value) == choices.end()) reject(key, "one of " + listed(choices));
  return used_[key] = value;
}

const SettingMap& Settings::finish() const {
  for (const auto& [key, value] : given_) {
    if (!used_.contains(key)) {
      throw InvalidInput("UNKNOWN_SETTING", "{} has no setting {}; it has {}", owner_, quote(key), listed(known_, 40));
    }
  }
  return used_;
}

void Settings::reject(const std::string& key, const std::string& rule) const {
  throw InvalidInput("INVALID_SETTING", "{}: {} is {}; it must be {}", owner_, key, quote(used_.at(key)), rule);
}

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
