"""The real clang-tidy on a project of two small files."""

import shutil

import pytest
from conftest import ROOT

from lint_cache import Check, PassCache, package_records
from tidy import Source, tidy_checks

LINTERS = ROOT / ".env/lint"
BAD = "inline int* nothing() { return 0; }\n"
FILES = {
    ".clang-tidy": "Checks: '-*,modernize-use-nullptr'\nWarningsAsErrors: '*'\n",
    "a.cpp": f'#include "outer.h"\n#ifdef BAD\n{BAD}#endif\n',
    "b.cpp": "typedef int Count;\n",
    "second/outer.h": "#include <inner.h>\n",
    "second/inner.h": "// Nothing yet.\n",
}


@pytest.fixture
def project(tmp_path):
    root = tmp_path / "a checkout"
    for folder in ("first", "second"):
        (root / folder).mkdir(parents=True)
    for name, text in FILES.items():
        (root / name).write_text(text)
    assert tidy(root) == {"a.cpp": True, "b.cpp": True}
    return root


def tidy(root, *flags):
    """The verdicts on the files that were checked."""
    flags = [f"-I{root}/first", f"-I{root}/second", *flags]
    checks = tidy_checks(root, [Source(name, root / name, flags) for name in ("a.cpp", "b.cpp")], LINTERS)
    verdicts = PassCache(root, root.parent / "cache").run(checks)
    return {name.removeprefix("clang-tidy "): passed for name, passed in verdicts.items()}


def test_what_has_passed_is_not_checked_again_even_in_another_clone(project):
    assert tidy(project) == {}
    assert tidy(shutil.copytree(project, project.with_name("clone"))) == {}


@pytest.mark.parametrize("file", ["a.cpp", "second/inner.h", "first/inner.h"], ids=["source", "header", "new header"])
def test_a_change_checks_the_files_that_see_it_and_a_failure_is_not_remembered(project, file):
    (project / file).write_text(BAD)
    assert tidy(project) == {"a.cpp": False}
    assert tidy(project) == {"a.cpp": False}


def test_a_changed_flag_checks_again(project):
    assert tidy(project, "-DBAD") == {"a.cpp": False, "b.cpp": True}


def test_a_changed_configuration_checks_again(project):
    (project / ".clang-tidy").write_text(FILES[".clang-tidy"].replace("nullptr", "using"))
    assert tidy(project) == {"a.cpp": True, "b.cpp": False}


def test_another_version_of_a_tool_checks_again(tmp_path):
    (tmp_path / "conda-meta").mkdir()
    (tmp_path / "conda-meta/tool-1.0-0.json").touch()
    passes = PassCache(tmp_path, tmp_path / "cache")
    assert passes.run([Check("tool", ["true"], package_records(tmp_path))]) == {"tool": True}
    (tmp_path / "conda-meta/tool-1.0-0.json").rename(tmp_path / "conda-meta/tool-1.1-0.json")
    assert passes.run([Check("tool", ["true"], package_records(tmp_path))]) == {"tool": True}


def test_a_pass_is_not_remembered_for_a_file_that_was_edited_meanwhile(tmp_path):
    check = Check("edit", ["sh", "-c", "echo edited >file"], [tmp_path / "file"])
    for _ in range(2):
        (tmp_path / "file").write_text("never checked")
        assert PassCache(tmp_path, tmp_path / "cache").run([check]) == {"edit": True}


def test_the_least_recently_used_passes_are_forgotten(tmp_path):
    passes = PassCache(tmp_path, tmp_path / "cache", most_passes=2)
    old, unused, new = (Check(name, ["echo", name], []) for name in ("kept", "dropped", "new"))
    for checks in ([old], [unused], [old, new]):
        passes.run(checks)
    assert passes.run([old, unused, new]) == {"dropped": True}
