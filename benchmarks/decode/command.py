"""Time the whole of `phonograph transcribe` beside the transformers pipeline, each in a new process on one thread.

    python benchmarks/decode/command.py LIBRISPEECH [--every 8] [--joined]

Both read the same WAV files and decode greedily. The model has been fetched and exported beforehand.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
import soundfile
from common import MODEL, utterances, word_error_rate
from startup import measure

from phonograph.dataio import load_audio
from phonograph.models import load_model

PIPELINE = """
import pathlib, sys, soundfile, transformers
recognize = transformers.pipeline("automatic-speech-recognition", sys.argv[1], device="cpu")
for path in sorted(pathlib.Path(sys.argv[2]).iterdir()):
    audio = soundfile.read(path, dtype="float32")[0]
    print(path.stem, recognize(audio, chunk_length_s=30 if len(audio) > 60 * 16_000 else 0)["text"])
"""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("librispeech")
    parser.add_argument("--every", type=int, default=8, help="Take one utterance in so many.")
    parser.add_argument("--joined", action="store_true", help="Make one long recording of them.")
    arguments = parser.parse_args()
    paths, texts = zip(*utterances(arguments.librispeech)[:: arguments.every], strict=True)
    audios = [load_audio(path, 16_000) for path in paths]
    if arguments.joined:
        audios, texts = [np.concatenate(audios)], [" ".join(texts)]
    print(f"{len(audios)} file(s), {sum(map(len, audios)) / 16_000:.0f} s")
    load_model(MODEL)
    with tempfile.TemporaryDirectory() as folder:
        for number, audio in enumerate(audios):
            soundfile.write(Path(folder, f"{number:06}.wav"), audio, 16_000, "FLOAT")
        commands = {
            "phonograph": [sys.executable, "-m", "phonograph", "transcribe", folder, "--model", MODEL, "--jobs", "1"],
            "pipeline": [sys.executable, "-c", PIPELINE, MODEL, folder],
        }
        for name, command in commands.items():
            output, wall, cpu, peak = measure(command, OMP_NUM_THREADS="1", TRANSFORMERS_VERBOSITY="error")
            wer = word_error_rate(texts, [line.partition(" ")[2] for line in output.splitlines()])
            print(f"{name:11}{wall:6.1f} s, {cpu:6.1f} CPU s, {peak:5.0f} MB, WER {wer:.2f}")


if __name__ == "__main__":
    main()
