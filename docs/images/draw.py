"""Draw the pictures beside this file, with the built-in model. Needs the `dev` extra and Chromium.

python docs/images/draw.py
"""

import os
import shutil
import tempfile
from pathlib import Path

from selenium import webdriver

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
    flags = ["--headless", "--disable-gpu", "--disable-background-networking", "--window-size=1280,860"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("--no-sandbox")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    options.arguments.extend(flags)
    service = webdriver.ChromeService(shutil.which("chromedriver"))
    with tempfile.TemporaryDirectory() as folder, webdriver.Chrome(options, service) as tab:
        report.save(page := Path(folder, "report.html"))
        tab.implicitly_wait(30)
        tab.get(page.as_uri())
        tab.find_element("css selector", ".spectrogram")
        tab.save_screenshot(picture)


def main() -> None:
    aligner, report = Aligner(), Report()
    aligner.align(AUDIO, TEXTS["clean"]).plot().savefig(HERE / "alignment.png", dpi=90)
    for name, text in TEXTS.items():
        report.add(name, aligner.align(AUDIO, text))
    photograph(report, HERE / "report.png")


if __name__ == "__main__":
    main()
