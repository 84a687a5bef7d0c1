#include "core/store/regimes.h"

#include "core/store/session.h"

namespace ballast::store {

std::vector<SeriesName> series_as_of(Session& session, std::int64_t revision) {
  std::vector<SeriesName> series;
  for (const auto row : session("SELECT DISTINCT ON (series_id) series_id, name FROM price_changes "
                                "WHERE revision <= $1 ORDER BY series_id, revision DESC",
                                revision))
    series.push_back({row[0].as<std::int64_t>(), row[1].as<std::string>()});
  return series;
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
