#include "client/cli/decision_output.h"

#include <cmath>
#include <format>

#include "client/cli/output.h"
#include "client/files/csv.h"
#include "core/base/text.h"

namespace ballast::cli {
namespace {

const char* side(const v1::Order& order) {
  return order.shares() < 0 ? "sell" : "buy";
}

void print_orders(const v1::RebalanceResponse& reply) {
  Rows rows = {{"side", "asset", "shares", "price", "value", "price date"}};
  for (const v1::Order& order : reply.orders()) {
    rows.push_back({side(order), order.asset(), as_plain(std::abs(order.shares())),
                    std::format("{:.6g}", order.price()), as_fixed(std::abs(order.shares()) * order.price()),
                    order.price_date()});
  }
  print_line("");
  rows.size() == 1 ? print_line("No orders.") : print_table(rows);
  print_line("");
  print_line(std::format("Account value {:.2f}; traded {}; expected cost {:.2f}; cash after {:.2f}.",
                         reply.account_value(), as_percent(reply.traded()), reply.expected_cost(), reply.cash_after()));
}

}  // namespace

std::string describe(const v1::Regime& regime) {
  std::vector<std::string> latent;
  for (const double value : regime.latent_mean()) latent.push_back(as_fixed(value));
  return (regime.has_stress() ? std::format("{} (stress {:.2f}); ", regime.label(), regime.stress()) : "") + "latent " +
         listed(latent);
}

void print(const v1::RebalanceResponse& reply) {
  print_line(reply.decision_id().empty() ? "Preview; nothing was recorded." : "Decision " + reply.decision_id());
  std::string basis =
      std::format("{} at the prices of {} (revision {})", reply.strategy(), reply.price_date(), reply.price_revision());
  for (const v1::ModelUse& model : reply.models()) basis += ", model " + model.model_id();
  print_line(basis);
  if (!reply.fallback_reason().empty()) print_line("This is the fallback, because " + reply.fallback_reason());
  print_line("");
  const bool has_account = reply.account_value() > 0;
  Rows rows = {{"asset", "before", "target", has_account ? "after" : "", "risk share"}};
  for (const v1::Position& position : reply.positions()) {
    rows.push_back({position.asset(), as_percent(position.weight_before(), 2), as_percent(position.weight(), 2),
                    has_account ? as_percent(position.weight_after(), 2) : "",
                    as_percent(position.risk_contribution())});
  }
  print_table(rows);
  has_account ? print_orders(reply) : print_line("");
  print_line(std::format("Forecast volatility {} before, {} after.", as_percent(reply.forecast_volatility_before()),
                         as_percent(reply.forecast_volatility_after())));
  if (reply.has_expected_return()) print_line("Expected return " + as_percent(reply.expected_return()) + " a year.");
  if (reply.has_forecast_tracking_error())
    print_line("Forecast tracking error " + as_percent(reply.forecast_tracking_error()) + ".");
  if (const v1::GoalOutlook& goal = reply.goal(); reply.has_goal()) {
    print_line(std::format("Goal: from {:.2f} on {} to {:.2f} on {}, which the model gives a chance of {}.",
                           goal.start_wealth(), goal.start_date(), goal.target_wealth(), goal.end_date(),
                           as_percent(goal.probability(), 0)));
    print_line(std::format("It expects {:.2f}, and one time in twenty less than {:.2f}.", goal.expected_wealth(),
                           goal.poor_wealth()));
  }
  if (reply.has_regime()) print_line("Regime: " + describe(reply.regime()) + ".");
  if (!reply.binding_limits().empty())
    print_line("Limits that bind: " + listed({reply.binding_limits().begin(), reply.binding_limits().end()}, 12) + ".");
  print_notes(reply.notes());
}

void write_orders(const v1::RebalanceResponse& reply, const std::string& account, std::ostream& out) {
  out << "account,order_id,asset,side,shares,price,price_date\n";
  for (const v1::Order& order : reply.orders()) {
    out << std::format("{},{},{},{},{},{},{}\n", files::csv_text(account), order.order_id(),
                       files::csv_text(order.asset()), side(order), as_plain(std::abs(order.shares())),
                       as_plain(order.price()), order.price_date());
  }
}

}  // namespace ballast::cli
