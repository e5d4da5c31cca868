"""Lay out the rooms, noises and music that the built-in models are trained under, and others to measure them in.

    python recipes/sounds.py IR_LIBRARY ESC_10 MUSIC FOLDER

IR_LIBRARY is github.com/itsmusician/IR-Library, ESC_10 is github.com/karolpiczak/ESC-10 at 553c8f1, and MUSIC holds the
files of Debian's asterisk-moh-opsound-g722. It writes FOLDER/train/{rooms,noises} and FOLDER/dev/{rooms,noises,music}.
The rooms "Old Home" and "Ranch House", and ESC's fifth fold, are a test set and go to neither.
"""

import shutil
import sys
from pathlib import Path

import av
import numpy as np
import soundfile

ROOM_PARTS = {"Old Home": None, "Ranch House": None, "Arroyo House": "dev", "Colonial House": "dev"}
FOLD_PARTS = {"4": "dev", "5": None}
DEV_MUSIC = "manolo_camp-morning_coffee"

rooms, noises, music, folder = map(Path, sys.argv[1:])


def place(part: str, name: str) -> Path:
    (folder / part).mkdir(parents=True, exist_ok=True)
    return folder / part / name


for path in (rooms / "Rooms").rglob("*.wav"):
    if part := ROOM_PARTS.get(path.relative_to(rooms).parts[2], "train"):
        shutil.copyfile(path, place(f"{part}/rooms", path.name))
for path in noises.glob("*/*.ogg"):
    if part := FOLD_PARTS.get(path.name[0], "train"):
        shutil.copyfile(path, place(f"{part}/noises", path.name))
for path in music.glob("*.g722"):
    with av.open(path, format="g722") as file:
        samples = np.concatenate([frame.to_ndarray()[0] for frame in file.decode(audio=0)])
    soundfile.write(
        place("dev/music" if path.stem == DEV_MUSIC else "train/noises", f"{path.stem}.flac"), samples, 16000
    )
