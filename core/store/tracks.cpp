#include "core/store/tracks.h"

#include "core/store/session.h"

namespace ballast::store {
namespace {

std::optional<double> finite(double value) {
  return std::isfinite(value) ? std::optional(value) : std::nullopt;
}

/// As the view dashboards.performance reads them. What is not a number is left out.
std::string to_json(std::span<const evaluate::TrackPoint> points) {
  std::string json = "[";
  const auto put = [&](const char* prefix, const char* name, double value) {
    if (finite(value)) std::format_to(std::back_inserter(json), R"(,"{}{}":{:.8g})", prefix, name, value);
  };
  for (const evaluate::TrackPoint& point : points) {
    json += std::format(R"({}{{"date":"{}")", json.size() > 1 ? "," : "", to_string(point.date));
    put("", "forecast_volatility", point.forecast_volatility);
    for (const auto& [prefix, standing] : {std::pair("", point.own), std::pair("equal_weight_", point.equal_weight)}) {
      put(prefix, "growth", standing.growth);
      put(prefix, "drawdown", standing.drawdown);
      put(prefix, "sharpe", standing.sharpe);
      put(prefix, "volatility", standing.volatility);
      put(prefix, "traded", standing.traded);
    }
    json += '}';
  }
  return json + ']';
}

}  // namespace

Histories load_histories(Session& session, const std::string& portfolio) {
  Histories histories;
  for (const auto row : session("SELECT simulated, series_ids, weights, forecast_volatility, cost_rate, "
                                "starts_on - 'epoch'::date FROM standing_allocations WHERE portfolio = $1 "
                                "ORDER BY starts_on, as_of, position",
                                portfolio)) {
    (row[0].as<bool>() ? histories.simulated : histories.live)
        .push_back({array_of<std::int64_t>(row[1]), array_of<double>(row[2]), row[3].as<double>(), row[4].as<double>(),
                    date_of(row[5])});
  }
  return histories;
}

std::vector<PortfolioState> outdated_tracks(Session& session, std::int64_t revision, int count) {
  std::vector<PortfolioState> outdated;
  for (const auto row :
       session("SELECT name, portfolios.last_position FROM portfolios LEFT JOIN tracks "
               "ON portfolio = name AND NOT simulated WHERE portfolio IS NULL "
               "OR (tracks.last_position < portfolios.last_position AND revision <= $1) OR revision < $1 LIMIT $2",
               revision, count)) {
    outdated.push_back({row[0].as<std::string>(), row[1].as<std::int64_t>(), revision});
  }
  return outdated;
}

void save_track(Session& session, const PortfolioState& state, bool simulated,
                std::span<const evaluate::Allocation> allocations, std::span<const evaluate::TrackPoint> points) {
  const evaluate::Standing none{NAN, NAN, NAN, NAN, NAN};
  const evaluate::TrackPoint last = points.empty() ? evaluate::TrackPoint{{}, none, none} : points.back();
  session(
      "INSERT INTO tracks VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11) ON CONFLICT (portfolio, simulated) "
      "DO UPDATE SET (last_position, revision, decided_on, sharpe, equal_weight_sharpe, drawdown, risk_ratio, "
      "series_ids, points) = ($3, $4, $5, $6, $7, $8, $9, $10, $11) "
      "WHERE tracks.last_position <= $3 AND tracks.revision <= $4",
      state.name, simulated, state.last_position, state.revision,
      allocations.empty() ? std::nullopt : std::optional(to_string(allocations.back().start)), finite(last.own.sharpe),
      finite(last.equal_weight.sharpe), finite(last.own.drawdown),
      finite(last.own.volatility / last.forecast_volatility),
      allocations.empty() ? std::vector<std::int64_t>() : allocations.back().series, to_json(points));
}

bool has_regimes(Session& session, std::int64_t model, std::int64_t revision) {
  return !session("SELECT FROM regimes WHERE model_id = $1 AND revision >= $2 LIMIT 1", model, revision).empty();
}

void save_regimes(Session& session, std::int64_t model, std::int64_t revision, std::span<const RegimeRow> rows) {
  session.lock("regimes");
  session("DELETE FROM regimes");
  for (const RegimeRow& row : rows)
    session("INSERT INTO regimes VALUES ($1, $2, $3, $4, $5)", model, revision, to_string(row.date), row.stress,
            row.latent);
}

}  // namespace ballast::store
