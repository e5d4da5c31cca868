"""OpenFst's binary files, of the types `vector` and `const`, with float32 costs."""

import struct
from typing import IO

import numpy as np
from numpy.typing import NDArray

from phonograph.errors import InputError
from phonograph.fsa.formats.openfst import Costs, Fst
from phonograph.fsa.graph import Fsa
from phonograph.fsa.kernel_tools import kernel
from phonograph.fsa.ragged import Ints, Offsets, offsets_of, sorted_offsets
from phonograph.fsa.symbols import SymbolTable

MAGIC = struct.pack("<i", 2125659606)

_HEADER = "<iiQqqq"  # Version, flags, properties, start, states and arcs.
_TABLE_FLAGS = {"labels_sym": 1, "aux_labels_sym": 2}
_ALIGNED_FLAG = 4
_EXPANDED_AND_MUTABLE = 3
_ARC_WORDS = 4  # Input, output, cost and destination.
_STATE_WORDS = 3  # In a vector file: the final cost, and the count of arcs in 64 bits.
_BLOCK_STATES = 1 << 18


def read_fst(data: bytes) -> Fsa:
    """Return the transducer, with any symbol tables that the file holds."""
    cursor = _Cursor(data, len(MAGIC))
    kind, arc_type = cursor.string(), cursor.string()
    if kind not in ("vector", "const") or arc_type not in ("standard", "log"):
        raise InputError(
            f"this is a {kind[:30]!r} FST with {arc_type[:30]!r} arcs. Only the types vector and const, with standard "
            "or log arcs, can be read; `fstconvert --fst_type=vector` converts other types."
        )
    version, flags, _, start, num_states, num_arcs = cursor.unpack(_HEADER)
    tables = {name: cursor.symbol_table() for name, flag in _TABLE_FLAGS.items() if flags & flag}
    if kind == "vector":
        final_costs, counts, arcs = _read_vector(cursor, num_states)
    else:
        final_costs, counts, arcs = _read_const(cursor, num_states, num_arcs, version == 1 or flags & _ALIGNED_FLAG)
    labels, outputs, costs, destinations = arcs.T
    sources = np.repeat(np.arange(len(counts), dtype=np.int32), counts)
    fst = Fst(start, final_costs, sources, destinations, labels, costs.view(np.float32), {"aux_labels": outputs})
    return fst.to_fsa().replace(**tables)


def write_fst(fsa: Fsa, file: IO[bytes]) -> None:
    """Write a vector FST with standard arcs, which OpenFst, Kaldi and kaldifst read."""
    fst = Fst.from_fsa(fsa)
    num_states = len(fst.final_costs)
    file.write(MAGIC + b"".join(struct.pack("<i", len(name)) + name for name in (b"vector", b"standard")))
    file.write(struct.pack(_HEADER, 2, 0, _EXPANDED_AND_MUTABLE, 0 if num_states else -1, num_states, len(fst.sources)))
    offsets = sorted_offsets(fst.sources, num_states)
    columns = fst.labels, fst.attributes.get("aux_labels", fst.labels), fst.costs.view(np.int32), fst.destinations
    for first in range(0, num_states, _BLOCK_STATES):
        block = offsets[first : first + _BLOCK_STATES + 1]
        states = np.zeros((len(block) - 1, _STATE_WORDS), np.int32)
        states[:, 0], states[:, 1] = fst.final_costs[first : first + _BLOCK_STATES].view(np.int32), np.diff(block)
        arcs = np.column_stack([column[block[0] : block[-1]] for column in columns])
        places = np.repeat(_ARC_WORDS * (block[:-1] - block[0]), _STATE_WORDS)
        file.write(np.insert(arcs.ravel(), places, states.ravel()).data)


class _Cursor:
    def __init__(self, data: bytes, position: int) -> None:
        self.data, self.position = memoryview(data), position

    def take(self, size: int) -> memoryview:
        if not 0 <= size <= len(self.data) - self.position:
            raise InputError("this FST is cut short or damaged.")
        self.position += size
        return self.data[self.position - size : self.position]

    def unpack(self, layout: str) -> tuple[int, ...]:
        return struct.unpack(layout, self.take(struct.calcsize(layout)))

    def string(self) -> str:
        return str(self.take(*self.unpack("<i")), "utf-8", "replace")

    def words(self, rows: int, columns: int) -> Ints:
        return np.frombuffer(self.take(4 * rows * columns), "<i4").reshape(rows, columns)

    def symbol_table(self) -> SymbolTable:
        _magic, _name, (_next_id, size) = self.unpack("<i"), self.string(), self.unpack("<qq")
        if 12 * size > len(self.data) - self.position:
            raise InputError("this FST is cut short or damaged.")
        return SymbolTable.from_ids({self.string(): self.unpack("<q")[0] for _ in range(size)})


def _read_const(cursor: _Cursor, num_states: int, num_arcs: int, aligned: int) -> tuple[Costs, Ints, Ints]:
    cursor.take(-cursor.position % 16 if aligned else 0)
    final_costs, firsts, counts, _, _ = cursor.words(num_states, 5).T
    cursor.take(-cursor.position % 16 if aligned else 0)
    if counts.min(initial=0) < 0 or not np.array_equal(offsets_of(counts), np.append(firsts, num_arcs)):
        raise InputError("this FST is damaged: its states disagree with its arcs.")
    return final_costs.view(np.float32), counts, cursor.words(num_arcs, _ARC_WORDS)


def _read_vector(cursor: _Cursor, num_states: int) -> tuple[Costs, Ints, Ints]:
    """A file that was written to a pipe says -1 for the count of its states."""
    words = np.require(cursor.words((len(cursor.data) - cursor.position) // 4, 1).ravel(), requirements="A")
    starts, end = _find_states(words)
    if end != len(words) or num_states not in (-1, len(starts)):
        raise InputError("this FST is cut short or damaged.")
    arcs = np.delete(words, (starts[:, None] + np.arange(_STATE_WORDS)).ravel())
    return words[starts].view(np.float32), words[starts + 1], arcs.reshape(-1, _ARC_WORDS)


@kernel
def _find_states(words: NDArray[np.int32]) -> tuple[Offsets, int]:
    starts = np.empty(len(words) // _STATE_WORDS, np.int64)
    count, position = 0, 0
    while position + _STATE_WORDS <= len(words) and words[position + 1] >= 0 and words[position + 2] == 0:
        starts[count] = position
        count, position = count + 1, position + _STATE_WORDS + _ARC_WORDS * words[position + 1]
    return starts[:count], position
