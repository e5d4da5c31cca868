"""Accuracy and speed beside Montreal Forced Aligner and pocketsphinx, each on one core, start-up included.

    python benchmarks/align/peers.py TIMIT SPEECH --mfa "COMMAND" --pocketsphinx "COMMAND"

TIMIT holds corpus/ and reference/. SPEECH is any corpus of an hour or more. Each COMMAND aligns a folder of audio and
.txt files into TextGrids, and is given those two folders.
"""

import argparse
import shlex
import tempfile
from pathlib import Path

import soundfile
from common import PHONOGRAPH, RATE, describe, run, score

from phonograph.dataio import load_audio, read_corpus

EXAMPLE = Path(__file__).parents[2] / "examples/hello"


def write_hour(speech, folder):
    """Write the first hour of a corpus as FLAC and text, with a folder for each speaker, and return its seconds."""
    seconds = 0.0
    for recording in read_corpus(speech):
        samples = load_audio(recording.audio, RATE)
        stem = folder / (recording.speaker or "all") / Path(recording.id).name
        stem.parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(stem.with_suffix(".flac"), samples, RATE)
        stem.with_suffix(".txt").write_text(recording.read_transcript().text.lower())
        if (seconds := seconds + len(samples) / RATE) >= 3600:
            break
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("timit", type=Path)
    parser.add_argument("speech", type=Path)
    parser.add_argument("--mfa", type=shlex.split)
    parser.add_argument("--pocketsphinx", type=shlex.split)
    arguments = parser.parse_args()
    commands = {"phonograph": lambda corpus, output: [*PHONOGRAPH, "align", corpus, "-o", output, "--jobs", "1"]}
    for name in ("mfa", "pocketsphinx"):
        if prefix := getattr(arguments, name):
            commands[name] = lambda corpus, output, prefix=prefix: [*prefix, corpus, output]

    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        one_file = [*PHONOGRAPH, "align", EXAMPLE.with_suffix(".flac"), EXAMPLE.with_suffix(".txt")]
        print(f"the very first run: {run(one_file, {'NUMBA_CACHE_DIR': str(scratch / 'cold')}).wall:.1f} s")
        print(f"one short file: {sorted(run(one_file, {}).wall for _ in range(5))[2]:.2f} s")
        seconds = write_hour(arguments.speech, scratch / "hour")
        ours = None
        for name, command in commands.items():
            run(command(arguments.timit / "corpus", scratch / name))
            print(f"{name}: {describe(score(arguments.timit / 'reference', scratch / name))}")
            cost = run(command(scratch / "hour", scratch / f"{name}-hour"))
            ours = ours or cost.cpu
            print(
                f"  an hour: {cost.cpu:.1f} CPU s, {seconds / cost.cpu:.0f}x real time, {cost.megabytes:.0f} MB, "
                f"{cost.cpu / ours:.2f} times phonograph's time",
                flush=True,
            )


if __name__ == "__main__":
    main()
