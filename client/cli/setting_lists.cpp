// Lists the strategies' and the learners' settings from their declarations, which needs no server.

#include "client/cli/setting_lists.h"

#include <format>
#include <iostream>

#include <nlohmann/json.hpp>

#include "client/cli/command_line.h"
#include "core/base/text.h"
#include "core/settings/learners.h"
#include "core/settings/lookup.h"
#include "core/settings/strategies.h"

namespace ballast::cli {
namespace {

using Json = nlohmann::ordered_json;

/// "risk=nsrdmm", for an option that exists only then.
std::optional<std::string> condition_of(const ballast::Option& option) {
  if (!option.condition()) return std::nullopt;
  return std::format("{}={}", option.condition()->key, option.condition()->value);
}

/// Each option takes two lines: KEY=DEFAULT and its help, and then what is allowed.
std::string as_text(const std::vector<Configurable>& declarations, std::string_view default_name) {
  constexpr int kSettingWidth = 28;
  std::string text;
  for (const auto& [name, summary, options] : declarations) {
    text += std::format("\n{}{}: {}\n", name, name == default_name ? " (the default)" : "", summary);
    for (const ballast::Option& option : options) {
      const std::optional<std::string> value = option.default_text();
      const std::optional<std::string> condition = condition_of(option);
      text += std::format("  {:{}}  {}\n", option.key() + (value ? "=" + *value : " (unset)"), kSettingWidth,
                          option.help());
      text += std::format("  {:{}}  ({}{})\n", "", kSettingWidth, option.range_text(),
                          condition ? "; only with " + *condition : "");
    }
  }
  return text;
}

Json as_json(const Configurable& declaration) {
  Json settings = Json::array();
  for (const ballast::Option& option : declaration.options) {
    Json& setting = settings.emplace_back(Json{{"key", option.key()}});
    if (const auto value = option.default_text()) setting["default"] = *value;
    setting["range"] = option.range_text();
    setting["help"] = option.help();
    if (const auto condition = condition_of(option)) setting["only_with"] = *condition;
  }
  return {{"name", declaration.name}, {"summary", declaration.summary}, {"settings", settings}};
}

class ListStrategies final : public Command {
  std::vector<Option> options() override { return {{"name", &name_, "One strategy; by default all"}}; }

  void run(const GlobalOptions& globals) override {
    const std::vector<Configurable> chosen =
        name_.empty() ? strategy_declarations() : std::vector{strategy_declaration(lowercase(name_))};
    if (!globals.json) {
      std::cout << "Write a strategy as NAME or NAME:KEY=VALUE,... Each setting is shown with its default.\n"
                << as_text(chosen, strategy::kDefaultStrategy);
      return;
    }
    Json strategies = Json::array();
    for (const Configurable& declaration : chosen) strategies.push_back(as_json(declaration));
    std::cout << Json{{"strategies", strategies}}.dump(1) << '\n';
  }

  std::string name_;
};

}  // namespace

std::string algorithm_settings_help() {
  return "ALGORITHMS, and the settings that --set changes, each with its default:\n" +
         as_text(learner_declarations(), learn::kDefaultAlgorithm);
}

std::vector<CommandEntry> strategy_commands() {
  return {entry<ListStrategies>("strategies", "List the strategies and their settings")};
}

}  // namespace ballast::cli
