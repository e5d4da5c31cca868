"""How `phonograph align` scales with cores and with files. Needs psutil, which the cluster extra brings.

python benchmarks/corpus_scaling.py cores CORPUS          # one core against two, start-up included
python benchmarks/corpus_scaling.py files AUDIO TEXT      # 100,000 links to one short file, for a minute
"""

import argparse
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil


def start(corpus: Path, output: Path, jobs: int) -> subprocess.Popen:
    command = [sys.executable, "-m", "phonograph", "align", corpus, "-o", output, "--jobs", str(jobs)]
    return subprocess.Popen(command, stderr=subprocess.DEVNULL)


def wall_seconds(corpus: Path, jobs: int) -> float:
    with tempfile.TemporaryDirectory() as output:
        began = time.perf_counter()
        if start(corpus, Path(output), jobs).wait():
            sys.exit(f"Some files of {corpus} failed.")
        return time.perf_counter() - began


def compare_cores(corpus: Path, repeats: int) -> None:
    runs = [(wall_seconds(corpus, 1), wall_seconds(corpus, 2)) for _ in range(repeats)]
    one, two = map(min, zip(*runs, strict=True))
    print(f"one core {one:.2f} s, two cores {two:.2f} s: {one / two:.2f}x")


def link_many(source: Path, corpus: Path, files: int) -> None:
    """Hard links are listed as any files are, and take no room. A file can have only so many."""
    for number in range(files):
        path = corpus / f"{number:06}{source.suffix}"
        if number % 1000 == 0:
            original = shutil.copy(source, path)
        else:
            path.hardlink_to(original)


def follow_many_files(audio: Path, text: Path, files: int, seconds: float) -> None:
    with tempfile.TemporaryDirectory() as folder:
        corpus, output = Path(folder, "corpus"), Path(folder, "output")
        corpus.mkdir()
        for source in (audio, text):
            link_many(source, corpus, files)
        began, process = time.perf_counter(), start(corpus, output, 2)
        while process.poll() is None and not (output / "000000.TextGrid").exists():
            time.sleep(0.02)
        print(f"first result after {time.perf_counter() - began:.1f} s")
        for _ in range(5):
            time.sleep(seconds / 5)
            if process.poll() is None:
                command = psutil.Process(process.pid)
                workers = sum(child.memory_info().rss for child in command.children()) >> 20
                done = sum(1 for _ in os.scandir(output)) - 1
                print(f"{done:7,} files: the command {command.memory_info().rss >> 20} MB, its children {workers} MB")
        if process.poll():
            sys.exit(f"The command failed, with status {process.returncode}.")
        process.send_signal(signal.SIGINT)
        process.wait()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["cores", "files"])
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--files", type=int, default=100_000)
    parser.add_argument("--seconds", type=float, default=60)
    arguments = parser.parse_args()
    if arguments.what == "cores":
        compare_cores(arguments.paths[0], arguments.repeats)
    else:
        follow_many_files(*arguments.paths, arguments.files, arguments.seconds)


if __name__ == "__main__":
    main()
