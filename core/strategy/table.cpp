#include <array>

#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/forecast/estimators.h"
#include "core/strategy/recipes.h"

namespace ballast::strategy {
namespace {

struct Row {
  const char* name;
  void (*recipe)(const Draft&);
  bool classical;
};

constexpr std::array kTable = {
    Row{"equal-weight", equal_weight, true},
    Row{"inverse-volatility", inverse_volatility, true},
    Row{"min-variance", min_variance, true},
    Row{"equal-risk", equal_risk, true},
    Row{"max-diversification", max_diversification, true},
    Row{"hrp", hrp, true},
    Row{"min-cvar", min_cvar, true},
    Row{"mean-variance", mean_variance, true},
    Row{"max-sharpe", max_sharpe, true},
    Row{"nsrdmm", nsrdmm, false},
    Row{"nsrdmm-paper", learned_policy, false},
    Row{"ddpg", learned_policy, false},
    Row{"sac", learned_policy, false},
    Row{"reinforce", learned_policy, false},
    Row{"actor-critic", learned_policy, false},
    Row{"dqn", learned_choice, false},
    Row{"q-learning", learned_choice, false},
    Row{"emv", emv, false},
};

}  // namespace

std::shared_ptr<const learn::Model> Draft::model(const std::string& key, const std::string& algorithm) const {
  const std::string wanted = settings.text(key, algorithm);
  const ModelHandle handle = lookup(wanted, algorithm);
  if (handle.algorithm != algorithm) {
    throw Refused("WRONG_ALGORITHM", "model {} was trained by {}, and {} needs one of {}", quote(wanted),
                  handle.algorithm, strategy.name, algorithm);
  }
  strategy.models[wanted] = handle;
  return handle.model;
}

void Draft::read_risk(const std::string& model_key, bool learned_by_default) const {
  std::vector<std::string> choices = forecast::estimator_names();
  choices.insert(learned_by_default ? choices.begin() : choices.end(), kDefaultStrategy);
  const std::string risk = settings.choice("risk", choices);
  strategy.forecaster = risk == kDefaultStrategy
                            ? std::dynamic_pointer_cast<const learn::WorldModel>(model(model_key, risk))
                            : forecast::estimator(risk);
}

Strategy make_strategy(const std::string& text, const ModelLookup& lookup) {
  const std::size_t colon = std::min(text.find(':'), text.size());
  Strategy strategy{.name = lowercase(trim(text.substr(0, colon)))};
  const auto* const row = std::ranges::find(kTable, strategy.name, &Row::name);
  if (row == kTable.end()) {
    throw InvalidInput("UNKNOWN_STRATEGY", "there is no strategy {}; choose from {}", quote(strategy.name),
                       listed(strategy_names(), kTable.size()));
  }
  Settings settings(strategy.name, parse_settings(split(text.substr(std::min(colon + 1, text.size())), ',')));
  row->recipe({settings, lookup, strategy});
  for (const auto& [key, value] : settings.finish()) {
    strategy.full_text += std::format("{}{}={}", strategy.full_text.empty() ? strategy.name + ":" : ",", key, value);
  }
  return strategy;
}

std::vector<std::string> strategy_names() {
  std::vector<std::string> names;
  names.reserve(kTable.size());
  for (const Row& row : kTable) names.emplace_back(row.name);
  return names;
}

std::vector<std::string> benchmark_names() {
  std::vector<std::string> names;
  for (const Row& row : kTable) {
    if (row.classical) names.emplace_back(row.name);
  }
  return names;
}

}  // namespace ballast::strategy
