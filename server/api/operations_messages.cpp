#include "server/api/operations_messages.h"

#include "server/common/convert.h"

namespace ballast::server {
namespace {

v1::PortfolioStatus portfolio_message(const store::PortfolioOverview& portfolio) {
  v1::PortfolioStatus message;
  message.set_portfolio(portfolio.name);
  message.set_simulated(portfolio.simulated);
  message.set_last_decision_date(to_string(portfolio.decided_on));
  if (portfolio.sharpe) message.set_sharpe(*portfolio.sharpe);
  if (portfolio.equal_weight_sharpe) message.set_equal_weight_sharpe(*portfolio.equal_weight_sharpe);
  if (portfolio.drawdown) message.set_drawdown(*portfolio.drawdown);
  if (portfolio.risk_ratio) message.set_risk_ratio(*portfolio.risk_ratio);
  return message;
}

void add_prices(const service::PriceStatus& prices, v1::ServiceStatus& message) {
  message.set_price_revision(prices.revision);
  message.set_series(prices.series);
  if (prices.last_date) message.set_last_price_date(to_string(*prices.last_date));
  message.set_held_assets(prices.quarantined_assets);
  message.mutable_held_assets_in_use()->Assign(prices.quarantined_in_use.begin(), prices.quarantined_in_use.end());
  message.mutable_stale_assets_in_use()->Assign(prices.stale_in_use.begin(), prices.stale_in_use.end());
}

void add_overview(const store::Overview& overview, v1::ServiceStatus& message) {
  if (overview.stress) {
    const auto& [date, stress] = *overview.stress;
    message.set_regime_date(to_string(date));
    message.set_stress(stress);
    message.set_regime_label(forecast::stress_label(stress));
  }
  message.set_queued_jobs(overview.jobs.queued);
  message.set_running_jobs(overview.jobs.running);
  message.set_stalled_seconds(overview.jobs.stalled_seconds);
  message.set_training_progress(overview.jobs.training_progress);
  for (const store::PortfolioOverview& portfolio : overview.portfolios)
    *message.add_portfolios() = portfolio_message(portfolio);
  message.set_active_portfolios(overview.active_portfolios);
  if (overview.longest_undecided) *message.mutable_longest_undecided() = portfolio_message(*overview.longest_undecided);
  if (overview.riskiest) *message.mutable_highest_risk_ratio() = portfolio_message(*overview.riskiest);
}

}  // namespace

store::Role from_message(v1::Role role) {
  if (role < v1::ROLE_READ || role > v1::ROLE_OPERATE)
    throw InvalidInput("INVALID_ARGUMENT", "role must be read, allocate or operate");
  return static_cast<store::Role>(role - v1::ROLE_READ);
}

v1::Token to_message(const store::Token& token) {
  v1::Token message;
  message.set_token_id(std::to_string(token.id));
  message.set_name(token.name);
  message.set_role(static_cast<v1::Role>(v1::ROLE_READ + static_cast<int>(token.role)));
  message.set_created_by(token.caller);
  *message.mutable_create_time() = to_message(token.created);
  message.set_revoked_by(token.revoked_by);
  return message;
}

v1::ServiceStatus to_message(const service::Status& status) {
  v1::ServiceStatus message;
  add_prices(status.prices, message);
  for (const service::ServingModel& model : status.models) {
    v1::ServingModel& added = *message.add_models();
    added.set_name(model.name);
    added.set_model_id(std::to_string(model.id));
    added.set_last_seen_date(to_string(model.last_seen));
  }
  add_overview(status.overview, message);
  for (const service::RetrainingStatus& entry : status.retraining) {
    v1::RetrainingStatus& added = *message.add_retraining();
    added.set_name(entry.name);
    added.set_months(entry.months);
    if (entry.job_id) added.set_job_id(std::to_string(*entry.job_id));
    added.set_problem(entry.problem);
  }
  return message;
}

}  // namespace ballast::server
