import getpass
import hashlib
import json
import os
import stat
import subprocess
import urllib.error
import urllib.request

import grpc
import pytest
from conftest import LAST, ROOT, TEN, TOOLS, code_of, every_call, invoke, load_simulation, refusal, simple

from ballast.v1.operations_service_pb2 import ROLE_READ, CreateTokenRequest
from harness import Client

# A new call must be added to one of these, or the walk fails.
NEEDS = {
    "read": "GetBenchmarkAllocations GetDecision ListDecisions ReplayDecision GetPerformance GetRegimeHistory "
    "SimulateScenarios GetJob ListJobs WatchJob ListModels GetModel GetPrices ListAssets ListRevisions GetStatus",
    "allocate": "Rebalance BatchRebalance",
    "operate": "StartTraining StartTuning StartBacktest CancelJob PromoteModel RollBackModel ImportPrices "
    "ResolvePriceAlert UpdateAssets RenameAsset UndoRevision CreateToken ListTokens RevokeToken",
}


def create(stack, name, role):
    return stack.json("tokens", "create", name, "--role", role)


def test_every_call_refuses_no_token_a_revoked_one_and_each_lower_role(empty):
    _, (other_server, _) = empty.spawn("server")
    tokens = {role: create(empty, role, role)["secret"] for role in NEEDS}
    revoked = create(empty, "gone", "operate")
    Client().connect(other_server, revoked["secret"]).operations.CreateToken(
        CreateTokenRequest(name="x", role=ROLE_READ)
    )
    empty.run("tokens", "revoke", revoked["token_id"])
    strangers = [Client().connect(other_server, token) for token in ("", revoked["secret"], "made-up")]
    members = [Client().connect(other_server, token) for token in tokens.values()]

    ranks = {name: rank for rank, names in enumerate(NEEDS.values()) for name in names.split()}
    assert {method.name for method in every_call()} == set(ranks)
    for method in every_call():
        for stranger in strangers:
            assert code_of(invoke, stranger.channel, method, b"") == "UNAUTHENTICATED", method.name
        for rank, member in enumerate(members):
            code = code_of(invoke, member.channel, method, b"")
            assert code != "UNAUTHENTICATED"
            assert (code == "PERMISSION_DENIED") == (rank < ranks[method.name]), (method.name, rank, code)


def test_a_token_is_stored_hashed_never_logged_and_names_its_caller(empty):
    request = CreateTokenRequest(name="ops", role=ROLE_READ, request_id="once")
    first, again = (empty.operations.CreateToken(request) for _ in range(2))
    assert (again.token_id, again.secret) == (first.token_id, "")
    secret = create(empty, "desk 'a'", "operate")["secret"]
    empty.environment["BALLAST_TOKEN"] = secret
    load_simulation(empty)
    empty.train("nsrdmm", "--until", "2022-12-31", "--promote", steps=20)
    empty.run("rebalance", "--assets", TEN, "--as-of", LAST)
    assert "number" in refusal(empty, "tokens", "revoke", secret)
    for table in ("decisions", "revisions", "promotions", "jobs"):
        assert empty.sql(f"SELECT caller FROM {table}") == [("desk 'a'",)]

    assert empty.sql("SELECT name FROM tokens WHERE digest = %s", hashlib.sha256(secret.encode()).digest())
    dump = subprocess.run([ROOT / ".env/build/bin/pg_dump", empty.database_url], capture_output=True, check=True).stdout
    written = dump + b"".join(log.read_bytes() for log in (empty.home / "logs").iterdir())
    for token in (secret, first.secret, empty.token):
        assert token.encode() not in written
        assert token.encode().hex().encode() not in written


def test_the_last_operator_cannot_be_revoked_and_request_ids_belong_to_their_caller(empty):
    assert [token["name"] for token in empty.json("tokens", "list")["tokens"]] == [getpass.getuser()]
    assert "only one" in refusal(empty, "tokens", "revoke", 1)
    load_simulation(empty)
    ids = [
        Client()
        .connect(empty.facts["server"], create(empty, name, "allocate")["secret"])
        .allocation.Rebalance(simple(request_id="january"))
        .decision_id
        for name in ("a", "a", "b")
    ]
    assert ids[0] == ids[1] != ids[2]


