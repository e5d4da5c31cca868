import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner

from phonograph import Alignment
from phonograph.cli import main
from phonograph.dataio import load_audio


@pytest.fixture
def run(examples, tmp_path, monkeypatch):
    """Aligns in a folder whose `corpus` has the example twice, as MP3."""
    monkeypatch.chdir(tmp_path)
    Path("corpus").mkdir()
    for name in "ab":
        soundfile.write(f"corpus/{name}.mp3", *soundfile.read(examples / "hello.flac"))
        shutil.copy(examples / "hello.txt", f"corpus/{name}.txt")
    return lambda line: CliRunner().invoke(main, ["align", *line.split()])


@pytest.mark.parametrize("inputs", ["corpus", "corpus/a.mp3 corpus/a.txt"])
def test_textgrids_of_mp3_draw_one_advice_which_a_copy_of_the_audio_ends(run, inputs):
    assert run(f"{inputs} -o out/").stderr.count("--copy-audio") == 1
    assert "--copy-audio" not in run(f"{inputs} -o out/ --format json").stderr
    result = run(f"{inputs} -o out/ --copy-audio")
    assert result.exit_code == 0 and "--copy-audio" not in result.stderr
    np.testing.assert_allclose(load_audio("out/a.flac", 16_000), load_audio("corpus/a.mp3", 16_000), atol=2e-3)


def test_a_corpus_with_copies_beside_its_audio_aligns_again(run):
    results = [run("corpus -o corpus --copy-audio --force") for _ in range(2)]
    assert [result.exit_code for result in results] == [0, 0] and "Aligned 2 files" in results[1].stderr
    assert not list(Path().rglob("*.bak"))


def test_a_channel_can_be_chosen_for_everybody(run, examples):
    samples, rate = soundfile.read(examples / "hello.flac")
    soundfile.write("two.wav", np.stack([np.pad(samples, (0, rate)), np.pad(samples, (rate, 0))], axis=1), rate)
    for channel in (0, 1):
        assert run(f"two.wav corpus/a.txt --channel {channel} -o {channel}.json").exit_code == 0
    left, right = (Alignment.load(f"{channel}.json").words[3].start for channel in (0, 1))
    assert right - left == pytest.approx(1, abs=0.02)
    assert "channel" in run("two.wav corpus/a.txt --channel 2").stderr


@pytest.mark.parametrize("inputs", ["corpus", "corpus/a.mp3 corpus/a.txt"])
def test_speakers_come_from_a_diarisers_turns(run, inputs):
    turns = [(name, *turn) for name in "ab" for turn in ((0, 1.1, "Ann"), (1.1, 9, "Bob"))]
    Path("t.rttm").write_text("".join("SPEAKER {} 1 {} {} <NA> <NA> {} <NA> <NA>\n".format(*turn) for turn in turns))
    assert run(f"{inputs} -o out/ --format json --speakers t.rttm").exit_code == 0
    words = Alignment.load("out/a.json").words
    assert (words[0].speaker, words[-1].speaker) == ("Ann", "Bob")


def test_a_corpus_tells_of_its_doubtful_words_once(run):
    for name in "ab":
        Path(f"corpus/{name}.txt").write_text("Hello world. The computer shoves the time of every sound.")
    messages = run("corpus -o out").stderr
    assert messages.count("Doubtful words") == 1 and "shoves" in messages
