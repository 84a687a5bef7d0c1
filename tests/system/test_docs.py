import re
import shutil
import subprocess

import pytest
from conftest import ROOT, TOOLS

from harness import BIN, Stack

PAGES = [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if "```sh\n" in page.read_text()]
PRELUDE = "ballast up; ballast prices simulate > prices.csv; ballast prices import prices.csv\n"


@pytest.mark.long
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_shell_blocks_run_as_written(page, tmp_path):
    """On the usual ports, so no other stack may be running. `./run test` is left out, as it is running this."""
    script = "".join(re.findall(r"```sh\n(.*?)```", page.read_text(), re.DOTALL)).replace("./run test\n", "")
    for name in ("proto", "client", "deploy", "docker"):
        shutil.copytree(ROOT / name, tmp_path / name, ignore=shutil.ignore_patterns("secrets"))
    (tmp_path / "run").write_text(f'#!/bin/sh\nexec "{ROOT}/run" "$@"\n')
    (tmp_path / "run").chmod(0o755)
    stack = Stack(tmp_path / "home", {})
    environment = {name: value for name, value in stack.environment.items() if not name.endswith("LISTEN")}
    environment["PATH"] = f"{BIN}:{ROOT}/.env/test/bin:{TOOLS}:{environment['PATH']}"
    prelude = "" if "prices simulate" in script else PRELUDE
    if page.name == "README.md":
        prelude = "ballast prices simulate --seed 2 > prices.csv\n"  # the reader's own file
    try:
        subprocess.run(["bash", "-euo", "pipefail", "-c", prelude + script], cwd=tmp_path, env=environment, check=True)
    finally:
        stack.run("down")
