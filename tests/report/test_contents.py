import base64
import json
import re
import shutil
import zlib

import pytest
from click.testing import CliRunner

from phonograph.annotation import Alignment, Transcript, Word
from phonograph.cli import main
from phonograph.report import Report
from phonograph.report.page.views import pack


def test_a_word_without_times_is_shown_with_its_own_line():
    text, times = "early [laughs]\nANN: late", {"early": 1.0, "late": 29.0}
    words = tuple(
        Word(word[0], word.span(), start=times[word[0]], end=times[word[0]] + 0.5)
        if word[0] in times
        else Word(word[0], word.span(), "note")
        for word in re.finditer(r"\S+", text)
    )
    _, packed = pack(Alignment(None, 30.0, words, transcript=Transcript(text)))
    passages = json.loads(zlib.decompress(base64.b64decode(packed)))["views"]
    assert [[word[0] for word in shown] for *_, shown in passages] == [["early", "[laughs]"], ["ANN:", "late"]]


def inflate(packed):
    return json.loads(zlib.decompress(base64.b64decode(packed)))


def rows_of(page):
    return json.loads(re.search(r'id="data">(.*?)</script>', page.read_text("utf-8"))[1])["files"]


def test_the_unspoken_rest_of_a_book_is_shown_only_at_its_ends():
    words = (*[Word("far", (0, 3), "missing")] * 10_000, Word("here", (0, 3), start=1, end=2))
    ((*_, shown),) = inflate(pack(Alignment(None, 3.0, words))[1])["views"]
    assert len(shown) == 52 and shown[25][0] == "… 9,950 more …"


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        (
            '/home/Ann Lee/x/a.wav: is "/srv/b.txt" right, and/or 1/2 of it?',
            'a.wav: is "b.txt" right, and/or 1/2 of it?',
        ),
        (r"C:\Users\Ann Lee\a.wav: no. Is C:\Users\a.txt its text?", "a.wav: no. Is a.txt its text?"),
    ],
)
def test_a_message_loses_the_folders_of_its_absolute_paths(tmp_path, message, shown):
    report = Report()
    report.add_failure("a", message)
    report.save(tmp_path / "r.html")
    assert rows_of(tmp_path / "r.html")[0]["message"] == shown


@pytest.fixture
def align(examples, tmp_path):
    shutil.copytree(examples, tmp_path / "corpus/ann", ignore=shutil.ignore_patterns("*.md", "*.py"))
    arguments = ["align", tmp_path / "corpus", "-o", tmp_path / "out", "--report", tmp_path / "r.html"]
    return lambda: CliRunner().invoke(main, list(map(str, arguments))) and rows_of(tmp_path / "r.html")


def test_a_report_names_files_relative_to_the_corpus_and_links_no_embedded_sound(align, tmp_path):
    (tmp_path / "corpus/ann/lone.txt").write_text("hello")
    failed, aligned = align()
    assert failed["message"].replace("\\", "/").startswith("ann/lone.txt: ") and aligned["link"] is None
    assert tmp_path.name not in (tmp_path / "r.html").read_text("utf-8")


def test_a_reruns_report_shows_the_corrected_file(align, tmp_path):
    assert not align()[0]["corrected"]
    result = tmp_path / "out/ann/hello.TextGrid"
    result.write_text(result.read_text("utf-8").replace('"computer"', '"commuter"'), "utf-8")
    (row,) = align()
    assert row["corrected"] and "commuter" in [word[0] for word in inflate(row["tiers"])["views"][0][2]]
