"""Runs clang-tidy, with the compiler's warnings, on the project's sources, or on those named."""

import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build/release"
TOOLCHAIN = ROOT / ".env/build"
CUDA_HEADERS = ROOT / ".env/lint/targets/x86_64-linux/include"
GCC_ONLY = ("-fvect-cost-model", "-Wno-maybe-uninitialized", "-Wshadow=local", "-Wno-shadow", "-Winvalid-pch", "-fpch")


def flags(command: str) -> list[str]:
    """The build's flags as Clang takes them: without the output, GCC's own, or GCC's precompiled header."""
    kept = []
    words = iter(shlex.split(command)[1:])
    for word in words:
        if word in ("-o", "-c", "-include"):
            next(words)
        elif not word.startswith(GCC_ONLY):
            kept.append(word)
    (gcc,) = TOOLCHAIN.glob("lib/gcc/*/*")
    target = gcc.parent.name
    includes = (gcc / "include/c++", gcc / "include/c++" / target, TOOLCHAIN / "include")
    system = [f"--sysroot={TOOLCHAIN / target / 'sysroot'}", "-nostdinc++", *(f"-isystem{path}" for path in includes)]
    # One instruction set is enough to check a kernel that is compiled for several.
    return [*kept, *system, "-Wno-shadow", "-Wno-missing-designated-field-initializers", "-DHWY_COMPILE_ONLY_STATIC"]


def check(entry: dict[str, str]) -> bool:
    command = ["clang-tidy", "--quiet", entry["file"], "--", *flags(entry["command"])]
    result = subprocess.run(command, cwd=BUILD, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout or result.stderr, flush=True)
    return result.returncode == 0


def main() -> None:
    wanted = {Path(name).resolve() for name in sys.argv[1:]}
    entries = json.loads((BUILD / "compile_commands.json").read_text())
    entries = [entry for entry in entries if BUILD not in Path(entry["file"]).parents]
    entries = [entry for entry in entries if not wanted or Path(entry["file"]) in wanted]
    # The one file with CUDA's own calls is also checked as a CUDA build would see it.
    cuda = shlex.join(["-DBALLAST_CUDA", "-DC10_CUDA_NO_CMAKE_CONFIGURE_FILE", f"-isystem{CUDA_HEADERS}"])
    entries += [one | {"command": f"{one['command']} {cuda}"} for one in entries if one["file"].endswith("/cuda.cpp")]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        passed = list(pool.map(check, entries))
    if not passed or not all(passed):
        sys.exit(f"clang-tidy passed {sum(passed)} of {len(passed)} files.")


main()
