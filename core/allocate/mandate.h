#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace ballast::allocate {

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

/// The rules that a portfolio lives by, with assets by name. The Mandate message documents each field.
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
};

/// Throws InvalidInput, naming the field, for a value outside its range or one that can only be a percentage.
void validate(const Mandate& mandate);

/// Every asset that the mandate names, with repeats.
[[nodiscard]] std::vector<std::string> named_assets(const Mandate& mandate);

}  // namespace ballast::allocate
