#include "core/base/text.h"
#include "core/evaluate/gate.h"
#include "core/learn/registry/algorithms.h"
#include "core/store/training.h"
#include "server/common/convert.h"
#include "server/common/training_request.h"
#include "server/trainer/jobs.h"

namespace ballast::server {
namespace {

std::optional<learn::Resumption> find_resumption(const Workshop& workshop, const store::Job& job, Attempt& attempt) {
  if (job.attempt == 1) return std::nullopt;
  std::optional<std::string> bytes;
  attempt.write([&](store::Session& session) { bytes = store::rewind_to_checkpoint(session, job.id); });
  if (!bytes) return std::nullopt;
  learn::Resumption resumption{learn::decode(*bytes), workshop.database.read([&](store::Session& session) {
                                 return store::load_trajectories(session, job.id);
                               })};
  if (resumption.checkpoint.number("price_revision") != static_cast<double>(job.revision)) {
    throw Corrupt("CORRUPT_CHECKPOINT", "the checkpoint was made from other prices than its job's");
  }
  return resumption;
}

learn::TrainingHooks storing_hooks(const store::Job& job, Attempt& attempt) {
  const std::int64_t id = job.id;
  return {.progress = [&attempt](int done, int steps) { attempt.report("training", done, steps); },
          .losses =
              [&attempt, id](int step, const learn::Losses& losses) {
                attempt.write_later([=](store::Session& session) { store::add_losses(session, id, step, losses); });
              },
          .trajectories =
              [&attempt, id](std::size_t first, std::span<const learn::Trajectory> all) {
                constexpr std::size_t kBatch = 200;
                for (std::size_t start = 0; start < all.size(); start += kBatch) {
                  const auto part = all.subspan(start, std::min(kBatch, all.size() - start));
                  attempt.write_later([=, batch = learn::Replay(part.begin(), part.end())](store::Session& session) {
                    store::add_trajectories(session, id, first + start, batch);
                  });
                }
              },
          .checkpoint =
              [&attempt, id, revision = job.revision](int step, std::size_t replay_size, learn::Checkpoint checkpoint) {
                checkpoint.numbers["price_revision"] = static_cast<double>(revision);
                attempt.write_later([=, checkpoint = std::move(checkpoint)](store::Session& session) {
                  store::save_checkpoint(session, id, step, replay_size, learn::encode(checkpoint));
                });
              }};
}

std::vector<std::string> left_out(const learn::TrainingTask& task) {
  std::vector<std::string> names;
  for (const market::SeriesPtr& series : task.assets) {
    const auto held = [&](const market::Alert& alert) {
      return alert.kind != market::AlertKind::spike && !alert.accepted && alert.date <= task.until;
    };
    if (std::ranges::any_of(series->info().alerts, held)) names.push_back(series->name());
  }
  return names;
}

v1::Model describe(const v1::StartTrainingRequest& request, const learn::TrainingTask& task,
                   const learn::TrainingResult& trained, const evaluate::GateVerdict& verdict) {
  v1::Model model;
  *model.mutable_settings() = request.settings();
  model.set_seed(request.seed());
  model.set_steps(trained.steps_done);
  model.set_kept_step(trained.kept_step);
  model.set_validation_score(trained.score);
  model.set_seconds_per_step(trained.seconds_per_step);
  model.set_device(task.device);
  if (const auto names = left_out(task); !names.empty()) {
    model.add_notes("Left out of training for four years after each held price: " + listed(names, 20) + ".");
  }
  model.mutable_gate()->set_passed(verdict.passed());
  for (const evaluate::GateCheck& check : verdict.checks) {
    v1::GateCheck& message = *model.mutable_gate()->add_checks();
    message.set_name(check.name);
    message.set_passed(check.passed);
    message.set_finding(check.finding);
  }
  return model;
}

/// The model that serves under the name, unless it cannot be loaded: a damaged one must not block its replacement.
std::optional<strategy::ModelHandle> rival(const Workshop& workshop, std::optional<std::int64_t> id) {
  try {
    return id ? std::optional(workshop.catalog.model(*id)) : std::nullopt;
  } catch (const Corrupt&) {
    return std::nullopt;
  }
}

}  // namespace

void run_training(const Workshop& workshop, const store::Job& job, Attempt& attempt) {
  const auto request = parse<v1::StartTrainingRequest>(job.request);
  workshop.require_room(learn::training_bytes(request.algorithm(), to_map(request.settings())), kSmallerTraining);
  attempt.report("preparing", job.progress.done, job.progress.total);
  const auto prices = workshop.catalog.prices_at(job.revision);
  learn::TrainingTask task = task_of(request, *prices);
  task.device = workshop.device;
  const auto algorithm = learn::start_algorithm(request.algorithm(), to_map(request.settings()), task);
  const learn::TrainingResult trained =
      learn::train(*algorithm, storing_hooks(job, attempt), find_resumption(workshop, job, attempt));

  attempt.report("judging", trained.steps_done, trained.steps_done);
  store::Model row{.job = job.id, .name = request.name(), .algorithm = request.algorithm(), .last_seen = task.until};
  const auto snapshot = workshop.catalog.current();
  if (const auto serving = snapshot->serving.find(row.name); serving != snapshot->serving.end())
    row.judged_against = serving->second;
  const std::string checkpoint = learn::encode(trained.model);
  const strategy::ModelHandle candidate{0, row.name, row.algorithm, row.last_seen,
                                        learn::load_model(learn::decode(checkpoint))};
  const evaluate::GateVerdict verdict =
      evaluate::run_gate(candidate, rival(workshop, row.judged_against), task, *prices, workshop.threads);

  v1::Model details = describe(request, task, trained, verdict);
  details.set_price_revision(job.revision);
  details.set_checksum(std::format("{:016x}", checksum(checkpoint)));
  if (row.judged_against) details.mutable_gate()->set_serving_model_id(std::to_string(*row.judged_against));
  row.passed_gate = verdict.passed();
  row.details = details.SerializeAsString();
  std::vector<std::string> failed;
  for (const evaluate::GateCheck& check : verdict.checks) {
    if (!check.passed) failed.push_back(check.name + " (" + check.finding + ")");
  }
  attempt.write([&](store::Session& session) {
    const std::int64_t id = store::add_model(session, row, checkpoint, listed(failed));
    v1::Job result;
    result.set_model_id(std::to_string(id));
    try {
      if (request.promote()) store::promote(session, id, false, job.caller);
    } catch (const Refused& refusal) {
      result.set_not_promoted(refusal.what());
    }
    store::release(session, attempt.lease(), store::JobState::succeeded, result.SerializeAsString());
  });
}

}  // namespace ballast::server
