import csv
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
import pytest
from conftest import LAST, TEN, load_simulation, refusal, weights

from ballast.v1 import allocation_service_pb2, model_service_pb2
from ballast.v1.rebalance_pb2 import Account, RebalanceRequest
from harness import Client, Stack

CLASSICAL = ("rebalance", "--strategy", "equal-risk", "--assets", TEN, "--as-of", LAST)


def request(**fields):
    return RebalanceRequest(**{"assets": TEN.split(","), "as_of": LAST, "strategy": "hrp"} | fields)


def decisions(stack):
    return stack.sql("SELECT count(*) FROM decisions")[0][0]


def test_a_reply_explains_itself_and_is_stored(shared):
    reply = shared.json("rebalance", "--assets", TEN, "--as-of", "2023-12-31")
    assert reply["price_date"] == LAST
    assert reply["strategy"].startswith("nsrdmm:")
    assert (reply["price_revision"], reply["models"][0]["model_id"]) == ("1", "1")
    assert sum(weights(reply).values()) == pytest.approx(1)
    assert sum(position["risk_contribution"] for position in reply["positions"]) == pytest.approx(1)
    assert 0.05 < reply["forecast_volatility"] < 0.5
    assert reply["regime"]["label"] in ("calm", "normal", "stressed")
    stored = shared.json("decisions", "show", reply["decision_id"])
    assert stored["reply"] == reply
    assert (stored["request"]["strategy"], stored["request"]["max_price_age_days"]) == ("nsrdmm", 4)


@pytest.mark.parametrize(
    ("assets", "as_of", "strategy", "words"),
    [
        ("SIM01,NOPE", LAST, "hrp", "no prices for 'NOPE'"),
        ("SIM01,SIM01", LAST, "hrp", "SIM01 is named twice"),
        (TEN, "2015-01-09", "hrp", "has 6 daily returns up to 2015-01-09 and needs 20"),
        (TEN, "2024-02-01", "hrp", "is from 2023-12-29"),
        (TEN, LAST, "nsrdmm-paper", "no model is serving as 'nsrdmm-paper'"),
        (TEN, "2019-12-31", "nsrdmm", "has seen prices up to 2020-12-31"),
        (TEN, LAST, "hrp:rsik=ewma", "no setting 'rsik'"),
        (TEN, "29/12/2023", "hrp", "YYYY-MM-DD"),
    ],
)
def test_each_mistake_gives_one_clear_message(shared, assets, as_of, strategy, words):
    assert words in refusal(shared, "rebalance", "--assets", assets, "--as-of", as_of, "--strategy", strategy)


def test_a_server_that_is_not_running_gives_one_clear_message(empty, tmp_path):
    assert "ballast up" in refusal(Stack(tmp_path, {}), "prices", "list")
    empty.run("down")
    assert "not running" in refusal(empty, "--server", empty.facts["server"], "prices", "list")


def test_the_refusal_for_want_of_a_model_prints_a_command_that_works(empty, tmp_path):
    load_simulation(empty)
    (tmp_path / "h.csv").write_text("asset,shares\nSIM01,100\nSIM02,5\n")
    message = refusal(empty, "rebalance", "--holdings", tmp_path / "h.csv", "--as-of", LAST, "--strategy", "nsrdmm")
    command = message.split("`")[-2].split()
    assert command[0] == "ballast"
    assert set(weights(empty.json(*command[1:]))) == {"SIM01", "SIM02"}


def test_a_failure_carries_a_code_and_a_stable_reason(shared):
    with pytest.raises(grpc.RpcError) as failure:
        shared.allocation.Rebalance(request(as_of="2025-01-01"))
    assert failure.value.code() == grpc.StatusCode.FAILED_PRECONDITION
    details = dict(failure.value.trailing_metadata())["grpc-status-details-bin"]
    assert b"google.rpc.ErrorInfo" in details
    assert b"STALE_PRICE" in details


def test_a_repeated_request_id_returns_the_first_answer_and_stores_nothing(shared):
    before = decisions(shared)
    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(lambda _: shared.allocation.Rebalance(request(request_id="once")), range(16)))
    assert all(reply == replies[0] for reply in replies)
    assert decisions(shared) == before + 1
    with pytest.raises(grpc.RpcError) as failure:
        shared.allocation.Rebalance(request(request_id="once", strategy="equal-risk"))
    assert failure.value.code() == grpc.StatusCode.ALREADY_EXISTS


