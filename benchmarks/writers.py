"""Time each writer on an hour of speech, in 300 files and in one, beside praatio on the same TextGrids.

python benchmarks/writers.py
"""

import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
from praatio import textgrid

from phonograph.annotation import FORMATS, Alignment, Phone, Transcript, Word
from phonograph.annotation.transcript import Fragment
from phonograph.clips import plan_clips
from phonograph.convert.phone_table import phone_rows, write_rows

FILES, LINES, WORDS_PER_LINE, PHONES, SECONDS = 300, 3, 11, 4, 12.0
LINE = "word " * (WORDS_PER_LINE - 1) + "end.\n"


def make_alignment(seed: int, lines: int) -> Alignment:
    """Return lines that each have an id, with a pause after each."""
    rng, words, step = np.random.default_rng(seed), [], SECONDS / LINES
    for line in range(lines):
        edges = np.sort(rng.uniform(line * step, (line + 1) * step - 0.3, WORDS_PER_LINE * PHONES + 1)).tolist()
        phones = [Phone("AH0", start, end) for start, end in pairwise(edges)]
        for number, text in enumerate(LINE.split()):
            own, offset = tuple(phones[number * PHONES : (number + 1) * PHONES]), 5 * len(words)
            words.append(Word(text, (offset, offset + 4), "aligned", own[0].start, own[-1].end, 0.9, phones=own))
    fragments = tuple(Fragment(f"s{line}", (line * len(LINE), (line + 1) * len(LINE))) for line in range(lines))
    return Alignment("a.wav", lines * step, tuple(words), transcript=Transcript(LINE * lines, fragments=fragments))


def save_with_praatio(alignment: Alignment, path: Path) -> None:
    grid = textgrid.Textgrid(0, alignment.duration)
    phones = [phone for word in alignment.words for phone in word.phones]
    for name, items in (("words", alignment.words), ("phones", phones)):
        entries = [(item.start, item.end, item.text) for item in items]
        grid.addTier(textgrid.IntervalTier(name, entries, 0, alignment.duration))
    grid.save(str(path), "long_textgrid", includeBlankSpaces=True)


def save_phone_table(alignment: Alignment, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        write_rows(file, phone_rows(path.stem, alignment))


JOBS = {
    **{name: partial(Alignment.save, format=name) for name in FORMATS},
    "vtt, word times": partial(Alignment.save, format="vtt", word_times=True),
    "srt, lines": partial(Alignment.save, format="srt", cues="lines"),
    "phone table": save_phone_table,
    "plan of clips": lambda alignment, path: plan_clips(alignment),
    "praatio": save_with_praatio,
    # These two read what praatio has just written.
    "loading": lambda alignment, path: Alignment.load(path),
    "praatio loading": lambda alignment, path: textgrid.openTextgrid(str(path), False),
}


def cpu_seconds(job: Callable[[Alignment, Path], object], alignments: list[Alignment], folder: Path) -> float:
    start = time.process_time()
    for number, alignment in enumerate(alignments):
        job(alignment, folder / f"{len(alignments)}-{number}")
    return time.process_time() - start


def main() -> None:
    hours = [make_alignment(seed, LINES) for seed in range(FILES)], [make_alignment(0, LINES * FILES)]
    print(f"{'CPU seconds':16} {FILES} files  one file")
    with tempfile.TemporaryDirectory() as folder:
        for name, job in JOBS.items():
            best = (min(cpu_seconds(job, hour, Path(folder)) for _ in range(3)) for hour in hours)
            print(f"{name:16}", *(f"{seconds:9.3f}" for seconds in best))


if __name__ == "__main__":
    main()
