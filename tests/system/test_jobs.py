import signal

import pytest
from conftest import LAST, TEN, load_simulation, refusal

from harness import wait_until

PAPER = ("train", "--algorithm", "nsrdmm-paper", "--until", "2022-12-31", "--set", "steps=600", "samples=4")
TRAINER = ("--lease-seconds", 2, "--threads", 1)


def written(stack, job):
    """All that trainers have stored for a job."""
    queries = (
        "SELECT position, md5(states || actions || rewards || previous_latent || latent) "
        "FROM trajectories WHERE job_id = %s ORDER BY 1",
        "SELECT name, step, value FROM losses WHERE job_id = %s ORDER BY 1, 2",
        "SELECT md5(checkpoint) FROM models WHERE job_id = %s",
        "SELECT step, md5(contents) FROM checkpoints WHERE job_id = %s",
    )
    return [stack.sql(query, job) for query in queries]


def start_and_reach_a_checkpoint(stack):
    trainer, _ = stack.spawn("trainer", *TRAINER)
    job = stack.json(*PAPER)["job_id"]
    wait_until(lambda: stack.sql("SELECT 1 FROM checkpoints WHERE step >= 120"))
    return trainer, job


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
def test_a_killed_trainers_job_ends_with_the_same_model(untended, how):
    trainer, job = start_and_reach_a_checkpoint(untended)
    trainer.send_signal(how)
    trainer.wait()
    if how == signal.SIGTERM:
        ((state, done, saved),) = untended.sql("SELECT state, steps_done, step FROM jobs, checkpoints")
        assert state == "queued"
        assert 0 <= saved - done <= 1, "it did not checkpoint as it stopped"
    first_rows = untended.sql("SELECT xmin::text FROM trajectories WHERE position = 0")
    untended.spawn("trainer", *TRAINER)
    resumed = untended.json("jobs", "watch", job)
    assert untended.sql("SELECT xmin::text FROM trajectories WHERE position = 0") == first_rows, "it started again"
    whole = untended.json(*PAPER, "--wait")
    assert (resumed["attempt"], whole["attempt"]) == (2, 1)
    assert resumed["model"]["checksum"] == whole["model"]["checksum"]
    assert written(untended, job) == written(untended, whole["job_id"])


@pytest.mark.parametrize("replaced", [False, True])
def test_a_trainer_paused_past_its_lease_can_write_nothing(untended, replaced):
    trainer, job = start_and_reach_a_checkpoint(untended)
    trainer.send_signal(signal.SIGSTOP)
    wait_until(lambda: untended.sql("SELECT 1 FROM jobs WHERE lease_until < now() - interval '2.1 s'"))
    if replaced:
        untended.spawn("trainer", *TRAINER)
        assert untended.json("jobs", "watch", job)["attempt"] == 2
    # From here on, record every write to the job's tables that is made while it is not in a later attempt.
    untended.sql(
        """CREATE TABLE late (what text);
        CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
          IF NOT EXISTS (SELECT FROM jobs WHERE attempt > 1 AND state = 'running')
            AND NOT EXISTS (SELECT FROM models WHERE created_at = now())
          THEN INSERT INTO late VALUES (TG_TABLE_NAME); END IF;
          RETURN NULL; END $$;"""
        + "".join(
            f"CREATE TRIGGER t AFTER INSERT OR UPDATE ON {name} FOR EACH ROW EXECUTE FUNCTION note();"
            for name in ("trajectories", "losses", "checkpoints", "models", "jobs")
        )
    )
    trainer.send_signal(signal.SIGCONT)
    wait_until(lambda: "job interrupted" in (untended.home / "trainer-0.log").read_text())
    assert untended.json("jobs", "watch", job)["attempt"] == 2
    assert untended.sql("SELECT * FROM late") == []
    assert untended.sql("SELECT count(*) FROM models") == [(1,)]


def test_a_cancelled_job_stops_and_leaves_no_model(untended):
    _, job = start_and_reach_a_checkpoint(untended)
    assert untended.json("jobs", "cancel", job)["state"] == "JOB_STATE_CANCELLED"
    assert "cancelled" in refusal(untended, "jobs", "watch", job)
    untended.train("ddpg", steps=20)
    assert written(untended, job)[2:] == [[], []]