def test_a_named_portfolio_is_decided_once_for_a_date(shared):
    name = ("--portfolio", "x'; DROP TABLE decisions; --")
    before = decisions(shared)
    assert shared.json(*CLASSICAL, *name, "--preview")["decision_id"] == ""
    assert decisions(shared) == before
    first = shared.json(*CLASSICAL, *name)["decision_id"]
    assert f"--supersedes {first}" in refusal(shared, *CLASSICAL[:-1], "2023-12-31", *name)
    second = shared.json(*CLASSICAL, *name, "--supersedes", first)["decision_id"]
    assert second in refusal(shared, *CLASSICAL, *name, "--supersedes", first)
    listed = shared.json("decisions", "list", *name)["decisions"]
    assert [(one["decision_id"], one["superseded_by"]) for one in listed] == [(second, ""), (first, second)]


def test_racing_decisions_for_one_portfolio_leave_one(shared):
    batch = allocation_service_pb2.BatchRebalanceRequest(requests=[request(portfolio="raced")] * 12)
    outcomes = shared.allocation.BatchRebalance(batch).results
    assert sorted(outcome.failure.reason for outcome in outcomes) == ["", *["ALREADY_DECIDED"] * 11]


def test_one_bad_account_does_not_fail_a_batch(shared):
    accounts = [request(account=Account(cash=cash)) for cash in (1e5, float("nan"), 2e5)]
    batch = allocation_service_pb2.BatchRebalanceRequest(requests=accounts, request_id="batch")
    reply = shared.allocation.BatchRebalance(batch)
    assert [outcome.failure.reason for outcome in reply.results] == ["", "INVALID_ACCOUNT", ""]
    assert reply.results[2].decision.account_value == 2e5
    assert shared.allocation.BatchRebalance(batch) == reply


def test_decisions_are_listed_in_pages(shared):
    made = {shared.allocation.Rebalance(request()).decision_id for _ in range(5)}
    seen, token = [], ""
    while True:
        page = shared.allocation.ListDecisions(
            allocation_service_pb2.ListDecisionsRequest(page_size=2, page_token=token)
        )
        seen += [decision.decision_id for decision in page.decisions]
        if not (token := page.next_page_token):
            break
    assert set(seen[:5]) == made
    assert len(set(seen)) == len(seen) == decisions(shared)


def test_a_holdings_file_becomes_an_orders_file(shared, tmp_path):
    (tmp_path / "h.csv").write_text("asset,shares\nSIM01,500\nSIM02,10\nCash,1000\n")
    (tmp_path / "q.csv").write_text("asset,price\nSIM01,20\nSIM02,100\n")
    (tmp_path / "m.json").write_text(json.dumps({"max_weight": 0.6, "cost_bps": 10}))
    files = [
        word
        for flag, name in (("--holdings", "h.csv"), ("--quotes", "q.csv"), ("--mandate", "m.json"))
        for word in (flag, tmp_path / name)
    ]
    command = ("rebalance", "--strategy", "equal-weight", "--as-of", LAST, "--confirm", "SIM01,SIM02", *files)
    reply = shared.json(*command, "--portfolio", "=fund", "--orders", tmp_path / "o.csv")
    rows = list(csv.reader((tmp_path / "o.csv").read_text().splitlines()))
    assert rows == [
        ["account", "order_id", "asset", "side", "shares", "price", "price_date"],
        ["'=fund", reply["orders"][0]["order_id"], "SIM01", "sell", "201", "20", LAST],
        ["'=fund", reply["orders"][1]["order_id"], "SIM02", "buy", "50", "100", LAST],
    ]
    assert reply["cash_after"] == pytest.approx(1000 + 4020 - 5000 - 9.02)
    assert shared.json(*command, "--open-orders", tmp_path / "o.csv")["orders"] == []

    before = decisions(shared)
    assert "cannot write" in refusal(shared, *command, "--orders", tmp_path / "missing/o.csv")
    (tmp_path / "m.json").write_text('{"max_wieght": 0.6}')
    assert "max_wieght" in refusal(shared, *command)
    assert decisions(shared) == before


