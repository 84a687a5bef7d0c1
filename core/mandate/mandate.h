#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace ballast::mandate {

/// No decision passes a limit by more than this share of the account: a cent in a million.
inline constexpr double kLimitTolerance = 1e-8;

/// Overrides, for one asset, what the mandate says of all.
struct AssetRule {
  std::string asset;
  std::optional<double> min_weight;
  std::optional<double> max_weight;
  std::optional<double> cost_bps;
};

/// Bounds on the weight of `assets`, less the weight of `relative_to`.
struct Group {
  std::string name;
  std::vector<std::string> assets;
  std::vector<std::string> relative_to;
  std::optional<double> min_weight;
  std::optional<double> max_weight;
};

/// The rules that a portfolio must obey, with assets by name. The Mandate message documents each field.
struct Mandate {
  std::optional<double> min_weight;
  std::optional<double> max_weight;
  std::vector<AssetRule> assets;
  std::vector<Group> groups;
  std::optional<double> min_cash;
  std::optional<double> min_net;
  std::optional<double> max_net;
  std::optional<double> max_gross;
  std::optional<double> max_traded;
  std::vector<std::string> do_not_buy;
  std::vector<std::string> do_not_sell;
  std::vector<std::string> frozen;
  std::optional<double> max_volatility;
  std::optional<double> max_tracking_error;
  std::map<std::string, double> benchmark;
  std::optional<double> cost_bps;
  std::optional<double> no_trade_band;
  std::map<std::string, double> risk_budgets;
  std::optional<double> relative_band;
};

/// The limits that a strategy takes where the mandate sets none.
struct DefaultLimits {
  bool shorts = false;
  double min_net = 1;
  double max_net = 1;
  /// Whether the strategy invests all that it may, so that a mandate which raises the ceiling raises the floor too.
  bool invests_to_ceiling = true;
};

/// Throws InvalidInput, naming the field, for a value outside its range or one that can only be a percentage.
void validate(const Mandate& mandate);

/// Every asset that the mandate names, with repeats.
[[nodiscard]] std::vector<std::string> named_assets(const Mandate& mandate);

}  // namespace ballast::mandate
