"""The clang-tidy checks, with the compiler's warnings, and the files that each depends on."""

import json
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from lint_cache import Check, package_records

GCC_ONLY = ("-fvect-cost-model", "-Wno-maybe-uninitialized", "-Wshadow=local", "-Wno-shadow", "-Winvalid-pch", "-fpch")

# Each assertion of a test doubles the paths through it, so the analyser would spend most of its time on GoogleTest.
FEWER_PATHS = ("-Xclang", "-analyzer-config", "-Xclang", "mode=shallow,max-nodes=10000")


@dataclass
class Source:
    name: str
    file: Path
    flags: Sequence[str]


def clang_flags(command: str, toolchain: Path) -> list[str]:
    """The build's flags as Clang takes them: without the output, GCC's own, or GCC's precompiled header."""
    kept = []
    words = iter(shlex.split(command)[1:])
    for word in words:
        if word in ("-o", "-c", "-include"):
            next(words)
        elif not word.startswith(GCC_ONLY):
            kept.append(word)
    (gcc,) = toolchain.glob("lib/gcc/*/*")
    target = gcc.parent.name
    includes = (gcc / "include/c++", gcc / "include/c++" / target, toolchain / "include")
    system = [f"--sysroot={toolchain / target / 'sysroot'}", "-nostdinc++", *(f"-isystem{path}" for path in includes)]
    # One instruction set is enough to check a kernel that is compiled for several.
    return [*kept, *system, "-Wno-shadow", "-Wno-missing-designated-field-initializers", "-DHWY_COMPILE_ONLY_STATIC"]


def project_sources(root: Path) -> list[Source]:
    """Every source file of the build that is not generated."""
    build = root / "build/release"
    sources = []
    for entry in json.loads((build / "compile_commands.json").read_text()):
        file = Path(entry["file"])
        if build in file.parents:
            continue
        name, flags = str(file.relative_to(root)), clang_flags(entry["command"], root / ".env/build")
        if name.startswith("tests/"):
            flags += FEWER_PATHS
        sources.append(Source(name, file, flags))
        if file.name == "cuda.cpp":  # the one file with CUDA's own calls is also checked as a CUDA build would see it
            headers = root / ".env/lint/targets/x86_64-linux/include"
            cuda = ["-DBALLAST_CUDA", "-DC10_CUDA_NO_CMAKE_CONFIGURE_FILE", f"-isystem{headers}"]
            sources.append(Source(f"{name} for CUDA", file, [*flags, *cuda]))
    return sources


def included_files(sources: Sequence[Source], tools: Path) -> list[list[Path]]:
    """Each source and all that it includes. They are looked up at every run, since a new header can hide an old one."""
    # clang-tidy defines __clang_analyzer__, which a header may test.
    compiler = [str(tools / "bin/clang++-22"), "-D__clang_analyzer__"]
    entries = [
        {"directory": "/", "file": str(one.file), "arguments": [*compiler, *one.flags, f"-o{n}", "-c", str(one.file)]}
        for n, one in enumerate(sources)
    ]
    with tempfile.NamedTemporaryFile("w") as database:
        json.dump(entries, database)
        database.flush()
        command = [str(tools / "bin/clang-scan-deps"), f"-compilation-database={database.name}"]
        scan = subprocess.run(command, capture_output=True, text=True, check=False)
    if scan.returncode != 0:
        sys.exit(scan.stderr)
    # Make's rules come in any order, each as `NUMBER: FILE FILE ...`, with a backslash before a space in a name.
    found = {}
    for rule in scan.stdout.replace("\\\n", "").splitlines():
        target, *names = re.split(r"(?<!\\) +", rule.strip())
        found[int(target.removesuffix(":"))] = [Path(re.sub(r"\\([ #])", r"\1", name)) for name in names]
    return [found[number] for number in range(len(sources))]


def tidy_checks(root: Path, sources: Sequence[Source], tools: Path) -> list[Check]:
    """`tools` is the environment that has clang-tidy."""
    versions = package_records(tools)
    # Naming the configuration keeps any other from being read. Warnings are shown for every header that is not a system
    # one, and not by a pattern of paths, so that where a checkout lies cannot change the verdict.
    configuration = root / ".clang-tidy"
    tidy = [str(tools / "bin/clang-tidy"), "--quiet", f"--config-file={configuration}", "--header-filter=.*"]
    return [
        Check(f"clang-tidy {one.name}", [*tidy, str(one.file), "--", *one.flags], [*files, configuration, *versions])
        for one, files in zip(sources, included_files(sources, tools), strict=True)
    ]
