import gzip

import pytest

from phonograph.annotation import read_transcript
from phonograph.errors import InputError

ROWS = [("Ann", 0.0, 2.0, 'Is it "42"?'), ("Ann", 4.0, 5.5, "I see."), ("Bob", 1.5, 3.5, "42")]
ELAN = "{0}\t\t00:00:0{1:.3f}\t{1}\t00:00:0{2:.3f}\t{2}\t00:00:01.000\t1.0\t{3}\r\n"


def table(layout):
    return "".join(layout.format(*row) for row in ROWS)


def rows(transcript):
    return [(s.speaker, s.start, s.end, transcript.text[slice(*s.span)]) for s in transcript.segments]


@pytest.mark.parametrize(
    "text",
    [
        table(ELAN),
        '"#file:///C:/a.wav -- offset: 0, duration: 00:00:06.000 / 6.000 / 6000"\n\n' + table(ELAN),
        table("{0}\tTheir Name\t{1:g}\t{2:g}\t{3}\n"),
        table("{0}\t{1}\t{2}\t{3}\n\n").replace(".0", ",0").replace(".5", ",5"),
        "start\tend\tspeaker\ttext\n" + table("{1}\t{2}\t{0}\t{3}\n"),
        'Begin Time\tEnd Time\tAnn\tBob\n0.0\t2.0\tIs it "42"?\n1.5\t3.5\t\t42\n4.0\t5.5\tI see.\t\n',
    ],
    ids=["ELAN", "media header", "FAVE", "decimal commas", "named columns", "a column for each tier"],
)
def test_a_timed_table_gives_a_tier_for_each_speaker(read, text):
    transcript = read("a.txt", text)
    assert (rows(transcript), transcript.rough) == (ROWS, False)


def test_labels_without_names_are_one_tier(read):
    assert rows(read("a.txt", "0.500000\t1.250000\tHello\n")) == [("transcript", 0.5, 1.25, "Hello")]


@pytest.mark.parametrize("row", ["Bob\tsoon\t3.5\tNo", "Bob\t4.5\t3.5\tNo", "and so on"])
def test_a_row_without_a_start_and_an_end_is_refused_with_its_line(read, row):
    with pytest.raises(InputError, match=r"a\.txt, line 2"):
        read("a.txt", f"Ann\t0.5\t1.5\tYes\n{row}\n")


def test_whole_numbers_between_tabs_are_words(read):
    assert read("a.txt", "1\t2\t3\tgo.\n").spoken == "1\t2\t3\tgo.\n"


@pytest.mark.parametrize(
    ("name", "advice"), [("a.docx", "plain text"), ("a.RTF", "plain text"), ("a.eaf", "TextGrid"), ("a.ass", "SRT")]
)
def test_the_markup_of_another_format_is_never_taken_for_words(read, name, advice):
    with pytest.raises(InputError, match=f"{name}.*{advice}"):
        read(name, "<markup>Hello</markup>")


def test_a_text_past_the_limit_is_refused_though_it_is_compressed(tmp_path):
    (tmp_path / "a.txt").write_bytes(gzip.compress(b"word " * 4_000_000, 1))
    with pytest.raises(InputError, match=r"a\.txt.*limit"):
        read_transcript(tmp_path / "a.txt")


@pytest.mark.parametrize(
    ("name", "text", "limit"),
    [
        ("a.txt", "a," * 1_000_001, "1,000,000 words"),
        ("a.srt", "\n" * 500_001, "500,000 lines"),
        ("a.txt", "0.5\t1.5" + "\ta" * 63, "64 columns"),
        ("a.TextGrid", '"ooTextFile" "TextGrid" 0 1 1 "IntervalTier" "a" 0 1 2000001', "2,000,000 intervals"),
    ],
    ids=["words", "lines", "columns", "intervals"],
)
def test_a_transcript_past_a_limit_is_refused_with_that_limit(read, name, text, limit):
    with pytest.raises(InputError, match=f"{name}.*{limit}"):
        read(name, text)
