"""An orders file is sent to a broker, so it is never stale, lost, made twice or taken for another's."""

import select
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from conftest import LAST, refusal

from ballast.v1.rebalance_pb2 import RebalanceRequest, RebalanceResponse
from harness import BIN, wait_until

DECIDE = ("rebalance", "--as-of", LAST, "--target", "model.csv", "--quotes", "quotes.csv", "--confirm", "SIM01,SIM02")
BUY = (*DECIDE, "--cash", 100_000)
BACKTEST = ("backtest", "--strategy", "hrp", "--from", "2023-01-01", "--to", LAST)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("quotes.csv").write_text("asset,price\nSIM01,100\nSIM02,100\n")
    Path("model.csv").write_text("asset,weight\nSIM01,60%\nSIM02,40%\n")


def decisions(stack):
    return stack.sql("SELECT count(*) FROM decisions")[0][0]


def trades(path):
    return [line.split(",")[2:5] for line in Path(path).read_text().splitlines()[1:]]


def test_a_retry_of_a_superseded_decision_says_so_and_writes_no_orders(stack):
    command = (*BUY, "--portfolio", "replaced", "--request-id", "monday")
    first = stack.json(*command, "--orders", "first.csv")
    assert stack.json(*command, "--orders", "again.csv") == first
    assert Path("again.csv").read_bytes() == Path("first.csv").read_bytes()

    replace = (*DECIDE, "--cash", 50_000, "--portfolio", "replaced", "--supersedes", first["decision_id"])
    second = stack.json(*replace, "--orders", "orders.csv")["decision_id"]
    for retry in (command, ("--json", *command), ("decisions", "show", first["decision_id"])):
        for path in ("orders.csv", "new.csv"):
            assert f"superseded by {second}" in refusal(stack, *retry, "--orders", path)
    assert f"superseded by {second}" in refusal(stack, *command)
    assert trades("orders.csv") == [["SIM01", "buy", "300"], ["SIM02", "buy", "200"]]
    assert not list(Path().glob("new.csv*"))
    assert stack.json("decisions", "show", first["decision_id"])["reply"] == first


def test_the_apis_retry_is_the_first_answer_with_its_successor(stack):
    fields = {"as_of": LAST, "target": {"SIM01": 0.9}, "target_cash": 0.1, "portfolio": "api"}
    first = stack.allocation.Rebalance(RebalanceRequest(**fields, request_id="api"))
    assert first.positions[0].weight == pytest.approx(0.9)
    first.superseded_by = stack.allocation.Rebalance(
        RebalanceRequest(**fields, supersedes=first.decision_id)
    ).decision_id
    assert stack.allocation.Rebalance(RebalanceRequest(**fields, request_id="api")) == first


@pytest.mark.parametrize(
    ("holdings", "options", "label"),
    [
        ("asset,shares\nSIM01,1000\n", (), ""),
        ("asset,shares\nSIM01,1000\n", ("--portfolio", "trust"), "trust"),
        ("asset,shares\nSIM01,1000\n", ("--account", "Z9"), "Z9"),
        ("account,asset,shares\nZ1,SIM01,1000\n", ("--portfolio", "estate"), "Z1"),
        ("account,asset,shares\nZ1,SIM01,5\nZ2,SIM01,1000\n", ("--account", "Z2"), "Z2"),
    ],
)
def test_a_stored_decision_writes_the_same_bytes_again(stack, holdings, options, label):
    Path("holdings.csv").write_text(holdings)
    reply = stack.json(*DECIDE, "--holdings", "holdings.csv", *options, "--orders", "first.csv")
    sale, purchase = (order["order_id"] for order in reply["orders"])
    assert Path("first.csv").read_text() == (
        "account,order_id,asset,side,shares,price,price_date\n"
        f"{label},{sale},SIM01,sell,400,100,{LAST}\n{label},{purchase},SIM02,buy,400,100,{LAST}\n"
    )
    stack.run("decisions", "show", reply["decision_id"], "--orders", "again.csv")
    assert Path("again.csv").read_bytes() == Path("first.csv").read_bytes()


REBALANCE_INPUTS = "target benchmark mandate holdings open-orders quotes lots covariance expected-returns views"


@pytest.mark.parametrize(
    ("command", "inputs", "outputs"),
    [
        (("rebalance",), REBALANCE_INPUTS, "orders"),
        (BACKTEST, "portfolios mandate", "report returns weights"),
        (("decisions", "show", "any"), "token-file ca-file cert-file key-file", "orders"),
    ],
)
def test_no_command_overwrites_one_of_its_inputs(stack, command, inputs, outputs):
    before = Path("model.csv").read_bytes()
    for read in inputs.split():
        for written in outputs.split():
            message = refusal(stack, *command, f"--{read}", "model.csv", f"--{written}", "model.csv")
            assert f"--{written} would overwrite model.csv, which --{read} names" in message
    assert Path("model.csv").read_bytes() == before


