"""Runs checks, and remembers those that passed by a digest of everything that their verdict depends on."""

import hashlib
import json
import os
import subprocess
import time
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

# A pass is an empty file, and a checkout has about 600, so this keeps the changes of many branches.
MOST_PASSES = 20_000


@dataclass
class Check:
    name: str
    # Run in the checkout's root.
    command: Sequence[str]
    # Every file that the verdict depends on, the records of the tools' versions included.
    inputs: Sequence[Path]


def package_records(environment: Path) -> list[Path]:
    """The file that conda keeps for each installed package. Its name gives the package's version and build."""
    return sorted((environment / "conda-meta").glob("*.json"))


@cache
def content_digest(file: Path, *_stamp: int) -> str:
    """The stamp makes a file that changes during a run be read again."""
    return hashlib.sha256(file.read_bytes()).hexdigest()


def digest(file: Path) -> str:
    if file.parent.name == "conda-meta":  # its contents have the environment's own path, and its name says enough
        return ""
    status = file.stat()
    return content_digest(file, status.st_ctime_ns, status.st_size)


class PassCache:
    """Keys hold no path of the checkout's own, so the clones on a machine share their passes."""

    def __init__(self, root: Path, folder: Path, most_passes: int = MOST_PASSES) -> None:
        self.root = root
        self.folder = folder
        self.most_passes = most_passes

    def key(self, check: Check) -> str:
        words = [*check.command, *(f"{file} {digest(file)}" for file in check.inputs)]
        portable = [word.replace(str(self.root), "<root>") for word in words]
        return hashlib.sha256(json.dumps(portable).encode()).hexdigest()

    def remember(self, key: str) -> None:
        (self.folder / key).touch()
        now = time.time_ns()  # finer than the file system's own clock, which cannot order uses within a tick
        os.utime(self.folder / key, ns=(now, now))

    def attempt(self, check: Check, key: str) -> bool:
        result = subprocess.run(
            check.command, cwd=self.root, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False
        )
        if result.returncode != 0:
            print(f"{check.name} failed:\n{result.stdout}", flush=True)
        elif self.key(check) == key:  # if a file was edited meanwhile, it is not known which version passed
            self.remember(key)
        return result.returncode == 0

    def run(self, checks: Iterable[Check]) -> dict[str, bool]:
        """Runs the checks that have not passed as they now stand. Returns whether each of those passed, by name."""
        self.folder.mkdir(parents=True, exist_ok=True)
        due = []
        for check in checks:
            key = self.key(check)
            if (self.folder / key).exists():
                self.remember(key)
            else:
                due.append((check, key))
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            verdicts = {check.name: pool.submit(self.attempt, check, key) for check, key in due}
        self.forget_least_recently_used()
        return {name: verdict.result() for name, verdict in verdicts.items()}

    def forget_least_recently_used(self) -> None:
        passes = sorted(self.folder.iterdir(), key=lambda file: file.stat().st_mtime_ns)
        for file in passes[: -self.most_passes]:
            file.unlink(missing_ok=True)
