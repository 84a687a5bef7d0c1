#include "core/store/jobs.h"

#include <gmock/gmock.h>

#include "core/store/models.h"
#include "core/store/training.h"
#include "tests/support/database.h"
#include "tests/support/expect.h"

namespace ballast::store {
namespace {

class JobQueue : public test::DatabaseTest {
 protected:
  static constexpr std::chrono::milliseconds kLease{600'000};

  std::int64_t enqueue(const Job& job = {}) { return call(enqueue_job, job).id; }

  Lease claim() {
    const Job job = call(claim_job, kLease).value();
    return {job.id, job.attempt, kLease};
  }

  void release(const Lease& lease, JobState state) {
    write_fenced(database, lease, [&](Session& session) { release_job(session, lease, state); });
  }

  std::int64_t add(bool passed_gate, std::optional<std::int64_t> judged_against, const char* last_seen = "2023-12-29") {
    return call(add_model,
                Model{.job = enqueue(),
                      .name = "m",
                      .last_seen = test::day(last_seen),
                      .passed_gate = passed_gate,
                      .judged_against = judged_against},
                "checkpoint");
  }
};

TEST_F(JobQueue, JobsAreClaimedOldestFirstAndTheirKindsAreStoredAsText) {
  const std::array kinds = {JobKind::backtest, JobKind::train, JobKind::tune};
  for (const JobKind kind : kinds) enqueue({.kind = kind});
  EXPECT_EQ(sql("SELECT string_agg(kind, ' ' ORDER BY id) FROM jobs"), "backtest train tune");
  for (const JobKind kind : kinds) EXPECT_EQ(call(claim_job, kLease).value().kind, kind);
  EXPECT_FALSE(call(claim_job, kLease).has_value());
}

TEST_F(JobQueue, ASmallJobThatFitsCanBeClaimedOutOfTurnAndOnlyOnce) {
  const std::int64_t large = enqueue();
  enqueue({.small_bytes = 2e6});
  const std::int64_t fitting = enqueue({.small_bytes = 1e6});
  EXPECT_EQ(call(claim_small_job, kLease, 1e6).value().id, fitting);
  EXPECT_FALSE(call(claim_small_job, kLease, 1e6).has_value());
  sql("UPDATE jobs SET lease_until = now()");
  EXPECT_EQ(call(claim_small_job, kLease, 1e6).value().attempt, 2);
  EXPECT_EQ(claim().job, large);
}

TEST_F(JobQueue, ATrainerWhoseLeaseExpiredCanWriteNothing) {
  const std::int64_t id = enqueue();
  const Lease first = claim();
  sql("UPDATE jobs SET lease_until = now()");
  EXPECT_FAILS(heartbeat(database, first, {}), "LEASE_LOST");
  const Lease second = claim();
  EXPECT_FAILS(release(first, JobState::failed), "LEASE_LOST");
  heartbeat(database, second, {"training", 3, 10});

  const Job job = call(get_job, id);
  EXPECT_EQ(job.state, JobState::running);
  EXPECT_EQ(job.attempt, 2);
  EXPECT_EQ(job.expired_leases, 1);
  EXPECT_EQ(job.progress, (Progress{"training", 3, 10}));
}

TEST_F(JobQueue, AWaitingParentIsQueuedWhenAChildEndsAndCancellingItCancelsTheRest) {
  const std::int64_t parent = enqueue({.kind = JobKind::tune});
  release(claim(), JobState::waiting);
  enqueue({.parent = parent});
  enqueue({.parent = parent});
  release(claim(), JobState::succeeded);
  EXPECT_EQ(call(get_job, parent).state, JobState::queued);
  call(cancel_job, parent);
  EXPECT_EQ(sql("SELECT string_agg(state, ' ' ORDER BY id) FROM jobs"), "cancelled succeeded cancelled");
}

TEST_F(JobQueue, RewindingDropsWhatWasStoredAfterTheCheckpoint) {
  const std::int64_t id = enqueue();
  const std::vector<learn::Trajectory> batch = {
      {{1, 2}, {3}, {4}, {}, {5}, false}, {{6}, {7, 8}, {9}, {5}, {}, true}, {{10}}};
  call(add_trajectories, id, 0, batch);
  for (const int step : {10, 20}) call(add_losses, id, step, std::map<std::string, double>{{"loss", 1.0 / step}});
  call(save_checkpoint, id, 10, 2, "state");

  EXPECT_EQ(call(rewind_to_checkpoint, id), "state");
  const auto kept = call(load_trajectories, id);
  ASSERT_EQ(kept.size(), 2U);
  const auto fields = [](const learn::Trajectory& t) {
    return std::tie(t.states, t.actions, t.rewards, t.previous_latent, t.latent, t.follows);
  };
  for (std::size_t i = 0; i < kept.size(); ++i) EXPECT_TRUE(fields(kept[i]) == fields(batch[i])) << i;
  EXPECT_THAT(call(load_losses, id).at("loss"), testing::ElementsAre(testing::FieldsAre(10, 0.1)));
}

TEST_F(JobQueue, PromotionNeedsACurrentVerdictOrForceAndRollsBackInOrder) {
  const std::int64_t first = add(true, std::nullopt);
  const std::int64_t outdated = add(true, std::nullopt);
  const std::int64_t failed = add(false, first);
  call(promote, first, false, "ops");
  EXPECT_FAILS(call(promote, outdated, false, "ops"), "VERDICT_OUTDATED");
  EXPECT_FAILS(call(promote, failed, false, "ops"), "GATE_FAILED");
  call(promote, failed, true, "ops");
  EXPECT_EQ(call(serving_models).at("m"), failed);
  EXPECT_TRUE(call(list_promotions, failed).at(0).forced);
  EXPECT_EQ(call(roll_back, "m", "ops"), first);
  EXPECT_FAILS(call(roll_back, "m", "ops"), "NOTHING_TO_ROLL_BACK");
}

TEST_F(JobQueue, AModelOfEarlierMonthsReplacesOneOfLaterMonthsOnlyByForceOrRollback) {
  const std::int64_t first = add(true, std::nullopt, "2020-12-31");
  call(promote, first, false, "ops");
  const std::int64_t latest = add(true, first, "2024-01-10");
  call(promote, latest, false, "ops");
  const std::int64_t older = add(true, latest, "2023-11-30");
  EXPECT_FAILS(call(promote, older, false, "ops"), "OLDER_MODEL", "2023-11-30", "2024-01-10");
  call(promote, older, true, "ops");
  EXPECT_TRUE(call(list_promotions, older).at(0).forced);
  EXPECT_EQ(call(roll_back, "m", "ops"), latest);
  call(promote, add(true, latest, "2023-12-29"), false, "ops");
  EXPECT_EQ(call(roll_back, "m", "ops"), latest);
  EXPECT_EQ(call(roll_back, "m", "ops"), first);
}

}  // namespace
}  // namespace ballast::store
