#include "core/settings/parse.h"

#include "core/base/errors.h"
#include "core/base/text.h"

namespace ballast {
namespace {

bool applies(const Option& option, const SettingMap& earlier) {
  if (!option.condition()) return true;
  const auto other = earlier.find(std::string(option.condition()->key));
  return other != earlier.end() && other->second == option.condition()->value;
}

}  // namespace

template <class Type>
const Type& ParsedSettings::value(std::string_view key) const {
  const auto found = values_.find(key);
  if (found == values_.end() || !std::holds_alternative<Type>(found->second)) {
    throw InternalError("UNDECLARED_SETTING", "the setting {} is read, but is not declared with that type", key);
  }
  return std::get<Type>(found->second);
}

double ParsedSettings::operator[](const NumberOption& option) const {
  return value<double>(option.key);
}

std::optional<double> ParsedSettings::operator[](const OptionalNumberOption& option) const {
  if (!values_.contains(option.key)) return std::nullopt;
  return value<double>(option.key);
}

int ParsedSettings::operator[](const IntegerOption& option) const {
  return value<int>(option.key);
}

bool ParsedSettings::operator[](const FlagOption& option) const {
  return value<bool>(option.key);
}

const std::string& ParsedSettings::operator[](const ChoiceOption& option) const {
  return value<std::string>(option.key);
}

const std::string& ParsedSettings::operator[](const TextOption& option) const {
  return value<std::string>(option.key);
}

ParsedSettings parse(std::string_view owner, const Options& options, const SettingMap& given) {
  ParsedSettings parsed;
  std::vector<std::string> known;
  for (const Option& option : options) {
    if (!applies(option, parsed.texts_)) continue;
    const std::string& key = known.emplace_back(option.key());
    const std::optional<std::string> text = given.contains(key) ? given.at(key) : option.default_text();
    if (!text) continue;
    std::optional<Option::Value> value = option.read(*text);
    if (!value) {
      throw InvalidInput("INVALID_SETTING", "{}: {} is {}; it must be {}", owner, key, quote(*text),
                         option.range_text())
          .with("owner", owner)
          .with("setting", key);
    }
    parsed.values_[key] = std::move(*value);
    parsed.texts_[key] = option.stored_text(*text);
  }
  for (const auto& [key, text] : given) {
    if (parsed.texts_.contains(key)) continue;
    throw InvalidInput("UNKNOWN_SETTING", "{} has no setting {}; it has {}", owner, quote(key), listed(known, 40))
        .with("owner", owner)
        .with("setting", key);
  }
  return parsed;
}

}  // namespace ballast
