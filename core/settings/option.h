#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

// An option declares one setting of a strategy or a learner: its key, default, allowed values and a line of help.
// Declare each as an `inline constexpr` value, list it in its owner's Options, and read it from ParsedSettings.

namespace ballast {

struct NumberOption {
  std::string_view key;
  double default_value;
  double least;
  double most;
  std::string_view help;
};

/// A number that has no value unless one is given.
struct OptionalNumberOption {
  std::string_view key;
  double least;
  double most;
  std::string_view help;
};

struct IntegerOption {
  std::string_view key;
  int default_value;
  int least;
  int most;
  std::string_view help;
};

/// `true` or `false`, in any case.
struct FlagOption {
  std::string_view key;
  bool default_value;
  std::string_view help;
};

/// One of a few words, in any case.
struct ChoiceOption {
  std::string_view key;
  std::string_view default_value;
  std::array<std::string_view, 12> choices;  ///< In lower case. Unused places at the end are left empty.
  std::string_view help;
};

struct TextOption {
  std::string_view key;
  std::string_view default_value;
  std::string_view help;
};

/// The same option with another default, for an owner that needs one. Either declaration reads the parsed value.
template <class Declaration>
[[nodiscard]] constexpr Declaration with_default(Declaration option, decltype(Declaration::default_value) value) {
  option.default_value = value;
  return option;
}

/// An option of any type. It refers to its declaration's texts, which must therefore be string literals.
class Option {
 public:
  /// A checked value. A choice is held as its word in lower case.
  using Value = std::variant<double, int, bool, std::string>;

  struct Condition {
    std::string_view key;
    std::string_view value;
  };

  /// The conversion is implicit, so that Options can be written as a list of declarations.
  template <class Declaration>
    requires requires(Declaration declaration) { declaration.help.size(); }
  Option(const Declaration& declaration) : declaration_(declaration) {}

  /// This option, existing only while `other` has `value`. `other` must come earlier in the same Options.
  [[nodiscard]] Option only_when(const ChoiceOption& other, std::string_view value) const;

  [[nodiscard]] std::string key() const;
  [[nodiscard]] std::string help() const;
  /// The default as it is stored and shown. Unset for an optional number.
  [[nodiscard]] std::optional<std::string> default_text() const;
  /// The allowed values, in words that follow "it must be": "a number from 0 to 1".
  [[nodiscard]] std::string range_text() const;
  [[nodiscard]] const std::optional<Condition>& condition() const { return condition_; }

  /// The value that `text` means, or nothing if the option does not allow it.
  [[nodiscard]] std::optional<Value> read(std::string_view text) const;
  /// How an allowed `text` is stored: flags and choices in lower case, and the rest as given.
  [[nodiscard]] std::string stored_text(std::string_view text) const;

 private:
  std::variant<NumberOption, OptionalNumberOption, IntegerOption, FlagOption, ChoiceOption, TextOption> declaration_;
  std::optional<Condition> condition_;
};

using Options = std::vector<Option>;

/// A strategy or a learner, as it is listed and as its settings are checked.
struct Configurable {
  std::string name;
  std::string summary;  ///< One line.
  Options options;
};

}  // namespace ballast
