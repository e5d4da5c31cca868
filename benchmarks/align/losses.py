"""The default network, trained for the same steps under each loss: CPU time, boundary error and word error rate.

python benchmarks/align/losses.py CORPUS TIMIT TEST_CORPUS --lm ARPA [--steps N] [--keep FOLDER]
"""

import argparse
import tempfile
from pathlib import Path

from common import PHONOGRAPH, describe, run, score


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("corpus", "timit", "test"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--lm", type=Path, required=True)
    parser.add_argument("--steps", type=int, default=3000)
    parser.add_argument("--losses", nargs="+", default=["ctc", "mmi", "mbr"])
    parser.add_argument("--keep", type=Path, help="a folder for the models and their results")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for loss in arguments.losses:
            model, aligned, heard = (
                Path(arguments.keep or scratch, loss, name) for name in ("model", "aligned", "heard")
            )
            settings = "--lexicon", "english", "--loss", loss, "--steps", arguments.steps
            cost = run([*PHONOGRAPH, "train", arguments.corpus, "-o", model, *settings])
            run([*PHONOGRAPH, "align", arguments.timit / "corpus", "-o", aligned, "--model", model, "-j", 1])
            run(
                [
                    *PHONOGRAPH,
                    "transcribe",
                    arguments.test,
                    "-o",
                    heard,
                    "--model",
                    model,
                    "--lm",
                    arguments.lm,
                    "-j",
                    1,
                ]
            )
            boundaries = describe(score(arguments.timit / "reference", aligned))
            wer = score(arguments.test, heard)["wer"]
            print(f"{loss}: {cost.cpu:.0f} CPU s, {cost.megabytes:.0f} MB; {boundaries}; WER {wer:.1%}", flush=True)


if __name__ == "__main__":
    main()
