"""Every call, with sound requests spoilt at random. `./run check` runs this under ASan and UBSan."""

import math
import random
from collections import Counter

import grpc
from conftest import LAST, TEN, every_call, invoke, load_simulation, simple
from google.protobuf.descriptor import FieldDescriptor as Field
from google.protobuf.message_factory import GetMessageClass

from harness import EFFORT, running, wait_until

ASSETS = TEN.split(",")[:4]
NUMBERS = [math.nan, math.inf, -math.inf, 0, -0.0, 5e-324, 1e-12, 0.3, 1, -1, 1e12, 1.7e308, -1.7e308]
WHOLES = [0, 1, 2, 7, -1, 2**31 - 1, -(2**31)]
TEXTS = [
    *(
        "",
        " ",
        "\0",
        "a\0b",
        "'; DROP TABLE jobs; --",
        "%s{}",
        "é" * 200,
        "x" * 100_000,
        "9" * 30,
        "1",
        "0",
        "-1",
        "1:1",
    ),
    *("SIM01", "SIM02", "p", "nan", "1e308", "steps", "0000-00-00", "1800-01-01", "2199-12-31", "2023-06-30"),
    *("emv", "nsrdmm", "min-cvar", "max-sharpe", "hrp:risk=sample", "mean-variance:target_return=1", "nsrdmm:model=99"),
]


def sound_requests(decision):
    training = {"algorithm": "q-learning", "settings": {"steps": "10", "prefill": "10"}, "until": "2022-12-31"}
    rebalance = {
        "assets": ASSETS,
        "as_of": LAST,
        "strategy": "mean-variance",
        "mandate": {
            "max_weight": 0.6,
            "cost_bps": 5,
            "groups": [{"name": "g", "assets": ASSETS[:2], "max_weight": 0.7}],
        },
        "account": {"cash": 1e5, "holdings": [{"asset": "SIM01", "shares": 10}]},
        "beliefs": {"views": [{"weights": {"SIM01": 1}, "annual_return": 0.05}]},
    }
    goal = {
        "assets": ASSETS,
        "as_of": LAST,
        "strategy": "emv",
        "goal": {"start_date": "2023-06-30", "start_wealth": 1, "wealth": 1},
    }
    own = {
        "assets": ASSETS[:2],
        "as_of": LAST,
        "strategy": "max-sharpe",
        "held_weights": {"SIM01": 1},
        "beliefs": {"covariance_assets": ASSETS[:2], "covariance": [0.04, 0, 0, 0.09]},
    }
    return {
        "Rebalance": [rebalance, rebalance, goal, own],
        "BatchRebalance": [{"requests": [rebalance, goal]}],
        "GetBenchmarkAllocations": [{"assets": ASSETS, "as_of": LAST}],
        "GetDecision": [{"decision_id": decision}],
        "ReplayDecision": [{"decision_id": decision}],
        "GetPerformance": [{"portfolio": "p"}],
        "GetRegimeHistory": [{"assets": ASSETS, "from_date": "2023-06-01"}],
        "SimulateScenarios": [{"weights": {"SIM01": 1}, "as_of": LAST, "paths": 100}],
        "StartTraining": [training],
        "StartTuning": [{"training": training, "trials": 2, "ranges": [{"key": "discount", "min": 0, "max": 0.9}]}],
        "StartBacktest": [
            {"strategies": ["hrp"], "portfolios": [{"assets": ASSETS}], "from_date": "2023-06-01", "to_date": LAST}
        ],
        "GetJob": [{"job_id": "1"}],
        "WatchJob": [{"job_id": "1"}],
        "CancelJob": [{"job_id": "1"}],
        "GetModel": [{"model": "1"}],
        "PromoteModel": [{"model_id": "1"}],
        "ImportPrices": [
            {
                "series": [{"asset": "N", "epoch_days": [19000, 19001, 19002], "adjusted_closes": [1, 2, 3]}],
                "last": True,
            }
        ],
        "GetPrices": [{"assets": ASSETS}],
        "ResolvePriceAlert": [{"asset": "SIM14"}],
        "UpdateAssets": [{"assets": ["SIM13"], "multiplier": 1}],
        "RenameAsset": [{"asset": "SIM14", "new_name": "M"}],
        "CreateToken": [{"name": "n", "role": 1}],
    }


