"""Draw the pictures beside this file, with the built-in model. Needs the `dev` extra and Chromium.

python docs/images/draw.py
"""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from phonograph import Aligner
from phonograph.report import Report

HERE = Path(__file__).resolve().parent
AUDIO = HERE.parents[1] / "examples" / "hello.flac"
TEXTS = {
    "clean": "Hello world. The computer finds the time of every sound.",
    "mistakes": "Hello world. Good evening, ladies and gentlemen. The computer finds the price of every sound.",
    "part-of-the-text": "The computer finds the time of every sound.",
}


def photograph(report: Report, picture: Path) -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        report.save(page := Path(folder, "report.html"))
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 1280, "height": 660})
        tab.goto(page.as_uri())
        tab.wait_for_function("() => document.getElementById('spectrogram').width > 300")
        tab.screenshot(path=picture)


def main() -> None:
    aligner, report = Aligner(), Report()
    aligner.align(AUDIO, TEXTS["clean"]).plot().savefig(HERE / "alignment.png", dpi=90)
    for name, text in TEXTS.items():
        report.add(name, aligner.align(AUDIO, text))
    photograph(report, HERE / "report.png")


if __name__ == "__main__":
    main()
