#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/base/date.h"
#include "core/store/database.h"

namespace ballast::store {

struct Model {
  std::int64_t id = 0;
  std::int64_t job = 0;
  std::string name;
  std::string algorithm;
  Date last_seen;
  bool passed_gate = false;
  std::optional<std::int64_t> judged_against;  ///< What served under its name when the gate ran.
  std::string details;
  bool serving = false;
  Timestamp created;
};

struct Promotion {
  Timestamp time;
  std::string caller;
  bool forced;
  bool rollback;
};

/// Returns the new model's id.
[[nodiscard]] std::int64_t add_model(Session& session, const Model& model, const std::string& checkpoint,
                                     const std::string& failed_checks);

/// These throw NotFound.
[[nodiscard]] Model get_model(Session& session, std::int64_t id);
[[nodiscard]] std::string load_checkpoint(Session& session, std::int64_t id);

[[nodiscard]] std::vector<Model> list_models(Session& session, const Page& page);
[[nodiscard]] std::vector<Promotion> list_promotions(Session& session, std::int64_t model);

/// In a transaction: makes the model serve under its name. Unless `force` is set, throws Refused if it failed the
/// gate, or if what serves is no longer what it was judged against.
void promote(Session& session, std::int64_t id, bool force, const std::string& caller);

/// In a transaction: undoes the name's last promotion, and returns the model that then serves.
[[nodiscard]] std::int64_t roll_back(Session& session, const std::string& name, const std::string& caller);

/// What a decision is made from. Within an epoch, the revision and the promotions only ever grow.
struct Head {
  std::int64_t revision = 0;
  std::int64_t promotions = 0;  ///< The id of the latest, of any name.

  std::int64_t epoch = 0;  ///< Changes when the database restarts or is restored, either of which may take it back.

  bool operator==(const Head&) const = default;
};

[[nodiscard]] Head read_head(Session& session);

/// The model that serves under each name.
[[nodiscard]] std::map<std::string, std::int64_t> serving_models(Session& session);

}  // namespace ballast::store
