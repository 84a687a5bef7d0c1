#include "core/settings/option.h"

#include <algorithm>
#include <cmath>
#include <format>

#include "core/base/text.h"

namespace ballast {
namespace {

template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};

using Text = std::optional<std::string>;
using MaybeValue = std::optional<Option::Value>;

ChoiceOption as_choice(const FlagOption& flag) {
  return {flag.key, flag.default_value ? "true" : "false", {"true", "false"}, flag.help};
}

/// The default comes first.
std::vector<std::string> choices_of(const ChoiceOption& option) {
  std::vector<std::string> choices{std::string(option.default_value)};
  for (const std::string_view choice : option.choices) {
    if (!choice.empty() && choice != option.default_value) choices.emplace_back(choice);
  }
  return choices;
}

std::string one_of(const ChoiceOption& option) {
  return "one of " + listed(choices_of(option), option.choices.size());
}

Text read_choice(const ChoiceOption& option, std::string_view text) {
  const std::vector<std::string> choices = choices_of(option);
  const auto found = std::ranges::find(choices, lowercase(text));
  return found == choices.end() ? Text() : *found;
}

std::optional<double> read_number(std::string_view text, double least, double most) {
  const std::optional<double> number = to_number(text);
  return number && *number >= least && *number <= most ? number : std::nullopt;
}

}  // namespace

Option Option::only_when(const ChoiceOption& other, std::string_view value) const {
  Option conditional = *this;
  conditional.condition_ = {other.key, value};
  return conditional;
}

std::string Option::key() const {
  return std::visit([](const auto& option) { return std::string(option.key); }, declaration_);
}

std::string Option::help() const {
  return std::visit([](const auto& option) { return std::string(option.help); }, declaration_);
}

std::optional<std::string> Option::default_text() const {
  return std::visit(Overloaded{[](const OptionalNumberOption&) { return Text(); },
                               [](const auto& option) { return Text(std::format("{}", option.default_value)); }},
                    declaration_);
}

std::string Option::range_text() const {
  return std::visit(
      Overloaded{[](const IntegerOption& option) {
                   return std::format("a whole number from {} to {}", option.least, option.most);
                 },
                 [](const FlagOption& option) { return one_of(as_choice(option)); },
                 [](const ChoiceOption& option) { return one_of(option); },
                 [](const TextOption&) { return std::string("any text"); },
                 [](const auto& number) { return std::format("a number from {} to {}", number.least, number.most); }},
      declaration_);
}

std::optional<Option::Value> Option::read(std::string_view text) const {
  return std::visit(
      Overloaded{[&](const IntegerOption& option) -> MaybeValue {
                   const auto number = read_number(text, option.least, option.most);
                   if (!number || *number != std::floor(*number)) return std::nullopt;
                   return static_cast<int>(*number);
                 },
                 [&](const FlagOption& option) -> MaybeValue {
                   const Text word = read_choice(as_choice(option), text);
                   if (!word) return std::nullopt;
                   return *word == "true";
                 },
                 [&](const ChoiceOption& option) -> MaybeValue { return read_choice(option, text); },
                 [&](const TextOption&) -> MaybeValue { return std::string(text); },
                 [&](const auto& number) -> MaybeValue { return read_number(text, number.least, number.most); }},
      declaration_);
}

std::string Option::stored_text(std::string_view text) const {
  const bool is_word =
      std::holds_alternative<FlagOption>(declaration_) || std::holds_alternative<ChoiceOption>(declaration_);
  return is_word ? lowercase(text) : std::string(text);
}

}  // namespace ballast
