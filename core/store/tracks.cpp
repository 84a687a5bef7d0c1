#include "core/store/tracks.h"

#include <nlohmann/json.hpp>

#include "core/store/session.h"

namespace ballast::store {
namespace {

std::optional<double> finite(double value) {
  return std::isfinite(value) ? std::optional(value) : std::nullopt;
}

/// The points as the view dashboards.performance reads them. A figure that is not finite is left out.
std::string to_json(std::span<const evaluate::TrackPoint> points) {
  // Single precision is enough for a chart, and takes half the digits.
  using Json = nlohmann::basic_json<std::map, std::vector, std::string, bool, std::int64_t, std::uint64_t, float>;
  Json array = Json::array();
  for (const evaluate::TrackPoint& point : points) {
    Json object = {{"date", to_string(point.date)}};
    const auto put = [&](const std::string& key, double value) {
      if (std::isfinite(value)) object[key] = value;
    };
    const auto put_standing = [&](const std::string& prefix, const evaluate::Standing& standing) {
      put(prefix + "growth", standing.growth);
      put(prefix + "drawdown", standing.drawdown);
      put(prefix + "sharpe", standing.sharpe);
      put(prefix + "volatility", standing.volatility);
      put(prefix + "traded", standing.traded);
    };
    put("forecast_volatility", point.forecast_volatility);
    put_standing("", point.own);
    put_standing("equal_weight_", point.equal_weight);
    array.push_back(std::move(object));
  }
  return array.dump();
}

}  // namespace

AllocationHistory load_allocations(Session& session, const std::string& portfolio) {
  AllocationHistory history;
  for (const auto row :
       session("SELECT simulated, series_ids, weights, forecast_volatility, cost_rate, "
               "starts_on - 'epoch'::date, currency, currencies FROM standing_allocations WHERE portfolio = $1 "
               "ORDER BY starts_on, as_of, position",
               portfolio)) {
    (row[0].as<bool>() ? history.simulated : history.live)
        .push_back({array_of<std::int64_t>(row[1]), array_of<double>(row[2]), row[3].as<double>(), row[4].as<double>(),
                    date_of(row[5]), row[6].as<std::string>(), array_of<std::string>(row[7])});
  }
  return history;
}

std::vector<TrackVersion> outdated_tracks(Session& session, std::int64_t revision, int count) {
  std::vector<TrackVersion> outdated;
  for (const auto row :
       session("SELECT name, portfolios.last_position FROM portfolios LEFT JOIN tracks "
               "ON portfolio = name AND NOT simulated WHERE portfolio IS NULL "
               "OR (tracks.last_position < portfolios.last_position AND revision <= $1) OR revision < $1 LIMIT $2",
               revision, count)) {
    outdated.push_back({row[0].as<std::string>(), row[1].as<std::int64_t>(), revision});
  }
  return outdated;
}

void save_track(Session& session, const TrackVersion& version, bool simulated,
                std::span<const evaluate::Allocation> allocations, std::span<const evaluate::TrackPoint> points) {
  const evaluate::Standing none{NAN, NAN, NAN, NAN, NAN};
  const evaluate::TrackPoint last = points.empty() ? evaluate::TrackPoint{{}, none, none} : points.back();
  session(
      "INSERT INTO tracks VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11) ON CONFLICT (portfolio, simulated) "
      "DO UPDATE SET (last_position, revision, decided_on, sharpe, equal_weight_sharpe, drawdown, risk_ratio, "
      "series_ids, points) = ($3, $4, $5, $6, $7, $8, $9, $10, $11) "
      "WHERE tracks.last_position <= $3 AND tracks.revision <= $4",
      version.portfolio, simulated, version.last_position, version.revision,
      allocations.empty() ? std::nullopt : std::optional(to_string(allocations.back().start)), finite(last.own.sharpe),
      finite(last.equal_weight.sharpe), finite(last.own.drawdown),
      finite(last.own.volatility / last.forecast_volatility),
      allocations.empty() ? std::vector<std::int64_t>() : allocations.back().series, to_json(points));
}

}  // namespace ballast::store
