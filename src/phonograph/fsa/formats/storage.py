"""Loading a graph by what its file holds, and saving one by what its file is called."""

from pathlib import Path
from typing import Any

from phonograph.errors import InputError
from phonograph.files import StrPath, atomic_path, decode_text, read_bytes, write_text
from phonograph.fsa.formats import binary, torch_file
from phonograph.fsa.formats.k2_dict import as_arrays, from_dict
from phonograph.fsa.formats.table import LineError
from phonograph.fsa.formats.text import from_openfst, from_str, to_openfst, to_str
from phonograph.fsa.graph import Fsa
from phonograph.fsa.vector import FsaVec

MAX_BYTES = 16 << 30


def load(path: StrPath, *, acceptor: bool | None = None) -> Any:
    """Read a graph from k2's `.pt` or text, or from OpenFst's binary or text; a `.pt` file may hold a vector.

    No code in a file is ever run. All but `.pt` may be packed with gzip, bzip2 or xz.

    Args:
        acceptor: For text, whether arcs have no outputs. By default the columns decide.
    """
    with Path(path).open("rb") as file:
        is_zip = file.peek(4).startswith(torch_file.MAGIC)
        data = b"" if is_zip else read_bytes(path, limit=MAX_BYTES)
        is_text = not (is_zip or data.startswith((binary.MAGIC, torch_file.OLD_MAGIC)))
        text = decode_text(data, path) if is_text else ""
        try:
            if is_zip:
                return from_dict(torch_file.read_torch_file(file, MAX_BYTES))
            if data.startswith(torch_file.OLD_MAGIC):
                raise InputError("a torch older than 1.6 wrote this. Load it with torch, and save it again.")
            return _from_text(text, acceptor) if is_text else binary.read_fst(data)
        except InputError as error:
            raise InputError(f"{path}{',' if isinstance(error, LineError) else ':'} {error}") from None


def save(fsa: Fsa | FsaVec, path: StrPath) -> None:
    """Write, atomically, in the format that the name ends in.

    `.pt` is for `k2.Fsa.from_dict(torch.load(path))`, and alone holds all attributes, and vectors. `.fst` and
    `.fst.txt` are OpenFst's binary and text. Any other `.txt` is k2's text.
    """
    name = Path(path).name.lower()
    if name.endswith(".pt"):
        with atomic_path(path) as scratch, scratch.open("wb") as file:
            torch_file.write_torch_file(as_arrays(fsa), file)
    elif not name.endswith((".fst", ".txt")):
        raise InputError(f"{path}: the name does not tell a format. End it in .pt, .fst, .fst.txt or .txt.")
    elif isinstance(fsa, FsaVec):
        raise InputError(f"{path}: only a .pt file holds a vector of graphs.")
    elif name.endswith(".fst"):
        with atomic_path(path) as scratch, scratch.open("wb") as file:
            binary.write_fst(fsa, file)
    else:
        write_text(path, to_openfst(fsa) if name.endswith(".fst.txt") else to_str(fsa))


def _from_text(text: str, acceptor: bool | None) -> Fsa:
    """Only k2's text has the label -1."""
    is_k2 = any(line.split()[2:3] == ["-1"] for line in text.splitlines() if "-1" in line)
    return (from_str if is_k2 else from_openfst)(text, acceptor)
