"""Lay out the validated clips of a Common Voice folder as audio and text, with some speakers kept out of training.

    python recipes/common_voice.py COMMON_VOICE FOLDER [TEST_SHARE]

The clips go to FOLDER/train, but for those of a few speakers, who hold at most TEST_SHARE of them, in FOLDER/test.
Clips that the folder lacks are passed over, so a sample of a release will do.
"""

import csv
import shutil
import sys
from collections import defaultdict
from pathlib import Path


def lay_out(source: Path, folder: Path, test_share: float = 0.0) -> None:
    speakers = defaultdict(list)
    with (source / "validated.tsv").open(encoding="utf-8", newline="") as table:
        for row in csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE):
            if (clip := source / "clips" / row["path"]).is_file():
                speakers[row["client_id"]].append((clip, row["sentence"]))
    room = test_share * sum(map(len, speakers.values()))
    for _, clips in sorted(speakers.items()):
        is_tested = len(clips) <= room
        room -= len(clips) * is_tested
        (part := folder / ("test" if is_tested else "train")).mkdir(parents=True, exist_ok=True)
        for clip, sentence in clips:
            shutil.copyfile(clip, part / clip.name)
            (part / f"{clip.stem}.txt").write_text(sentence, encoding="utf-8")


if __name__ == "__main__":
    lay_out(Path(sys.argv[1]), Path(sys.argv[2]), *map(float, sys.argv[3:]))
