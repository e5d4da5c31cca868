"""The report, in a real browser."""

import os
import shutil

import numpy as np
import pytest
import soundfile

from phonograph.annotation import Alignment, Interval, Phone, Word
from phonograph.report import Report, page

ODD_WORDS = ["=1+1", "</script><script>alert(1)</script>", "<!--", "-->", '"', "<img/src=x>", "{{7*7}}"]
# Notes the stretch that is played, and the loudest sample in it.
LISTEN = """
const start = AudioBufferSourceNode.prototype.start;
AudioBufferSourceNode.prototype.start = function (when, offset, length) {
  const samples = this.buffer.getChannelData(0).slice(offset * 16000, (offset + length) * 16000);
  window.heard = { offset, length, peak: samples.reduce((a, b) => Math.max(a, b), 0) };
  start.call(this, when, offset, length);
};
const play = Audio.prototype.play;
Audio.prototype.play = function () {
  Object.assign(window, { audio: this, from: this.currentTime });
  return play.call(this);
};
"""


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def show(browser, tmp_path):
    """Return a function that opens a report. The page may neither raise an error nor reach the network."""
    tab, faults = browser.new_page(), []
    tab.add_init_script(LISTEN)
    tab.on("pageerror", lambda error: faults.append(error))
    tab.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    tab.on("request", lambda request: request.url.startswith(("file:", "data:", "blob:")) or faults.append(request.url))

    def show(report):
        report.save(tmp_path / "report.html")
        tab.goto((tmp_path / "report.html").as_uri())
        return tab

    yield show
    tab.close()
    assert not faults


def beeps(path, seconds, at):
    """Write silence with a beep of 2 kHz for half a second."""
    time = np.arange(seconds * 16000) / 16000
    soundfile.write(path, 0.3 * np.sin(2 * np.pi * 2000 * time) * ((at <= time) & (time < at + 0.5)), 16000)
    return str(path)


def alignment_of(texts, audio=None, confidence=0.9, doubtful=()):
    """A word for half of each second."""
    words = tuple(
        Word(text, (0, 1), "aligned", n, n + 0.5, 0.1 if text in doubtful else 0.9, phones=(Phone("AH0", n, n + 0.5),))
        for n, text in enumerate(texts)
    )
    return Alignment(audio, len(texts), words, confidence=confidence)


def hear(tab, selector):
    tab.evaluate("window.heard = null")
    tab.click(selector)
    return tab.wait_for_function("() => window.heard").json_value()


def test_the_worst_files_come_first_and_failures_are_listed(show):
    report = Report()
    for name, confidence in [("good", 0.9), ("unrelated", 0.05), ("doubtful", 0.4)]:
        report.add(name, alignment_of(["a"], confidence=confidence))
    report.add_failure("broken", "broken.wav: this is not audio.")
    tab = show(report)
    assert tab.locator(".file span:nth-child(2)").all_inner_texts() == ["unrelated", "doubtful", "broken", "good"]
    assert "seems unrelated" in tab.inner_text("#message")
    tab.keyboard.press("ArrowDown")
    tab.keyboard.press("ArrowDown")
    assert tab.inner_text("#message") == "broken.wav: this is not audio."


def test_a_click_plays_its_word_without_the_recording(show, tmp_path):
    report = Report()
    report.add("a", alignment_of(["hush", "beep", "hush"], beeps(tmp_path / "a.wav", 3, at=1)))
    tab = show(report)
    (tmp_path / "a.wav").unlink()
    assert hear(tab, "#tiers .word >> nth=1") == {"offset": 1, "length": 0.5, "peak": pytest.approx(0.8, abs=0.25)}
    assert hear(tab, "#tiers .phone >> nth=2") == {"offset": 2, "length": 0.5, "peak": pytest.approx(0, abs=0.01)}


