#include "client/cli/command_line.h"

#include <algorithm>
#include <iostream>

#include <CLI/CLI.hpp>
#include <utf8_validity.h>

#include "client/cli/interruption.h"
#include "client/files/output_file.h"
#include "core/base/errors.h"
#include "core/base/text.h"

namespace ballast::cli {
namespace {

void declare(CLI::App& app, const Option& option) {
  CLI::Option* added = std::visit(
      [&]<class Value>(Value* value) {
        if constexpr (std::is_same_v<Value, bool>) {
          return app.add_flag(option.name, *value, option.help);
        } else {
          return app.add_option(option.name, *value, option.help);
        }
      },
      option.value);
  added->required(option.required);
  if (!option.choices.empty()) added->check(CLI::IsMember(option.choices));
  // An unset shell variable must not quietly drop a mandate or a name.
  if (!std::holds_alternative<bool*>(option.value))
    added->check([](const std::string& text) { return text.empty() ? "the value is empty" : ""; });
}

void check_outputs(std::vector<Option> options, GlobalOptions& globals) {
  for (const auto& [name, path] :
       {std::pair("--token-file", &globals.token_file), std::pair("--ca-file", &globals.ca_file),
        std::pair("--cert-file", &globals.cert_file), std::pair("--key-file", &globals.key_file)}) {
    options.push_back(input_file(name, path, {}));
  }
  const auto path = [](const Option& option) { return *std::get<std::string*>(option.value); };
  std::erase_if(options, [&](const Option& option) { return option.file == FileUse::none || path(option).empty(); });
  for (const Option& output : options) {
    if (output.file != FileUse::written) continue;
    for (const Option& other : options) {
      if (&other == &output || !files::is_same_file(path(output), path(other))) continue;
      throw InvalidInput("INVALID_ARGUMENT", "{} would overwrite {}, which {} names; give it another file", output.name,
                         path(other), other.name);
    }
  }
}

/// What bash runs to load the completions, which it then asks this program for.
constexpr const char* kCompletion =
    R"sh(_ballast() {
  COMPREPLY=($(compgen -W "$("${COMP_WORDS[0]}" completion -- "${COMP_WORDS[@]:0:$COMP_CWORD}" 2>/dev/null)" -- "${COMP_WORDS[$COMP_CWORD]}"))
}
complete -o default -F _ballast ballast
)sh";

/// The subcommands and options that may follow `words`, one a line.
void complete(const CLI::App& root, const std::vector<std::string>& words) {
  const CLI::App* app = &root;
  const auto all = [](const CLI::App*) { return true; };
  for (const std::string& word : words) {
    for (const CLI::App* inner : app->get_subcommands(all)) app = inner->get_name() == word ? inner : app;
  }
  // After an option that takes a value, the shell offers files.
  if (const CLI::Option* last = app->get_option_no_throw(words.back()); last != nullptr && last->get_expected_min() > 0)
    return;
  for (const CLI::App* inner : app->get_subcommands(all)) std::cout << inner->get_name() << '\n';
  for (const CLI::App* owner : std::set{app, &root}) {
    for (const CLI::Option* option : owner->get_options()) {
      for (const std::string& name : option->get_lnames()) std::cout << "--" << name << '\n';
    }
  }
}

void dispatch(std::vector<std::string> arguments, CLI::App& app) {
  if (!std::ranges::all_of(arguments, [](const std::string& text) { return utf8_range::IsStructurallyValid(text); })) {
    throw InvalidInput("INVALID_ARGUMENT", "an argument is not UTF-8 text");
  }
  GlobalOptions globals{.arguments = arguments};
  app.set_version_flag("--version", BALLAST_VERSION);
  app.add_flag("--json", globals.json, "Print the reply as JSON");
  app.add_option("--server", globals.server, "HOST:PORT; by default the server that `ballast up` started")
      ->envname("BALLAST_SERVER");
  app.add_option("--token-file", globals.token_file, "A file with the token; or set BALLAST_TOKEN to the token itself")
      ->envname("BALLAST_TOKEN_FILE");
  app.add_option("--ca-file", globals.ca_file, "Use TLS, and trust this certificate and not the system's")
      ->envname("BALLAST_CA_FILE");
  app.add_option("--cert-file", globals.cert_file, "A client certificate")->envname("BALLAST_CERT_FILE");
  app.add_option("--key-file", globals.key_file, "Its private key")->envname("BALLAST_KEY_FILE");
  app.require_subcommand(1)->fallthrough();
  app.get_formatter()->enable_footer_formatting(false);
  std::vector<std::pair<CLI::App*, std::shared_ptr<Command>>> commands;
  for (const auto list :
       {stack_commands, status_commands, performance_commands, token_commands, price_commands, holdings_commands,
        rebalance_commands, strategy_commands, benchmark_commands, decision_commands, backtest_commands,
        training_commands, job_commands, model_commands, outlook_commands, demo_commands}) {
    for (const CommandEntry& entry : list()) {
      const std::vector<std::string> words = split(entry.words, ' ');
      CLI::App* added =
          (words.size() == 1 ? &app : app.get_subcommand(words.front()))->add_subcommand(words.back(), entry.help);
      added->require_subcommand(entry.command ? 0 : 1, 1);
      if (!entry.command) continue;
      for (const Option& option : entry.command->options()) declare(*added, option);
      added->footer([command = entry.command] { return command->help_footer(); });
      commands.emplace_back(added, entry.command);
    }
  }
  std::vector<std::string> typed;
  CLI::App* completion = app.add_subcommand("completion", "Print completions for bash to `eval`");
  completion->add_option("words", typed)->group("");
  std::ranges::reverse(arguments);
  app.parse(arguments);
  if (completion->parsed() && typed.empty()) std::cout << kCompletion;
  if (!typed.empty()) complete(app, typed);
  for (const auto& [parser, command] : commands) {
    if (!parser->parsed()) continue;
    check_outputs(command->options(), globals);
    command->run(globals);
  }
  if (!std::cout.flush()) throw Unavailable("UNWRITABLE_FILE", "the output could not be written");
}

}  // namespace

Option input_file(std::string name, std::string* path, std::string help) {
  return {.name = std::move(name), .value = path, .help = std::move(help), .file = FileUse::read};
}

Option output_file(std::string name, std::string* path, std::string help) {
  return {.name = std::move(name), .value = path, .help = std::move(help), .file = FileUse::written};
}

int run_command(std::vector<std::string> arguments) {
  CLI::App app("Decides what a portfolio should hold, and which orders get it there.", "ballast");
  try {
    dispatch(std::move(arguments), app);
    return 0;
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return app.exit(error);
    std::cerr << "ballast: " << printable(error.what()) << "; --help lists the commands and options\n";
    return 2;
  } catch (const InterruptedByUser& interruption) {
    std::cerr << "ballast: " << printable(interruption.what()) << '\n';
    die_of_interrupt();
  } catch (const std::exception& error) {
    std::cout.flush();
    std::cerr << "ballast: " << printable(error.what()) << '\n';
    return 1;
  }
}

}  // namespace ballast::cli
