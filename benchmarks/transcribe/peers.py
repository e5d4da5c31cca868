"""Compare `phonograph transcribe` with WhisperX, with the same Whisper model, each in a new process on one thread.

python benchmarks/transcribe/peers.py ../shared --whisperx WHISPERX_ENV/bin/python
"""

import argparse
import tempfile
from pathlib import Path

from common import boundary_error_ms, join, read_call, run, transcribe, word_error_rate

from phonograph.transcribe.model_files import prepare


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, help="holds data/, and tools/transcribe_whisperx.py")
    parser.add_argument("--whisperx", help="the Python of WhisperX's environment; without it, only phonograph runs")
    parser.add_argument("--model", default="openai/whisper-base")
    arguments = parser.parse_args()
    data, driver = arguments.shared / "data", arguments.shared / "tools/transcribe_whisperx.py"
    converted = prepare(arguments.model)
    with tempfile.TemporaryDirectory() as folder:
        recordings = {
            "TIMIT": join(data / "timit/corpus", Path(folder, "timit.flac"), reference=data / "timit/reference"),
            "LibriSpeech": join(data / "librispeech/test", Path(folder, "librispeech.flac"), every=28),
            "call": read_call(data),
        }
        transcribe(Path(__file__).parents[2] / "examples/hello.flac", arguments.model)  # Compiles the kernels.
        print("| Recording | Seconds | System | WER | Word times, ms | CPU s | Peak MB |\n" + "|---" * 7 + "|")
        for name, joined in recordings.items():
            runs = {"phonograph": transcribe(joined.audio, arguments.model)}
            if arguments.whisperx:
                runs["WhisperX"] = run([arguments.whisperx, driver, converted, joined.audio])
            for system, (words, cpu, megabytes) in runs.items():
                error = f"{boundary_error_ms(joined, words):.1f}" if joined.words else ""
                figures = f"{word_error_rate(joined, words):.1f} | {error} | {cpu:.1f} | {megabytes:,.0f}"
                print(f"| {name} | {joined.sentences[-1][1]:.0f} | {system} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
