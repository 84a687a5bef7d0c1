#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace ballast::cli {

/// What a command does with the file that an option names.
enum class FileUse : std::uint8_t { none, read, written };

/// One option, or a positional argument if its name has no dashes. A `bool` is a flag.
struct Option {
  std::string name;
  std::variant<std::string*, std::vector<std::string>*, bool*, std::optional<double>*, std::optional<int>*> value;
  std::string help;
  bool required = false;
  std::vector<std::string> choices;  ///< If there are any, the value must be one of them.
  FileUse file = FileUse::none;
};

/// Options that name files. A command does not run if one of its outputs is also an input, or another output.
[[nodiscard]] Option input_file(std::string name, std::string* path, std::string help);
[[nodiscard]] Option output_file(std::string name, std::string* path, std::string help);

inline constexpr bool kRequired = true;

/// The options that every command takes.
struct GlobalOptions {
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
  /// Text that follows the options in `--help`, printed as it is.
  [[nodiscard]] virtual std::string help_footer() const { return {}; }
  virtual void run(const GlobalOptions& globals) = 0;
};

/// A command, or a group of commands, as `--help` lists it.
struct CommandEntry {
  std::string words;  ///< Such as "prices import".
  std::string help;
  std::shared_ptr<Command> command;  ///< Null for a group of commands.
};

template <class Kind>
[[nodiscard]] CommandEntry entry(std::string words, std::string help) {
  return {std::move(words), std::move(help), std::make_shared<Kind>()};
}

[[nodiscard]] std::vector<CommandEntry> stack_commands();
[[nodiscard]] std::vector<CommandEntry> status_commands();
[[nodiscard]] std::vector<CommandEntry> performance_commands();
[[nodiscard]] std::vector<CommandEntry> token_commands();
[[nodiscard]] std::vector<CommandEntry> price_commands();
[[nodiscard]] std::vector<CommandEntry> training_commands();
[[nodiscard]] std::vector<CommandEntry> job_commands();
[[nodiscard]] std::vector<CommandEntry> model_commands();
[[nodiscard]] std::vector<CommandEntry> holdings_commands();
[[nodiscard]] std::vector<CommandEntry> rebalance_commands();
[[nodiscard]] std::vector<CommandEntry> strategy_commands();
[[nodiscard]] std::vector<CommandEntry> benchmark_commands();
[[nodiscard]] std::vector<CommandEntry> decision_commands();
[[nodiscard]] std::vector<CommandEntry> backtest_commands();
[[nodiscard]] std::vector<CommandEntry> outlook_commands();
[[nodiscard]] std::vector<CommandEntry> demo_commands();

/// Runs one command line, without the program's name. Prints any failure, and returns the exit code.
int run_command(std::vector<std::string> arguments);

}  // namespace ballast::cli
