import csv
import io
from itertools import permutations

import pytest

from phonograph.errors import InputError

ROWS = [
    ("Ann", 0.2, 2.0, 'Is it "42" already?'),
    ("Bob", 1.6, 3.4, "No, not for a while."),
    ("Ann", 4.0, 5.6, "I see."),
]
ELAN = "{0}\t\t00:00:0{1:.3f}\t{1}\t00:00:0{2:.3f}\t{2}\t00:00:01.000\t1.0\t{3}\r\n"


def table(layout, unit=None):
    scaled = [(name, round(s * unit), round(e * unit), text) for name, s, e, text in ROWS] if unit else ROWS
    return "".join(layout.format(*row, n=n, length=round(row[2] - row[1], 3)) for n, row in enumerate(scaled, 1))


def rows(transcript):
    return [(s.speaker, s.start, s.end, transcript.surely_spoken[slice(*s.span)].strip()) for s in transcript.segments]


@pytest.mark.parametrize(
    "text",
    [
        table(ELAN),
        '"#file:///C:/a.wav -- offset: 0, duration: 00:00:06.000 / 6.000 / 6000"\n\n' + table(ELAN),
        table("{0}\t\t{1}\t{2}\t{length}\t{3}\n", 1000),
        table("{0}\tTheir Name\t{1:g}\t{2:g}\t{3}\n"),
        table("{0};{1:.1f};{2:.1f};{3}\n\n")
        .replace(".0", ",0")
        .replace(".2", ",2")
        .replace(".6", ",6")
        .replace(".4", ",4"),
        "Line\tSpkr\tStTime\tContent\tEnTime\n" + table("{n}\t{0}\t{1}\t{3}\t{2}\n"),
        table("{n}\t{0}\t{1}\t{3}\t{2}\n"),
        table("{1} {2}\t{0}: \t{3}\n"),
        table("{0} {1} {2} {3}\n"),
        table("{1} {2} {0} {3}\n"),
        "start duration speaker text\n" + table("{1}  {length} {0}   {3}\n"),
        table("{1}\t{2}\t{0}: {3}\n"),
        table("{0},{1},{2},{3}\n"),
        table("{0}\t{1:E}\t{2:E}\t{3}\n").replace("Ann\t4", "ANN. \t4"),
        "Field notes,,,\n,,,\nspeaker,onset,offset,text\n" + table("{0},{1},{2},{3}\n"),
        "| Who | Start | Duration | Text |\n|---|---|---|---|\n" + table("| {0} | {1}s | {length}s | {3} |\n"),
        "sep=;\nSprecher;Anfang;Ende;Äußerung\n" + table("{0};{1};{2};{3}\n"),
        "speaker\tstart (cs)\tend (cs)\ttext\tcomment\n" + table("{0}\t{1}\t{2}\t{3}\tloud\n", 100),
        table("{0}\t{1}\t{2}\t{3}\n", 10**7),
        "Begin Time - ss.msec\tEnd Time - ss.msec\tAnn\tBob\n"
        + "".join(f"{s}\t{e}\t" + "\t" * (name == "Bob") + f"{text}\n" for name, s, e, text in ROWS),
    ],
    ids=lambda text: text[:40],
)
def test_a_timed_table_gives_its_speakers_and_times(read, text):
    transcript = read("a.txt", text)
    assert (rows(transcript), transcript.rough) == (ROWS, False)


@pytest.mark.parametrize("separator", "\t;,|")
@pytest.mark.parametrize("header", [[], [("Speaker", "Start time", "END", "Text")]])
def test_columns_may_come_in_any_order_with_any_separator(read, separator, header):
    for order in permutations(range(4)):
        text = io.StringIO()
        csv.writer(text, delimiter=separator).writerows([row[n] for n in order] for row in [*header, *ROWS])
        assert rows(read("a.txt", text.getvalue())) == ROWS, order


def test_numbers_that_cannot_be_ends_and_lead_to_the_next_start_are_durations(read):
    transcript = read("a.txt", "0.1\t1.1\tSo it is.\n1.5\t2.0\tIs it?\n3.6\t1.4\tYes.\n")
    assert [row[1:3] for row in rows(transcript)] == [(0.1, 1.2), (1.5, 3.5), (3.6, 5)]


