"""The command from end to end, with the built-in model."""

import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner

from phonograph.annotation import Tier, read_transcript
from phonograph.annotation.formats.textgrid_syntax import format_tiers
from phonograph.cli import main
from phonograph.cli._startup import COMPILING
from phonograph.g2p import read_lexicon


@pytest.fixture
def text(examples, tmp_path, monkeypatch):
    """Work in a folder that holds the example as a.flac and a.txt, and return its text."""
    monkeypatch.chdir(tmp_path)
    for suffix in ("flac", "txt"):
        shutil.copy(examples / f"hello.{suffix}", f"a.{suffix}")
    return Path("a.txt").read_text(encoding="utf-8").strip()


def align(*arguments):
    return CliRunner().invoke(main, ["align", *arguments], catch_exceptions=False)


def add_to_corpus(name, text):
    Path("corpus", name).parent.mkdir(parents=True, exist_ok=True)
    shutil.copy("a.flac", f"corpus/{name}.flac")
    Path(f"corpus/{name}.txt").write_text(text, encoding="utf-8")


def tiers_of(path):
    return {tier.name: [entry for entry in tier.entries if entry[2]] for tier in read_transcript(path).tiers}


def test_one_file_prints_a_table_of_its_words(text):
    result = align("a.flac", "a.txt")
    assert result.exit_code == 0
    assert [line.split()[3] for line in result.stdout.splitlines()] == ["word", *text.split()]


def test_a_format_without_a_file_goes_to_stdout(text):
    words = json.loads(align("a.flac", "a.txt", "--format", "json").stdout)["words"]
    assert [text[slice(*word["span"])] for word in words] == text.split()