def test_bad_training_is_refused_at_once_or_fails_with_its_cause(shared):
    assert "no setting 'stpes'" in refusal(shared, "train", "--set", "stpes=5")
    assert "no algorithm" in refusal(shared, "train", "--algorithm", "ppo")
    assert "months of daily prices" in refusal(shared, "train", "--until", "2016-06-30", "--wait")
    assert "needs 20 assets" in refusal(shared, "train", "--algorithm", "sac", "--set", "assets=20", "--wait")


def test_retention_spares_unfinished_jobs_and_cited_models(untended):
    trainer, unfinished = start_and_reach_a_checkpoint(untended)
    trainer.kill()
    trainer.wait()
    untended.sql("UPDATE jobs SET lease_until = now() + interval '1 hour'")
    untended.spawn("trainer", "--keep-trajectories", 1)
    cited = untended.train("ddpg", "--until", "2022-12-31", steps=20)
    untended.run("rebalance", "--strategy", f"ddpg:model={cited['model_id']}", "--assets", TEN, "--as-of", LAST)
    latest = [untended.train("ddpg", steps=20) for _ in range(2)][-1]
    kept = [(int(job),) for job in (unfinished, cited["job_id"], latest["job_id"])]
    wait_until(lambda: untended.sql("SELECT DISTINCT job_id FROM trajectories ORDER BY 1") == kept, 30)


def test_tuning_runs_its_trials_as_jobs_on_a_single_trainer(empty):
    load_simulation(empty)
    job = empty.json(
        "tune",
        "--algorithm",
        "ddpg",
        "--set",
        "steps=30",
        "--range",
        "batch=8:64:int",
        "learning_rate=1e-4:1e-2",
        "--trials",
        7,
        "--parallel",
        2,
        "--wait",
    )
    scores = [trial["validation_score"] for trial in job["trials"]]
    assert len(set(scores)) == 7
    assert scores == sorted(scores, reverse=True)
    assert job["model"]["settings"].items() >= job["trials"][0]["settings"].items()
    assert empty.sql("SELECT count(*) FROM jobs WHERE parent_id = %s AND kind = 'train'", job["job_id"]) == [(7,)]
    assert empty.sql("SELECT count(*) FROM promotions") == [(0,)]


@pytest.mark.parametrize("algorithm", ["emv", "reinforce", "actor-critic", "dqn", "q-learning"])
def test_each_further_learner_trains_serves_and_backtests(shared, algorithm):
    strategy = f"{algorithm}:model=" + shared.train(algorithm, "--until", "2022-12-31", steps=100)["model_id"]
    decision = shared.json("rebalance", "--strategy", strategy, "--assets", TEN, "--as-of", LAST, "--cash", 1e6)
    assert decision["orders"]
    assert shared.json("decisions", "replay", decision["decision_id"])["identical"]
    options = ("--assets", TEN, "--from", "2023-01-01", "--to", LAST)
    assert shared.json("backtest", "--strategy", strategy, *options)["results"][0]["failed_months"] == 0
    if algorithm == "emv":
        command = ("rebalance", "--strategy", strategy, "--assets", TEN, "--as-of", LAST, "--cash", 105_000)
        goal = ("--goal-start", "2023-03-31", "--goal-months", 24, "--goal-return", 0.1, "--goal-start-wealth", 1e5)
        outlook = shared.json(*command, *goal)["goal"]
        assert (outlook["end_date"], outlook["target_wealth"]) == ("2025-03-31", pytest.approx(121_000))
        assert 0 < outlook["probability"] < 1
        assert "chance of" in shared.run(*command, *goal)


def test_one_trainer_runs_several_seeds_at_once_to_the_models_that_it_gives_alone(untended):
    command = ("train", "--algorithm", "sac", "--set", "steps=1500", "--seed")
    jobs = [untended.json(*command, seed)["job_id"] for seed in (1, 2, 3)]
    untended.spawn("trainer", "--jobs", 3, "--threads", 1)
    wait_until(lambda: untended.sql("SELECT count(*) FROM jobs WHERE state = 'running'") == [(3,)])
    checksums = [untended.json("jobs", "watch", job)["model"]["checksum"] for job in jobs]
    assert len(set(checksums)) == 3
    assert untended.json(*command, 2, "--wait")["model"]["checksum"] == checksums[1]
