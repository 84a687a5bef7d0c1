#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/strategy/beliefs.h"
#include "core/strategy/goal_request.h"
#include "core/strategy/target.h"
#include "core/trade/account.h"

namespace ballast::strategy {

/// The RebalanceRequest message documents each field.
struct RebalanceRequest {
  std::vector<std::string> assets;
  Date as_of;
  std::string strategy;
  std::string fallback;
  mandate::Mandate mandate;
  std::optional<trade::Account> account;
  std::map<std::string, double> held_weights;
  NamedBeliefs beliefs;
  bool in_sample = false;
  int max_age_days = market::kDefaultMaxAgeDays;
  std::optional<GoalRequest> goal;
  ModelPortfolio target;
  std::string currency;
  /// The request was answered before, so what would only be in doubt is not refused now. It changes no answer.
  bool replay = false;
  /// The caller named no strategy, so `strategy` is the default, and runs with learning off if it can use no model.
  bool by_default = false;
  bool explained = true;  ///< Whether the result is to have an explanation.
};

}  // namespace ballast::strategy