def test_the_python_caller_prints_orders(shared, monkeypatch):
    monkeypatch.setenv("BALLAST_TOKEN", shared.token)
    script = Path(__file__).parents[2] / "client/python/rebalance.py"
    command = [
        sys.executable,
        script,
        shared.facts["server"],
        "--hold",
        "SIM01=0",
        "--hold",
        "SIM02=0",
        "--cash",
        "1e5",
    ]
    lines = subprocess.run([*command, "--as-of", LAST], capture_output=True, text=True, check=True).stdout.splitlines()
    assert [line.split()[1] for line in lines] == ["SIM01", "SIM02", "after:"]
    assert "FAILED_PRECONDITION" in subprocess.run(command, capture_output=True, text=True, check=False).stderr


def test_new_prices_and_models_are_served_at_once_and_old_decisions_replay(empty):
    load_simulation(empty)
    _, (address, _) = empty.spawn("server")
    models = [
        empty.train("nsrdmm-paper", "--until", "2022-12-31", "--seed", seed, steps=20)["model_id"] for seed in (1, 2)
    ]
    empty.run("models", "promote", models[0], "--force")
    empty.environment["BALLAST_TOKEN"] = empty.token
    command = (
        "--server",
        address,
        "rebalance",
        "--strategy",
        "nsrdmm-paper",
        "--assets",
        TEN,
        "--as-of",
        LAST,
        "--cash",
        1e6,
    )
    first = empty.json(*command)
    assert "exactly 10 assets and the request has 2" in refusal(empty, *command[:6], "SIM01,SIM02", "--as-of", LAST)

    (empty.home / "other.csv").write_text(empty.run("prices", "simulate", "--assets", 14, "--years", 9, "--seed", 2))
    empty.run("prices", "import", empty.home / "other.csv", "--replace")
    empty.run("models", "promote", models[1], "--force")
    second = empty.json(*command)
    assert (second["price_revision"], second["models"][0]["model_id"]) == ("2", models[1])
    assert weights(second) != weights(first)

    empty.run("prices", "rename", "SIM01", "RENAMED")
    empty.run("down")
    empty.up()
    replayed = empty.json("decisions", "replay", first["decision_id"])
    assert replayed["identical"]
    assert (weights(replayed), replayed["orders"]) == (weights(first), first["orders"])


def test_promotions_under_load_fail_no_call(empty):
    load_simulation(empty)
    ids = [
        empty.train("nsrdmm", "--until", "2022-12-31", "--seed", seed, "--promote", steps=20)["model_id"]
        for seed in (1, 2)
    ]
    _, (address, _) = empty.spawn("server")
    stubs = [empty.allocation, Client().connect(address, empty.token).allocation]
    with ThreadPoolExecutor(4) as pool:
        calls = [pool.submit(stubs[i % 2].Rebalance, request(strategy="nsrdmm")) for i in range(600)]
        for turn in range(40):
            calls[15 * turn].result()
            empty.models.PromoteModel(model_service_pb2.PromoteModelRequest(model_id=ids[turn % 2], force=True))
        assert {call.result().models[0].model_id for call in calls} == set(ids)
    assert decisions(empty) == 600


def test_health_reflection_metrics_and_logs(shared):
    assert shared.channel.unary_unary("/grpc.health.v1.Health/Check")(b"") == b"\x08\x01"
    reflect = shared.channel.stream_stream("/grpc.reflection.v1.ServerReflection/ServerReflectionInfo")
    assert b"ballast.v1.AllocationService" in next(reflect(iter([b"\x3a\x00"])))  # list_services
    symbol = b"grpc.health.v1.Health"
    assert b"HealthCheckRequest" in next(reflect(iter([b"\x22" + bytes([len(symbol)]) + symbol])))
    refusal(shared, "rebalance", "--assets", 'A"\n{')
    page = shared.metrics()
    assert 'ballast_calls_total{code="NOT_FOUND",method="Rebalance"}' in page
    events = [json.loads(line) for line in (shared.home / "logs/server.log").read_text().splitlines()]
    assert any(event.get("reason") == "UNKNOWN_ASSET" and 'A"?{' in event["message"] for event in events)
