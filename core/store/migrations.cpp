#include "core/store/migrations.h"

#include "core/base/embedded.h"
#include "core/base/errors.h"
#include "core/store/session.h"

namespace ballast::store {
namespace {

void apply_pending(Session& session) {
  session("SET LOCAL lock_timeout = 0");
  session.lock("migrations");
  session.transaction().exec(
      "CREATE TABLE IF NOT EXISTS migrations (name text PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now())");
  EmbeddedFiles pending = migration_files();
  for (const auto row : session("SELECT name FROM migrations")) {
    if (pending.erase(row[0].view()) == 0) {
      throw Refused("NEWER_DATABASE", "the database has migration {}, which this build does not know; upgrade Ballast",
                    row[0].view());
    }
  }
  for (const auto& [name, sql] : pending) {
    session.transaction().exec(std::string(sql));
    session("INSERT INTO migrations (name) VALUES ($1)", std::string(name));
  }
}

/// This is done at every start, since the role may be created later, and a restored backup has no grants.
void grant_dashboards(Session& session) {
  if (!session("SELECT FROM pg_roles WHERE rolname = 'ballast_dashboards'").empty()) {
    session.transaction().exec(
        "GRANT USAGE ON SCHEMA dashboards TO ballast_dashboards; "
        "GRANT SELECT ON ALL TABLES IN SCHEMA dashboards TO ballast_dashboards");
  }
}

}  // namespace

void migrate(Database& database) {
  database.transaction([](Session& session) {
    apply_pending(session);
    grant_dashboards(session);
  });
}

}  // namespace ballast::store
