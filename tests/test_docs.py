"""The examples of the README and of every page in docs/ run, in order, in a folder with a copy of examples/.

A block is left out if the line above it is `<!-- not run: reason -->`.
"""

import doctest
import importlib
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FENCE = re.compile(
    r"^(?P<excuse> *<!-- not run: [^\n]+ -->\n)?(?P<indent> *)```(?P<language>\w*)\n(?P<code>.*?)^(?P=indent)```$",
    re.MULTILINE | re.DOTALL,
)
# Installing is the subject of test_install.py, and the tests cannot run themselves.
SHELL_PRELUDE = "set -euo pipefail; pip() { :; }; pytest() { :; }\n"


def page_id(page):
    return page.relative_to(ROOT).as_posix()


def runnable_blocks(page):
    """Yield the first line, the language and the code of each example."""
    text = page.read_text(encoding="utf-8")
    for block in FENCE.finditer(text):
        if block["language"] in ("python", "sh", "bash") and not block["excuse"]:
            yield text.count("\n", 0, block.start("code")) + 1, block["language"], textwrap.dedent(block["code"])


def run_page(page):
    """Run a page's examples here. Its Python blocks share their variables, as in one session."""
    variables = {"__name__": "__main__"}
    for line, language, code in runnable_blocks(page):
        print(f"--- {page.name}, line {line}", flush=True)
        if language == "python":
            exec(compile("\n" * (line - 1) + code, page, "exec"), variables)
        elif status := subprocess.run(["bash", "-c", SHELL_PRELUDE + code]).returncode:
            sys.exit(f"{page.name}, line {line}: the commands ended with status {status}.")


def try_page(page, folder):
    shutil.copytree(ROOT / "examples", folder / "examples")
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    return subprocess.run(
        [sys.executable, __file__, page],
        cwd=folder,
        env=os.environ | {"PATH": path, "MPLBACKEND": "agg"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=600,
    )


@pytest.mark.parametrize("page", [page for page in PAGES if any(runnable_blocks(page))], ids=page_id)
def test_a_pages_examples_run(page, tmp_path):
    result = try_page(page, tmp_path)
    assert result.returncode == 0, result.stdout[-4000:]


@pytest.mark.parametrize("failing", ["```sh\nfalse | cat\ntrue\n```", "```python\nassert x == 2\n```"])
def test_a_failing_example_is_noticed_and_an_excused_one_is_not_run(tmp_path, failing):
    (page := tmp_path / "page.md").write_text(f"```python\nx = 1\n```\n<!-- not run: why -->\n{failing}\n\n{failing}\n")
    result = try_page(page, tmp_path)
    assert result.returncode == 1 and result.stdout.count("--- page.md") == 2


@pytest.mark.parametrize("page", PAGES, ids=page_id)
def test_links_lead_to_files_that_exist(page):
    prose = re.sub(r"`[^`\n]*`", "", FENCE.sub("", page.read_text(encoding="utf-8")))
    targets = re.findall(r"\]\((?!\w+:)([^)#]+)[^)]*\)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize(
    "module",
    [
        ".".join(path.relative_to(ROOT / "src").with_suffix("").parts).removesuffix(".__init__")
        for path in sorted((ROOT / "src").rglob("*.py"))
        if ">>> " in path.read_text(encoding="utf-8")
    ],
)
def test_the_examples_in_docstrings_hold(module, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    options = {"extraglobs": {"Path": Path}, "optionflags": doctest.NORMALIZE_WHITESPACE}
    assert doctest.testmod(importlib.import_module(module), **options).failed == 0


if __name__ == "__main__":
    run_page(Path(sys.argv[1]))
