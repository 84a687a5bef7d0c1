#include "core/store/decisions.h"

#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/store/session.h"

namespace ballast::store {
namespace {

std::string select(const char* bodies) {
  return std::format(
      "SELECT position, id, portfolio, as_of - 'epoch'::date, price_date - 'epoch'::date, strategy, revision, "
      "supersedes, "
      "(SELECT id FROM decisions later WHERE later.supersedes = decisions.id), {}, build, caller, "
      "extract(epoch FROM created_at) FROM decisions ",
      bodies);
}

DecisionRecord from_row(pqxx::row_ref row) {
  const auto text = [&](int column) { return std::string(row[column].view()); };
  return {row[0].as<std::int64_t>(),
          text(1),
          text(2),
          date_of(row[3]),
          date_of(row[4]),
          text(5),
          row[6].as<std::int64_t>(),
          {},
          text(7),
          text(8),
          bytes_of(row[9]),
          bytes_of(row[10]),
          text(11),
          text(12),
          time_of(row[13])};
}

bool is_uuid(std::string_view id) {
  for (std::size_t i = 0; i < id.size(); ++i) {
    const bool dash = i == 8 || i == 13 || i == 18 || i == 23;
    if (dash ? id[i] != '-' : std::isxdigit(static_cast<unsigned char>(id[i])) == 0) return false;
  }
  return id.size() == 36;
}

/// A named portfolio has one standing decision for a date, and a new one must name it as superseded.
void check_superseded(Session& session, const DecisionRecord& decision) {
  session.lock("portfolio", decision.portfolio);
  const pqxx::result standing = session(
      "SELECT id FROM decisions WHERE portfolio = $1 AND portfolio <> '' AND (as_of = $2 OR price_date = $3) "
      "AND NOT EXISTS (SELECT FROM decisions later WHERE later.supersedes = decisions.id) ORDER BY position DESC LIMIT "
      "1",
      decision.portfolio, to_string(decision.as_of), to_string(decision.price_date));
  const std::string_view id = standing.empty() ? std::string_view() : standing[0][0].view();
  if (id == lowercase(decision.supersedes)) return;
  if (id.empty()) {
    throw Conflict("NOTHING_TO_SUPERSEDE", "portfolio {} has no decision for {} to supersede",
                   quote(decision.portfolio), to_string(decision.as_of));
  }
  throw Conflict("ALREADY_DECIDED",
                 "portfolio {0} already has decision {1} for {2}, and its orders may have been sent; to replace it, "
                 "name it as superseded",
                 quote(decision.portfolio), id, to_string(decision.price_date))
      .with("portfolio", decision.portfolio)
      .with("decision_id", id);
}

}  // namespace

void add_decision(Session& session, const DecisionRecord& decision, const Version& version) {
  if (!decision.portfolio.empty()) check_superseded(session, decision);
  const pqxx::result inserted = session(
      "INSERT INTO decisions (id, portfolio, as_of, price_date, strategy, revision, model_ids, supersedes, request, "
      "reply, build, caller) "
      "SELECT $1, $2, $3, $4, $5, $6, $7::bigint[], nullif($8, '')::uuid, $9, $10, $11, $12 "
      "WHERE (SELECT coalesce(max(id), 0) FROM revisions) = $6 "
      "AND (cardinality($7::bigint[]) = 0 OR (SELECT coalesce(max(id), 0) FROM promotions) = $13)",
      decision.id, decision.portfolio, to_string(decision.as_of), to_string(decision.price_date), decision.strategy,
      version.revision, decision.models, decision.supersedes, binary(decision.request), binary(decision.reply),
      decision.build, decision.caller, version.promotion);
  if (inserted.affected_rows() == 0)
    throw Interrupted("CONCURRENT_CHANGE", "prices or models changed during the decision; retry it");
}

// A decision counts as simulated if it is in sample, or made over a week after its date. A live one starts no earlier
// than the last close before it was made, so that it earns nothing from days that were already known.
void add_allocation(Session& session, const DecisionRecord& decision, const evaluate::Allocation& allocation,
                    const std::vector<std::string>& assets, bool in_sample) {
  session(
      "WITH made AS (SELECT position, price_date, today, $2 OR as_of < today - 7 AS simulated "
      "FROM decisions, cast(now() AT TIME ZONE 'UTC' AS date) today WHERE id = $1), "
      "named AS (INSERT INTO portfolios SELECT $3, position FROM made ON CONFLICT (name) "
      "DO UPDATE SET last_position = excluded.last_position) "
      "INSERT INTO allocations SELECT position, simulated, "
      "CASE WHEN simulated THEN price_date ELSE greatest(price_date, today - 1) END, $4, $5, $6, $7, $8, $9, $10 FROM "
      "made",
      decision.id, in_sample, decision.portfolio, allocation.series, assets, allocation.weights,
      allocation.forecast_volatility, allocation.cost_rate, allocation.currency, allocation.currencies);
}

DecisionRecord get_decision(Session& session, const std::string& id) {
  if (is_uuid(id)) {
    const pqxx::result rows = session(select("request, reply") + "WHERE id = $1", id);
    if (!rows.empty()) return from_row(rows[0]);
  }
  throw NotFound("UNKNOWN_DECISION", "there is no decision {}", quote(id));
}

std::string superseding_decision(Session& session, const std::string& id) {
  const pqxx::result later = session("SELECT id FROM decisions WHERE supersedes = $1", id);
  return later.empty() ? std::string() : later[0][0].as<std::string>();
}

std::vector<DecisionRecord> list_decisions(Session& session, const std::string& portfolio, const Page& page) {
  const char* filter = portfolio.empty() ? "$1 = ''" : "portfolio = $1 AND portfolio <> ''";
  std::vector<DecisionRecord> decisions;
  for (const auto row : session(std::format("{} WHERE {} AND position < $2 ORDER BY position DESC LIMIT $3",
                                            select("''::bytea, ''::bytea"), filter),
                                portfolio, page.before, page.size)) {
    decisions.push_back(from_row(row));
  }
  return decisions;
}

}  // namespace ballast::store
