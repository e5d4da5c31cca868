"""Time the losses and forced alignment beside their peers, on one thread. Memory figures need Linux.

    python benchmarks/losses --k2 PYTHON --torchaudio PYTHON [--only WORD]

Each contender runs in a process of its own on the same stored input. A time is the least CPU time of several runs of
forward and backward, graph building included. Memory is the peak above what the process held before the first run.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import inputs
import numpy as np

CASES = {
    "LF-MMI, 41 tokens, peaked": ("mmi", "k2", partial(inputs.mmi, phones=40, peak=8)),
    "LF-MMI, 41 tokens, random": ("mmi", "k2", partial(inputs.mmi, phones=40, peak=0)),
    "LF-MMI, 501 tokens, peaked": ("mmi", "k2", partial(inputs.mmi, phones=500, peak=8)),
    "CTC, 32 x 500 frames, 500 tokens, 100 targets": ("ctc", "torch", partial(inputs.ctc, (32, 500, 500, 100))),
    "CTC, 16 x 800 frames, 32 tokens, 200 targets": ("ctc", "torch", partial(inputs.ctc, (16, 800, 32, 200))),
    "CTC, the same, confident and wrong": ("ctc", "torch", partial(inputs.ctc, (16, 800, 32, 200), spread=50)),
    "CTC, 4 x 50 frames, 30 tokens, 10 targets": ("ctc", "torch", partial(inputs.ctc, (4, 50, 30, 10))),
    "CTC, 1 x 50 frames, 30 tokens, 10 targets": ("ctc", "torch", partial(inputs.ctc, (1, 50, 30, 10))),
    "forced_align, 500 frames": ("align", "torchaudio", partial(inputs.align, frames=500, peak=0)),
    "forced_align, 30,000 frames, random": ("align", "torchaudio", partial(inputs.align, frames=30_000, peak=0)),
    "forced_align, 30,000 frames, peaked": ("align", "torchaudio", partial(inputs.align, frames=30_000, peak=8)),
    "forced_align, 540,000 frames, random": ("align", None, partial(inputs.align, frames=540_000, peak=0)),
    "forced_align, 540,000 frames, peaked": ("align", None, partial(inputs.align, frames=540_000, peak=8)),
}


def measure(python, contender, folder):
    command = [python, Path(__file__).with_name("contenders.py"), contender, folder]
    return json.loads(subprocess.check_output(command, env=os.environ | {"OMP_NUM_THREADS": "1"}))


def compare(task, peer, folder, pythons):
    """Return the cells of a row, after the case's name."""
    ours = measure(sys.executable, f"our_{task}", folder)
    cells = [f"{1000 * ours['seconds']:.4g}", f"{ours['megabytes']:.0f}", f"{ours['value']:.7g}"]
    if not pythons.get(peer):
        return [*cells, *[""] * 5]
    theirs = measure(pythons[peer], f"{peer}_{task}", folder)
    cells += [peer, f"{1000 * theirs['seconds']:.4g}", f"{theirs['megabytes']:.0f}", f"{theirs['value']:.7g}"]
    return [*cells, f"{theirs['seconds'] / ours['seconds']:.1f}x"]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--k2", help="a Python that has k2")
    parser.add_argument("--torchaudio", help="a Python that has torchaudio")
    parser.add_argument("--only", nargs="+", default=[""], help="run the cases whose names hold one of these")
    options = parser.parse_args()
    print("| Case | ms | MB | Value | Peer | ms | MB | Value | Speed |\n" + "|---" * 9 + "|")
    for name, (task, peer, write_input) in CASES.items():
        if any(word in name for word in options.only):
            with tempfile.TemporaryDirectory() as folder:
                np.savez(Path(folder, "input.npz"), **write_input(folder=Path(folder)))
                cells = compare(task, peer, folder, vars(options) | {"torch": sys.executable})
            print("|", " | ".join([name, *cells]), "|", flush=True)


if __name__ == "__main__":
    main()