def test_the_local_stack_is_closed_to_other_users(shared):
    for folder in ("run", "logs", "postgres"):
        assert stat.S_IMODE((shared.home / folder).stat().st_mode) == 0o700
    assert shared.sql("SHOW listen_addresses") == [("",)]
    with pytest.raises(urllib.error.HTTPError, match="401"):
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(shared.facts["metrics"])
    with open(f"/proc/{shared.pid('server')}/cmdline") as arguments:
        assert shared.token not in arguments.read()
    # Nor does the client hand this stack's token to another server.
    _, (other_server, _) = shared.spawn("server")
    assert "no token" in refusal(shared, "--server", other_server, "status")


def test_the_server_does_not_start_beyond_loopback_without_tls_or_anywhere_without_a_token(empty):
    with pytest.raises(RuntimeError, match="loopback only"):
        empty.spawn("server", "--listen", "0.0.0.0:0")
    (empty.home / "short").write_text("hunter2")
    with pytest.raises(RuntimeError, match="32 or more"):
        empty.spawn("server", "--admin-token-file", empty.home / "short")
    empty.sql("UPDATE tokens SET revoked_at = now()")
    with pytest.raises(RuntimeError, match="needs a token"):
        empty.spawn("server", "--admin-token-file", empty.home / "run/token")


def test_tls_with_and_without_client_certificates(empty, tmp_path):
    for name in ("server", "client", "stranger"):
        environment = os.environ | {"PATH": f"{TOOLS}:{os.environ['PATH']}"}
        subprocess.run([ROOT / "deploy/make-secrets.sh", tmp_path / name], env=environment, check=True)
    tls = ("--tls-cert-file", tmp_path / "server/tls.crt", "--tls-key-file", tmp_path / "server/tls.key")
    _, (plain, _, health) = empty.spawn("server", *tls, "--health-listen", "127.0.0.1:0")
    _, (mutual, _) = empty.spawn("server", *tls, "--client-ca-file", tmp_path / "client/tls.crt")
    assert Client().connect(health, "").ready()
    assert code_of(Client().connect(health, empty.token).allocation.Rebalance, simple()) == "UNIMPLEMENTED"

    def status(address, trusted="server", holder=None):
        options = ["--server", address, "--token-file", empty.home / "run/token"]
        options += ["--ca-file", tmp_path / trusted / "tls.crt"] if trusted else []
        options += (
            ["--cert-file", tmp_path / holder / "tls.crt", "--key-file", tmp_path / holder / "tls.key"]
            if holder
            else []
        )
        return *options, "status"

    trust = grpc.ssl_channel_credentials((tmp_path / "server/tls.crt").read_bytes())
    stranger = grpc.secure_channel(plain, trust, [("grpc.enable_http_proxy", 0)])
    assert stranger.unary_unary("/grpc.health.v1.Health/Check")(b"") == b"\x08\x01"
    for method in every_call():  # bytes that are no message would be INTERNAL, had they been read
        assert code_of(invoke, stranger, method, b"\xff") == "UNAUTHENTICATED"
    assert "no model" in empty.run(*status(plain))
    assert "no model" in empty.run(*status(mutual, holder="client"))
    for refused in (status(plain, None), status(plain, "stranger"), status(mutual), status(mutual, holder="stranger")):
        assert "TLS" in refusal(empty, *refused)


def test_grpcurl_works_by_reflection(shared):
    body = json.dumps({"assets": ["SIM01", "SIM02"], "as_of": LAST, "preview": True})
    command = [
        TOOLS / "grpcurl",
        "-plaintext",
        "-expand-headers",
        "-H",
        "authorization: Bearer ${BALLAST_TOKEN}",
        "-d",
        body,
    ]
    reply = subprocess.run(
        [*command, shared.facts["server"], "ballast.v1.AllocationService/Rebalance"],
        env={"BALLAST_TOKEN": shared.token},
        capture_output=True,
        check=True,
    )
    assert sum(position["weight"] for position in json.loads(reply.stdout)["positions"]) == pytest.approx(1)
