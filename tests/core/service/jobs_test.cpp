#include "core/service/jobs.h"

#include <gmock/gmock.h>

#include "core/learn/registry/algorithms.h"
#include "core/learn/torch/runtime.h"
#include "core/service/models.h"
#include "core/service/schedule.h"
#include "core/service/status.h"
#include "core/service/trainer/worker.h"
#include "server/common/backtest_messages.h"
#include "server/common/convert.h"
#include "server/common/job_messages.h"
#include "tests/support/service.h"

namespace ballast::service {
namespace {

using server::parse;
using test::day;

class Jobs : public test::ServiceTest {
 protected:
  Jobs() {
    static const std::string device = learn::prepare_runtime("cpu", 1);
    trainer.device = device;
    import_market(12);
  }

  /// Works as a trainer does until the queue is empty.
  void run_queue() {
    while (const auto job = claim_job(trainer)) {
      try {
        run_job(trainer, *job);
      } catch (const Error& error) {
        abandon_job(trainer, *job, error);
      }
    }
  }

  /// Runs the job that `started` announces, and returns it as it ended.
  v1::Job finish(const EncodedReply& started) {
    run_queue();
    return server::to_message(get_job(context, std::stoll(parse<v1::Job>(started).job_id())));
  }

  const TrainingRequest small{
      .algorithm = "q-learning", .until = day("2022-12-31"), .settings = {{"steps", "20"}, {"assets", "5"}}};
  std::stop_source shutdown;
  TrainerContext trainer{.database = database,
                         .catalog = catalog,
                         .jobs = context.jobs,
                         .shutdown = shutdown.get_token(),
                         .lease_length = std::chrono::minutes(10),
                         .threads = 1,
                         .bytes_per_job = 1e10};
};

TEST_F(Jobs, ATrainingRequestIsStoredWithItsDefaultsAndABadOneIsRefusedAtTheCall) {
  std::ignore = start_training(context, {"ops"}, {.until = day("2030-01-01")});
  const auto stored = parse<v1::StartTrainingRequest>(get_job(context, 1).job.request);
  EXPECT_EQ(stored.algorithm(), "nsrdmm");
  EXPECT_EQ(stored.name(), "nsrdmm");
  EXPECT_EQ(stored.until(), "2023-12-29");
  EXPECT_EQ(server::to_map(stored.settings()), learn::complete_settings("nsrdmm", {}));
  EXPECT_FAILS(start_training(context, {"ops"}, {.name = "123"}), "INVALID_NAME");
  EXPECT_FAILS(start_training(context, {"ops"}, {.name = "ddpg"}), "INVALID_NAME", "kept");
  EXPECT_FAILS(start_training(context, {"ops"}, {.assets = {"MISSING"}}), "UNKNOWN_ASSET");
  EXPECT_EQ(list_jobs(context, {}).size(), 1U);
}

TEST_F(Jobs, TrainedModelsArePromotedAndRolledBack) {
  const v1::Job first = finish(start_training(context, {"ops"}, small));
  ASSERT_EQ(first.state(), v1::JOB_STATE_SUCCEEDED) << first.failure().message();
  EXPECT_EQ(first.model().steps(), 20);
  EXPECT_EQ(first.model().last_seen_date(), "2022-12-31");
  EXPECT_FAILS(get_model(context, "q-learning"), "NO_MODEL");
  std::ignore = promote_model(context, {"ops"}, 1, true);

  EXPECT_EQ(finish(start_training(context, {"ops"}, small)).model().gate().serving_model_id(), "1");
  std::ignore = promote_model(context, {"ops"}, 2, true);
  EXPECT_EQ(get_model(context, "q-learning").model.id, 2);
  EXPECT_EQ(parse<v1::Model>(roll_back_model(context, {"ops"}, "q-learning")).model_id(), "1");
  EXPECT_EQ(get_model(context, "q-learning").promotions.size(), 2U);
}

TEST_F(Jobs, AJobThatCannotFitFailsAndAStoppingTrainerGivesItsJobBack) {
  std::ignore = start_training(context, {"ops"}, small);
  const store::Job job = claim_job(trainer).value();
  abandon_job(trainer, job, Unavailable("DATABASE_BUSY", "busy"));
  EXPECT_EQ(get_job(context, job.id).job.state, store::JobState::running);
  shutdown.request_stop();
  abandon_job(trainer, job, Interrupted("SHUTTING_DOWN", "stopping"));
  EXPECT_EQ(get_job(context, job.id).job.state, store::JobState::queued);

  trainer.bytes_per_job = -1;
  run_queue();
  const v1::Job ended = server::to_message(get_job(context, job.id));
  EXPECT_EQ(ended.state(), v1::JOB_STATE_FAILED);
  EXPECT_EQ(ended.failure().reason(), "TOO_LARGE");
}

TEST_F(Jobs, TuningRanksItsTrialsByTheirModelsScores) {
  TuningRequest tuning{.training = small, .ranges = {{"steps", 10, 40, true}}, .trials = 3, .parallel = 2};
  const v1::Job job = finish(start_tuning(context, {"ops"}, tuning));
  ASSERT_EQ(job.trials_size(), 3);
  EXPECT_EQ(job.model_id(), job.trials(0).model_id());
  std::vector<double> scores;
  for (const v1::Trial& trial : job.trials()) {
    const auto model = parse<v1::Model>(get_model(context, trial.model_id()).model.details);
    EXPECT_EQ(trial.validation_score(), model.validation_score());
    EXPECT_EQ(trial.settings().at("steps"), model.settings().at("steps"));
    scores.push_back(trial.validation_score());
  }
  EXPECT_TRUE(std::ranges::is_sorted(scores, std::greater()));

  tuning.ranges[0].max = 10;
  EXPECT_FAILS(start_tuning(context, {"ops"}, tuning), "INVALID_ARGUMENT", "steps");
}

TEST(Tuning, ATrialTakesRoundedValues) {
  const TuningRequest tuning{.ranges = {{"rate", 0, 1}, {"steps", 1, 100, true}}};
  const TrainingRequest trial = trial_request(tuning, {0.00123456, 41.7});
  EXPECT_EQ(trial.settings, (SettingMap{{"rate", "0.001235"}, {"steps", "42"}}));
  EXPECT_THAT(trial_values(tuning, trial), testing::ElementsAre(0.001235, 42));
}

TEST_F(Jobs, ABacktestOfOneAssetEarnsThatAssetsReturn) {
  v1::StartBacktestRequest request;
  request.add_strategies("equal-weight");
  request.add_portfolios()->add_assets("SIM01");
  request.set_from_date("2023-06-30");
  request.set_to_date("2023-12-29");
  request.set_cost_bps(0);
  request.set_lag_days(0);
  const auto start = [&] {
    return start_backtest(context, {"ops"}, server::from_message(request), request.SerializeAsString());
  };
  const v1::BacktestResult result = finish(start()).backtest();
  const market::SeriesPtr series = test::small_market().get("SIM01");
  ASSERT_EQ(result.results_size(), 1);
  EXPECT_NEAR(result.results(0).log_return(),
              std::log(series->rows().back().adjusted / series->last_row(day("2023-06-30")).value().adjusted), 1e-9);
  EXPECT_EQ(result.job_id(), "1");
  EXPECT_EQ(result.price_revision(), 1);
  EXPECT_EQ(result.dates_size(), 7);

  request.add_strategies("nsrdmm");
  EXPECT_FAILS(start(), "NO_MODEL");
  (*request.mutable_training_settings())["steps"] = "20";
  EXPECT_FAILS(start(), "INVALID_ARGUMENT", "retrain_every_months");
}

TEST_F(Jobs, TheScheduleRepeatsTheServingModelsRequestOnceForEachPeriod) {
  finish(start_training(context, {"ops"}, small));
  std::ignore = promote_model(context, {"ops"}, 1, true);
  for (int server_number = 0; server_number < 2; ++server_number)
    EXPECT_EQ(queue_due_retraining(context, {"q-learning", 3}, *catalog.current()), "");
  ASSERT_EQ(list_jobs(context, {}).size(), 2U);
  const TrainingRequest queued = context.jobs.decode_training(get_job(context, 2).job.request);
  EXPECT_EQ(queued.until, day("2023-12-29"));
  EXPECT_EQ(queued.settings.at("steps"), "20");
  EXPECT_TRUE(queued.promote);
  EXPECT_EQ(sql("SELECT to_char(month, 'YYYY-MM-DD') FROM scheduled_runs"), "2023-12-31");
}

TEST_F(Jobs, AScheduleMayNameOnlyAlgorithmsAndServingModelsOnce) {
  TrainingRequest request = small;
  request.name = "mine";
  finish(start_training(context, {"ops"}, request));
  EXPECT_FAILS(check_schedule({{"emv", 3}, {"mine", 3}}, *catalog.current()), "INVALID_ARGUMENT", "'mine'");
  std::ignore = promote_model(context, {"ops"}, 1, true);
  EXPECT_NO_THROW(check_schedule({{"emv", 3}, {"mine", 3}}, *catalog.current()));
  EXPECT_FAILS(check_schedule({{"mine", 3}, {"mine", 6}}, *catalog.current()), "INVALID_ARGUMENT", "twice");
}

TEST_F(Jobs, AFewAssetsLaterPricesStartNoRetrainingAndAreReportedAfterAMonth) {
  TrainingRequest request = small;
  request.until.reset();
  finish(start_training(context, {"ops"}, request));
  std::ignore = promote_model(context, {"ops"}, 1, true);
  const auto problem_after = [&](int days) {
    const double last = test::small_market().get("SIM01")->rows().back().adjusted;
    std::vector<double> prices(days);
    for (int i = 0; i < days; ++i) prices[i] = last * (1 + 0.01 * (i % 3));
    const market::PriceHistory later = test::imported(
        catalog.current()->prices, {{.name = "SIM01", .rows = test::weekdays(day("2023-12-29"), prices)}});
    const Snapshot snapshot{catalog.current()->version, later, catalog.current()->serving};
    return queue_due_retraining(context, {"q-learning", 1}, snapshot);
  };
  EXPECT_EQ(problem_after(24), "");
  EXPECT_THAT(problem_after(45), testing::HasSubstr("to 2024-02-29, but too many only to 2023-12-29"));
  EXPECT_EQ(list_jobs(context, {}).size(), 1U);
}

TEST_F(Jobs, AScheduledJobThatLeavesNoModelIsAProblemUntilOneIsPromotedOrItsEntryIsGone) {
  const auto problems = [&] {
    std::vector<std::string> all;
    for (const RetrainingStatus& entry : get_status(context).retraining) all.push_back(entry.problem);
    return all;
  };
  for (const char* name : {"dqn", "q-learning"})
    EXPECT_EQ(queue_due_retraining(context, {name, 3}, *catalog.current()), "");
  EXPECT_THAT(problems(), testing::ElementsAre("", ""));
  std::ignore = cancel_job(context, {"ops"}, 1);
  trainer.bytes_per_job = -1;
  run_queue();
  EXPECT_THAT(problems(),
              testing::ElementsAre("job 1 was cancelled", testing::StartsWith("job 2 failed: the job would")));

  trainer.bytes_per_job = 1e10;
  finish(start_training(context, {"ops"}, small));
  std::ignore = promote_model(context, {"ops"}, 1, true);
  EXPECT_THAT(problems(), testing::ElementsAre("job 1 was cancelled", ""));
  EXPECT_EQ(sql("UPDATE retraining SET checked_at = now() - interval '8 days' WHERE name = 'dqn' RETURNING name"),
            "dqn");
  EXPECT_THAT(problems(), testing::ElementsAre(""));
}

}  // namespace
}  // namespace ballast::service
