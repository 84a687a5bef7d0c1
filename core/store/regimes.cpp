#include "core/store/regimes.h"

#include "core/store/session.h"

namespace ballast::store {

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
