"""The report, in real browsers."""

import re
import threading
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
import soundfile
from selenium.webdriver import Keys

from phonograph.annotation import Alignment, Interval, Phone, Transcript, Word
from phonograph.report import Report, page

ODD_WORDS = ["=1+1", "</script><script>alert(1)</script>", "<!--", "-->", '"', "<img/src=x>", "{{7*7}}"]
LOUD, SILENT = pytest.approx(0.8, abs=0.25), pytest.approx(0, abs=0.02)


def beeps(path, seconds, *at):
    """Write a channel for each time: silence with a beep of 2 kHz for half a second."""
    time = np.arange(seconds * 16000)[:, None] / 16000
    soundfile.write(path, 0.3 * np.sin(2 * np.pi * 2000 * time) * ((at <= time) & (time - 0.5 < at)), 16000)
    return str(path)


def alignment_of(texts, audio=None, confidence=0.9, doubtful=(), missing=()):
    """A word for half of each second."""
    words = tuple(
        Word(text, (0, 1), "missing", confidence=0.0)
        if text in missing
        else Word(
            text,
            (0, 1),
            "aligned",
            n,
            n + 0.5,
            0.1 if text in doubtful else confidence,
            phones=(Phone("AH0", n, n + 0.5),),
        )
        for n, text in enumerate(texts)
    )
    return Alignment(audio, len(texts), words, confidence=confidence)


def report_of(**alignments):
    report = Report()
    for name, alignment in alignments.items():
        report.add(name, alignment)
    return report


def numbered(count):
    return [f"w{number}" for number in range(count)]


def test_the_worst_files_come_first_and_one_wrong_word_is_worse_than_none(show):
    confidences = {"fair": 0.7, "unrelated": 0.05, "doubtful": 0.4}
    report = report_of(**{name: alignment_of(["a"], confidence=value) for name, value in confidences.items()})
    report.add("slip", alignment_of(numbered(15), confidence=0.95, doubtful=["w9"]))
    report.add_failure("broken", "broken.wav: this is not audio.")
    tab = show(report)
    assert tab.texts(".file-name") == ["unrelated", "doubtful", "broken", "slip", "fair"]
    assert len(tab.all(".score.doubtful")) == 3 and "w9" in tab.texts(".file small")[3]
    assert tab.shows("#message", "seems unrelated")
    tab.press(Keys.DOWN * 2)
    assert tab.texts("#message") == ["broken.wav: this is not audio."]


def test_a_click_plays_a_word_a_phone_or_the_place_of_a_missing_word_without_the_recording(show, tmp_path):
    audio = beeps(tmp_path / "a.wav", 4, 1)
    tab = show(report_of(a=alignment_of(["hush", "beep", "gone", "hush"], audio, missing=["gone"])))
    (tmp_path / "a.wav").unlink()
    assert tab.hear("#tiers .word", 1) == {"offset": 1, "length": 0.5, "peak": LOUD}
    assert tab.hear("#tiers .phone", 2) == {"offset": 3, "length": 0.5, "peak": SILENT}
    assert tab.texts("#status") == ["AH0: 3.000 to 3.500 s, 500 ms"]
    assert tab.hear("#text .missing") == {"offset": 0.5, "length": 2, "peak": LOUD}
    assert tab.all("#spot")[0].is_displayed()


def test_the_spectrogram_shows_a_sound_at_its_time_and_beside_its_pitch(show, tmp_path):
    tab = show(report_of(a=alignment_of(["hush", "beep", "hush"], beeps(tmp_path / "a.wav", 3, 1))))
    (canvas,) = tab.all(".spectrogram")
    opacities = "arguments[0].getContext('2d').getImageData(0, 0, 1500, 128).data.filter((_, i) => i % 4 == 3).join()"
    pixels = tab.driver.execute_script(f"return {opacities}", canvas)
    rows, columns = np.nonzero(np.array(pixels.split(","), int).reshape(128, -1) > 225)
    assert (columns.min() / 500, columns.max() / 500) == pytest.approx((1.0, 1.5), abs=0.01)
    (label,) = (each for each in tab.all(".scale div") if each.text == "2 kHz")
    assert canvas.rect["y"] + canvas.rect["height"] * rows.mean() / 127 == pytest.approx(label.rect["y"], abs=3)


def test_words_names_and_messages_stay_text(show):
    report = Report()
    report.add(ODD_WORDS[1], alignment_of(ODD_WORDS, confidence=0.1))
    report.add_failure(ODD_WORDS[5], ODD_WORDS[1])
    tab = show(report)
    assert tab.texts("#text .word") == ODD_WORDS and tab.texts("#name") == [ODD_WORDS[1]]
    assert not tab.driver.find_elements("css selector", "img")


def test_a_dialogue_reads_in_turns_and_each_speaker_plays_from_their_own_microphone(show, tmp_path):
    text, times = "Ann: hi\nBob: yes\nAnn: bye", {"hi": 0, "yes": 1, "bye": 2}
    words = []
    for line in re.finditer(r"(\w+): (\w+)", text):
        start, speaker = times[line[2]], {"speaker": line[1], "channel": int(line[1] == "Bob")}
        words.append(Word(f"{line[1]}:", line.span(1), "note", **speaker))
        words.append(Word(line[2], line.span(2), start=start, end=start + 0.5, **speaker))
    audio = beeps(tmp_path / "a.wav", 3, 1, 2)  # While each speaks, only the other's microphone beeps.
    tab = show(report_of(a=Alignment(audio, 3, tuple(words), transcript=Transcript(text))))
    assert tab.texts("#text p") == ["Ann: hi ", "Bob: yes ", "Ann: bye "]
    assert {"Ann - words", "Bob - phones"} < set(tab.texts("#labels div")) and len(tab.all(".spectrogram")) == 2
    assert [tab.hear("#text .word", number)["peak"] for number in (1, 2)] == [SILENT, SILENT]


