"""pin_release.py BINARIES FOLDER: makes the fixture of tests/system/test_release.py with a release's programs.

It writes a small database with every kind of record, on simulated prices, and the answers that the release gives on it.
"""

import json
import lzma
import secrets
import sys
from pathlib import Path
from subprocess import Popen
from typing import Any

import numpy as np
import pandas as pd

from harness import Stack, running, wait_until
from recorded_calls import Caller, dashboard_rows

ALGORITHMS: dict[str, dict[str, object]] = {
    "nsrdmm": {"width": 16},
    "nsrdmm-paper": {"assets": 4, "prefill": 20, "samples": 4},
    "ddpg": {"assets": 4, "prefill": 30},
    "sac": {"assets": 4, "prefill": 30},
    "reinforce": {"assets": 4},
    "actor-critic": {"assets": 4},
    "dqn": {"assets": 4, "prefill": 50},
    "q-learning": {"assets": 4, "prefill": 50},
    "emv": {"assets": 4},
}
STOCKS = [f"S{number}" for number in range(1, 9)]
FOUR = STOCKS[:4]
DAYS = pd.bdate_range("2017-01-02", "2023-12-29")
LAST = "2023-12-29"


class Maker:
    """Calls the release, and remembers each call that has a request id."""

    def __init__(self, stack: Stack) -> None:
        self.stack = stack
        self.tokens = {"operator": secrets.token_hex(32)}
        (stack.home / "operator").write_text(self.tokens["operator"])
        (stack.home / "run/metrics-password").write_text(secrets.token_hex(32))
        stack.environment |= {"BALLAST_ADMIN_TOKEN_FILE": str(stack.home / "operator")}
        stack.environment |= {"BALLAST_ADMIN_NAME": "operator"}
        _, (self.address, *_) = stack.spawn("server")
        self.call = Caller(self.address, self.tokens)
        self.writes: list[dict[str, Any]] = []
        self.random = np.random.default_rng(1)

    def write(self, method: str, caller: str = "operator", **request: Any) -> Any:
        request["request_id"] = f"request-{len(self.writes) + 1}"
        self.writes.append({"method": method, "request": request, "caller": caller})
        reply = self.call(method, request, caller)
        if "refused" in reply:
            sys.exit(f"{method} was refused: {reply}")
        return reply

    def walk(self, days: pd.DatetimeIndex, volatility: float) -> pd.Series:
        return pd.Series(50 * np.exp(self.random.normal(0, volatility, len(days)).cumsum()), days)

    def import_prices(self, source: str, *series: dict[str, Any]) -> Any:
        return self.write("ImportPrices", source=source, series=series, last=True)

    def finish(self, job: Any) -> Any:
        wait_until(lambda: self.stack.sql("SELECT 1 FROM jobs WHERE id = %s AND ended_at IS NOT NULL", job["job_id"]))
        return self.call("GetJob", {"job_id": job["job_id"]})

    def train(self, algorithm: str, **request: Any) -> Any:
        return self.finish(self.write("StartTraining", **training(algorithm) | request))

    def start_trainer(self) -> Popen[bytes]:
        return self.stack.spawn("trainer", "--threads", 1, "--keep-trajectories", 1)[0]


def series(asset: str, prices: pd.Series, **fields: Any) -> dict[str, Any]:
    days = prices.index.to_numpy("datetime64[D]").astype(int).tolist()
    return {"asset": asset, "epoch_days": days, "adjusted_closes": prices.round(2).tolist(), **fields}


def training(algorithm: str, **settings: object) -> dict[str, Any]:
    settings = {"steps": 30, "keep": "last"} | ALGORITHMS[algorithm] | settings
    texts = {key: str(value) for key, value in settings.items()}
    return {"algorithm": algorithm, "until": "2022-12-31", "assets": STOCKS, "settings": texts}


def add_tokens(maker: Maker) -> None:
    for name, role in (("reader", "READ"), ("desk", "ALLOCATE"), ("deputy", "OPERATE"), ("leaver", "OPERATE")):
        token = maker.write("CreateToken", name=name, role=f"ROLE_{role}")
        maker.tokens[name] = token["secret"]
    maker.write("RevokeToken", "deputy", token_id=token["token_id"])


