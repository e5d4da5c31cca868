"""Loading a graph by what its file holds, and saving one by what its file is called."""

from pathlib import Path
from typing import Any

from phonograph.errors import InputError
from phonograph.files import StrPath, atomic_path, read_blocks, read_bytes, read_pieces
from phonograph.fsa.formats import binary, torch_file
from phonograph.fsa.formats.k2_dict import as_arrays, from_dict
from phonograph.fsa.formats.table import LineError, NumberLines
from phonograph.fsa.formats.text import from_either, k2_lines, openfst_lines
from phonograph.fsa.graph import Fsa
from phonograph.fsa.vector import FsaVec

MAX_BYTES = 16 << 30
# A packed file may unpack to this much, or to this many times its size. Graphs pack to a third or a tenth.
MAX_UNPACKED_BYTES, MAX_UNPACKING = 256 << 20, 32


def load(path: StrPath, *, acceptor: bool | None = None) -> Any:
    """Read a graph from k2's `.pt` or text, or from OpenFst's binary or text; a `.pt` file may hold a vector.

    No code in a file is ever run. All but `.pt` may be packed with gzip, bzip2 or xz.

    Args:
        acceptor: For text, whether arcs have no outputs. By default the columns decide.
    """
    try:
        return _load(Path(path), acceptor)
    except InputError as error:
        finding = str(error).removeprefix(f"{Path(path)}: ")
        raise InputError(f"{path}{',' if isinstance(error, LineError) else ':'} {finding}") from None
    except MemoryError:
        raise InputError.at(path, "there is not enough memory to read this graph.") from None


def save(fsa: Fsa | FsaVec, path: StrPath) -> None:
    """Write, atomically, in the format that the name ends in.

    `.pt` is for `k2.Fsa.from_dict(torch.load(path))`, and alone holds all attributes, and vectors. `.fst` and
    `.fst.txt` are OpenFst's binary and text. Any other `.txt` is k2's text.
    """
    name = Path(path).name.lower()
    if not name.endswith((".pt", ".fst", ".txt")):
        raise InputError.at(path, "the name does not tell a format. End it in .pt, .fst, .fst.txt or .txt.")
    if isinstance(fsa, FsaVec) and not name.endswith(".pt"):
        raise InputError.at(path, "only a .pt file holds a vector of graphs.")
    for graph in [fsa] if isinstance(fsa, Fsa) else set(fsa):
        graph.check()
    with atomic_path(path) as scratch, scratch.open("wb") as file:
        if isinstance(fsa, FsaVec) or name.endswith(".pt"):
            torch_file.write_torch_file(as_arrays(fsa), file)
        elif name.endswith(".fst"):
            binary.write_fst(fsa, file)
        else:
            file.writelines(map(str.encode, openfst_lines(fsa) if name.endswith(".fst.txt") else k2_lines(fsa)))


def _load(path: Path, acceptor: bool | None) -> Fsa | FsaVec:
    limit = min(MAX_BYTES, max(MAX_UNPACKED_BYTES, MAX_UNPACKING * path.stat().st_size))
    head = next(read_blocks(path, limit=limit), b"")
    if head.startswith(torch_file.MAGIC):
        with path.open("rb") as file:
            return from_dict(torch_file.read_torch_file(file, limit))
    if head.startswith(torch_file.OLD_MAGIC):
        raise InputError("a torch older than 1.6 wrote this. Load it with torch, and save it again.")
    if head.startswith(binary.MAGIC):
        return binary.read_fst(read_bytes(path, limit=limit))
    return from_either(NumberLines.parse(read_pieces(path, limit=limit)), acceptor)
