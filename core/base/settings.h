#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace ballast {

using SettingMap = std::map<std::string, std::string>;

/// Reads `key=value` settings by type and range, and remembers what was used, defaults included.
///
/// Every reader throws InvalidInput with the key, the value and the rule.
class Settings {
 public:
  /// `owner` names the strategy or algorithm in messages.
  Settings(std::string owner, SettingMap given) : owner_(std::move(owner)), given_(std::move(given)) {}

  double number(const std::string& key, double fallback, double least, double most);
  std::optional<double> optional_number(const std::string& key, double least, double most);
  int integer(const std::string& key, int fallback, int least, int most);
  bool flag(const std::string& key, bool fallback);
  std::string text(const std::string& key, const std::string& fallback);
  /// The first choice is the default.
  std::string choice(const std::string& key, const std::vector<std::string>& choices);

  /// All that was read. Throws if a key was given that nothing read.
  [[nodiscard]] const SettingMap& finish() const;

 private:
  [[noreturn]] void reject(const std::string& key, const std::string& rule) const;

  std::string owner_;
  SettingMap given_;
  SettingMap used_;
  std::vector<std::string> known_;
};

/// Splits each `key=value`. Throws InvalidInput if one has no '=' or a key is repeated.
[[nodiscard]] SettingMap parse_settings(const std::vector<std::string>& assignments);

}  // namespace ballast