def test_an_input_is_recognised_through_links_and_other_spellings(stack, tmp_path):
    Path("folder").mkdir()
    Path("here").symlink_to(".")
    Path("soft.csv").symlink_to("model.csv")
    Path("hard.csv").hardlink_to("model.csv")
    before = decisions(stack)
    for path in (
        "./model.csv",
        "folder/../model.csv",
        "here/model.csv",
        tmp_path / "model.csv",
        "soft.csv",
        "hard.csv",
    ):
        assert "would overwrite" in refusal(stack, *BUY, "--orders", path)
        assert "would overwrite" in refusal(stack, "rebalance", "--target", path, "--orders", "model.csv")
    assert decisions(stack) == before
    assert "would overwrite" in refusal(stack, *BACKTEST, "--returns", "out.csv", "--weights", "here/out.csv")
    Path("ballast-demo-orders.csv").symlink_to("model.csv")
    assert "would overwrite" in refusal(stack, "demo", "model.csv")


def test_a_preview_replaces_only_another_previews_file(stack):
    stack.run(*BUY, "--preview", "--orders", "orders.csv")
    stack.run(*DECIDE, "--cash", 1000, "--preview", "--orders", "orders.csv")
    assert trades("orders.csv") == [["SIM01", "buy", "6"], ["SIM02", "buy", "4"]]
    stack.run(*BUY, "--orders", "orders.csv")
    assert trades("orders.csv") == [["SIM01", "buy", "600"], ["SIM02", "buy", "400"]]
    stack.run(*BUY, "--open-orders", "orders.csv", "--orders", "none.csv")
    assert trades("none.csv") == []
    for path in map(Path, ("orders.csv", "none.csv")):
        real = path.read_bytes()
        assert "a preview replaces only" in refusal(stack, *DECIDE, "--cash", 1000, "--preview", "--orders", path)
        assert path.read_bytes() == real


def test_a_decision_replaces_only_its_own_accounts_orders(stack):
    stack.run(*BUY, "--orders", "orders.csv")  # It names no account, so any may replace it.
    stack.run(*BUY, "--portfolio", "=ours", "--orders", "orders.csv")
    theirs = stack.json(*BUY, "--portfolio", "theirs")["decision_id"]
    Path("copy.csv").write_text(Path("model.csv").read_text())
    Path("binary.csv").write_bytes(b'"\xff\x00')
    before = decisions(stack)
    for name, cause in (
        ("orders.csv", "has the orders of another account, '=ours'"),
        ("copy.csv", "exists and is not an orders file"),
        ("binary.csv", "exists and is not an orders file"),
    ):
        contents = Path(name).read_bytes()
        for command in ((*BUY, "--portfolio", "z"), (*BUY, "--account", "Z1"), BUY, ("decisions", "show", theirs)):
            assert f"{name} {cause}" in refusal(stack, *command, "--orders", name)
        assert Path(name).read_bytes() == contents
    assert decisions(stack) == before

    Path("empty.csv").touch()
    for name in ("orders.csv", "empty.csv"):
        stack.run(*DECIDE, "--cash", 1000, "--account", "=ours", "--orders", name)
        assert trades(name) == [["SIM01", "buy", "6"], ["SIM02", "buy", "4"]]


def test_a_previews_file_is_pointed_out_as_open_orders(stack):
    for options, is_preview in ((("--preview",), True), ((), False)):
        stack.run(*BUY, *options, "--orders", "orders.csv")
        result = stack.attempt(*BUY, "--preview", "--open-orders", "orders.csv")
        assert "No orders." in result.stdout
        assert ("orders.csv: these orders have no ids, so they are a preview's" in result.stderr) == is_preview


def test_another_portfolios_file_is_refused_as_open_orders(stack):
    stack.run(*BUY, "--portfolio", "#1", "--orders", "orders.csv")
    again = (*BUY, "--preview", "--open-orders", "orders.csv")
    assert stack.json(*again, "--portfolio", "#1")["orders"] == []
    assert "has the orders of '#1', not of '#2'" in refusal(stack, *again, "--portfolio", "#2")
    assert "has the orders of '#1', not of 'Z1'" in refusal(stack, *again, "--account", "Z1")


