"""Frame labels from a Kaldi alignment folder, through one of Kaldi's own programs."""

import re
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from phonograph.errors import InputError
from phonograph.files import StrPath, read_blocks

# In a binary archive every integer, a vector's length too, follows a byte that gives its size.
_INTEGER = np.dtype([("size", "u1"), ("value", "<i4")])
_ENTRY = re.compile(rb"\s*(?P<key>\S+) (?:\0B\x04(?P<count>.{4})|(?P<text>[-\d \[\]]*)\n)", re.DOTALL)


def read_kaldi_lab(kaldi_ali: StrPath, kaldi_lab_opts: str) -> dict[str, NDArray[np.int32]]:
    """Return each utterance's labels, as a program makes them of a folder's `ali*.gz` and `final.mdl`.

    Args:
        kaldi_lab_opts: The program and its options, such as "ali-to-pdf" or "ali-to-phones --per-frame". No shell runs.

    Raises:
        InputError: If a file or the program is missing, or the program fails.
    """
    folder, command = Path(kaldi_ali).absolute(), shlex.split(kaldi_lab_opts)
    archives, model = sorted(folder.glob("ali*.gz")), folder / "final.mdl"
    if not archives or not model.is_file():
        raise InputError.at(kaldi_ali, "this is no Kaldi alignment folder, which has ali*.gz and final.mdl.")
    if not command or not shutil.which(command[0]):
        raise InputError(f'There is no program "{kaldi_lab_opts}". Are Kaldi\'s tools on the PATH?')
    with tempfile.TemporaryFile() as alignments:
        for archive in archives:
            alignments.writelines(read_blocks(archive))
        alignments.seek(0)
        result = subprocess.run([*command, model, "ark:-", "ark:-"], stdin=alignments, capture_output=True)
    if result.returncode:
        said = result.stderr.decode(errors="replace")
        cause = next((line for line in said.splitlines() if line.startswith("ERROR")), said.strip()[-300:])
        raise InputError.at(kaldi_ali, f"{command[0]} ended with status {result.returncode}. {cause}")
    return dict(_vectors(result.stdout, command[0]))


def _vectors(archive: bytes, program: str) -> Iterator[tuple[str, NDArray[np.int32]]]:
    position = 0
    while entry := _ENTRY.match(archive, position):
        count = int.from_bytes(entry["count"] or b"", "little")
        position = entry.end() + count * _INTEGER.itemsize
        if position > len(archive):
            break
        binary = np.frombuffer(archive, _INTEGER, count, entry.end())
        if (binary["size"] != 4).any():
            break
        values = binary["value"] if entry["count"] else list(map(int, entry["text"].strip(b" []").split()))
        yield entry["key"].decode(errors="replace"), np.array(values, np.int32)
    if entry or archive[position:].strip():
        raise InputError(f"{program} did not write a vector of integers for each utterance.")