def add_prices(maker: Maker) -> dict[str, pd.Series]:
    market = maker.walk(DAYS, 0.008) / 50
    stocks = {name: maker.walk(DAYS, 0.006 + 0.001 * number) * market for number, name in enumerate(STOCKS)}
    maker.import_prices("stocks", *(series(name, prices) for name, prices in stocks.items()))
    recent = {name: maker.walk(DAYS[-300:], 0.01) for name in ("EURO", "BARE", "OLD", "JUMP", "OPEN", "SPIKE", "FLAT")}
    recent["JUMP"].iloc[200:] *= 3
    recent["OPEN"].iloc[250:] /= 4
    recent["SPIKE"].iloc[100] *= 5
    recent["FLAT"].iloc[100:130] = recent["FLAT"].iloc[100]
    fields: dict[str, dict[str, Any]] = {
        "EURO": {"currency": "EUR", "closes": (1.1 * recent["EURO"]).round(2).tolist()},
        "BARE": {"price_only": True},
    }
    maker.import_prices(
        "other kinds",
        *(series(name, prices, **fields.get(name, {})) for name, prices in recent.items()),
        *(series(f"W{n}", maker.walk(pd.date_range("2021", LAST, freq="W-FRI"), 0.02)) for n in (1, 2)),
        *(series(f"M{n}", maker.walk(pd.date_range("2015", LAST, freq="ME"), 0.04)) for n in (1, 2)),
        series("FEAR", maker.walk(DAYS, 0.01), indicator=True),
        series("RATE", maker.walk(DAYS[-600:], 0.01) / 20, indicator=True),
    )
    return stocks


def revise_prices(maker: Maker, stocks: dict[str, pd.Series]) -> None:
    """Comes after the first decisions, so that their replays need an earlier revision."""
    restated = maker.import_prices("restatement", series("S1", stocks["S1"][-20:] / 2))
    corrected = maker.import_prices("correction", series("S2", stocks["S2"][-30:-29] * 1.02))
    assert restated["series"][0]["rescaled_by"] != 1 and corrected["rows_corrected"] == "1"
    mistake = maker.import_prices("mistake", series("S3", stocks["S3"][-9:-8] * 1.1))
    maker.write("UndoRevision", price_revision=mistake["price_revision"])
    maker.write("RenameAsset", asset="OLD", new_name="NEW")
    maker.write("ResolvePriceAlert", asset="JUMP")


def add_models(maker: Maker) -> None:
    """A serving model of each algorithm, and others: rolled back, reading an indicator, and failing the gate."""
    for algorithm in ALGORITHMS:
        model = maker.train(algorithm, promote=True)["model"]
        if not model["serving"]:
            maker.write("PromoteModel", model_id=model["model_id"], force=True)
    maker.write("PromoteModel", model_id=maker.train("nsrdmm", seed=1)["model_id"], force=True)
    maker.write("RollBackModel", name="nsrdmm")
    informed = maker.train("nsrdmm", name="informed", settings=training("nsrdmm", indicators="FEAR")["settings"])
    maker.write("PromoteModel", model_id=informed["model_id"], force=True)
    # Volatility collapses in the held-out year, so any forecast from the years before is far too high.
    scale = np.where(DAYS[-1100:].year == 2023, 0.001, 0.02)
    calmed = {
        f"CALM{n}": np.exp(np.log(maker.walk(DAYS[-1100:], 1)).diff().fillna(0).mul(scale).cumsum()) for n in "12345"
    }
    maker.import_prices("calmed", *(series(name, 100 * prices) for name, prices in calmed.items()))
    failed = maker.train("nsrdmm", name="calmed", assets=list(calmed), until=LAST, promote=True)
    assert not failed["model"]["gate"]["passed"]


