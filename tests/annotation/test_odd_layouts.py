"""Layouts in which a speaker, or their words, could be lost without a message."""

import pytest

from phonograph.annotation import Tier, read_transcript
from phonograph.annotation.formats.tier_roles import read_tiers

SAID = [
    "We left the house quite early.",
    "Did you take the night train?",
    "No, we walked all the way.",
    "That is a long way to walk.",
]


def turns_of(transcript):
    """Return who says which of the sentences."""
    texts = (
        (each.speaker, " ".join(transcript.surely_spoken[slice(*each.span)].split())) for each in transcript.segments
    )
    return [(speaker, text) for speaker, text in texts if text and text[0] != "["]


@pytest.fixture
def read(tmp_path):
    def read(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return read_transcript(tmp_path / name)

    return read


@pytest.mark.parametrize(
    ("names", "form", "separator"),
    [
        (["Ann Lee", "Bo | Acme Corp"] * 2, "{name}: {said}", "\n"),
        (["Host", "Man in audience", "Host", "mum"], "{name}: {said}", "\n"),
        (["DR. LEE", "MRS. BROWN"] * 2, "{name}. {said}", "\n\n"),
        (["Ann", "Bo"] * 2, "{name}: {said}", " "),
        (["Ann", "Bo"] * 2, "- **{name}** _(00:0{start})_: {said}", "\n"),
        (["Ann", "Bo"] * 2, "{name} ([00:0{start}](https://example.com/t?ts={start})):\n{said}", "\n\n"),
        (["Ann", "Bo"] * 2, "{name}    {said}\nTC     00:00:0{start}.000 - 00:00:0{start}.900", "\n\n"),
    ],
)
def test_each_turn_goes_to_its_speaker(read, names, form, separator):
    turns = [
        form.format(name=name, said=said, start=2 * n) for n, (name, said) in enumerate(zip(names, SAID, strict=True))
    ]
    transcript = read("a.txt", separator.join(turns))
    assert [(name, text.strip("-*_ ")) for name, text in turns_of(transcript) if text.strip("-*_ ")] == list(
        zip(names, SAID, strict=True)
    )
    if "start" in form:
        assert [each.start for each in transcript.segments if each.speaker] == [0, 2, 4, 6]


def test_a_note_in_the_first_cue_costs_no_speaker(read):
    cues = ["[Music]", *(f"{name}: {said}" for name, said in zip(["Ann", "Bo"] * 2, SAID, strict=True))]
    text = "".join(f"{n + 1}\n00:00:0{n},000 --> 00:00:0{n},900\n{cue}\n\n" for n, cue in enumerate(cues))
    assert read("a.srt", text).speakers == ("Ann", "Bo")


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Time\tSpeaker\tText", "0:0{start}.0 - 0:0{start}.9\tAnn\t{said}"),
        ("\tTimespan\tContent\tSpeaker", "{n}\t0:0{start}.0 - 0:0{start}.9\t{said}\tAnn"),
        ("Name\tStart\tDuration\tType\tDescription", "{said}\t0:0{start}.000\t0:00.900\tCue\t"),
    ],
)
def test_ranges_in_one_cell_and_named_markers_are_timed_text(read, header, row):
    rows = [row.format(n=n + 1, start=2 * n, said=said) for n, said in enumerate(SAID)]
    transcript = read("a.tsv", "\n".join([header, *rows]))
    assert [text for _, text in turns_of(transcript)] == SAID and transcript.segments[1].end == pytest.approx(2.9)


def tier(name, *numbers):
    return Tier(name, tuple((2.0 * n, 2.0 * n + 2, SAID[n]) for n in numbers))


def words_of(name, number, count):
    words = SAID[number].split()[:count]
    return Tier(name, tuple((2 * number + n / 4, 2 * number + (n + 1) / 4, word) for n, word in enumerate(words)))


def test_a_tier_named_like_remarks_is_a_speaker_only_if_it_takes_turns():
    assert read_tiers((tier("Ann", 0, 2), tier("Note Taker", 1, 3))).speakers == ("Ann", "Note Taker")
    assert read_tiers((tier("Ann", 0, 2), tier("Ann translation", 0, 2), tier("notes", 1))).speakers == ("Ann",)


def test_a_few_target_words_or_one_speakers_words_do_not_displace_the_other_tiers():
    assert [text for _, text in turns_of(read_tiers((tier("sentence", 0, 1), words_of("word", 0, 2))))] == SAID[:2]
    assert set(read_tiers((words_of("Ann - words", 0, 6), tier("Bo", 1))).speakers) == {"Ann", "Bo"}


def test_footnote_marks_and_hidden_text_are_not_spoken_for_sure(read):
    page = '<p>The 1<sup>st</sup> boy.<sup><a href="#n">1</a></sup> He left<sup>2</sup>'
    page += '<i style="display: none">page</i></p>'
    assert read("a.html", page).surely_spoken.split() == ["The", "1st", "boy.", "He", "left"]


def test_a_last_line_after_the_turns_is_optional(read):
    text = "".join(f"{name}: {said}\n" for name, said in zip(["Ann", "Bo"] * 2, SAID, strict=True))
    assert "interview" not in read("a.txt", text + "End of interview").surely_spoken
