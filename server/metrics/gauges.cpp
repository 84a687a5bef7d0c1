#include "server/metrics/gauges.h"

#include <algorithm>

#include "core/base/errors.h"

namespace ballast::server {

std::vector<Gauge> status_gauges(const service::Status& status, Date today) {
  std::vector<Gauge> gauges;
  const auto add = [&](const char* name, const char* help, auto value, Gauge::Labels labels = {}) {
    gauges.push_back({name, help, static_cast<double>(value), std::move(labels)});
  };
  const auto seconds_since = [&](Date date) { return std::chrono::duration<double>(today - date).count(); };

  const service::PriceStatus& prices = status.prices;
  add("ballast_price_revision", "The price revision in memory.", prices.revision);
  add("ballast_series", "How many series it has.", prices.series);
  if (prices.last_date)
    add("ballast_price_age_seconds", "Since the latest price of any asset.", seconds_since(*prices.last_date));
  add("ballast_held_assets", "Assets that a price alert has quarantined.", prices.quarantined_assets);
  add("ballast_held_assets_in_use", "Active portfolios' quarantined assets, up to 20.",
      prices.quarantined_in_use.size());
  add("ballast_stale_assets_in_use", "Active portfolios' assets with too old a price, up to 20.",
      prices.stale_in_use.size());
  for (const service::ServingModel& model : status.models) {
    add("ballast_model_age_seconds", "Since the last price that a serving model saw.", seconds_since(model.last_seen),
        {{"name", model.name}});
  }
  add("ballast_retraining_failures", "Scheduled retrainings that cannot be queued, or left no new model serving.",
      std::ranges::count_if(status.retraining, [](const auto& entry) { return !entry.problem.empty(); }));

  const store::Overview& overview = status.overview;
  if (overview.stress) add("ballast_regime_stress", "The market's stress level, from 0 to 1.", overview.stress->second);
  add("ballast_jobs", "Unfinished jobs.", overview.jobs.queued, {{"state", "queued"}});
  add("ballast_jobs", "Unfinished jobs.", overview.jobs.running, {{"state", "running"}});
  add("ballast_job_stalled_seconds", "The longest that a job has waited to advance.", overview.jobs.stalled_seconds);
  add("ballast_training_progress_ratio", "The mean share done of the running training jobs.",
      overview.jobs.training_progress);
  add("ballast_active_portfolios", "Portfolios with a live decision in the last 100 days.", overview.active_portfolios);
  add("ballast_rebalance_age_seconds", "The longest that an active portfolio has gone without a decision.",
      overview.longest_undecided ? seconds_since(overview.longest_undecided->decided_on) : 0);
  add("ballast_risk_ratio", "The active portfolios' highest realised over forecast volatility.",
      overview.riskiest ? overview.riskiest->risk_ratio.value_or(0) : 0);
  for (const store::PortfolioOverview& portfolio : overview.portfolios) {
    const auto add_sharpe = [&](const char* weights, double sharpe) {
      add("ballast_portfolio_sharpe", "Over twelve months, for the first 20 portfolios.", sharpe,
          {{"portfolio", portfolio.name},
           {"history", portfolio.simulated ? "simulated" : "live"},
           {"weights", weights}});
    };
    if (portfolio.sharpe) add_sharpe("decided", *portfolio.sharpe);
    if (portfolio.equal_weight_sharpe) add_sharpe("equal", *portfolio.equal_weight_sharpe);
  }
  return gauges;
}

std::vector<Gauge> read_gauges(const service::Context& context, const service::Quota& calls, bool database_up) {
  std::vector<Gauge> gauges;
  try {
    if (database_up) gauges = status_gauges(service::get_status(context), context.today());
  } catch (const Error&) {
    database_up = false;
  }
  gauges.push_back({"ballast_calls_in_progress", "Calls being answered.", static_cast<double>(calls.used())});
  gauges.push_back({"ballast_call_memory_bytes", "Memory reserved by the calls in progress.",
                    1e6 * static_cast<double>(context.megabytes.used())});
  gauges.push_back({"ballast_database_up", "Whether the database answers.", database_up ? 1.0 : 0.0});
  return gauges;
}

}  // namespace ballast::server
