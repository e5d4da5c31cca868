"""Time each writer on an hour of speech in 300 files, beside praatio writing the same TextGrids.

python benchmarks/writers.py
"""

import tempfile
import time
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

import numpy as np
from praatio import textgrid

from phonograph.annotation import FORMATS, Alignment, Phone, Transcript, Word

FILES, WORDS, PHONES, SECONDS = 300, 33, 4, 12.0


def make_alignment(seed: int) -> Alignment:
    edges = np.sort(np.random.default_rng(seed).uniform(0, SECONDS, WORDS * PHONES + 1)).tolist()
    phones = [Phone("AH0", start, end) for start, end in pairwise(edges)]
    groups = [tuple(phones[n * PHONES : (n + 1) * PHONES]) for n in range(WORDS)]
    words = [
        Word("word", (5 * n, 5 * n + 4), "aligned", own[0].start, own[-1].end, 0.9, phones=own)
        for n, own in enumerate(groups)
    ]
    return Alignment("a.wav", SECONDS, tuple(words), transcript=Transcript("word " * WORDS))


def save_with_praatio(alignment: Alignment, path: Path) -> None:
    grid = textgrid.Textgrid(0, SECONDS)
    phones = [phone for word in alignment.words for phone in word.phones]
    for name, items in (("words", alignment.words), ("phones", phones)):
        grid.addTier(textgrid.IntervalTier(name, [(item.start, item.end, item.text) for item in items], 0, SECONDS))
    grid.save(str(path), "long_textgrid", includeBlankSpaces=True)


def cpu_seconds(save: Callable[[Alignment, Path], None], alignments: list[Alignment], suffix: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        start = time.process_time()
        for number, alignment in enumerate(alignments):
            save(alignment, Path(folder, f"{number}{suffix}"))
        return time.process_time() - start


def main() -> None:
    alignments = [make_alignment(seed) for seed in range(FILES)]
    writers = {name: (Alignment.save, format.suffix) for name, format in FORMATS.items()}
    for name, (save, suffix) in (writers | {"praatio": (save_with_praatio, ".TextGrid")}).items():
        print(f"{name:10} {min(cpu_seconds(save, alignments, suffix) for _ in range(3)):.3f} s")


if __name__ == "__main__":
    main()
