#include <algorithm>
#include <array>

#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/forecast/estimators.h"
#include "core/settings/lookup.h"
#include "core/strategy/builders.h"

namespace ballast::strategy {
namespace {

enum class Family : std::uint8_t { classical, given, learned_forecast, learned_policy };

/// The code behind a strategy that core/settings/strategies.cpp declares.
struct Implementation {
  const char* name;
  void (*build)(const BuildContext&);
  Family family;
  bool needs_risk = true;  ///< As in Strategy.
};

constexpr std::array kTable = {
    Implementation{"equal-weight", equal_weight, Family::classical, false},
    Implementation{"inverse-volatility", inverse_volatility, Family::classical},
    Implementation{"min-variance", min_variance, Family::classical},
    Implementation{"equal-risk", equal_risk, Family::classical},
    Implementation{"max-diversification", max_diversification, Family::classical},
    Implementation{"hrp", hrp, Family::classical},
    Implementation{"min-cvar", min_cvar, Family::classical},
    Implementation{"mean-variance", mean_variance, Family::classical},
    Implementation{"max-sharpe", max_sharpe, Family::classical},
    Implementation{"target", target, Family::given, false},
    Implementation{"nsrdmm", nsrdmm, Family::learned_forecast, false},
    Implementation{"nsrdmm-paper", learned_policy, Family::learned_policy, false},
    Implementation{"ddpg", learned_policy, Family::learned_policy, false},
    Implementation{"sac", learned_policy, Family::learned_policy, false},
    Implementation{"reinforce", learned_policy, Family::learned_policy, false},
    Implementation{"actor-critic", learned_policy, Family::learned_policy, false},
    Implementation{"dqn", learned_policy, Family::learned_policy},
    Implementation{"q-learning", learned_policy, Family::learned_policy},
    Implementation{"emv", emv, Family::learned_policy},
};

const Implementation& implementation(const std::string& name) {
  const auto* const found = std::ranges::find(kTable, name, &Implementation::name);
  if (found == kTable.end()) throw InternalError("UNKNOWN_STRATEGY", "{} is declared but not implemented", name);
  return *found;
}

std::shared_ptr<const forecast::Forecaster> forecaster(const BuildContext& context, Family family) {
  const std::string& risk = context.settings[option::kRisk];
  if (risk != learn::kNsrdmm) return forecast::estimator(risk);
  return std::dynamic_pointer_cast<const learn::WorldModel>(
      context.model(family == Family::learned_policy ? option::kRiskModel : option::kModel, risk));
}

}  // namespace

std::shared_ptr<const learn::Model> BuildContext::model(const TextOption& setting, const std::string& algorithm) const {
  const std::string& wanted = settings[setting];
  const ModelHandle handle = lookup(wanted, algorithm);
  if (handle.algorithm != algorithm) {
    throw Refused("WRONG_ALGORITHM", "model {} was trained by {}, and {} needs one of {}", quote(wanted),
                  handle.algorithm, strategy.name, algorithm);
  }
  strategy.models[wanted] = handle;
  return handle.model;
}

ModelHandle world_model(const std::string& name_or_id, const ModelLookup& lookup) {
  ModelHandle handle = lookup(name_or_id.empty() ? learn::kNsrdmm : name_or_id, learn::kNsrdmm);
  if (handle.algorithm != learn::kNsrdmm) {
    throw Refused("WRONG_ALGORITHM", "model {} was trained by {}, and this needs one of nsrdmm", quote(name_or_id),
                  handle.algorithm);
  }
  return handle;
}

std::string strategy_name(const std::string& text) {
  return lowercase(trim(std::string_view(text).substr(0, text.find(':'))));
}

Strategy make_strategy(const std::string& text, const ModelLookup& lookup) {
  Strategy strategy{.name = strategy_name(text)};
  const Configurable& declaration = strategy_declaration(strategy.name);
  const std::size_t colon = text.find(':');
  const ParsedSettings settings =
      parse(strategy.name, declaration.options,
            parse_settings(split(colon == std::string::npos ? "" : text.substr(colon + 1), ',')));
  for (const auto& [key, value] : settings.texts())
    strategy.full_text.append(strategy.full_text.empty() ? strategy.name + ":" : ",")
        .append(key)
        .append("=")
        .append(value);

  const Implementation& code = implementation(strategy.name);
  const BuildContext context{settings, lookup, strategy};
  strategy.needs_risk = code.needs_risk;
  strategy.forecaster = forecaster(context, code.family);
  code.build(context);
  return strategy;
}

std::vector<std::string> strategy_names() {
  return names_of(strategy_declarations());
}

std::vector<std::string> benchmark_names() {
  std::vector<std::string> names = strategy_names();
  std::erase_if(names, [](const std::string& name) { return implementation(name).family != Family::classical; });
  return names;
}

}  // namespace ballast::strategy
