"""The command line lists the same settings that the server accepts and fills in."""

import json
import re
import subprocess

from conftest import LAST, TEN, load_simulation, refusal

from harness import BIN

ALGORITHMS = ["nsrdmm", "nsrdmm-paper", "ddpg", "sac", "reinforce", "actor-critic", "dqn", "q-learning", "emv"]


def without_a_server(home, *arguments):
    return subprocess.check_output([BIN / "ballast", *arguments], env={"BALLAST_HOME": str(home)}, text=True)


def listed_defaults(text):
    """{name: {key: default}}, from the text that the command line prints."""
    blocks = re.findall(r"^([a-z-]+)(?: \(the default\))?: .*\n((?:  .*\n)+)", text, re.MULTILINE)
    return {name: dict(re.findall(r"^  (\w+)=(\S*)", lines, re.MULTILINE)) for name, lines in blocks}


def test_strategies_are_listed_with_defaults_ranges_and_help_without_a_server(tmp_path):
    text = without_a_server(tmp_path, "strategies")
    assert "\nnsrdmm (the default): " in text
    assert re.search(r"\n  confidence=0.95 +The share of .*\n +\(a number from 0.5 to 0.999\)\n", text)
    assert "  target_volatility (unset) " in text
    assert "(any text; only with risk=nsrdmm)" in text

    strategies = json.loads(without_a_server(tmp_path, "--json", "strategies"))["strategies"]
    assert listed_defaults(text) == {
        one["name"]: {setting["key"]: setting["default"] for setting in one["settings"] if "default" in setting}
        for one in strategies
    }
    assert {"equal-weight", "max-sharpe", *ALGORITHMS} <= {one["name"] for one in strategies}
    assert all(setting["help"] and setting["range"] for one in strategies for setting in one["settings"])
    assert list(listed_defaults(without_a_server(tmp_path, "strategies", "HRP"))) == ["hrp"]


def test_a_strategys_listed_defaults_are_those_of_its_decision(shared):
    (listed,) = shared.json("strategies", "mean-variance")["strategies"]
    defaults = {one["key"]: one["default"] for one in listed["settings"] if "default" in one and "only_with" not in one}
    decision = shared.json("rebalance", "--assets", TEN, "--as-of", LAST, "--strategy", "mean-variance")
    assert decision["strategy"] == "mean-variance:" + ",".join(f"{key}={defaults[key]}" for key in sorted(defaults))
    assert "there is no strategy 'kelly'; choose from equal-weight" in refusal(shared, "strategies", "kelly")


def test_the_help_of_train_lists_the_defaults_that_each_algorithm_is_trained_with(empty, tmp_path):
    text = without_a_server(tmp_path, "train", "--help")
    assert re.search(r"\n  steps=600 +Gradient steps\n +\(a whole number from 10 to 200000\)\n", text)
    listed = listed_defaults(text)
    assert list(listed) == ALGORITHMS
    load_simulation(empty)
    for algorithm in ("reinforce", "q-learning", "emv"):
        assert empty.train(algorithm, steps=10)["settings"] == listed[algorithm] | {"steps": "10"}