def test_labels_without_names_are_nobodys_and_their_frequencies_are_no_rows(read):
    text = "0.500000\t1.250000\tHello\n\\\t100.000000\t3000.000000\n"
    assert rows(read("a.txt", text)) == [(None, 0.5, 1.25, "Hello")]


def test_where_a_row_has_no_name_the_one_above_goes_on(read):
    transcript = read("a.trn", "0.00 1.50\tANN:    \tSo,\n1.50 2.50\t        \tit is.\n2.50 3.00\t>ENV:   \t((DOOR))\n")
    assert rows(transcript) == [("ANN", 0, 1.5, "So,"), ("ANN", 1.5, 2.5, "it is.")]


def test_samples_become_seconds_at_the_rate_of_the_recording(read):
    transcript = read("a.txt", "0 44100 She had your dark suit.\n")
    assert rows(transcript.fitted(2.5, 22050)) == [(None, 0, 2, "She had your dark suit.")]


@pytest.mark.parametrize(("last", "end"), [("00:00:02:10", 2.4), ("00:00:02:27", 2.9), ("00:00:02:500", 2.5)])
def test_time_codes_have_25_frames_a_second_unless_their_frames_say_more(read, last, end):
    assert rows(read("a.csv", f"00:00:01:00,{last},Hello"))[0][1:3] == (1, end)


@pytest.mark.parametrize(
    ("text", "times"),
    [
        ("start\tend\ttext\n0\t1500\tSo it is here.\n1500\t2000\tYes.\n", [(0, 1.5), (1.5, 2)]),
        ("0:01\t0:03\tSo it is.\n0:03\t0:04\tYes.\n", [(1, 3), (3, 4)]),
        ("1,3,So it is.\n3,4,Yes.\n", [(1, 3), (3, 4)]),
        ("Time;Speaker;Text\n0:01;Ann;So it is.\n0:03;Bob;Yes.\n", [(1, None), (3, None)]),
        ("0.5\t0.5\tSo it is.\n2.5\t2.5\tYes.\n", [(0.5, None), (2.5, None)]),
    ],
    ids=["Whisper", "whole seconds", "commas", "starts", "points"],
)
def test_times_that_are_only_about_right_are_rough(read, text, times):
    transcript = read("a.txt", text)
    assert transcript.rough and [row[1:3] for row in rows(transcript)] == times


@pytest.mark.parametrize("row", ["Bob\tsoon\t3.5\tNo", "Bob\t4.5\t3.5\tNo", "and so on"])
def test_a_row_without_a_start_and_an_end_is_refused_with_its_line(read, row):
    with pytest.raises(InputError, match=r"a\.txt, line 2"):
        read("a.txt", f"Ann\t0.5\t1.5\tYes\n{row}\n")


@pytest.mark.parametrize("times", ["\t1.1", "n/a\t1.1", "\t", "n/a\tn/a", "soon\t1.1"])
@pytest.mark.parametrize("header", ["", "speaker\tstart\tend\ttext\n"])
def test_a_first_row_that_lacks_a_time_is_never_taken_for_the_header(read, header, times):
    with pytest.raises(InputError, match=rf"a\.txt, line {2 if header else 1}"):
        read("a.txt", f"{header}Cy\t{times}\tHello\n" + table("{0}\t{1}\t{2}\t{3}\n"))


def test_times_in_no_usual_unit_are_refused(read):
    with pytest.raises(InputError, match="no usual unit"):
        read("a.txt", table("{1}\t{2}\t{3}\n", 10**10))


@pytest.mark.parametrize(
    "text",
    [
        "4 7 9 2",
        "1 2 buckle my shoe\n3 4 knock at the door",
        "1984 2001 2010 and so on",
        "10, 20, 30, go.\n40, 50, 60, stop.",
        "1234 5678 9012\n2345 6789 1234\n3456 7890 2345",
        "1.5 2.5 are the numbers.",
        "1\tIn the beginning\n2\tAnd the earth\n",
        "From, to, and in between\nwe go.",
    ],
)
def test_numbers_in_prose_make_no_table(read, text):
    assert read("a.txt", text).text == text
