import json
import pickle
import shutil

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner
from rapidfuzz.distance import Levenshtein

from phonograph import Recognizer, lm
from phonograph.batch import transcribe_corpus
from phonograph.cli import main
from phonograph.dataio import load_audio
from phonograph.decode import live_audio
from phonograph.decode.live_audio import score_all
from phonograph.errors import InputError
from phonograph.models import load_model

SECOND_SENTENCE = "THE COMPUTER FINDS THE TIME OF EVERY SOUND"


@pytest.fixture(scope="module")
def recognizer():
    return Recognizer()


@pytest.fixture(scope="module")
def chapter(shared):
    """Consecutive utterances, as their audio and their text."""
    folder = shared / "data/librispeech/dev/84/121123"
    lines = [line.split(" ", 1) for line in next(folder.glob("*.trans.txt")).read_text().splitlines()[:7]]
    return [(load_audio(next(folder.glob(f"{name}.*")), 16_000), text) for name, text in lines]


@pytest.fixture
def work(tmp_path, examples, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(examples / "hello.flac", tmp_path)
    lm.write_arpa(lm.estimate(["Hello world", "the computer finds the time of every sound", "a cat"] * 3), "lm.arpa")
    return tmp_path


def run(*arguments):
    return CliRunner().invoke(main, ["transcribe", *arguments], catch_exceptions=False)


def test_a_long_recording_loses_no_word_at_the_edges_of_its_windows(recognizer, chapter):
    audio, text = np.concatenate([audio for audio, _ in chapter]), " ".join(text for _, text in chapter)
    result = recognizer.transcribe(audio, sample_rate=16_000)
    assert result.duration > 45
    assert Levenshtein.distance(result.text.split(), text.split()) <= 0.05 * len(text.split())
    assert result.duration - 1 < result.words[-1].end <= result.duration


def test_streaming_gives_early_guesses_and_ends_equal_to_the_offline_result(recognizer, examples):
    audio = load_audio(examples / "hello.flac", 44_100)
    *partials, final = recognizer.stream(np.array_split(audio, 50), 44_100, every=1.5)
    assert final == recognizer.transcribe(audio, sample_rate=44_100)
    assert final.text.endswith(SECOND_SENTENCE)
    assert len(partials) >= 2 and "WORLD THE COMPUTER" in partials[1].text


def test_a_guess_runs_the_model_on_a_few_seconds_however_long_the_stream(chapter, monkeypatch):
    recognizer = Recognizer("english", lm.estimate([text for _, text in chapter], 2))
    audio, lengths = np.concatenate([audio for audio, _ in chapter[:3]]), []
    monkeypatch.setattr(
        live_audio, "score_all", lambda model, blocks: lengths.extend(map(len, blocks)) or score_all(model, blocks)
    )
    *guesses, final = recognizer.stream(np.array_split(audio, 200), 16_000)
    assert len(guesses) > 15 and max(lengths) < 4.5 * 16_000
    assert Levenshtein.distance(guesses[-1].text.split(), final.text.split()) <= 4


def test_a_recognizer_can_be_sent_to_another_process(work):
    recognizer = Recognizer("english", "lm.arpa", hotwords=["Hello"])
    assert pickle.loads(pickle.dumps(recognizer)).transcribe("hello.flac") == recognizer.transcribe("hello.flac")


@pytest.mark.parametrize("samples", [0, 399, 900, 150 * 16_000])
def test_silent_or_very_short_audio_transcribes_to_nothing(recognizer, samples):
    audio = np.random.default_rng(0).normal(0, 1e-3, samples)
    assert recognizer.transcribe(audio, sample_rate=16_000).text == ""


def test_a_transcription_of_an_array_keeps_its_sound_for_plots(recognizer):
    result = recognizer.transcribe(np.zeros(8_000), sample_rate=8_000)
    assert (result.duration, len(result.sound(start=0.5))) == (1, 8_000)


def test_an_array_needs_its_rate(recognizer):
    with pytest.raises(InputError, match="sample_rate"):
        recognizer.transcribe(np.zeros(16_000))


def test_the_built_in_model_transcribes_with_a_language_model(chapter):
    model = lm.estimate([text for _, text in chapter], 2)
    audio, text = chapter[1]
    assert Recognizer("english", model).transcribe(audio, sample_rate=16_000).text == text


@pytest.mark.filterwarnings("error")
def test_given_no_words_a_trained_model_expects_those_of_its_transcripts(chapter):
    audio, text = chapter[1]
    heard = Recognizer("english").transcribe(audio, sample_rate=16_000).text.upper()
    assert len(set(heard.split()) & set(text.split())) >= 5


@pytest.mark.parametrize("name", ["english", "facebook/wav2vec2-base-960h"])
def test_a_listed_phrase_is_heard_and_other_speech_is_not(chapter, name):
    listener = Recognizer(load_model(name), phrases=["Go, do you hear", "stop", "go to your room", "lights on"])
    heard = [listener.transcribe(audio, sample_rate=16_000).text for audio, _ in chapter[:2]]
    assert heard == ["Go, do you hear", ""]


def test_the_command_prints_the_text_with_hotwords_as_written(work):
    (work / "hot.txt").write_text("Hello\n日本\n", encoding="utf-8")
    with pytest.warns(UserWarning, match="日本"):
        result = run("hello.flac", "--lm", "lm.arpa", "--hotwords", "hot.txt")
    assert result.stdout == f"Hello world {SECOND_SENTENCE.lower()}\n"


@pytest.mark.parametrize(
    ("name", "mark"),
    [("a.txt", "sound\n"), ("a.ctm", "hello 1 "), ("a.srt", " --> "), ("a.vtt", "WEBVTT"), ("a.TextGrid", '"words"')],
)
def test_the_extension_chooses_the_format(work, name, mark):
    assert run("hello.flac", "--model", "english", "--lm", "lm.arpa", "-o", name).exit_code == 0
    assert mark in (work / name).read_text() and "computer" in (work / name).read_text()


def test_json_has_spans_times_and_confidences(work):
    content = json.loads(run("hello.flac", "--model", "english", "--lm", "lm.arpa", "--format", "json").stdout)
    assert len(content["words"]) == 10
    for word in content["words"]:
        assert content["text"][slice(*word["span"])] == word["text"]
        assert 0 <= word["start"] < word["end"] <= content["duration"] and 0 <= word["confidence"] <= 1


def test_the_command_says_when_no_phrase_was_heard(work):
    (work / "phrases.txt").write_text("open the door\n")
    result = run("hello.flac", "--model", "english", "--phrases", "phrases.txt")
    assert (result.exit_code, result.stdout) == (0, "\n")
    assert "none of the phrases was heard" in result.stderr


def test_nbest_prints_different_texts(work):
    lines = run("hello.flac", "--model", "english", "--lm", "lm.arpa", "--nbest", "3").stdout.splitlines()
    assert len(set(lines)) == 3


def test_an_output_never_replaces_an_input(work):
    (work / "hot.txt").write_text("Hello\n")
    assert run("hello.flac", "--hotwords", "hot.txt", "-o", "hot.txt").exit_code == 1
    assert (work / "hot.txt").read_text() == "Hello\n"


@pytest.fixture
def corpus(work):
    audio = load_audio("hello.flac", 16_000)
    for name in ("corpus/a/one.wav", "corpus/b/one.wav"):
        (work / name).parent.mkdir(parents=True)
        soundfile.write(name, np.tile(audio, 2), 16_000, "DOUBLE")
    (work / "corpus/broken.wav").write_bytes(b"not audio")
    return ["corpus", "--model", "english", "--lm", "lm.arpa", "--jobs", "1"]


def test_a_corpus_is_mirrored_and_a_bad_file_stops_nothing(work, corpus):
    result = run(*corpus, "-o", "out")
    assert result.exit_code == 1 and "broken.wav" in result.stderr
    printed = run(*corpus)
    assert printed.exit_code == 1
    assert printed.stdout == "".join(f"{name} {(work / f'out/{name}.txt').read_text()}" for name in ("a/one", "b/one"))


def test_the_transcripts_of_a_corpus_are_never_replaced(work, corpus):
    (work / "corpus/a/one.txt").write_text("Corrected by hand.")
    assert run(*corpus, "-o", "corpus").exit_code == 1
    assert (work / "corpus/a/one.txt").read_text() == "Corrected by hand."


def test_one_worker_and_several_give_the_same_results(corpus):
    one, two = (list(transcribe_corpus("corpus", jobs=jobs, model="english", lm="lm.arpa")) for jobs in (1, 2))
    assert one == two
    assert sum(outcome.value is not None for outcome in one) == 2