def test_the_spectrogram_shows_a_sound_at_its_time_and_pitch(show, tmp_path):
    report = Report()
    report.add("a", alignment_of(["hush", "beep", "hush"], beeps(tmp_path / "a.wav", 3, at=1)))
    canvas = show(report).wait_for_function("() => $('spectrogram').width > 300 && $('spectrogram')")
    opacities = "c => c.getContext('2d').getImageData(0, 0, c.width, c.height).data.filter((_, i) => i % 4 == 3).join()"
    pixels = canvas.evaluate(opacities)
    rows, columns = np.nonzero(np.array(pixels.split(","), int).reshape(128, -1) > 225)
    assert (columns.min() / 500, columns.max() / 500) == pytest.approx((1.0, 1.5), abs=0.005)
    assert 8000 * (1 - rows.mean() / 127) == pytest.approx(2000, abs=60)


def test_words_names_and_messages_stay_text(show):
    report = Report()
    report.add(ODD_WORDS[1], alignment_of(ODD_WORDS, confidence=0.1))
    report.add_failure(ODD_WORDS[5], ODD_WORDS[1])
    tab = show(report)
    tab.wait_for_selector("#text .word")
    assert tab.locator("#text .word").all_inner_texts() == ODD_WORDS
    assert (tab.inner_text("#name"), tab.locator("img").count()) == (ODD_WORDS[1], 0)


def test_speakers_missing_words_and_untranscribed_sound_are_shown(show):
    words = Word("Hi", (0, 2), start=0, end=1, speaker="Ann"), Word("never", (3, 8), "missing", speaker="Bob")
    report = Report()
    report.add("a", Alignment(None, 3, words, (Interval(1.5, 2.5),)))
    tab = show(report)
    assert tab.inner_text("#text .missing") == "never" and tab.is_visible("#tiers .untranscribed")
    assert {"Ann - words", "Bob - phones"} < set(tab.locator("#labels div").all_inner_texts())


def test_three_hours_open_at_their_doubt_and_any_word_can_be_found(show):
    report = Report()
    report.add("long", alignment_of([f"w{n}" for n in range(10_800)], doubtful=["w7000"]))
    tab = show(report)
    assert tab.inner_text("#tiers .doubtful") == "w7000"
    tab.fill("#find", "w10799")
    tab.press("#find", "Enter")
    assert tab.inner_text("#tiers .chosen") == "w10799" and tab.locator("*").count() < 300
    tab.click("#next-doubt")
    assert tab.inner_text("#tiers .chosen") == "w7000"


def test_ten_thousand_files_are_paged_and_searched(show):
    report = Report()
    for number in range(10_000):
        report.add(f"file{number}", alignment_of([f"word{number}"], confidence=0.5 + number / 20_000))
    tab = show(report)
    tab.click("#later-files")
    assert tab.inner_text(".file >> nth=0").endswith("file100") and tab.locator("*").count() < 600
    tab.fill("#search", "file9999")
    tab.click(".file")
    tab.wait_for_selector("#text >> text=word9999")


def test_beyond_its_limits_the_page_keeps_the_worst_and_plays_from_the_recording(show, tmp_path, monkeypatch):
    monkeypatch.setattr(page, "MOST_FILES", 2)
    monkeypatch.setattr(page, "MOST_CLIPS", 1)
    report, audio = Report(), beeps(tmp_path / "take #2.wav", 3, at=1)
    for name, confidence in [("best", 0.9), ("worst", 0.6), ("middle", 0.7)]:
        report.add(name, alignment_of([name, "beep", "hush"], audio, confidence))
    tab = show(report)
    assert "3 files" in tab.inner_text("#totals") and "worst 2 are listed" in tab.inner_text("#totals")
    assert tab.locator("script[id^=clip-]").evaluate_all("all => all.map(clip => clip.id)") == ["clip-0-0"]
    tab.click(".file >> text=middle")
    tab.wait_for_selector("#text >> text=middle")
    tab.click("#text >> text=beep")
    times = tab.wait_for_function("() => window.audio?.paused && [window.from, window.audio.currentTime]").json_value()
    assert times[0] == 1 and times[1] >= 1.5
