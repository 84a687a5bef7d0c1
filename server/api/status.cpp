#include "server/api/status.h"

#include "core/evaluate/tracking.h"
#include "core/market/quality.h"
#include "core/store/overview.h"

namespace ballast::server {
namespace {

constexpr int kMostListed = 20;
constexpr Days kActive{100};

v1::PortfolioStatus to_message(const store::PortfolioOverview& portfolio) {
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

void add_prices(const market::PriceHistory& prices, const std::vector<std::int64_t>& in_use, int max_age_days,
                v1::ServiceStatus& status) {
  const auto held = [](const market::Series& series) {
    return market::quarantining_alert(series, series.rows().back().date) != nullptr;
  };
  status.set_price_revision(prices.revision());
  status.set_series(static_cast<int>(prices.series().size()));
  std::optional<Date> last;
  for (const auto& [name, series] : prices.series()) {
    if (series->info().kind != market::Kind::asset) continue;
    last = std::max(last, std::optional(series->rows().back().date));
    if (held(*series)) status.set_held_assets(status.held_assets() + 1);
  }
  if (last) status.set_last_price_date(to_string(*last));

  for (const std::int64_t id : in_use) {
    const market::SeriesPtr series = prices.find(id);
    if (!series) continue;
    if (held(*series) && status.held_assets_in_use_size() < kMostListed) status.add_held_assets_in_use(series->name());
    if (!market::fresh(*series, today(), max_age_days) && status.stale_assets_in_use_size() < kMostListed)
      status.add_stale_assets_in_use(series->name());
  }
}

double age_seconds(const std::string& date) {
  return std::chrono::duration<double>(today() - parse_date("date", date)).count();
}

void add_gauges(const v1::ServiceStatus& status, std::vector<Gauge>& gauges) {
  const auto add = [&](const char* name, const char* help, double value, Gauge::Labels labels = {}) {
    gauges.push_back({name, help, value, std::move(labels)});
  };
  add("ballast_price_revision", "The price revision in memory.", static_cast<double>(status.price_revision()));
  add("ballast_series", "How many series it holds.", status.series());
  if (!status.last_price_date().empty())
    add("ballast_price_age_seconds", "Since the latest price of any asset.", age_seconds(status.last_price_date()));
  add("ballast_held_assets", "Assets that a price alert holds.", status.held_assets());
  add("ballast_held_assets_in_use", "Those among the active portfolios', up to 20.", status.held_assets_in_use_size());
  add("ballast_stale_assets_in_use", "Active portfolios' assets with too old a price, up to 20.",
      status.stale_assets_in_use_size());
  for (const v1::ServingModel& model : status.models())
    add("ballast_model_age_seconds", "Since the last price that a serving model saw.",
        age_seconds(model.last_seen_date()), {{"name", model.name()}});
  if (status.has_stress()) add("ballast_regime_stress", "The market's stress level, from 0 to 1.", status.stress());
  for (const auto& [state, count] :
       {std::pair("queued", status.queued_jobs()), std::pair("running", status.running_jobs())})
    add("ballast_jobs", "Unfinished jobs.", count, {{"state", state}});
  add("ballast_job_stalled_seconds", "The longest that a job has waited to advance.", status.stalled_seconds());
  add("ballast_training_progress_ratio", "The mean share done of the running training jobs.",
      status.training_progress());
  add("ballast_active_portfolios", "Portfolios with a live decision in the last 100 days.", status.active_portfolios());
  add("ballast_rebalance_age_seconds", "The longest that an active portfolio has gone without a decision.",
      status.has_longest_undecided() ? age_seconds(status.longest_undecided().last_decision_date()) : 0);
  add("ballast_risk_ratio", "The active portfolios' highest realised over forecast volatility.",
      status.highest_risk_ratio().risk_ratio());
  for (const v1::PortfolioStatus& one : status.portfolios()) {
    const auto add_sharpe = [&](const char* holder, double sharpe) {
      add("ballast_portfolio_sharpe", "Over twelve months, for the first 20 portfolios.", sharpe,
          {{"portfolio", one.portfolio()}, {"history", one.simulated() ? "simulated" : "live"}, {"weights", holder}});
    };
    if (one.has_sharpe()) add_sharpe("decided", one.sharpe());
    if (one.has_equal_weight_sharpe()) add_sharpe("equal", one.equal_weight_sharpe());
  }
}

}  // namespace

v1::ServiceStatus read_status(const Backend& backend) {
  const auto snapshot = backend.catalog.current();
  return backend.database.read([&](store::Session& session) {
    const store::Overview overview = store::read_overview(session, today() - kActive, kMostListed);
    v1::ServiceStatus status;
    add_prices(snapshot->prices, overview.series_in_use, backend.max_price_age_days, status);
    for (const auto& [name, id] : snapshot->serving) {
      if (status.models_size() == kMostListed) break;
      v1::ServingModel& model = *status.add_models();
      model.set_name(name);
      model.set_model_id(std::to_string(id));
      model.set_last_seen_date(to_string(store::get_model(session, id).last_seen));
    }
    if (overview.stress) {
      status.set_regime_date(to_string(overview.stress->first));
      status.set_stress(overview.stress->second);
      status.set_regime_label(forecast::stress_label(status.stress()));
    }
    status.set_queued_jobs(overview.jobs.queued);
    status.set_running_jobs(overview.jobs.running);
    status.set_stalled_seconds(overview.jobs.stalled_seconds);
    status.set_training_progress(overview.jobs.training_progress);
    for (const store::PortfolioOverview& portfolio : overview.portfolios)
      *status.add_portfolios() = to_message(portfolio);
    status.set_active_portfolios(overview.active_portfolios);
    if (overview.longest_undecided) *status.mutable_longest_undecided() = to_message(*overview.longest_undecided);
    if (overview.riskiest) *status.mutable_highest_risk_ratio() = to_message(*overview.riskiest);
    return status;
  });
}

std::vector<Gauge> read_gauges(const Backend& backend) {
  std::vector<Gauge> gauges = {
      {"ballast_calls_in_progress", "Calls being answered.", backend.calls.used()},
      {"ballast_call_memory_bytes", "Memory reserved by them.", 1e6 * backend.megabytes.used()}};
  bool up = backend.pulse.up();
  try {
    if (up) add_gauges(read_status(backend), gauges);
  } catch (const Error&) {
    up = false;
  }
  gauges.push_back({"ballast_database_up", "Whether the database answers.", up ? 1.0 : 0.0});
  return gauges;
}

}  // namespace ballast::server
