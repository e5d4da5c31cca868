"""Join each folder's utterances into one recording, cut it, and count the words that are kept and those cut into.

python benchmarks/clips.py CORPUS REFERENCE [--full-stops] [--max-seconds 15] [--language CODE]

REFERENCE has a TextGrid for each utterance, by phoneticians or by another aligner. A clip cuts into a word if one of
its edges lies more than 20 ms inside a word of the reference.
"""

import argparse
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path, PurePosixPath

import numpy as np
import soundfile

from phonograph.annotation import Alignment
from phonograph.audio import load_audio
from phonograph.batch import AlignJob
from phonograph.clips import ClipOptions, cut_corpus
from phonograph.corpus import read_corpus

RATE = 16_000
TOLERANCE_SECONDS = 0.02


def join_chapters(corpus, reference, folder, full_stops):
    """Write a recording and a text for each chapter, and return the reference's words in it, by the audio's path."""
    chapters, words = defaultdict(list), defaultdict(list)
    for recording in read_corpus(corpus):
        chapters[PurePosixPath(recording.id).parent].append(recording)
    for number, recordings in enumerate(chapters.values()):
        audio, parts, offset = folder / f"{number}.wav", [], 0.0
        for recording in recordings:
            grid = Alignment.load(reference / f"{recording.id}.TextGrid")
            words[str(audio)] += [(offset + word.start, offset + word.end, word.text) for word in grid.words]
            parts.append(load_audio(recording.audio, RATE))
            offset += len(parts[-1]) / RATE
        soundfile.write(audio, np.concatenate(parts), RATE)
        texts = (recording.read_transcript().text.strip().lower() + "." * full_stops for recording in recordings)
        audio.with_suffix(".txt").write_text(" ".join(texts), encoding="utf-8")
    return words


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("reference", type=Path)
    parser.add_argument("--full-stops", action="store_true", help="end each utterance with one")
    parser.add_argument("--max-seconds", type=float, default=ClipOptions.max_seconds)
    parser.add_argument("--language")
    arguments = parser.parse_args()
    counts, reasons, lengths = Counter(), Counter(), []
    with tempfile.TemporaryDirectory() as book, tempfile.TemporaryDirectory() as voice:
        words = join_chapters(arguments.corpus, arguments.reference, Path(book), arguments.full_stops)
        started = time.process_time()
        job, options = AlignJob(language=arguments.language), ClipOptions(max_seconds=arguments.max_seconds)
        outcomes = list(cut_corpus(book, voice, job=job, options=options, jobs=1))
        seconds = time.process_time() - started
    for outcome in outcomes:
        counts["words"] += outcome.value.words
        for clip in outcome.value.clips:
            if not clip.kept:
                reasons[" ".join(clip.reason.replace(":", "").split()[:2])] += len(clip.text.split())
                continue
            counts["kept"] += len(clip.words)
            lengths.append(clip.end - clip.start)
            for start, end, text in words[outcome.path]:
                if (depth := max(min(edge - start, end - edge) for edge in (clip.start, clip.end))) > TOLERANCE_SECONDS:
                    counts["cut into"] += 1
                    print(f'{outcome.item.id}, {start:.2f} to {end:.2f} s: {1000 * depth:.0f} ms into "{text}"')
    print(f"{counts['kept']:,} of {counts['words']:,} words kept ({counts['kept'] / counts['words']:.1%})")
    print(f"{len(lengths)} clips, median {np.median(lengths):.1f} s; {counts['cut into']} edges cut into a word")
    print(f"Words left out: {dict(reasons)}\n{seconds:.1f} CPU s")


if __name__ == "__main__":
    main()
