#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/base/date.h"
#include "core/evaluate/track.h"
#include "core/store/database.h"
#include "core/store/models.h"

namespace ballast::store {

struct Decision {
  std::int64_t position = 0;
  std::string id;         ///< A UUID.
  std::string portfolio;  ///< Empty if the portfolio has no name.
  Date as_of;
  Date price_date;
  std::string strategy;
  std::int64_t revision = 0;
  std::vector<std::int64_t> models;  ///< Written, but not read back.
  std::string supersedes;
  std::string superseded_by;
  std::string request;
  std::string reply;
  std::string build;
  std::string caller;
  Timestamp created;
};

/// In a transaction: stores a decision that was made from `head`.
///
/// Throws Interrupted if the prices or the serving models have changed since. Throws Conflict if its named portfolio
/// has a standing decision for the same date or price date which it does not supersede, or the reverse.
void add_decision(Session& session, const Decision& decision, const Head& head);

/// After `add_decision`, for a named portfolio. The allocation's start is set from the decision's dates.
void add_allocation(Session& session, const Decision& decision, const evaluate::Allocation& allocation,
                    const std::vector<std::string>& assets, bool in_sample);

/// Throws NotFound.
[[nodiscard]] Decision get_decision(Session& session, const std::string& id);

/// Without their requests and replies. An empty `portfolio` lists all.
[[nodiscard]] std::vector<Decision> list_decisions(Session& session, const std::string& portfolio, const Page& page);

}  // namespace ballast::store
