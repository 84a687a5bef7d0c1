#include "core/service/trainer/training_job.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/learn/registry/algorithms.h"
#include "core/service/catalog.h"
#include "core/service/job_result.h"
#include "core/store/models.h"
#include "core/store/training.h"

namespace ballast::service {
namespace {

constexpr std::size_t kTrajectoriesPerWrite = 200;

std::optional<learn::Resumption> find_resumption(const TrainerContext& context, const store::Job& job,
                                                 Attempt& attempt) {
  if (job.attempt == 1) return std::nullopt;
  std::optional<std::string> bytes;
  attempt.write([&](store::Session& session) { bytes = store::rewind_to_checkpoint(session, job.id); });
  if (!bytes) return std::nullopt;
  learn::Resumption resumption{learn::decode(*bytes), context.database.autocommit([&](store::Session& session) {
                                 return store::load_trajectories(session, job.id);
                               })};
  if (resumption.checkpoint.number("price_revision") != static_cast<double>(job.revision))
    throw Corrupt("CORRUPT_CHECKPOINT", "the checkpoint was made from other prices than its job's");
  return resumption;
}

/// Hooks that report the progress, and store all that another trainer needs in order to resume.
learn::TrainingHooks storing_hooks(const store::Job& job, Attempt& attempt) {
  const std::int64_t id = job.id;
  learn::TrainingHooks hooks;
  hooks.progress = [&attempt](int done, int steps) { attempt.report("training", done, steps); };
  hooks.losses = [&attempt, id](int step, const learn::Losses& losses) {
    attempt.write_later([=](store::Session& session) { store::add_losses(session, id, step, losses); });
  };
  hooks.trajectories = [&attempt, id](std::size_t first, std::span<const learn::Trajectory> all) {
    for (std::size_t start = 0; start < all.size(); start += kTrajectoriesPerWrite) {
      const auto part = all.subspan(start, std::min(kTrajectoriesPerWrite, all.size() - start));
      attempt.write_later([=, batch = std::vector(part.begin(), part.end())](store::Session& session) {
        store::add_trajectories(session, id, first + start, batch);
      });
    }
  };
  hooks.checkpoint = [&attempt, id, revision = job.revision](int step, std::size_t replay_size,
                                                             learn::Checkpoint checkpoint) {
    checkpoint.numbers["price_revision"] = static_cast<double>(revision);
    attempt.write_later([=, checkpoint = std::move(checkpoint)](store::Session& session) {
      store::save_checkpoint(session, id, step, replay_size, learn::encode(checkpoint));
    });
  };
  return hooks;
}

std::vector<std::string> training_notes(const TrainingRequest& request, const learn::TrainingTask& task,
                                        const TrainingAssets& assets) {
  const auto quarantines = [&](const market::Alert& alert) {
    return alert.quarantines && alert.kind != market::AlertKind::spike && !alert.accepted && alert.date <= task.until;
  };
  std::vector<std::string> names;
  for (const market::SeriesPtr& series : task.assets) {
    if (std::ranges::any_of(series->info().alerts, quarantines)) names.push_back(series->name());
  }
  std::vector<std::string> notes;
  if (const Date asked = request.until.value(); last_completed_month(task.until) < last_completed_month(asked)) {
    notes.push_back(std::format(
        "Training and the gate end on {}, since too many of the assets have no prices from then to {}. To use the "
        "later months, import the missing prices, or name the assets that have them.",
        to_string(task.until), to_string(asked)));
  }
  if (!names.empty())
    notes.push_back("Left out of training for four years after each quarantined price: " + listed(names, 20) + ".");
  if (!assets.left_out.empty()) {
    notes.push_back("Left out of training, for want of a declared currency or an exchange rate to that of the rest: " +
                    listed(assets.left_out, 20) + ".");
  }
  return notes;
}

/// The model that a new one would replace, without its networks if they are damaged.
std::optional<strategy::ModelHandle> load_incumbent(const TrainerContext& context, std::optional<std::int64_t> id) {
  if (!id) return std::nullopt;
  try {
    return context.catalog.model(*id);
  } catch (const Corrupt&) {
    return strategy::ModelHandle{.id = *id};
  }
}

/// Those of every attempt at the job, by step.
std::map<int, double> validation_scores(const store::Job& job, Attempt& attempt) {
  store::LossCurves curves;
  attempt.write([&](store::Session& session) { curves = store::load_losses(session, job.id); });
  std::map<int, double> scores;
  for (const store::LossPoint& point : curves["validation_score"]) scores[point.step] = point.value;
  return scores;
}

std::string failed_checks(const evaluate::GateVerdict& verdict) {
  std::vector<std::string> failed;
  for (const auto& check : verdict.checks) {
    if (!check.passed) failed.push_back(check.name + " (" + check.finding + ")");
  }
  return listed(failed);
}

}  // namespace

void require_training_memory(const TrainerContext& context, const TrainingRequest& request) {
  context.require_memory(learn::training_bytes(request.algorithm, request.settings), "lower steps, assets or batch");
}

void run_training(const TrainerContext& context, const store::Job& job, Attempt& attempt) {
  const TrainingRequest request = context.jobs.decode_training(job.request);
  require_training_memory(context, request);
  attempt.report("preparing", job.progress.done, job.progress.total);
  const auto prices = context.catalog.prices_at(job.revision);
  const TrainingAssets assets = training_assets(request, *prices);
  const learn::TrainingTask task = training_task(request, assets, *prices, context.device);
  const auto algorithm = learn::start_algorithm(request.algorithm, request.settings, task);
  const learn::Checkpoint untrained = algorithm->save(false);
  const learn::TrainingResult trained =
      learn::train(*algorithm, storing_hooks(job, attempt), find_resumption(context, job, attempt));

  attempt.report("judging", trained.steps_done, trained.steps_done);
  const auto incumbent = context.catalog.current()->serving_model(request.name);
  const evaluate::GateVerdict verdict =
      evaluate::run_gate({*algorithm, untrained, trained, validation_scores(job, attempt)},
                         {task, *prices, load_incumbent(context, incumbent), assets.currency, context.threads});
  const std::string checkpoint = learn::encode(trained.model);
  const TrainingSummary summary{.request = request,
                                .trained = trained,
                                .price_revision = job.revision,
                                .device = task.device,
                                .checksum = checksum(checkpoint),
                                .verdict = verdict,
                                .judged_against = incumbent,
                                .notes = training_notes(request, task, assets)};
  const store::Model model{.job = job.id,
                           .name = request.name,
                           .algorithm = request.algorithm,
                           .last_seen = task.until,
                           .passed_gate = verdict.passed(),
                           .judged_against = incumbent,
                           .details = context.jobs.encode(summary),
                           .failed_checks = failed_checks(verdict)};

  attempt.write([&](store::Session& session) {
    JobResult result{.model_id = store::add_model(session, model, checkpoint)};
    try {
      if (request.promote) store::promote(session, *result.model_id, false, job.caller);
    } catch (const Refused& refusal) {
      result.not_promoted = refusal.what();
    }
    store::release_job(session, attempt.lease(), store::JobState::succeeded, context.jobs.encode(result));
  });
}

}  // namespace ballast::service
