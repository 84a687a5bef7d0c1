#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace ballast::cli {

/// One option, or a positional argument if its name has no dashes. A `bool` is a flag.
struct Option {
  std::string name;
  std::variant<std::string*, std::vector<std::string>*, bool*, std::optional<double>*, std::optional<int>*> value;
  std::string help;
  bool required = false;
};

inline constexpr bool kRequired = true;

/// The options that every command takes.
struct Globals {
  bool json = false;
  std::string server;
  std::string token_file;
  std::string ca_file;
  std::string cert_file;
  std::string key_file;
  std::vector<std::string> arguments;  ///< The whole command line.
};

/// A command's options, which point into the command, and what it does with them.
class Command {
 public:
  virtual ~Command() = default;
  [[nodiscard]] virtual std::vector<Option> options() { return {}; }
  virtual void run(const Globals& globals) = 0;
};

struct Entry {
  std::string words;  ///< Such as "prices import".
  std::string help;
  std::shared_ptr<Command> command;  ///< Null for a group of commands.
};

template <class Kind>
[[nodiscard]] Entry entry(std::string words, std::string help) {
  return {std::move(words), std::move(help), std::make_shared<Kind>()};
}

[[nodiscard]] std::vector<Entry> stack_commands();
[[nodiscard]] std::vector<Entry> status_commands();
[[nodiscard]] std::vector<Entry> token_commands();
[[nodiscard]] std::vector<Entry> price_commands();
[[nodiscard]] std::vector<Entry> training_commands();
[[nodiscard]] std::vector<Entry> model_commands();
[[nodiscard]] std::vector<Entry> rebalance_commands();
[[nodiscard]] std::vector<Entry> decision_commands();
[[nodiscard]] std::vector<Entry> backtest_commands();
[[nodiscard]] std::vector<Entry> outlook_commands();
[[nodiscard]] std::vector<Entry> demo_commands();

/// Runs one command line, without the program's name. Prints any failure, and returns the exit code.
int run_command(std::vector<std::string> arguments);

}  // namespace ballast::cli
