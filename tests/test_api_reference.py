"""The pages in docs/api say what the docstrings say."""

import runpy
from pathlib import Path

import pytest

FOLDER = Path(__file__).resolve().parents[1] / "docs" / "api"


@pytest.fixture(scope="module")
def build():
    return runpy.run_path(FOLDER / "build.py")


@pytest.fixture(scope="module")
def package(build):
    return build["load"]()


def test_the_pages_are_up_to_date(build, package):
    wanted = build["pages"](package)
    written = {page.name: page.read_text(encoding="utf-8") for page in FOLDER.glob("*.md")}
    stale = [name for name in wanted | written if wanted.get(name) != written.get(name)]
    assert not stale, "Run: python docs/api/build.py"


def test_every_public_name_has_a_docstring(build, package):
    assert list(build["undocumented"](package)) == []


def test_every_package_but_the_internal_ones_has_a_page(build, package):
    packages = {name for name, member in package.members.items() if not member.is_alias and build["is_package"](member)}
    assert packages - set(build["MODULES"]) == {
        "cli",
        "files",
        "runtime",
        "audio",
        "corpus",
    }  # `dataio` lists the last two.
