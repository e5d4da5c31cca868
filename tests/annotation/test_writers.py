import csv
import io
import json
import random
from pathlib import Path

import pytest

from phonograph.annotation import (
    FORMATS,
    Alignment,
    Findings,
    Interval,
    Transcript,
    WriteOptions,
    parse_alignment,
    render,
)
from phonograph.errors import InputError

ODD_WORDS = ["=1+1", "<script>", "-->", '"', "a,b", "@x", "naïve"]


def lines(alignment, format, **options):
    return render(alignment, format, WriteOptions(**options)).splitlines()


def frames(alignment, **options):
    return [(line.split("\t")[0], int(line.split("\t")[1])) for line in lines(alignment, "durations", **options)]


def test_json_gives_every_word_the_same_fields(speak):
    alignment = speak("So [laughs] never", unspoken=["never"], untranscribed=(Interval(0.1, 0.9),))
    data = json.loads(render(alignment, "json", WriteOptions()))
    assert data["words"][0] == {
        **{"text": "So", "span": [0, 2], "status": "aligned", "start": 1.0, "end": 1.3, "confidence": 0.9},
        **{"guessed": False, "speaker": None, "channel": None, "overlap": False},
        "phones": [{"text": "AH0", "start": 1.0, "end": 1.15}, {"text": "T", "start": 1.15, "end": 1.3}],
    }
    assert [(w["status"], w["start"], list(w)) for w in data["words"][1:]] == [
        (status, None, list(data["words"][0])) for status in ("note", "missing")
    ]
    assert (data["audio"], data["duration"], data["untranscribed"]) == (
        "talk.wav",
        2.3,
        [{"start": 0.1, "end": 0.9, "kind": "speech"}],
    )


def test_json_reads_back_with_odd_words_intact(speak):
    alignment = speak(" ".join(ODD_WORDS), words=r"\S+", pace=0.5)
    assert parse_alignment(render(alignment, "json", WriteOptions()), Path("a.json")) == alignment


def test_json_of_the_first_version_still_opens():
    path = Path(__file__).parents[1] / "fixtures" / "alignment-1.json"
    alignment = parse_alignment(path.read_text(encoding="utf-8"), path)
    assert [word.entry for word in alignment.words] == [(0.41, 0.62, "Oh,"), None]
    assert (alignment.confidence, alignment.untranscribed) == (0.6, (Interval(2.1, 3.0),))


@pytest.mark.parametrize(
    "text",
    [
        "{",
        "[]",
        "[" * 10**5,
        '{"words": [1]}',
        '{"version": 99}',
        '{"audio": "", "duration": NaN, "words": [], "untranscribed": []}',
    ],
    ids=lambda text: text[:20],
)
def test_other_json_is_refused_by_name(text):
    with pytest.raises(InputError, match=r"a\.json"):
        parse_alignment(text, Path("a.json"))


def test_ctm_has_six_fields_whatever_the_name_and_words(speak):
    written = lines(speak(" ".join(ODD_WORDS) + " [x] no", words=r"\S+", unspoken=["no"]), "ctm", name=";a/take 2%")
    assert written[0] == "%3Ba/take%202%25 1 1.000 0.300 =1+1 0.900"
    assert [line.split()[4] for line in written] == ODD_WORDS


def test_csv_holds_no_formula(speak):
    alignment = speak(Transcript.join([(" ".join(ODD_WORDS), 0, 9, "=me")]), words=r"\S+")
    rows = list(csv.DictReader(io.StringIO(render(alignment, "csv", WriteOptions()))))
    words = ["'=1+1", "<script>", "'-->", '"', "a,b", "'@x", "naïve"]
    assert [row["text"] for row in rows if row["tier"] == "word"] == words
    assert list(rows[2].values()) == [
        "phone",
        "T",
        "1.15",
        "1.3",
        "1",
        "'=me",
        "aligned",
        "0.9000",
        "false",
        "false",
        "",
    ]


