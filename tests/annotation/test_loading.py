import shutil
import subprocess
from dataclasses import replace

import pytest

from phonograph.annotation import Alignment, Interval, Tier, Transcript
from phonograph.annotation.formats.textgrid_syntax import format_tiers
from phonograph.errors import InputError

SOUNDS = (Interval(0.1, 0.4), Interval(0.5, 0.9, kind="breath"))


def timed(alignment):
    def rounded(item):
        return round(item.start, 4), round(item.end, 4)

    return [
        (word.text, word.speaker, *rounded(word), *((phone.text, *rounded(phone)) for phone in word.phones))
        for word in alignment.words
    ]


@pytest.fixture
def load(tmp_path):
    def load(*tiers):
        (tmp_path / "a.TextGrid").write_text(format_tiers([Tier(*tier) for tier in tiers], 5.0), encoding="utf-8")
        return Alignment.load(tmp_path / "a.TextGrid")

    return load


def test_our_textgrid_reads_back_without_a_confidence(speak, tmp_path):
    turns = Transcript.join([('Is it "naïve"?', 0, 2, "Ann - B"), ("No.", 2, 4, "Bob")])
    alignment = speak(turns, untranscribed=SOUNDS)
    alignment.save(tmp_path / "a.TextGrid")
    loaded = Alignment.load(tmp_path / "a.TextGrid")
    assert (timed(loaded), loaded.untranscribed, loaded.duration) == (timed(alignment), SOUNDS, alignment.duration)
    assert {loaded.confidence, *(word.confidence for word in loaded.words)} == {None}
    assert [loaded.transcript.text[slice(*word.span)] for word in loaded.words] == ["Is", "it", '"naïve"?', "No."]
    loaded.save(tmp_path / "b.TextGrid")
    assert (tmp_path / "b.TextGrid").read_bytes() == (tmp_path / "a.TextGrid").read_bytes()


@pytest.mark.skipif(not shutil.which("praat"), reason="needs Praat")
def test_what_was_corrected_in_praat_stays(speak, tmp_path):
    speak("one two three", pauses={"two": 1}).save(path := tmp_path / "a.TextGrid")
    edits = [
        *["Insert boundary: 1, 1.33", "Remove boundary at time: 1, 1.3", 'Set interval text: 1, 2, "wön"'],
        *['Set interval text: 1, 3, "two"', "Insert boundary: 2, 1.5", 'Set interval text: 2, 6, "ʔ"'],
        *["Remove boundary at time: 2, 2.75", 'Insert point tier: 1, "tones"', 'Insert point: 1, 1.2, "H*"'],
    ]
    (tmp_path / "edit.praat").write_text(
        "\n".join([f'Read from file: "{path}"', *edits, f'Save as text file: "{path}"']), encoding="utf-8"
    )
    subprocess.run(["praat", "--no-pref-files", "--run", tmp_path / "edit.praat"], check=True)
    loaded = Alignment.load(path)
    assert timed(loaded) == [
        ("wön", None, 1.0, 1.33, ("AH0", 1.0, 1.15), ("T", 1.15, 1.3)),
        ("two", None, 1.33, 1.6, ("AH0", 1.3, 1.45), ("T", 1.45, 1.5), ("ʔ", 1.5, 1.6)),
        ("three", None, 2.6, 2.9, ("AH0T", 2.6, 2.9)),
    ]
    assert loaded.transcript.tiers == (Tier("tones", ((1.2, 1.2, "H*"),), points=True),)


def test_a_phone_outside_every_word_joins_the_nearest_and_is_remarked_on(load):
    loaded = load(("words", ((1, 2, "a"), (4, 5, "b"))), ("phones", ((1, 2, "A"), (2, 2.1, "h"), (3.8, 3.9, "ʔ"))))
    assert [[phone.text for phone in word.phones] for word in loaded.words] == [["A", "h"], ["ʔ"]]
    assert "2 phone(s) lie outside every word, the first at 2.00 s" in loaded.remarks[0]


def test_the_pauses_and_unknown_words_of_mfa_are_no_words(load):
    words = (0, 1, "<eps>"), (1, 2, "sil"), (2, 3, "[laughter]"), (3, 4, "zyx"), (4, 5, "sp")
    phones = (0, 1, "sil"), (1, 2, "S"), (2, 3, "spn"), (3, 4, "spn"), (4, 5, "sp")
    loaded = load(("ann - phone", phones), ("ann - word", words))
    assert [(word.text, word.status, word.speaker, len(word.phones)) for word in loaded.words] == [
        ("sil", "aligned", "ann", 1),
        ("[laughter]", "note", "ann", 0),
        ("zyx", "aligned", "ann", 1),
    ]


def test_real_results_of_mfa_load(shared):
    from praatio import textgrid

    for path in sorted((shared / "data/voxangeles/mfa").rglob("*.TextGrid"))[::40]:
        words, phones = textgrid.openTextgrid(str(path), False).tiers
        loaded = Alignment.load(path).words
        assert [word.entry for word in loaded] == list(map(tuple, words.entries))
        assert [(p.start, p.end, p.text) for word in loaded for p in word.phones] == list(map(tuple, phones.entries))


def test_an_earlier_result_among_the_inputs_is_not_taken_for_a_speaker(speak, tmp_path):
    tiers = Tier("Ann - words", ((0, 1, "old"),)), Tier("untranscribed", ((1, 2, "x"),)), Tier("Bo", ((0, 2, "So it"),))
    speak(replace(Transcript("So it"), tiers=tiers)).save(tmp_path / "a.TextGrid")
    loaded = Alignment.load(tmp_path / "a.TextGrid")
    assert ([(word.text, word.speaker) for word in loaded.words], loaded.untranscribed) == (
        [("So", "Bo"), ("it", "Bo")],
        (),
    )


def test_a_file_that_is_no_result_is_refused_with_the_cause(load, tmp_path):
    with pytest.raises(InputError, match=r'a\.TextGrid: it has no tier "words".*"Ann"'):
        load(("Ann", ((0, 1, "So it is"),)))
    (tmp_path / "a.srt").write_text("1\n")
    with pytest.raises(InputError, match=r"a\.srt: this is no result"):
        Alignment.load(tmp_path / "a.srt")


def test_words_of_a_script_without_spaces_are_joined_without_them(load):
    loaded = load(("words", ((0, 1, "你好，"), (1, 2, "世界"), (2, 3, "OK"))))
    assert (loaded.transcript.text, [word.span for word in loaded.words]) == ("你好，世界 OK", [(0, 3), (3, 5), (6, 8)])
