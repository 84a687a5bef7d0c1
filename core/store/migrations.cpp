#include "core/base/embedded.h"
#include "core/base/errors.h"
#include "core/store/session.h"

namespace ballast::store {

void migrate(Session& session) {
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

}  // namespace ballast::store