def test_the_file_is_written_before_anything_is_printed(stack):
    assert stack.run(*BUY, "--orders", "/dev/stdout").startswith("account,order_id,")

    # The reply is longer than any buffer, and its reader has gone, so printing it ends the program.
    many = [f"ASSET{number}" for number in range(200)]
    Path("model.csv").write_text("".join(f"{asset},0.5%\n" for asset in many))
    Path("quotes.csv").write_text("".join(f"{asset},100\n" for asset in many))
    command = [BIN / "ballast", "--json", *map(str, BUY), "--orders", "orders.csv"]
    with subprocess.Popen(command, env=stack.environment, stdout=subprocess.PIPE) as process:
        process.stdout.close()
    assert process.returncode != 0
    assert trades("orders.csv") == [[asset, "buy", "5"] for asset in sorted(many)]


def test_a_file_that_cannot_be_written_leaves_a_way_to_the_orders(stack):
    command = refusal(stack, *BUY, "--orders", "/dev/full").split("`")[1].split()
    stack.run(*command[1:-1], "orders.csv")
    assert trades("orders.csv") == [["SIM01", "buy", "600"], ["SIM02", "buy", "400"]]


def relay(listener, stack, lose_reply_to=None):
    """Carries one connection to the server. Once `lose_reply_to` has been sent and decided, it hangs up instead."""
    before = decisions(stack)
    host, port = stack.facts["server"].split(":")
    with listener.accept()[0] as caller, socket.create_connection((host, int(port))) as server:
        sent = b""
        while not (lose_reply_to and lose_reply_to in sent):
            source = select.select([caller, server], [], [])[0][0]
            try:
                if not (data := source.recv(65536)):
                    return
                (server if source is caller else caller).sendall(data)
            except ConnectionError:  # A caller that exits with bytes unread resets the connection.
                return
            sent += data if source is caller else b""
        wait_until(lambda: decisions(stack) > before)


def test_the_command_retries_with_its_own_request_id_and_decides_once(stack):
    before = decisions(stack)
    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor(1) as pool:
        listener.settimeout(60)
        server = ("--server", f"127.0.0.1:{listener.getsockname()[1]}", "--token-file", stack.home / "run/token")
        call = pool.submit(stack.json, *server, *BUY, "--portfolio", "patient", "--orders", "orders.csv")
        listener.accept()[0].close()
        relay(listener, stack, lose_reply_to=b"patient")
        relay(listener, stack)
        reply = call.result()
    assert decisions(stack) == before + 1
    assert stack.json("decisions", "show", reply["decision_id"])["reply"] == reply
    assert trades("orders.csv") == [["SIM01", "buy", "600"], ["SIM02", "buy", "400"]]
    assert stack.json(*BUY)["decision_id"] != stack.json(*BUY)["decision_id"]


def test_when_the_server_stays_away_the_command_gives_its_request_id(stack):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        message = refusal(stack, "--server", f"127.0.0.1:{unanswered.getsockname()[1]}", *BUY, "--orders", "orders.csv")
    assert not list(Path().glob("orders.csv*"))
    same_id = message.split()[-2:]
    assert same_id[0] == "--request-id"
    assert stack.json(*BUY, *same_id) == stack.json(*BUY, *same_id)


def test_a_replay_that_differs_fails_only_on_the_same_build(stack):
    decision = stack.json(*BUY)["decision_id"]
    assert "Identical" in stack.run("decisions", "replay", decision)
    reply = RebalanceResponse.FromString(stack.sql("SELECT reply FROM decisions WHERE id = %s", decision)[0][0])
    reply.orders[0].shares += 1
    stack.sql("UPDATE decisions SET reply = %s WHERE id = %s", reply.SerializeToString(), decision)
    for form in ((), ("--json",)):
        result = stack.attempt(*form, "decisions", "replay", decision)
        assert result.returncode == 1
        assert "the same build" in result.stderr
    stack.sql("UPDATE decisions SET build = 'another' WHERE id = %s", decision)
    assert "Not identical: the orders differ" in stack.run("decisions", "replay", decision)


def test_an_output_that_is_a_link_is_written_through_it(shared, tmp_path):
    (tmp_path / "real.csv").touch()
    (tmp_path / "link.csv").symlink_to("real.csv")
    request = ("--strategy", "equal-weight", "--assets", "SIM01,SIM02", "--as-of", "2023-12-29", "--cash", 100000)
    shared.run("rebalance", *request, "--orders", tmp_path / "link.csv")
    assert (tmp_path / "link.csv").is_symlink()
    assert (tmp_path / "real.csv").read_text().count(",buy,") == 2
