import pytest

from phonograph.annotation import WriteOptions, parse_text, render

TURNS = [("So, where were you born?", 0), ("In Leeds, at 10:30 at night.", 1), ("I see.", 0), ("Yes.", 1)]


def dialogue(layout, names=("INT", "P01")):
    return "".join(layout.format(name=names[who], text=text, n=n) for n, (text, who) in enumerate(TURNS))


def turns(transcript):
    return [(" ".join(transcript.spoken[slice(*s.span)].split()).lstrip(":- "), s.speaker) for s in transcript.segments]


@pytest.mark.parametrize("names", [("INT", "P01"), ("Dr. Lee", "Zoë O’Hara"), ("Speaker 1", "Speaker 2"), ("i", "b")])
@pytest.mark.parametrize(
    "layout",
    [
        "{name}: {text}\n",
        "*{name}:\t{text}\r",
        "{name} :\r\n{text}\r\n\r\n",
        "[00:0{n}:00] {name}:\t{text}\n\n",
        "0{n}:00 - {name}: {text}\n",
        "{name} (0{n}:00): {text}\n",
        "{name}  {n}:00\n{text}\n\n",
        "{name}: {text} #00:0{n}:10-1#\n\n",
        "{name}: (00:0{n}:00.5) {text}\n",
    ],
)
def test_names_are_speakers_and_neither_they_nor_time_stamps_are_spoken(layout, names):
    transcript = parse_text(text := dialogue(layout, names))
    assert turns(transcript) == [(said, names[who]) for said, who in TURNS]
    assert transcript.text == text and len(transcript.spoken) == len(text)


def test_a_title_above_a_dialogue_is_not_spoken():
    clean = dialogue("{name}: {text}\n")
    transcript = parse_text("Interview 3 [00:45:00]\nDate: 12/03/2021\n\n" + clean)
    assert transcript.spoken.split() == parse_text(clean).spoken.split()
    assert transcript.speakers == ("INT", "P01")


def test_a_long_opening_is_spoken_by_nobody_in_particular():
    assert turns(parse_text("word " * 70 + "\n" + dialogue("{name}: {text}\n")))[0] == (" ".join(["word"] * 70), None)


def test_someone_who_speaks_once_is_a_speaker_and_letter_case_makes_no_other():
    transcript = parse_text("Mum: Tea?\n" + dialogue("{name}: {text}\n") + "Int: Bye.\nDad: Bye.\n")
    assert transcript.speakers == ("Mum", "INT", "P01", "Dad")


def test_a_wrapped_line_that_starts_with_a_word_and_a_colon_stays_in_its_turn():
    assert turns(parse_text("INT: And?\nP01: Then he\nsaid: go.\n"))[1:] == [("Then he said: go.", "P01")]


def test_time_stamps_without_speakers_are_not_spoken():
    transcript = parse_text("0:00\nHello\n0:05\nthere, at 10:30 [00:09]\n")
    assert (transcript.spoken.split(), transcript.segments) == (["Hello", "there,", "at", "10:30"], ())


@pytest.mark.parametrize(
    "text",
    [
        "Warning: keep out.",
        "10:30",
        "10:30 suits me.\n11:45 does not, nor 12:00:05 (3:16).",
        "Chapter One: Loomings\nChapter Two: The Carpet-Bag\n",
        "Monday: rain.\nTuesday: sun.\n",
        "He said: no.\nShe said: yes.\nHe said: why?\nShe said: because.",
        "Mix the flour.\nNote: sift it first.\nAdd eggs.\nNote: two are enough.",
        "A line of prose.\n" * 100 + "Q: Why?\nA: Because.\n",
    ],
)
def test_prose_is_spoken_whole(text):
    assert (parse_text(text).spoken, parse_text(text).segments) == (text, ())


def test_new_subtitles_show_neither_names_nor_time_stamps(speak):
    transcript = parse_text("[00:00] INT: Tea?\n[00:01] P01: No.\n")
    assert render(speak(transcript, pace=1), "vtt", WriteOptions()).split("\n\n")[1:3] == [
        "00:00:02.000 --> 00:00:03.000\n<v INT>Tea?",
        "00:00:04.000 --> 00:00:05.000\n<v P01>No.",
    ]
