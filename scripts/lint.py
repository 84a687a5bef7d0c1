"""Run by ./run lint: every formatter and linter, on whatever has changed since it last passed.

With arguments, clang-tidy checks only those files.
"""

import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from lint_cache import Check, PassCache, package_records
from tidy import project_sources, tidy_checks

ROOT = Path(__file__).resolve().parent.parent
LINTERS = ROOT / ".env/lint"
DEPLOY_TOOLS = ROOT / ".env/tools"


def files(*patterns: str) -> list[Path]:
    """Those that match one of Git's patterns, whether or not they are committed."""
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *patterns]
    names = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, text=True, check=True).stdout.split("\0")
    return sorted({ROOT / name for name in names if (ROOT / name).is_file()})


def shell(name: str, tools: Path, inputs: list[Path], *lines: str) -> Check:
    """A script that finds its programs in the environment `tools`, and gets `inputs` as its arguments."""
    script = "\n".join(['PATH="$0/bin:$PATH"', *lines])
    command = ["bash", "-euo", "pipefail", "-c", script, str(tools), *map(str, inputs)]
    return Check(name, command, [*inputs, *package_records(tools)])


def code_checks() -> Iterator[Check]:
    yield shell(
        "buf",
        LINTERS,
        files("proto"),
        "buf lint proto",
        "buf format --diff --exit-code proto",
        f"git archive {os.environ['BALLAST_RELEASE']}:proto | buf build -#format=tar -o - "
        "| buf breaking proto --against -#format=binpb",
    )
    yield shell("shellcheck", LINTERS, files("run", ".ci/run", "*.sh"), 'shellcheck --norc --external-sources "$@"')
    python = files("*.py", "*.pyi", "*pyproject.toml", "*ruff.toml", "*mypy.ini")
    yield shell("ruff", LINTERS, python, "ruff check --quiet", "ruff format --check --quiet")
    # Without PYTHONPATH, mypy's verdict does not depend on whether the API's modules have been generated.
    yield shell("mypy", LINTERS, python, "env -u PYTHONPATH mypy")
    shared = [*files("*.clang-format"), *package_records(LINTERS)]
    for file in files("*.cpp", "*.h", "*.cu", "*.cuh"):
        command = [str(LINTERS / "bin/clang-format"), "--dry-run", "--Werror", str(file)]
        yield Check(f"clang-format {file.relative_to(ROOT)}", command, [file, *shared])


def deploy_checks() -> Iterator[Check]:
    """Each part of deploy/, by its own tool's validator."""
    yield shell(
        "docker-compose",
        DEPLOY_TOOLS,
        files("deploy/compose.yml"),
        "docker-compose --file deploy/compose.yml config --quiet",
    )
    yield shell(
        "helm",
        DEPLOY_TOOLS,
        files("deploy/helm"),
        "helm lint --quiet --strict deploy/helm/ballast "
        "--set existingSecret=mine,gpuTrainer.replicas=1,clientCertificates=true",
    )
    yield shell(
        "rattler-build",
        DEPLOY_TOOLS,
        files("deploy/conda"),
        "rattler-build build --recipe deploy/conda --render-only --output-dir build/package --quiet >/dev/null",
    )
    yield shell(
        "Grafana's schema",
        DEPLOY_TOOLS,
        files("deploy/grafana/dashboards", "scripts/grafana"),
        "npm install --prefix scripts/grafana --silent --no-package-lock --ignore-scripts --no-audit --no-fund",
        "node scripts/grafana/validate.mjs deploy/grafana/dashboards/*.json",
    )


def run(passes: PassCache, checks: list[Check]) -> int:
    """Returns how many had to run, or exits if any failed."""
    verdicts = passes.run(checks)
    if failed := [name for name, passed in verdicts.items() if not passed]:
        sys.exit(f"Failed: {', '.join(failed)}.")
    return len(verdicts)


def main() -> None:
    sources = project_sources(ROOT)
    if wanted := {Path(name).resolve() for name in sys.argv[1:]}:
        sources = [source for source in sources if source.file in wanted]
        if unknown := wanted - {source.file for source in sources}:
            sys.exit(f"The build has no source file {min(unknown)}.")
    passes = PassCache(ROOT, Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "ballast/lint")
    quick = [*code_checks(), *deploy_checks()]
    ran = run(passes, quick) + run(passes, tidy_checks(ROOT, sources, LINTERS))
    unchanged = len(quick) + len(sources) - ran
    print(f"The linters found nothing: {ran} checks ran, and {unchanged} had passed before.", file=sys.stderr)


if __name__ == "__main__":
    main()
