import pytest
from click.testing import CliRunner

from phonograph.cli import main


def run(*arguments, stdin=None):
    return CliRunner().invoke(main, list(map(str, arguments)), input=stdin, catch_exceptions=False)


def test_a_line_for_each_word():
    assert run("g2p", "Hello, [laughs] 2").stdout == "Hello,\tHH AH0 L OW1\n2\tT UW1\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_standard_input_in_ipa(encoding):
    assert run("g2p", "--ipa", stdin="café\r\nthing".encode(encoding)).stdout == "café\tk ə f ˈeɪ\nthing\tθ ˈɪ ŋ\n"


def test_text_may_start_with_a_minus_but_a_mistyped_option_is_no_text():
    assert run("g2p", "-5 hens", "--ipa").stdout == "-5\tm ˈaɪ n ə s f ˈaɪ v\nhens\th ˈɛ n z\n"
    assert run("g2p", "--ippa", "so").exit_code == 2


def test_long_text_loses_no_word_and_counts_its_lines():
    result = run("g2p", stdin="so be it\n" * 25_000 + "a" * 201)
    assert [row.split("\t")[0] for row in result.stdout.splitlines()] == ["so", "be", "it"] * 25_000 + ["a" * 201]
    assert "Line 25001" in result.stderr


def test_nbest_with_sources():
    assert run("g2p", "--nbest", 2, "--source", "Dr.").stdout == "Dr.\tD AA1 K T ER0\trules\nDr.\tD R AY1 V\trules\n"


def test_what_has_no_phones_is_reported_with_its_line():
    result = run("g2p", stdin="so\n" + "a" * 10_000)
    assert (result.exit_code, result.stdout.splitlines()[1]) == (0, "a" * 10_000 + "\t")
    assert "Line 2" in result.stderr
    assert "more than 200 characters" in result.stderr


@pytest.mark.parametrize("text", ["", "...", "😀"])
def test_text_without_words_is_said_to_have_none(text):
    result = run("g2p", text)
    assert (result.exit_code, result.stdout) == (0, "")
    assert "no words" in result.stderr


def test_trained_model_is_used(tmp_path):
    (tmp_path / "lexicon.txt").write_text("κα k a\nλα l a\nκαλο k a l o\nολο o l o\n", encoding="utf-8")
    assert run("train-g2p", tmp_path / "lexicon.txt", "-o", tmp_path / "greek").exit_code == 0
    assert run("g2p", "--model", tmp_path / "greek", "Λόκα").stdout == "Λόκα\tl o k a\n"


def test_empty_lexicon_is_named(tmp_path):
    (tmp_path / "lexicon.txt").write_text("\n")
    result = run("train-g2p", tmp_path / "lexicon.txt", "-o", tmp_path / "model")
    assert result.exit_code == 1
    assert "lexicon.txt: there are no words" in result.stderr