def add_ended_jobs(maker: Maker) -> None:
    assert maker.train("nsrdmm", until="2017-06-30")["state"] == "JOB_STATE_FAILED"
    maker.finish(maker.write("StartTuning", training=training("q-learning"), trials=2))
    maker.finish(maker.write("StartBacktest", **backtest(), detail=True))
    # A schedule fires when the serving model has not seen the last completed quarter.
    scheduler, _ = maker.stack.spawn("server", "--retrain", "q-learning:3")
    wait_until(lambda: maker.stack.sql("SELECT 1 FROM jobs WHERE caller = 'schedule' AND ended_at IS NOT NULL"))
    scheduler.terminate()


def backtest() -> dict[str, Any]:
    period = {"from_date": "2023-01-01", "to_date": LAST}
    return {"strategies": ["hrp", "nsrdmm"], "portfolios": [{"assets": FOUR}], "cash_series": "RATE", **period}


def add_unfinished_jobs(maker: Maker) -> None:
    """With no trainer running: a search that waits for its trials, a training whose trainer died, and a queue."""
    maker.write("StartTuning", training=training("q-learning") | {"seed": 2}, trials=2)
    interrupted = maker.write("StartTraining", **training("nsrdmm-paper", steps=300))["job_id"]
    trainer = maker.start_trainer()
    wait_until(lambda: maker.stack.sql("SELECT 1 FROM checkpoints WHERE job_id = %s AND step >= 100", interrupted))
    trainer.kill()
    trainer.wait()
    # The lease has run out whatever the clock says where the fixture is restored.
    maker.stack.sql("UPDATE jobs SET lease_until = '2000-01-01' WHERE state = 'running'")
    maker.write("CancelJob", job_id=maker.write("StartTraining", **training("sac"))["job_id"])
    maker.write("StartTraining", **training("ddpg"), seed=3)
    maker.write("StartBacktest", **backtest())


def account(assets: list[str]) -> dict[str, Any]:
    holdings = [{"asset": asset, "shares": 300 + 100 * number} for number, asset in enumerate(assets)]
    return {"holdings": holdings, "cash": 20_000, "cash_buffer": 500, "min_trade_value": 100}


def add_decisions(maker: Maker) -> None:
    def decide(strategy: str, assets: list[str] = STOCKS, as_of: str = LAST, **request: Any) -> Any:
        return maker.write("Rebalance", "desk", strategy=strategy, assets=assets, as_of=as_of, **request)

    mandate = {"max_weight": 0.3, "min_cash": 0.02, "cost_bps": 10, "max_traded": 0.5, "frozen": ["S8"]}
    mandate |= {"groups": [{"name": "first", "assets": FOUR, "max_weight": 0.45}]}
    for as_of in ("2023-01-31", "2023-04-28", "2023-08-31"):
        first = decide("equal-risk", as_of=as_of, portfolio="pension", mandate=mandate, account=account(STOCKS))
    decide("min-variance", as_of=as_of, portfolio="pension", supersedes=first["decision_id"], account=account(STOCKS))
    beliefs = {
        "covariance_assets": FOUR,
        "covariance": (0.01 + np.diag([0.02, 0.03, 0.04, 0.05])).ravel().tolist(),
        "expected_returns": dict(zip(FOUR, (0.04, 0.05, 0.07, 0.08), strict=True)),
        "views": [{"weights": {"S1": 1, "S2": -1}, "annual_return": 0.02}],
    }
    decide("mean-variance", FOUR, beliefs=beliefs, mandate={"min_weight": -0.2, "max_gross": 1.3})
    decide("hrp", ["OLD", "BARE", "SPIKE"], portfolio="renamed", as_of="2023-06-30")
    decide("inverse-volatility", ["W1", "W2"], held_weights={"W1": 0.9, "W2": 0.1})
    decide("max-diversification", ["M1", "M2"])
    decide("equal-weight", ["EURO"], account={"cash": 10_000, "lot_shares": 10})
    decide("sac", fallback_strategy="min-cvar")
    for algorithm in ALGORITHMS:
        goal = {"horizon_months": 24, "annual_target_return": 0.06} if algorithm == "emv" else None
        decide(algorithm, FOUR, account=account(FOUR), goal=goal)
    requests = [{"strategy": "hrp", "assets": assets, "as_of": LAST} for assets in (FOUR, STOCKS)]
    maker.write("BatchRebalance", "desk", requests=requests)


