#include "core/store/retraining.h"

#include "core/store/session.h"

namespace ballast::store {

bool claim_scheduled_run(Session& session, const std::string& schedule, Date month) {
  return session("INSERT INTO scheduled_runs VALUES ($1, $2) ON CONFLICT DO NOTHING", schedule, to_string(month))
             .affected_rows() == 1;
}

void save_retraining(Session& session, const Retraining& entry) {
  session(
      "INSERT INTO retraining (name, months, job_id, problem) VALUES ($1, $2, $3, $4) ON CONFLICT (name) DO UPDATE "
      "SET months = $2, job_id = coalesce($3, retraining.job_id), problem = $4, checked_at = now()",
      entry.name, entry.months, entry.job, entry.problem);
}

std::vector<Retraining> list_retraining(Session& session) {
  std::vector<Retraining> entries;
  for (const auto row :
       session("SELECT name, months, job_id, problem, EXISTS (SELECT FROM promotions, jobs WHERE jobs.id = job_id AND "
               "promotions.name = retraining.name AND NOT is_rollback AND promotions.created_at >= jobs.created_at) "
               "FROM retraining WHERE checked_at + interval '7 days' > coalesce((SELECT created_at FROM revisions "
               "ORDER BY id DESC LIMIT 1), checked_at) ORDER BY name")) {
    entries.push_back({row[0].as<std::string>(), row[1].as<int>(), row[2].as<std::optional<std::int64_t>>(),
                       row[3].as<std::string>(), row[4].as<bool>()});
  }
  return entries;
}

}  // namespace ballast::store
