"""From an ARPA file to the first result, in a new process: with an empty cache of language models, then a full one.

    python benchmarks/decode/startup.py SCORES LM.arpa...

The seconds include Python's start and the imports. Compare them with k2's in benchmarks/hlg.py, for the same file.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

FIRST_RESULT = """
import sys, numpy, common
from phonograph.decode import Decoder
tokens, _ = common.load_texts(sys.argv[1])
assert Decoder(tokens, lm=sys.argv[2]).decode(numpy.load(sys.argv[1] + "/clean.npz")["arr_0"]).text
"""


def measure(command, **environment):
    """Return a command's output, its wall and CPU seconds, and its peak megabytes."""
    start = time.perf_counter()
    with subprocess.Popen(command, env=os.environ | environment, stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command[0]} failed.")
    return output, time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scores")
    parser.add_argument("arpas", nargs="+")
    arguments = parser.parse_args()
    for arpa in arguments.arpas:
        with tempfile.TemporaryDirectory() as cache:
            for state in ("empty", "full"):
                command = [sys.executable, "-c", FIRST_RESULT, arguments.scores, arpa]
                _, wall, cpu, peak = measure(command, PHONOGRAPH_CACHE=cache, PYTHONPATH=str(Path(__file__).parent))
                print(f"{arpa}, cache {state}: {wall:.2f} s, {cpu:.2f} CPU s, {peak:.0f} MB")


if __name__ == "__main__":
    main()
