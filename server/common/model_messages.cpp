#include "server/common/model_messages.h"

#include <format>

#include "core/service/models.h"
#include "core/service/trainer/training_job.h"
#include "server/common/convert.h"

namespace ballast::server {

v1::Model to_message(const service::TrainingSummary& summary) {
  v1::Model model;
  model.mutable_settings()->insert(summary.request.settings.begin(), summary.request.settings.end());
  model.set_seed(summary.request.seed);
  model.set_steps(summary.trained.steps_done);
  model.set_kept_step(summary.trained.kept_step);
  model.set_validation_score(summary.trained.score);
  model.set_seconds_per_step(summary.trained.seconds_per_step);
  model.set_price_revision(summary.price_revision);
  model.set_device(summary.device);
  model.set_checksum(std::format("{:016x}", summary.checksum));
  model.mutable_notes()->Assign(summary.notes.begin(), summary.notes.end());
  v1::GateVerdict& gate = *model.mutable_gate();
  gate.set_passed(summary.verdict.passed());
  if (summary.judged_against) gate.set_serving_model_id(std::to_string(*summary.judged_against));
  for (const auto& check : summary.verdict.checks) {
    v1::GateCheck& message = *gate.add_checks();
    message.set_name(check.name);
    message.set_passed(check.passed);
    message.set_finding(check.finding);
  }
  return model;
}

v1::Model to_message(const store::Model& model) {
  auto message = parse<v1::Model>(model.details);
  message.set_model_id(std::to_string(model.id));
  message.set_name(model.name);
  message.set_algorithm(model.algorithm);
  message.set_serving(model.serving);
  message.set_last_seen_date(to_string(model.last_seen));
  message.set_job_id(std::to_string(model.job));
  *message.mutable_create_time() = to_message(model.created);
  return message;
}

v1::Model to_message(const service::ModelReport& report) {
  v1::Model model = to_message(report.model);
  add_losses(report.losses, *model.mutable_losses());
  for (const store::Promotion& promotion : report.promotions) {
    v1::Promotion& message = *model.add_promotions();
    *message.mutable_time() = to_message(promotion.time);
    message.set_caller(promotion.caller);
    message.set_forced(promotion.forced);
    message.set_rollback(promotion.rollback);
  }
  return model;
}

void add_losses(const store::LossCurves& losses, google::protobuf::RepeatedPtrField<v1::LossCurve>& curves) {
  for (const auto& [name, points] : losses) {
    v1::LossCurve& curve = *curves.Add();
    curve.set_name(name);
    for (const store::LossPoint& point : points) {
      curve.add_steps(point.step);
      curve.add_values(point.value);
    }
  }
}

}  // namespace ballast::server
