#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "core/base/settings.h"
#include "core/settings/option.h"

namespace ballast {

/// Settings that have been checked against their options, with the defaults filled in.
///
/// Reading an option that was not among them, or whose condition does not hold, is a fault in Ballast and throws
/// InternalError. An optional number is simply unset in that case.
class ParsedSettings {
 public:
  [[nodiscard]] double operator[](const NumberOption& option) const;
  [[nodiscard]] std::optional<double> operator[](const OptionalNumberOption& option) const;
  [[nodiscard]] int operator[](const IntegerOption& option) const;
  [[nodiscard]] bool operator[](const FlagOption& option) const;
  [[nodiscard]] const std::string& operator[](const ChoiceOption& option) const;
  [[nodiscard]] const std::string& operator[](const TextOption& option) const;

  /// Every setting that has a value, as checkpoints, jobs and replies store it. Parsing these gives the same settings.
  [[nodiscard]] const SettingMap& texts() const { return texts_; }

 private:
  friend ParsedSettings parse(std::string_view owner, const Options& options, const SettingMap& given);

  template <class Type>
  [[nodiscard]] const Type& value(std::string_view key) const;

  std::map<std::string, Option::Value, std::less<>> values_;
  SettingMap texts_;
};

/// Checks `given` against `options`. `owner` names the strategy or learner in messages.
///
/// Throws InvalidInput: INVALID_SETTING for a value that its option does not allow, and UNKNOWN_SETTING for a key that
/// has no option or whose option's condition does not hold. Both carry the fields `owner` and `setting`.
[[nodiscard]] ParsedSettings parse(std::string_view owner, const Options& options, const SettingMap& given);

}  // namespace ballast
