#include "client/cli/decision_output.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>

#include "client/cli/hints.h"
#include "client/cli/output.h"
#include "core/base/text.h"

namespace ballast::cli {
namespace {

/// Less than this is the ordinary remainder of whole shares, and is not worth a line.
constexpr double kLeastMisplacedShown = 0.005;

/// With more assets than this, the parts of each one's change are left to the JSON.
constexpr int kMostChangesShown = 20;
/// A smaller change of weight would be printed as 0.00%.
constexpr double kLeastChangeShown = 5e-5;

bool has_account(const v1::RebalanceResponse& reply) {
  return reply.account_value() > 0;
}

/// What the positions leave of the whole. It is rounded to a millionth, so that round-off does not print as "-0.00%".
double cash_share(const v1::RebalanceResponse& reply, double (v1::Position::*value)() const) {
  constexpr double kSteps = 1e6;
  double invested = 0;
  for (const v1::Position& position : reply.positions()) invested += (position.*value)();
  return (kSteps - std::round(invested * kSteps)) / kSteps;
}

void print_positions(const v1::RebalanceResponse& reply) {
  Rows rows = {{"asset"}};
  for (const v1::Position& position : reply.positions()) rows.push_back({position.asset()});
  rows.push_back({"cash"});
  const auto add_column = [&](const char* heading, double (v1::Position::*value)() const, int decimals) {
    rows.front().emplace_back(heading);
    for (int i = 0; i < reply.positions_size(); ++i)
      rows[i + 1].push_back(as_percent((reply.positions(i).*value)(), decimals));
    const bool is_risk = value == &v1::Position::risk_contribution;
    rows.back().push_back(as_percent(is_risk ? 0 : cash_share(reply, value), decimals));
  };
  add_column("before", &v1::Position::weight_before, 2);
  if (std::ranges::all_of(reply.positions(), &v1::Position::has_ideal_weight))
    add_column("ideal", &v1::Position::ideal_weight, 2);
  add_column("target", &v1::Position::weight, 2);
  if (has_account(reply)) add_column("after", &v1::Position::weight_after, 2);
  if (!reply.risk_unknown()) add_column("risk share", &v1::Position::risk_contribution, 1);
  print_table(rows);
}

void print_split(const char* what, const v1::RiskSplit& split) {
  if (split.ByteSizeLong() == 0) return;
  print_line(std::format("Of that {}, the market is {}, other factors {} and specific risk {}.", what,
                         as_percent(split.market(), 0), as_percent(split.other_factors(), 0),
                         as_percent(split.specific(), 0)));
}

void print_risk(const v1::RebalanceResponse& reply) {
  print_line(std::format("Forecast volatility {} before, {} after.", as_percent(reply.forecast_volatility_before()),
                         as_percent(reply.forecast_volatility_after())));
  print_split("risk", reply.risk_split());
  if (reply.has_forecast_tracking_error_after()) {
    print_line("Forecast tracking error to the benchmark " + as_percent(reply.forecast_tracking_error_after(), 2) +
               " after.");
    print_split("tracking error", reply.tracking_error_split());
  } else if (reply.has_forecast_tracking_error()) {  // Release 0.1.0 stored only the target's.
    print_line("Forecast tracking error of the target " + as_percent(reply.forecast_tracking_error(), 2) + ".");
  }
}

/// The amount, followed by its currency if there is one.
std::string as_money(double amount, const std::string& currency) {
  return as_fixed(amount) + (currency.empty() ? "" : " " + currency);
}

void print_kept(const v1::RebalanceResponse& reply) {
  if (reply.kept_holdings().empty()) return;
  const bool has_values = std::ranges::any_of(reply.kept_holdings(), &v1::Holding::has_value);
  Rows rows = {{"kept outside", "shares"}};
  if (has_values) rows.back().emplace_back("value");
  for (const v1::Holding& holding : reply.kept_holdings()) {
    rows.push_back({holding.asset(), as_plain(holding.shares())});
    if (has_values)
      rows.back().push_back(holding.has_value() ? as_money(holding.value(), holding.value_currency()) : "");
  }
  print_line("");
  print_table(rows);
}

void print_cash(const v1::RebalanceResponse& reply) {
  if (reply.cash_balances().empty()) return;
  print_line("");
  for (const v1::Conversion& conversion : reply.conversions()) {
    print_line(std::format("Convert {} to {}.", as_money(conversion.from_amount(), conversion.from_currency()),
                           as_money(conversion.to_amount(), conversion.to_currency())));
  }
  if (!reply.conversions().empty()) print_line("");
  Rows rows = {{"cash", "before", "after", "rate", "rate date"}};
  for (const v1::CashBalance& cash : reply.cash_balances()) {
    rows.push_back({cash.currency(), as_fixed(cash.before()), as_fixed(cash.after()),
                    std::format("{:.6g}", cash.exchange_rate()), cash.exchange_rate_date()});
  }
  print_table(rows);
}

void print_orders(const v1::RebalanceResponse& reply) {
  constexpr std::ptrdiff_t kCurrencyColumn = 4;
  const bool has_units =
      std::ranges::any_of(reply.orders(), [&](const v1::Order& order) { return order.currency() != reply.currency(); });
  Rows rows = {{"side", "asset", "shares", "price", "currency",
                has_units && !reply.currency().empty() ? "value in " + reply.currency() : "value", "price date"}};
  for (const v1::Order& order : reply.orders()) {
    const double value = order.has_base_value() ? order.base_value() : order.shares() * order.price();
    rows.push_back({side(order), order.asset(), as_plain(std::abs(order.shares())),
                    std::format("{:.6g}", order.price()), order.currency(), as_fixed(std::abs(value)),
                    order.price_date()});
  }
  for (auto& row : rows) {
    if (!has_units) row.erase(row.begin() + kCurrencyColumn);
  }
  print_line("");
  rows.size() == 1 ? print_line("No orders.") : print_table(rows);
  print_cash(reply);
  print_kept(reply);
  print_line("");
  print_line(std::format("Account value {}; traded {}; expected cost {:.2f}; cash after {:.2f}.",
                         as_money(reply.account_value(), reply.currency()), as_percent(reply.traded()),
                         reply.expected_cost(), reply.cash_after()));
  if (reply.misplaced_weight() < kLeastMisplacedShown) return;
  std::string line = "Misplaced " + as_percent(reply.misplaced_weight());
  if (reply.has_tracking_error_to_target())
    line += "; tracking error to the target " + as_percent(reply.tracking_error_to_target(), 2);
  print_line(line + ".");
}

std::string as_change(double weight) {
  return std::abs(weight) < kLeastChangeShown ? "0.00%" : std::format("{:+.2f}%", 100 * weight);
}

/// A column for each part that is not zero, if there are several to add up.
void print_changes(const v1::RebalanceResponse& reply) {
  using Change = v1::WeightChange;
  constexpr std::array kParts = {std::pair("drift", &Change::drift),         std::pair("money", &Change::money),
                                 std::pair("forecast", &Change::forecast),   std::pair("limits", &Change::limits),
                                 std::pair("held back", &Change::held_back), std::pair("rounding", &Change::rounding)};
  if (reply.positions_size() > kMostChangesShown) return;
  Rows rows = {{"asset", "change"}};
  for (const v1::Position& position : reply.positions())
    rows.push_back({position.asset(), as_change(position.weight_after() - position.weight_before())});
  int shown = 0;
  for (const auto& [heading, part] : kParts) {
    const auto is_shown = [&](const v1::Position& one) {
      return std::abs((one.change().*part)()) >= kLeastChangeShown;
    };
    if (std::ranges::none_of(reply.positions(), is_shown)) continue;
    ++shown;
    rows.front().emplace_back(heading);
    for (int i = 0; i < reply.positions_size(); ++i)
      rows[i + 1].push_back(as_change((reply.positions(i).change().*part)()));
  }
  if (shown < 2) return;
  print_table(rows);
  print_line("");
}

void print_explanation(const v1::RebalanceResponse& reply) {
  const v1::Explanation& explanation = reply.explanation();
  if (reply.has_explanation()) {
    print_line("");
    print_changes(reply);
  }
  for (const std::string& sentence : explanation.summary()) print_line(sentence);
  if (!reply.regime().has_stress()) return;
  const std::string& since = explanation.regime_since();
  print_line("Regime: " + describe(reply.regime()) + (since.empty() ? "" : " since " + since) + ".");
  std::vector<std::string> months;
  for (const v1::SimilarMonth& month : explanation.similar_months())
    months.push_back(std::format("{} ({:+.1f}%)", month.month(), 100 * month.next_month_return()));
  if (!months.empty()) print_line("Most like it, with the next month's return: " + listed(months) + ".");
}

}  // namespace

const char* side(const v1::Order& order) {
  return order.shares() < 0 ? "sell" : "buy";
}

std::string describe(const v1::Regime& regime) {
  return std::format("{} (stress {:.2f})", regime.label(), regime.stress());
}

void print(const v1::RebalanceResponse& reply) {
  const int warnings = reply.large_trade() ? std::min(1, reply.notes_size()) : 0;
  if (warnings > 0) print_line("Warning: " + reply.notes(0));
  print_line(reply.decision_id().empty() ? "Preview; nothing was recorded." : "Decision " + reply.decision_id());
  std::string basis =
      std::format("{} at the prices of {} (revision {})", reply.strategy(), reply.price_date(), reply.price_revision());
  for (const v1::ModelUse& model : reply.models()) basis += ", model " + model.model_id();
  print_line(basis);
  if (!reply.fallback_reason().empty()) {
    print_line("This is the fallback, because " +
               (reply.has_fallback_failure() ? explain(reply.fallback_failure()) : reply.fallback_reason()));
  }
  print_line("");
  print_positions(reply);
  has_account(reply) ? print_orders(reply) : print_line("");
  if (!reply.risk_unknown()) print_risk(reply);
  if (reply.has_expected_return()) print_line("Expected return " + as_percent(reply.expected_return()) + " a year.");
  if (const v1::GoalOutlook& goal = reply.goal(); reply.has_goal()) {
    print_line(std::format("Goal: from {:.2f} on {} to {:.2f} on {}, which the model gives a chance of {}.",
                           goal.start_wealth(), goal.start_date(), goal.target_wealth(), goal.end_date(),
                           as_percent(goal.probability(), 0)));
    print_line(std::format("It expects {:.2f}, and one time in twenty less than {:.2f}.", goal.expected_wealth(),
                           goal.poor_wealth()));
  }
  if (!reply.binding_limits().empty())
    print_line("Limits that bind: " + listed({reply.binding_limits().begin(), reply.binding_limits().end()}, 12) + ".");
  print_explanation(reply);
  for (int i = warnings; i < reply.notes_size(); ++i) print_line("Note: " + note_with_hint(reply.notes(i)));
}

}  // namespace ballast::cli
