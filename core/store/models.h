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
  std::string details;                         ///< Encoded by the caller.
  bool serving = false;
  Timestamp created;
  std::string failed_checks;  ///< With their findings.
};

struct Promotion {
  Timestamp time;
  std::string caller;
  bool forced;
  bool rollback;
};

/// Returns the new model's id.
[[nodiscard]] std::int64_t add_model(Session& session, const Model& model, const std::string& checkpoint);

/// These two throw NotFound.
[[nodiscard]] Model get_model(Session& session, std::int64_t id);
[[nodiscard]] std::string load_checkpoint(Session& session, std::int64_t id);

[[nodiscard]] std::vector<Model> list_models(Session& session, const Page& page);
[[nodiscard]] std::vector<Promotion> list_promotions(Session& session, std::int64_t model);

/// In a transaction: makes the model serve under its name. Unless `force` is set, throws Refused if it failed the
/// gate, if what serves has seen later months, or if that is no longer what it was judged against.
void promote(Session& session, std::int64_t id, bool force, const std::string& caller);

/// In a transaction: undoes the name's last promotion, and returns the model that then serves.
[[nodiscard]] std::int64_t roll_back(Session& session, const std::string& name, const std::string& caller);

/// The id of the model that serves under each name.
[[nodiscard]] std::map<std::string, std::int64_t> serving_models(Session& session);

}  // namespace ballast::store
