"""No command replaces what a person wrote, or another input produced, without a copy or a refusal."""

import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from phonograph.cli import main
from phonograph.files.digests import digest


@pytest.fixture
def run(examples, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for corpus in ("one", "two"):
        Path(corpus).mkdir()
        shutil.copy(examples / "hello.flac", f"{corpus}/a.flac")
    Path("one/a.txt").write_text("Hello world. The computer finds the time of every sound, zorkle.")
    Path("two/a.txt").write_text("Hello worlde. The computer finds the time of every sound.")
    return lambda line: CliRunner().invoke(main, line.split())


def backups():
    return [path.read_text(encoding="utf-8") for path in sorted(Path().rglob("*.bak*"))]


@pytest.mark.parametrize(
    ("options", "result"),
    [
        ("-o out/", "out/a.TextGrid"),
        ("-o one/", "one/a.TextGrid"),
        ("-o a.TextGrid", "a.TextGrid"),
        ("--guesses g.txt", "g.txt"),
        ("--report r.html", "r.html"),
    ],
)
def test_an_unedited_result_is_replaced_and_an_edited_one_kept(run, options, result):
    command = f"align one/a.flac one/a.txt {options}"
    run(command)
    Path("one/a.txt").write_text("Hello wirld. The computer finds the time of every sound.")
    assert run(command).exit_code == 0 and backups() == []
    Path(result).write_text("corrected")
    Path("one/a.txt").write_text("Hello wurld. The computer finds the time of every sound.")
    assert ".bak" in run(command).stderr and backups() == ["corrected"]


def test_a_correction_stays_in_place_and_in_the_report_while_the_result_is_the_same(run):
    run(command := "align one/a.flac one/a.txt -o a.TextGrid --report r.html")
    corrected = Path("a.TextGrid").read_text(encoding="utf-8").replace("computer", "commuter")
    Path("a.TextGrid").write_text(corrected, encoding="utf-8")
    assert "your edits stay" in run(command).stderr and Path("a.TextGrid").read_text(encoding="utf-8") == corrected
    assert '"corrected":true' in Path("r.html").read_text(encoding="utf-8")


def test_a_copy_of_the_audio_does_not_displace_the_users_own(run):
    Path("one/a.flac").rename("one/a.wav")
    Path("one/a.flac").write_text("another take")
    assert run("align one/a.wav one/a.txt -o one/a.json --copy-audio").exit_code == 1
    assert Path("one/a.flac").read_text() == "another take"


@pytest.mark.parametrize("inputs", ["{0}", "{0}/a.flac {0}/a.txt"])
def test_the_result_of_another_input_is_kept(run, inputs):
    run(f"align {inputs.format('one')} -o out/")
    first = Path("out/a.TextGrid").read_text(encoding="utf-8")
    assert run(f"align {inputs.format('two')} -o out/").exit_code == 0 and backups() == [first]


def test_a_single_file_replaces_its_own_result_of_a_corpus_run(run):
    run("align . -o out")
    Path("one/a.txt").write_text("Hello world.")
    assert run("align one/a.flac one/a.txt -o out/one/").exit_code == 0 and backups() == []


def test_transcribing_into_the_audios_folder_leaves_the_users_text(run):
    before = Path("one/a.txt").read_text()
    result = run("transcribe one/a.flac --model english -o one/")
    assert result.exit_code == 1 and "would replace" in result.stderr and Path("one/a.txt").read_text() == before


def test_receipts_hold_no_word_of_a_transcript(run):
    run("align one -o out --report r.html --guesses g.txt")
    receipts = "".join(path.read_text() for path in Path().rglob("*.done"))
    assert "written" in receipts and "zorkle" not in receipts and "computer" not in receipts


def test_receipts_of_version_1_lose_their_transcripts_and_still_vouch_for_their_results(run):
    run("align one -o out --format ctm")
    findings = json.loads((receipt := Path("out/.phonograph/a.ctm.done")).read_bytes())["findings"]
    Path("out/a.ctm").write_bytes(b"an earlier release's result")
    old = {"version": 1, "source": "", "written": digest(b"an earlier release's result"), "guesses": [["secret", []]]}
    for path in (receipt, receipt.with_name("deleted.ctm.done")):
        path.write_text(json.dumps(old | {"findings": findings | {"examples": "secret"}, "details": "secret"}))
    run("align one -o out --format ctm")
    assert backups() == [] and "computer" in Path("out/a.ctm").read_text()
    assert not any("secret" in path.read_text() for path in Path().rglob("*.done"))


@pytest.fixture
def compile_(run):
    Path("lexicon.dict").write_text("hello h e l o\nworld w o r l d\n")
    Path("text").write_text("hello world\nworld hello\n")
    run("train-lm text -o lm.arpa --order 2")
    return lambda: run("compile lexicon.dict lm.arpa -o lang")


@pytest.mark.parametrize("names", [["phones.txt", "words.txt"], ["L.fst", "topo"]])
def test_compiling_refuses_another_programs_lang_folder(compile_, names):
    Path("lang").mkdir()
    for name in names:
        Path("lang", name).write_text("theirs")
    assert compile_().exit_code == 1
    assert {path.name: path.read_text() for path in Path("lang").iterdir()} == dict.fromkeys(names, "theirs")


def test_compiling_and_estimating_again_keep_only_what_was_edited(run, compile_):
    assert compile_().exit_code == 0
    Path("lang/words.txt").write_text("edited words")
    assert compile_().exit_code == 0
    Path("lm.arpa").write_text("edited model")
    run("train-lm text -o lm.arpa")
    assert backups() == ["edited words", "edited model"]


def test_a_dash_is_standard_output(run, compile_):
    assert run("train-lm text -o - --order 2").stdout == Path("lm.arpa").read_text()
