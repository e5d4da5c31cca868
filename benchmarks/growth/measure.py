"""What the scripts beside this one share: each case at two sizes, each run in a fresh process.

A script gives `report` its cases by name. A case is a function of a scale (1 or 10) and an empty folder. It writes its
input there, and returns what to time: a `Command`, or a `Call`, whose set-up is timed apart.

    def lexicon(scale, folder):
        write_words(folder / "words.txt", 10_000 * scale)
        return Call("from phonograph.g2p import read_lexicon", "read_lexicon('words.txt')")

    report({"`read_lexicon`, 10,000 words": lexicon})

Arguments on the command line choose the cases whose names hold one of them.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")

# Linux counts a parent's memory at the fork in its child's peak, so the child is started by a small process.
LAUNCHER = """
import os, subprocess, sys
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
sys.exit(os.waitstatus_to_exitcode(status))
"""


class Command(NamedTuple):
    """The arguments of `phonograph`."""

    arguments: list[str]

    def argv(self):
        return [sys.executable, "-m", "phonograph", *map(str, self.arguments)]


class Call(NamedTuple):
    setup: str
    statement: str

    def argv(self):
        timed = f"_start = time.process_time()\n{self.statement}\n_seconds = time.process_time() - _start"
        return [sys.executable, "-c", f"import time\n{self.setup}\n{timed}\nopen('.call', 'w').write(str(_seconds))"]


class Cost(NamedTuple):
    seconds: float
    call_seconds: float | None
    megabytes: float

    def __str__(self):
        call = "" if self.call_seconds is None else f" ({self.call_seconds:.2g})"
        return f"{self.seconds:.2f}{call} | {self.megabytes:.0f}"


def measure(case, scale):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        argv = [sys.executable, "-S", "-c", LAUNCHER, *case(scale, folder).argv()]
        result = subprocess.run(argv, cwd=folder, env=os.environ | ONE_THREAD, capture_output=True, text=True)
        if result.returncode:
            sys.exit(result.stderr)
        seconds, megabytes = map(float, result.stdout.split())
        call = folder / ".call"
        return Cost(seconds, float(call.read_text()) if call.exists() else None, megabytes)


def report(cases):
    print("| Case | CPU s (the call alone) | MB | Ten times the size: CPU s | MB |\n|---|---|---|---|---|")
    for name, case in cases.items():
        if any(part in name for part in sys.argv[1:] or [""]):
            measure(case, 1)  # Compiles the kernels.
            print(f"| {name} | {measure(case, 1)} | {measure(case, 10)} |", flush=True)
