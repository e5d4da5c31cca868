"""A plain install, away from the checkout and without torch, aligns the example. These tests need a package index."""

import json
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]


def run(*command, folder=None):
    environment = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "NUMBA_CACHE_DIR")}
    result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=600)
    assert result.returncode == 0, result.stdout[-2000:] + result.stderr[-4000:]
    return result.stdout


@pytest.fixture(scope="module")
def scripts(tmp_path_factory):
    """The scripts folder of an empty environment. Both installs use it, so that dependencies are unpacked once."""
    venv.create(folder := tmp_path_factory.mktemp("plain"), symlinks=os.name != "nt")
    return folder / ("Scripts" if os.name == "nt" else "bin")


@pytest.fixture(params=["wheel", "git"])
def source(request, tmp_path):
    if request.param == "wheel":
        run(sys.executable, "-m", "build", "--outdir", tmp_path / "dist", ROOT)
        return next((tmp_path / "dist").glob("*.whl"))
    if not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    return f"git+{ROOT.as_uri()}"


def test_a_plain_install_aligns_the_example(scripts, source, examples, tmp_path):
    python = shutil.which("python", path=scripts)
    pip = sys.executable, "-m", "pip", "--python", python
    run(*pip, "uninstall", "--yes", "phonograph")
    run(*pip, "install", "--no-compile", source)
    assert "torch" not in {package["name"] for package in json.loads(run(*pip, "list", "--format=json"))}
    location = run(python, "-c", "import phonograph; print(phonograph.__file__)", folder=tmp_path).strip()
    assert Path(location).is_relative_to(scripts.parent) and Path(location).with_name("py.typed").exists()

    shutil.copytree(examples, tmp_path / "examples")
    run(scripts / "phonograph", "align", "examples/hello.flac", "examples/hello.txt", "-o", "a.json", folder=tmp_path)
    words = json.loads((tmp_path / "a.json").read_text())["words"]
    assert [word["text"] for word in words] == (examples / "hello.txt").read_text().split()
    assert all(word["status"] == "aligned" and word["phones"] for word in words)
    # The example was put together with silence before its first sentence and between the two.
    assert 0.15 < words[0]["start"] < 0.4 and words[1]["end"] < 1.3 < words[2]["start"] < 1.6
