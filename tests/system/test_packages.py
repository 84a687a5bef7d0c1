"""Each way of installing Ballast gives programs that work without the checkout."""

import json
import os
import shutil
import subprocess

import pytest
from conftest import LAST, ROOT, TEN, TOOLS


def import_train_and_rebalance(program, folder):
    environment = {"HOME": str(folder), "PATH": os.environ["PATH"].replace(f"{ROOT}/.env/build/bin:", "")}
    environment |= {name: "127.0.0.1:0" for name in ("BALLAST_LISTEN", "BALLAST_METRICS_LISTEN")}
    environment |= {name: value for name, value in os.environ.items() if name.startswith(("MAMBA", "CONDA"))}

    def run(*arguments):
        return subprocess.run(
            [*program, *arguments], cwd=folder, env=environment, stdout=subprocess.PIPE, check=True
        ).stdout

    try:
        run("up")
        (folder / "prices.csv").write_bytes(run("prices", "simulate", "--assets", "14", "--years", "9"))
        run("prices", "import", "prices.csv")
        run("train", "--set", "steps=20", "--promote", "--wait")
        assert (
            len(json.loads(run("--json", "rebalance", "--assets", TEN, "--as-of", LAST, "--cash", "1e6"))["orders"])
            == 10
        )
        for name in ("server", "trainer", "postgres"):
            pid = (folder / f".local/share/ballast/run/{name}.pid").read_text().split()[0]
            with open(f"/proc/{pid}/maps") as loaded:
                assert f" {ROOT}/" not in loaded.read(), f"the {name} uses the checkout"
    finally:
        run("down")


def test_the_installed_programs(tmp_path):
    subprocess.run([ROOT / "run", "install", tmp_path / "prefix"], check=True)
    import_train_and_rebalance([tmp_path / "prefix/bin/ballast"], tmp_path)
    shutil.rmtree(tmp_path / "prefix")


@pytest.mark.long
def test_a_clone(tmp_path):
    subprocess.run(["git", "clone", "--quiet", ROOT.as_uri(), tmp_path / "clone"], check=True)
    subprocess.run([tmp_path / "clone/run", "ballast", "demo", "--help"], check=True)  # builds, with this user's caches
    import_train_and_rebalance([tmp_path / "clone/run", "ballast"], tmp_path)
    shutil.rmtree(tmp_path / "clone")


@pytest.mark.long
def test_the_conda_package_in_an_empty_environment(tmp_path):
    channel = tmp_path / "channel"
    subprocess.run(
        [TOOLS / "rattler-build", "build", "--recipe", ROOT / "deploy/conda", "--output-dir", channel], check=True
    )
    installer = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))))
    channels = ["--override-channels", "--channel", channel.as_uri(), "--channel", "conda-forge"]
    subprocess.run(
        [installer, "create", "--yes", "--quiet", "--prefix", tmp_path / "prefix", *channels, "ballast"], check=True
    )
    shutil.rmtree(channel)
    import_train_and_rebalance([tmp_path / "prefix/bin/ballast"], tmp_path)
    shutil.rmtree(tmp_path / "prefix")
