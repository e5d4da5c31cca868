"""Lay out Debian's festvox-ru (100 minutes of one Russian speaker) as folders of audio and text.

    python recipes/russian.py FOLDER

Every tenth sentence goes to FOLDER/test, and the others to FOLDER/train.
"""

import re
import shutil
import sys
from pathlib import Path

VOICE = Path("/usr/share/festival/voices/russian/msu_ru_nsh_clunits")

prompts = re.findall(r'\( (\S+) "(.*)" \)', (VOICE / "etc/txt.done.data").read_text(encoding="utf-8"))
for number, (name, text) in enumerate(prompts, 1):
    folder = Path(sys.argv[1], "train" if number % 10 else "test")
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(VOICE / f"wav/{name}.wav", folder)
    (folder / f"{name}.txt").write_text(text.replace("+", ""), encoding="utf-8")  # A plus marks stress.