def test_doubts_are_counted_and_visited_both_ways_also_after_finding_and_zooming(show):
    alignment = alignment_of(numbered(60), doubtful=["w5"], missing=["w30", "w31"])
    sounds = Interval(50.5, 51), Interval(10.5, 11, kind="breath")
    tab = show(report_of(a=replace(alignment, untranscribed=sounds)))
    assert tab.shows("#doubts", "Doubt 1 of 3") and tab.texts("#tiers .chosen") == ["w5"]
    tab.all("#find")[0].send_keys("W8, w9", Keys.ENTER)
    assert tab.texts("#tiers .chosen") == ["w8"]
    tab.press("n")
    assert tab.texts("#text .chosen") == ["w30"]
    tab.all("#zoom")[0].send_keys(Keys.END)
    tab.press("n")
    assert tab.texts("#tiers .chosen") == ["untranscribed"] and tab.shows("#doubts", "Doubt 3 of 3")
    tab.press("pp")
    tab.all("#zoom")[0].send_keys(Keys.HOME, Keys.END)
    word, window = tab.all("#tiers .chosen")[0], tab.all("#scroller")[0].rect
    left = tab.driver.execute_script("return arguments[0].getBoundingClientRect().left", word)
    assert word.text == "w5" and window["x"] < left < window["x"] + window["width"]


def test_three_hours_open_at_their_doubt_and_any_time_has_an_address(show):
    report = report_of(other=alignment_of(["a"], confidence=0.1))
    report.add("a b/é#1", alignment_of(numbered(10_800), doubtful=["w7000"]))
    tab = show(report)
    tab.press(Keys.DOWN)
    assert tab.shows("#tiers .doubtful", "w7000")
    tab.all("#go")[0].send_keys("2:59:59,2", Keys.ENTER)
    assert tab.texts("#tiers .chosen") == ["w10799"] and tab.wait("document.querySelectorAll('*').length") < 300
    address = tab.driver.current_url
    tab.driver.get("about:blank")
    tab.driver.get(address)
    assert tab.texts("#tiers .chosen") == ["w10799"]


def test_many_files_are_paged_and_searched_by_name_and_by_phrase(show):
    texts = {number: ["The", f"Café{number},", "again"] for number in range(1000)}
    tab = show(report_of(**{f"file{n}": alignment_of(text, confidence=0.5 + n / 2000) for n, text in texts.items()}))
    tab.all("#later-files")[0].click()
    assert tab.wait("document.querySelector('.file-name').textContent") == "file100"
    tab.all("#search")[0].send_keys("file999", Keys.ENTER)
    assert tab.shows("#text", "Café999")
    tab.all("#search")[0].clear()
    tab.all("#search")[0].send_keys("cafe77 again", Keys.ENTER)
    assert tab.shows("#tiers .chosen", "Café77,") and tab.texts(".file-name") == ["file77"]


def test_only_the_segments_of_a_manifest_can_be_heard(show, tmp_path):
    transcript = Transcript.join([("a", 0.0, 0.9, None), ("b", 2.0, 2.5, None)])
    words = Word("a", (0, 1), start=0, end=0.5), Word("b", (2, 3), start=2, end=2.5)
    tab = show(report_of(a=Alignment(beeps(tmp_path / "a.wav", 60, 1.2), 60, words, transcript=transcript)))
    assert tab.hear("#play") == {"offset": 0, "length": 2.5, "peak": SILENT}
    assert len(tab.all("script[id^=clip-]")) == 1


@pytest.fixture
def crowded(tmp_path, monkeypatch):
    """A report with room for two of its three files, and for the sound of one."""
    monkeypatch.setattr(page, "MOST_FILES", 2)
    monkeypatch.setattr(page, "MOST_CLIPS", 1)
    audio, confidences = beeps(tmp_path / "take #2.wav", 19, 15), {"best": 0.9, "worst": 0.6, "middle": 0.7}
    return report_of(**{name: alignment_of(numbered(19), audio, value) for name, value in confidences.items()})


@pytest.fixture
def server(tmp_path):
    """Python's own, which takes no range requests."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/report.html"
        server.shutdown()


@pytest.mark.parametrize("served", [False, True], ids=["from disk", "served"])
def test_beyond_its_limits_the_page_keeps_the_worst_and_plays_from_the_recording(show, crowded, server, served):
    tab = show(crowded, server if served else None)
    assert tab.shows("#totals", "3 files") and tab.shows("#totals", "worst 2 are listed")
    assert [clip.get_property("id") for clip in tab.all("script[id^=clip-]")] == ["clip-0-0-0"]
    tab.press(Keys.DOWN)
    assert tab.shows("#no-clip", "plays from the recording")
    tab.all("#text .word")[15].click()
    assert tab.wait("window.sought") == pytest.approx(15, abs=0.3)


def test_a_moved_page_says_that_it_lacks_the_sound_and_takes_the_recording(show, crowded, tmp_path):
    moved = (tmp_path / "take #2.wav").rename(tmp_path / "moved.wav")
    tab = show(crowded)
    tab.press(Keys.DOWN)
    assert tab.shows("#no-clip", "not where the page expects")
    tab.all("#recording")[0].send_keys(str(moved))
    assert tab.shows("#no-clip", "plays from the recording")


def test_a_corrected_result_is_marked_and_needs_no_confidences(show):
    report = Report()
    report.add("a", Alignment(None, 2, (Word("hi", (0, 2), start=0, end=1),), confidence=None), corrected=True)
    tab = show(report)
    assert tab.shows("#facts", "no confidences") and tab.all("#corrected")[0].is_displayed()
