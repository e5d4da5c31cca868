"""Check that a long recording loses no sentence and takes no more memory, and that sound without speech gets no word.

python benchmarks/transcribe/long_audio.py ../shared/data/librispeech/test --minutes 5 60
python benchmarks/transcribe/long_audio.py --no-speech music/*.wav
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import soundfile
from common import RATE, join, transcribe, word_error_rate

LOST_SHARE = 0.5  # A sentence is lost if fewer words than this share of its own lie within its time.


def count_lost(joined, words):
    middles = np.array([(word["start"] + word["end"]) / 2 for word in words])
    heard = (np.count_nonzero((start <= middles) & (middles < end)) for start, end, _ in joined.sentences)
    return sum(
        count < LOST_SHARE * len(text.split()) for count, (*_, text) in zip(heard, joined.sentences, strict=True)
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="?", help="its utterances are joined")
    parser.add_argument("--minutes", nargs="+", type=float, default=[5, 60])
    parser.add_argument("--no-speech", nargs="*", type=Path, help="files of music or noise; silence and hiss are added")
    parser.add_argument("--model", default="openai/whisper-tiny")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for minutes in arguments.minutes if arguments.corpus else ():
            joined = join(arguments.corpus, Path(folder, "long.flac"), seconds=60 * minutes)
            words, cpu, megabytes = transcribe(joined.audio, arguments.model)
            print(
                f"{joined.sentences[-1][1] / 60:.1f} min: {count_lost(joined, words)} of {len(joined.sentences)} "
                f"sentences lost, WER {word_error_rate(joined, words):.1f}, {cpu:.0f} CPU s, {megabytes:.0f} MB",
                flush=True,
            )
        if arguments.no_speech is not None:
            hiss = np.random.default_rng(0).normal(0, 0.05, 300 * RATE)
            made = {Path(folder, "silence.flac"): 0 * hiss, Path(folder, "hiss.flac"): hiss}
            for path, samples in made.items():
                soundfile.write(path, samples, RATE)
            for path in (*made, *arguments.no_speech):
                words = transcribe(path, arguments.model).words
                print(f"{path.name}: {len(words)} words", *(word["text"] for word in words[:10]), flush=True)


if __name__ == "__main__":
    main()