def value_for(field, draw):
    if field.type == Field.TYPE_STRING:
        return draw.choice(TEXTS)
    if field.type == Field.TYPE_DOUBLE:
        return draw.choice(NUMBERS)
    if field.type == Field.TYPE_BOOL:
        return draw.random() < 0.5
    if field.type == Field.TYPE_UINT64:
        return draw.choice([0, 2**64 - 1])
    return draw.choice(WHOLES + [2**63 - 1, -(2**63)] * (field.type == Field.TYPE_INT64))


def spoil(message, draw):
    """Changes one field, at any depth, and more often one that is set."""
    fields = list(message.DESCRIPTOR.fields) + 2 * [field for field, _ in message.ListFields()]
    if not fields:
        return
    field = draw.choice(fields)
    held = getattr(message, field.name)
    if draw.random() < 0.1:
        message.ClearField(field.name)
    elif field.message_type and field.message_type.GetOptions().map_entry:
        key, value = field.message_type.fields
        held[draw.choice([*sorted(held), "SIM01", value_for(key, draw)])] = value_for(value, draw)
    elif field.message_type:
        spoil((draw.choice(held) if held else held.add()) if field.is_repeated else held, draw)
    elif not field.is_repeated:
        setattr(message, field.name, value_for(field, draw))
    elif held and draw.random() < 0.7:
        held[draw.randrange(len(held))] = value_for(field, draw)
    else:
        value = value_for(field, draw)
        held.extend([value] * draw.choice([1, 1 if len(str(value)) > 999 else 30_000]))


def test_every_call_survives_malformed_requests():
    with running() as stack:
        load_simulation(stack)
        for algorithm in ("nsrdmm", "emv"):
            stack.run(
                "models", "promote", stack.train(algorithm, "--until", "2022-12-31", steps=10)["model_id"], "--force"
            )
        sound = sound_requests(stack.allocation.Rebalance(simple(as_of="2023-01-31", portfolio="p")).decision_id)
        outcomes = Counter()
        faults = []
        # Undoing and renaming come last, as they may take away the prices that the others need.
        for method in sorted(every_call(), key=lambda one: one.name in ("UndoRevision", "UpdateAssets", "RenameAsset")):
            draw = random.Random(method.name)
            for _ in range(EFFORT * (1500 if method.name == "Rebalance" else 80)):
                request = GetMessageClass(method.input_type)(**draw.choice(sound.get(method.name, [{}])))
                for _ in range(draw.randint(1, 3)):
                    spoil(request, draw)
                body = request.SerializeToString()
                try:
                    reply = invoke(stack.channel, method, body)
                    outcomes["OK"] += 1
                    if method.name.endswith("Rebalance"):
                        text = str(GetMessageClass(method.output_type).FromString(reply))
                        assert not any(word in text for word in (": nan", "inf\n", "code: 13")), (request, text)
                except grpc.RpcError as error:
                    outcomes[error.code().name] += 1
                    if error.code().name in ("INTERNAL", "UNKNOWN", "UNAVAILABLE", "DATA_LOSS", "DEADLINE_EXCEEDED"):
                        faults.append((method.name, error.details()[:300], str(request)[:600]))
        print(f"\n{dict(outcomes)}")
        assert not faults, (faults[:8], (stack.home / "logs/server.log").read_text()[-3000:])
        assert outcomes["OK"] > outcomes.total() / 10, "too few requests got past the first checks"

        # The jobs that were accepted must end well or be refused. Those that a lost setting made long are cancelled.
        def settled():
            for (job,) in stack.sql("SELECT id FROM jobs WHERE state = 'running' AND kind = 'train' AND steps > 100"):
                stack.run("jobs", "cancel", job)
            return not stack.sql("SELECT 1 FROM jobs WHERE ended_at IS NULL")

        wait_until(settled, 900)
        assert not stack.sql("SELECT result FROM jobs WHERE lapses > 0 OR position('INTERNAL' IN result) > 0")
        stack.run("down")
        for log in ("server", "trainer"):
            text = (stack.home / f"logs/{log}.log").read_text()
            assert "Sanitizer" not in text and "runtime error" not in text, text[-3000:]
