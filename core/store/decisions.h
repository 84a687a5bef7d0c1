#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/base/date.h"
#include "core/evaluate/track.h"
#include "core/store/database.h"
#include "core/store/version.h"

namespace ballast::store {

struct DecisionRecord {
  std::int64_t position = 0;  ///< Decisions are numbered in the order in which they were stored.
  std::string id;             ///< A UUID.
  std::string portfolio;      ///< Empty if the portfolio has no name.
  Date as_of;
  Date price_date;
  std::string strategy;
  std::int64_t revision = 0;
  std::vector<std::int64_t> models;  ///< Written, but not read back.
  std::string supersedes;
  std::string superseded_by;
  std::string request;  ///< Encoded by the caller, as is the reply.
  std::string reply;
  std::string build;
  std::string caller;
  Timestamp created;
};

/// In a transaction: stores a decision that was made from `version`.
///
/// Throws Interrupted if the prices or the serving models have changed since. Throws Conflict if its named portfolio
/// has a standing decision for the same date or price date which it does not supersede, or the reverse.
void add_decision(Session& session, const DecisionRecord& decision, const Version& version);

/// Stores a named portfolio's allocation, after `add_decision`. Its start is set from the decision's dates.
void add_allocation(Session& session, const DecisionRecord& decision, const evaluate::Allocation& allocation,
                    const std::vector<std::string>& assets, bool in_sample);

/// Throws NotFound.
[[nodiscard]] DecisionRecord get_decision(Session& session, const std::string& id);

/// The id of the decision that has superseded this one, or an empty text if it still stands.
[[nodiscard]] std::string superseding_decision(Session& session, const std::string& id);

/// The decisions without their requests and replies. An empty `portfolio` lists those of all.
[[nodiscard]] std::vector<DecisionRecord> list_decisions(Session& session, const std::string& portfolio,
                                                         const Page& page);

}  // namespace ballast::store