def test_durations_sum_to_the_frames_at_another_sample_rate(text):
    samples, rate = soundfile.read("a.flac")
    count = (len(samples) * 22050 // rate // 256) * 256 - 1
    soundfile.write("b.wav", np.interp(np.arange(count) * rate / 22050, np.arange(len(samples)), samples), 22050)
    align("b.wav", "a.txt", "-o", "a.durations", "--hop", "256/22050")
    assert sum(int(line.split()[1]) for line in Path("a.durations").read_text().splitlines()) == 1 + count // 256


def test_subtitles_that_are_out_of_step_are_retimed(text):
    align("a.flac", "a.txt", "-o", "right.srt")
    Path("late.srt").write_text(Path("right.srt").read_text().replace("00:00:0", "00:01:3"))
    align("a.flac", "late.srt", "-o", "retimed.srt")
    assert Path("retimed.srt").read_text() == Path("right.srt").read_text() != Path("late.srt").read_text()


def test_overlapping_speakers_are_each_heard_on_their_channel(text):
    samples, rate = soundfile.read("a.flac")
    soundfile.write("stereo.wav", np.stack([np.pad(samples, (rate, 0)), np.pad(samples, (0, rate))], axis=1), rate)
    end = len(samples) / rate + 1
    tiers = [Tier("Interviewer", ((0, end, text),)), Tier("Guest", ((0, end, text),))]
    Path("in.TextGrid").write_text(format_tiers(tiers, end), encoding="utf-16")
    align("stereo.wav", "in.TextGrid", "-o", "out.TextGrid", "--channel", "Guest=1", "--channel", "Interviewer=0")
    written = tiers_of("out.TextGrid")
    assert list(written) == [f"{tier.name} - {level}" for tier in tiers for level in ("words", "phones")] + [
        tier.name for tier in tiers
    ]
    delays = [a[0] - b[0] for a, b in zip(written["Interviewer - words"], written["Guest - words"], strict=True)]
    assert delays == pytest.approx([1] * len(text.split()), abs=0.03)
    assert '"Gest" is given a channel' in align("stereo.wav", "in.TextGrid", "--channel", "Gest=1").stderr


def test_the_names_and_time_stamps_of_a_typed_interview_move_no_word(text):
    first, second = text.split(". ")
    Path("b.txt").write_text(f"Interview 3\n\n[00:00] INT: {first}.\n\n[00:01] P01: {second}\n")
    plain, typed = (json.loads(align("a.flac", name, "--format", "json").stdout) for name in ("a.txt", "b.txt"))
    spoken = [word for word in typed["words"] if word["status"] != "note"]
    assert [word["phones"] for word in spoken] == [word["phones"] for word in plain["words"]]
    assert [word["speaker"] for word in spoken] == ["INT"] * len(first.split()) + ["P01"] * len(second.split())


def test_a_mistyped_tier_is_told_though_the_other_is_right(text):
    Path("in.TextGrid").write_text(format_tiers([Tier("Ann", ((0, 5, text),)), Tier("Bob", ())], 5))
    assert 'no tier "Bop"' in align("a.flac", "in.TextGrid", "--tier", "Ann", "--tier", "Bop").stderr


def test_bad_files_are_named_and_the_others_go_on(text):
    for name in ("take", "take 2", "a/01", "b/01", "noise", "lone"):
        add_to_corpus(name, text)
    add_to_corpus("empty", "...\n")
    Path("corpus/noise.flac").write_text("no audio")
    Path("corpus/lone.txt").rename("corpus/lonely.txt")
    result = align("corpus", "-o", "out", "--jobs", "1", "--report", "report.html")
    assert (result.exit_code, result.stdout) == (1, "")
    written = {path.relative_to("out").as_posix() for path in Path("out").rglob("*.TextGrid")}
    assert written == {"take.TextGrid", "take 2.TextGrid", "a/01.TextGrid", "b/01.TextGrid"}
    for name in ("empty.txt", "noise.flac", "lone.flac", "lonely.txt"):
        assert f"corpus/{name}" in result.stderr and name in Path("report.html").read_text(encoding="utf-8")
    assert "Aligned 4 files" in result.stderr and "4 failed" in result.stderr


def test_an_unrelated_text_is_reported_on_every_run_and_is_no_failure(text):
    add_to_corpus("right", text)
    add_to_corpus("wrong", "Seventeen purple kangaroos jumped over Michigan.")
    for tally in ("Aligned 2 files", "2 skipped"):
        result = align("corpus", "-o", "out")
        assert result.exit_code == 0 and tally in result.stderr
        assert "corpus/wrong.flac: doubtful" in result.stderr and "right.flac" not in result.stderr


def test_guesses_come_back_as_a_lexicon_whose_changes_are_noticed(text):
    first, rest = text.split(maxsplit=1)
    add_to_corpus("a", f"{first.strip(',.!')}w {rest}")
    align("corpus", "-o", "out", "--format", "json", "--guesses", "guesses.txt")
    assert [word.lower() for word in read_lexicon("guesses.txt")] == [first.strip(",.!").lower() + "w"]
    assert "Aligned 1 file" in align("corpus", "-o", "out", "--format", "json", "--lexicon", "guesses.txt").stderr
    assert not any(word["guessed"] for word in json.loads(Path("out/a.json").read_text())["words"])


def test_a_bad_lexicon_stops_a_corpus_once(text):
    for name in "abc":
        add_to_corpus(name, text)
    Path("lexicon.txt").write_text("hello\tHH AH0 L OW1\noeuf\t9 f\n")
    result = align("corpus", "-o", "out", "--lexicon", "lexicon.txt")
    assert (result.exit_code, result.stderr.count("lexicon.txt, line 2")) == (1, 1)


@pytest.mark.parametrize(
    "arguments",
    [
        "a.flac a.txt -o a.txt --format json",
        "a.flac a.txt --report a.flac",
        "a.flac a.txt --guesses corpus/b.txt --lexicon corpus/b.txt",
        "corpus -o out --guesses corpus/b.txt",
    ],
)
def test_an_output_never_replaces_an_input(text, arguments):
    add_to_corpus("b", text)
    before = {path: path.read_bytes() for path in Path().rglob("*.*")}
    result = align(*arguments.split())
    assert result.exit_code == 1 and "would replace the input" in result.stderr
    assert {path: path.read_bytes() for path in Path().rglob("*.*")} == before


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("a.flac", 2, "its TRANSCRIPT"),
        ("a.flac -o a.json", 2, "its TRANSCRIPT"),
        (".", 2, "-o DIR"),
        ("a.flac a.txt -o a.doc", 2, ".TextGrid"),
        ("a.flac a.txt --hop 256", 2, "256/22050"),
        ("a.flac a.txt --channel left", 2, "Guest=1"),
        ("a.flac a.txt --encoding klingon", 2, "klingon"),
        ("a.flac a.txt --channel Ann=0", 1, "needs speakers"),
        ("gone.flac a.txt", 1, "gone.flac"),
        ("a.flac a.flac", 1, "a.flac: this is not text"),
        ("gone -o out", 1, "gone"),
        (". -o a.txt", 1, "need a folder"),
    ],
)
def test_a_mistake_gets_a_message_and_its_exit_status(text, arguments, status, message):
    result = align(*arguments.split())
    assert result.exit_code == status and message in result.stderr


def test_a_lack_of_memory_is_a_message(text, monkeypatch):
    monkeypatch.setattr("phonograph.annotation.read_transcript", lambda *_: bytes(1 << 60))
    result = align("a.flac", "a.txt")
    assert (result.exit_code, result.stderr) == (1, "Error: There is not enough memory for this.\n")


def test_a_command_that_is_terminated_while_writing_leaves_no_file(text, monkeypatch):
    monkeypatch.setattr(Path, "replace", lambda *_: signal.raise_signal(signal.SIGTERM))
    assert align("a.flac", "a.txt", "-o", "a.json").exit_code == 143
    assert sorted(path.name for path in Path().iterdir()) == ["a.flac", "a.txt"]


def test_compiling_is_announced_once_and_only_when_the_cache_is_cold(tmp_path):
    (tmp_path / "script.py").write_text(
        "import numba\nfrom phonograph.cli._startup import load_quickly\n"
        "@numba.njit(cache=True)\ndef kernel(x): return x\n"
        "load_quickly(lambda: None)\nkernel(1), kernel(1.0)\n"
    )
    runs = [subprocess.run([sys.executable, tmp_path / "script.py"], capture_output=True, text=True) for _ in "12"]
    assert [run.stderr for run in runs] == [COMPILING + "\n", ""]
