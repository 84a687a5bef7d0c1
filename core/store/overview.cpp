#include "core/store/overview.h"

#include "core/store/session.h"

namespace ballast::store {
namespace {

// A queued job is not stalled while some trainer is at work, and its wait counts from the end of the last job.
JobsOverview read_jobs(Session& session) {
  const pqxx::result rows = session(
      "SELECT count(*) FILTER (WHERE state = 'queued'), count(*) FILTER (WHERE state = 'running'), "
      "extract(epoch FROM now() - coalesce(min(progressed_at) FILTER (WHERE state = 'running'), "
      "greatest(min(progressed_at), (SELECT max(ended_at) FROM jobs WHERE attempt > 0)))) * sign(count(*)), "
      "avg(steps_done::float8 / steps) FILTER (WHERE state = 'running' AND kind = 'train' AND steps > 0) "
      "FROM jobs WHERE ended_at IS NULL AND state <> 'waiting'");
  return {rows[0][0].as<int>(), rows[0][1].as<int>(), rows[0][2].as<double>(0), rows[0][3].as<double>(0)};
}

std::vector<PortfolioOverview> read_portfolios(Session& session, const std::string& rest, const std::string& since) {
  std::vector<PortfolioOverview> portfolios;
  for (const auto row : session("SELECT portfolio, simulated, decided_on - 'epoch'::date, sharpe, equal_weight_sharpe, "
                                "drawdown, risk_ratio FROM tracks WHERE decided_on >= $1 " +
                                    rest,
                                since)) {
    const auto figure = [&](int column) { return row[column].as<std::optional<double>>(); };
    portfolios.push_back(
        {row[0].as<std::string>(), row[1].as<bool>(), date_of(row[2]), figure(3), figure(4), figure(5), figure(6)});
  }
  return portfolios;
}

}  // namespace

Overview read_overview(Session& session, Date active_since, int most) {
  const std::string since = to_string(active_since);
  Overview overview{
      .jobs = read_jobs(session),
      .portfolios = read_portfolios(session, std::format("ORDER BY simulated, portfolio LIMIT {}", most), "-infinity")};
  for (const auto row : session("SELECT date - 'epoch'::date, stress FROM regimes ORDER BY date DESC LIMIT 1"))
    overview.stress = {date_of(row[0]), row[1].as<double>()};
  for (const auto& one : read_portfolios(session, "AND NOT simulated ORDER BY decided_on LIMIT 1", since))
    overview.longest_undecided = one;
  for (const auto& one :
       read_portfolios(session, "AND NOT simulated AND risk_ratio > 0 ORDER BY risk_ratio DESC LIMIT 1", since))
    overview.riskiest = one;
  const pqxx::result active = session(
      "SELECT count(DISTINCT portfolio), coalesce(array_agg(DISTINCT id), '{}') FROM tracks, unnest(series_ids) id "
      "WHERE decided_on >= $1 AND NOT simulated",
      since);
  overview.active_portfolios = active[0][0].as<int>();
  overview.series_in_use = array_of<std::int64_t>(active[0][1]);
  return overview;
}

}  // namespace ballast::store
