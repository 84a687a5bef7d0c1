#include "core/mandate/final_check.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/base/errors.h"
#include "core/base/names.h"
#include "core/base/text.h"

namespace ballast::mandate {
namespace {

class FinalCheck {
 public:
  FinalCheck(const Mandate& mandate, const DefaultLimits& defaults, const PortfolioChange& change)
      : mandate_(mandate), defaults_(defaults), change_(change) {}

  std::vector<std::string> run(const forecast::RiskModel& risk) && {
    check_weights();
    check_bans();
    check_net_and_trading();
    for (const Group& group : mandate_.groups) {
      const double weight = weight_of(group.assets) - weight_of(group.relative_to);
      at_least(weight, group.min_weight, "min_weight of group ", group.name);
      at_most(weight, group.max_weight, "max_weight of group ", group.name);
    }
    at_most(change_.after.lpNorm<1>(), mandate_.max_gross, "max_gross");
    check_risk(risk);
    return std::move(breaches_);
  }

 private:
  void at_most(double value, std::optional<double> limit, const char* name, const std::string& owner = {}) {
    if (limit && !(value - *limit <= kLimitTolerance)) breaches_.push_back(name + owner);
  }

  void at_least(double value, std::optional<double> limit, const char* name, const std::string& owner = {}) {
    if (limit) at_most(*limit, value, name, owner);
  }

  /// An asset's entry; zero for one that is not in the portfolio.
  [[nodiscard]] double entry(const Vector& values, const std::string& asset) const {
    const auto i = index_of(change_.assets, asset);
    return i ? values[*i] : 0;
  }

  [[nodiscard]] double weight_of(const std::vector<std::string>& assets) const {
    double total = 0;
    for (const std::string& asset : assets) total += entry(change_.after, asset);
    return total;
  }

  /// An asset's own bound replaces the general one, and overrules the opposite general one where they cross.
  void check_weights() {
    std::vector<const AssetRule*> rules(change_.assets.size());
    for (const AssetRule& rule : mandate_.assets) {
      if (const auto i = index_of(change_.assets, rule.asset)) rules[*i] = &rule;
    }
    const double general_floor = mandate_.min_weight.value_or(defaults_.shorts ? -kInfinity : 0);
    const double general_cap = mandate_.max_weight.value_or(kInfinity);
    const AssetRule no_rule;
    for (Index i = 0; i < change_.after.size(); ++i) {
      const AssetRule& own = rules[i] != nullptr ? *rules[i] : no_rule;
      const double floor = own.min_weight.value_or(std::min(general_floor, own.max_weight.value_or(kInfinity)));
      const double cap = own.max_weight.value_or(std::max(general_cap, own.min_weight.value_or(-kInfinity)));
      at_least(change_.after[i], floor, "min_weight of ", change_.assets[i]);
      at_most(change_.after[i], cap, "max_weight of ", change_.assets[i]);
    }
  }

  void check_bans() {
    for (const std::string& asset : mandate_.do_not_buy) at_most(entry(change_.trades, asset), 0, "do_not_buy ", asset);
    for (const std::string& asset : mandate_.do_not_sell)
      at_least(entry(change_.trades, asset), 0, "do_not_sell ", asset);
    for (const std::string& asset : mandate_.frozen)
      at_most(std::abs(entry(change_.trades, asset)), 0, "frozen ", asset);
  }

  /// The most that may be invested.
  [[nodiscard]] double net_ceiling() const {
    double ceiling = defaults_.max_net;
    if (mandate_.min_net) ceiling = std::max(ceiling, std::min(*mandate_.min_net, 1.0));
    ceiling = mandate_.max_net.value_or(ceiling);
    if (mandate_.min_cash) return std::min(ceiling, 1 - *mandate_.min_cash - change_.cash_reserve);
    // The reserve comes out of the cash, or out of the borrowing where that is allowed.
    return std::min(ceiling, std::max(ceiling, 1.0) - change_.cash_reserve);
  }

  void check_net_and_trading() {
    const double ceiling = net_ceiling();
    const double floor =
        std::min(ceiling, mandate_.min_net.value_or(defaults_.invests_to_ceiling ? ceiling : defaults_.min_net));
    const double net = change_.after.sum();
    at_most(net, ceiling, "max_net or min_cash");
    const bool banded = mandate_.no_trade_band > 0 || mandate_.relative_band > 0;
    if (mandate_.min_net ? floor < ceiling || !change_.rounded : !change_.rounded && !banded)
      at_least(net, floor, "min_net");

    if (!mandate_.max_traded) return;

    // Investing spare cash and raising what is missing are exempt from the cap on trading, and so is the cost of
    // raising it if nothing else is traded.
    const double invested = change_.before.sum() + change_.liquidated;
    const double exempt = std::max({0.0, floor - invested, invested - ceiling});
    double dearest_bps = mandate_.cost_bps.value_or(0);
    for (const AssetRule& rule : mandate_.assets) dearest_bps = std::max(dearest_bps, rule.cost_bps.value_or(0));
    at_most(change_.trades.lpNorm<1>() + std::abs(change_.liquidated),
            std::max(*mandate_.max_traded + exempt, (invested - ceiling) / (1 - dearest_bps / 1e4)), "max_traded");
  }

  void check_risk(const forecast::RiskModel& risk) {
    if (mandate_.max_volatility)
      at_most(risk.annual_volatility(change_.after), mandate_.max_volatility, "max_volatility");
    if (!mandate_.max_tracking_error) return;
    Vector active = change_.after;
    for (const auto& [asset, weight] : mandate_.benchmark) active[index_of(change_.assets, asset).value()] -= weight;
    at_most(risk.annual_volatility(active), mandate_.max_tracking_error, "max_tracking_error");
  }

  const Mandate& mandate_;
  const DefaultLimits& defaults_;
  const PortfolioChange& change_;
  std::vector<std::string> breaches_;
};

}  // namespace

std::vector<std::string> breaches(const Mandate& mandate, const DefaultLimits& defaults, const PortfolioChange& change,
                                  const forecast::RiskModel& risk) {
  if (!change.after.allFinite() || !change.trades.allFinite()) return {"the weights must be finite numbers"};
  return FinalCheck(mandate, defaults, change).run(risk);
}

void require_none(const std::vector<std::string>& faults) {
  if (faults.empty()) return;
  throw InternalError("CHECK_FAILED", "the decision was withheld because it failed its final check: {}",
                      listed(faults));
}

}  // namespace ballast::mandate