def add_live_decision(maker: Maker) -> None:
    """Its request has no date, so a retry on any later day must still be known for the same request."""
    days = pd.date_range(end=pd.Timestamp.now("UTC").date(), periods=60)
    maker.import_prices("live", *(series(name, maker.walk(days, 0.01)) for name in ("LIVE1", "LIVE2")))
    maker.write("Rebalance", "desk", strategy="equal-risk", assets=["LIVE1", "LIVE2"], portfolio="live")


def answers(maker: Maker) -> dict[str, Any]:
    def ask(method: str, caller: str = "operator", **request: Any) -> dict[str, Any]:
        return {"method": method, "request": request, "caller": caller, "reply": maker.call(method, request, caller)}

    def each(method: str, field: str, query: str) -> list[dict[str, Any]]:
        return [ask(method, **{field: str(value)}) for (value,) in maker.stack.sql(query + " ORDER BY 1")]

    preview: dict[str, Any] = {"assets": FOUR, "preview": True, "in_sample": True}
    return {
        "secrets": maker.tokens,
        "prices": [
            ask("ListRevisions"),
            ask("ListAssets"),
            *each("GetPrices", "price_revision", "SELECT id FROM revisions"),
        ],
        "decisions": [ask("ListDecisions"), *each("GetDecision", "decision_id", "SELECT id FROM decisions")],
        "jobs": [ask("ListJobs"), *each("GetJob", "job_id", "SELECT id FROM jobs")],
        "models": [ask("ListModels"), *each("GetModel", "model", "SELECT id FROM models")],
        "tokens": [
            call
            for caller in maker.tokens
            for call in (
                ask("ListRevisions", caller),
                ask("Rebalance", caller, strategy="equal-weight", as_of="2023-01-31", assets=["OPEN", "UNKNOWN"]),
                ask("ListTokens", caller),
            )
        ],
        "retries": [ask(write["method"], write["caller"], **write["request"]) for write in maker.writes],
        "dashboards": dashboard_rows(maker.stack),
        "serving": [
            ask("Rebalance", strategy=strategy, as_of=as_of, **preview)
            for strategy in (*ALGORITHMS, "nsrdmm:model=informed")
            for as_of in ("2021-03-31", "2022-06-30", "2023-02-28", LAST)
        ],
        "tracks": each("GetPerformance", "portfolio", "SELECT name FROM portfolios"),
    }


def check_complete(stack: Stack) -> None:
    tables = [name for (name,) in stack.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")]
    if empty := [name for name in tables if not stack.sql(f"SELECT 1 FROM {name} LIMIT 1")]:
        sys.exit(f"Nothing fills {', '.join(empty)}; add to this script.")
    states = {state for (state,) in stack.sql("SELECT state FROM jobs")}
    assert states == {"queued", "running", "waiting", "succeeded", "failed", "cancelled"}, states


def main(binaries: Path, folder: Path) -> None:
    with running("--database-only", binaries=binaries.resolve()) as stack:
        maker = Maker(stack)
        trainer = maker.start_trainer()
        add_tokens(maker)
        stocks = add_prices(maker)
        add_models(maker)
        add_decisions(maker)
        revise_prices(maker, stocks)
        add_ended_jobs(maker)
        trainer.terminate()
        trainer.wait()
        add_unfinished_jobs(maker)
        add_live_decision(maker)
        # The server works out tracks and regimes in the background.
        current = "revision = (SELECT max(id) FROM revisions)"
        wait_until(lambda: stack.sql(f"SELECT 1 FROM regimes WHERE {current}"))
        wait_until(
            lambda: not stack.sql(f"SELECT name FROM portfolios EXCEPT SELECT portfolio FROM tracks WHERE {current}")
        )
        check_complete(stack)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "answers.json.xz").write_bytes(lzma.compress(json.dumps(answers(maker)).encode()))
        stack.back_up(stack.home / "database.sql")
        (folder / "database.sql.xz").write_bytes(lzma.compress((stack.home / "database.sql").read_bytes()))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
