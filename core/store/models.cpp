#include "core/store/models.h"

#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/store/session.h"

namespace ballast::store {
namespace {

constexpr const char* kSelect =
    "SELECT id, job_id, name, algorithm, last_seen - 'epoch'::date, passed_gate, judged_against, details, "
    "id IN (SELECT model_id FROM serving), extract(epoch FROM created_at), failed_checks FROM models ";

Model from_row(pqxx::row_ref row) {
  return {row[0].as<std::int64_t>(),
          row[1].as<std::int64_t>(),
          row[2].as<std::string>(),
          row[3].as<std::string>(),
          date_of(row[4]),
          row[5].as<bool>(),
          row[6].as<std::optional<std::int64_t>>(),
          bytes_of(row[7]),
          row[8].as<bool>(),
          time_of(row[9]),
          row[10].as<std::string>()};
}

pqxx::result require_found(pqxx::result rows, std::int64_t id) {
  if (rows.empty()) throw NotFound("UNKNOWN_MODEL", "there is no model {}", id);
  return rows;
}

}  // namespace

std::int64_t add_model(Session& session, const Model& model, const std::string& checkpoint) {
  return session(
             "INSERT INTO models (job_id, name, algorithm, last_seen, passed_gate, judged_against, details, "
             "checkpoint, failed_checks) "
             "VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) RETURNING id",
             model.job, model.name, model.algorithm, to_string(model.last_seen), model.passed_gate,
             model.judged_against, binary(model.details), binary(checkpoint), model.failed_checks)[0][0]
      .as<std::int64_t>();
}

Model get_model(Session& session, std::int64_t id) {
  return from_row(require_found(session(std::string(kSelect) + "WHERE id = $1", id), id)[0]);
}

std::string load_checkpoint(Session& session, std::int64_t id) {
  return bytes_of(require_found(session("SELECT checkpoint FROM models WHERE id = $1", id), id)[0][0]);
}

std::vector<Model> list_models(Session& session, const Page& page) {
  std::vector<Model> models;
  for (const auto row :
       session(std::string(kSelect) + "WHERE id < $1 ORDER BY id DESC LIMIT $2", page.before, page.size)) {
    models.push_back(from_row(row));
  }
  return models;
}

std::vector<Promotion> list_promotions(Session& session, std::int64_t model) {
  std::vector<Promotion> promotions;
  for (const auto row : session("SELECT extract(epoch FROM created_at), caller, forced, is_rollback FROM promotions "
                                "WHERE model_id = $1 ORDER BY id",
                                model)) {
    promotions.push_back({time_of(row[0]), row[1].as<std::string>(), row[2].as<bool>(), row[3].as<bool>()});
  }
  return promotions;
}

void promote(Session& session, std::int64_t id, bool force, const std::string& caller) {
  session.lock("promotions");
  const Model model = get_model(session, id);
  if (model.serving) return;
  const pqxx::result current = session("SELECT model_id, promotion_id FROM serving WHERE name = $1", model.name);
  const auto serving_model = current.empty() ? std::nullopt : std::optional(current[0][0].as<std::int64_t>());
  const auto last_promotion = current.empty() ? std::nullopt : std::optional(current[0][1].as<std::int64_t>());
  const bool outdated = serving_model != model.judged_against;
  // The gate refuses this too, but an earlier release's did not.
  const Date serving_seen = serving_model ? get_model(session, *serving_model).last_seen : model.last_seen;
  const bool older = last_completed_month(model.last_seen) < last_completed_month(serving_seen);
  if (!force && older) {
    throw Refused("OLDER_MODEL",
                  "model {} has seen prices only to {}, and model {}, which serves as {}, to {}, so the gate cannot "
                  "compare them; train on the later prices, or promote it by force",
                  id, to_string(model.last_seen), serving_model.value_or(0), quote(model.name), to_string(serving_seen))
        .with("model_id", std::to_string(id));
  }
  if (!force && !model.passed_gate) {
    throw Refused("GATE_FAILED", "model {} failed the gate{}, so it can only be promoted by force", id,
                  model.failed_checks.empty() ? "" : " on " + model.failed_checks)
        .with("model_id", std::to_string(id));
  }
  if (!force && outdated) {
    throw Refused("VERDICT_OUTDATED",
                  "model {} began to serve as {} after model {} was judged; train again, or promote it by force",
                  serving_model.value_or(0), quote(model.name), id)
        .with("model_id", std::to_string(id));
  }
  session(
      "INSERT INTO promotions (name, model_id, rolls_back_to, is_rollback, forced, caller) VALUES ($1, $2, $3, false, "
      "$4, $5)",
      model.name, id, last_promotion, older || outdated || !model.passed_gate, caller);
}

std::int64_t roll_back(Session& session, const std::string& name, const std::string& caller) {
  session.lock("promotions");
  const pqxx::result restored = session(
      "INSERT INTO promotions (name, model_id, rolls_back_to, is_rollback, forced, caller) "
      "SELECT name, model_id, rolls_back_to, true, false, $2 FROM promotions "
      "WHERE id = (SELECT rolls_back_to FROM serving WHERE name = $1) RETURNING model_id",
      name, caller);
  if (restored.empty()) throw Refused("NOTHING_TO_ROLL_BACK", "no earlier model has served as {}", quote(name));
  return restored[0][0].as<std::int64_t>();
}

std::map<std::string, std::int64_t> serving_models(Session& session) {
  std::map<std::string, std::int64_t> serving;
  for (const auto row : session("SELECT name, model_id FROM serving"))
    serving[row[0].as<std::string>()] = row[1].as<std::int64_t>();
  return serving;
}

}  // namespace ballast::store
