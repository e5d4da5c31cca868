"""Numba's cache, on a copy of the package with two small kernels, of which one calls the other."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from phonograph.runtime import jit

HEADER = "from phonograph.runtime.jit import compiler\n"
INNER = HEADER + "@compiler()\ndef inner():\n    return {}\n"
OUTER = HEADER + "from phonograph.fsa.inner import inner\n@compiler()\ndef outer():\n    return inner()\n"
PROGRAM = "from phonograph.fsa.outer import outer; print(outer(), 'loaded' if outer.stats.cache_hits else 'compiled')"


@pytest.fixture
def package(tmp_path):
    (folder := tmp_path / "phonograph/fsa").mkdir(parents=True)
    shutil.copytree(
        Path(jit.__file__).parent, folder.with_name("runtime"), ignore=shutil.ignore_patterns("__pycache__")
    )
    for name, text in {"../__init__.py": "", "__init__.py": "", "inner.py": INNER.format(1), "outer.py": OUTER}.items():
        (folder / name).write_text(text)
    return folder


def start(package, **environment):
    environment = os.environ | {"NUMBA_CACHE_DIR": "", "PYTHONDONTWRITEBYTECODE": "1"} | environment
    options = {"cwd": package.parents[1], "env": environment, "stdout": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-c", PROGRAM], **options)


def test_processes_share_the_cache_until_anything_that_a_kernel_calls_changes(package):
    assert [process.communicate()[0].split()[0] for process in (start(package), start(package))] == ["1", "1"]
    assert start(package).communicate()[0] == "1 loaded\n"
    (package / "inner.py").write_text(INNER.format(2))
    assert start(package).communicate()[0] == "2 compiled\n"


@pytest.mark.skipif(sys.platform != "linux", reason="the user's cache folder is moved as on Linux")
def test_a_read_only_install_runs_with_or_without_a_home(package, tmp_path):
    (blocked := package / "__pycache__").touch()  # A file in the folder's place stops even root from writing there.
    assert start(package, XDG_CACHE_HOME=str(blocked)).communicate()[0] == "1 compiled\n"
    assert start(package, XDG_CACHE_HOME=str(tmp_path / "home")).communicate()[0] == "1 compiled\n"
    assert list(Path(tmp_path, "home").rglob("outer*.kernel"))


def test_a_cache_that_is_damaged_or_cannot_be_written_only_costs_a_compilation(package):
    start(package).communicate()
    kernels = list(package.rglob("*.kernel"))
    for path in kernels:
        path.write_bytes(path.read_bytes()[:-9])
    assert start(package).communicate()[0] == "1 compiled\n"
    for path in kernels:
        path.unlink()
        path.mkdir()
    assert kernels and start(package).communicate()[0] == "1 compiled\n"
    assert not list(package.rglob("*.partial"))