@pytest.mark.parametrize("line_end", ["\n", "\r", "\r\n"])
def test_a_line_end_in_a_note_starts_no_row_of_csv(speak, line_end):
    text = render(speak(f"[door{line_end}=1+1]"), "csv", WriteOptions())
    assert [row[1] for row in csv.reader(io.StringIO(text, newline=""))] == ["text", "[door\n=1+1]"]


def test_durations_hold_pauses_and_untranscribed_sound(speak):
    alignment = speak("a b", pauses={"a": 0.5}, untranscribed=(Interval(0.2, 0.6),))
    assert frames(alignment, hop=0.05, framing="whole") == [
        *[("sil", 4), ("spn", 8), ("sil", 8)],
        *[("AH0", 3), ("T", 3), ("sil", 10), ("AH0", 3), ("T", 3), ("sil", 20)],
    ]


@pytest.mark.parametrize("seed", range(40))
def test_durations_sum_to_the_frames_of_a_spectrogram(speak, seed):
    rng = random.Random(seed)
    rate, hop = rng.choice([(22050, 256), (16000, 160), (24000, 300), (44100, 512), (16000, 1600)])
    samples = 585 * hop + rng.choice([0, 1, hop - 1])
    alignment = speak("a " * 40, start=rng.choice([0, 0.1]), pace=rng.uniform(0.01, 0.15), duration=samples / rate)
    for framing, total in (("centred", 586), ("whole", 585)):
        written = frames(alignment, hop=hop / rate, framing=framing)
        assert sum(count for _, count in written) == total
        assert [label for label, count in written if count > 0 and label != "sil"] == ["AH0", "T"] * 40


def test_durations_sum_exactly_even_with_fewer_frames_than_phones(speak):
    counts = [count for _, count in frames(speak("a " * 10, start=0, pace=0.1, duration=1.0), hop=0.25)]
    assert (len(counts), sum(counts), min(counts)) == (20, 5, 0)


def test_durations_refuse_overlapping_speakers(speak):
    with pytest.raises(InputError, match="overlap"):
        frames(Alignment("a.wav", 9, speak("a").words + speak("b", start=1.05).words))


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_takes_an_alignment_without_words(speak, tmp_path, format):
    speak("").save(path := tmp_path / f"a{FORMATS[format].suffix.upper()}")
    assert path.read_text() == render(speak(""), format, WriteOptions())


def test_saving_never_replaces_the_transcript(read, speak):
    transcript = read("a.txt", "Keep me.")
    with pytest.raises(InputError, match="would replace the input"):
        speak(transcript).save(transcript.path)
    assert transcript.path.read_text() == "Keep me."


def test_an_unknown_extension_lists_the_known_ones(speak, tmp_path):
    with pytest.raises(InputError, match=r"a\.doc.*\.TextGrid"):
        speak("a").save(tmp_path / "a.doc")


def test_findings_name_what_is_wrong_and_are_silent_otherwise(speak):
    def describe(**fields):
        return Findings.of(speak("one two [x]", **fields)).describe()

    assert describe() == ""
    assert describe(unspoken=["two"]) == "1 of 2 words missing from the audio (two)."
    assert (
        describe(confidence=0.4, untranscribed=(Interval(0, 3),)) == "doubtful (confidence 0.40); 3.0 s untranscribed."
    )
    assert "unrelated" in describe(confidence=0.1)


@pytest.mark.parametrize("options", [{"hop": 256}, {"hop": float("nan")}, {"line_length": 0}, {"framing": "half"}])
def test_an_impossible_option_is_refused(speak, tmp_path, options):
    with pytest.raises(InputError):
        speak("So").save(tmp_path / "a.durations", **options)


def test_plain_text_keeps_its_own_spacing_and_names_each_turn(speak):
    turns = Transcript.join([("« Quoi ? »", 0, 1, "Ann"), ("Rien jamais du\ntout !", 1, 2, "Bob")])
    assert lines(speak(turns, unspoken=["jamais"]), "text") == ["Ann: « Quoi ? »", "Bob: Rien du tout !"]
    assert lines(speak("你好，世界。", words=r"\w+\W"), "text") == ["你好，世界。"]
