"""k2's dictionary of a graph: `arcs`, a table of int32, beside the attributes."""

from collections.abc import Mapping
from importlib import import_module
from importlib.util import find_spec
from itertools import pairwise
from typing import Any

import numpy as np

from phonograph.errors import InputError
from phonograph.fsa import arc_values
from phonograph.fsa.formats.table import check_num_states
from phonograph.fsa.graph import Fsa
from phonograph.fsa.joined import join_values
from phonograph.fsa.ragged import Ints, Ragged
from phonograph.fsa.symbols import SymbolTable
from phonograph.fsa.tensor_like import on_host
from phonograph.fsa.vector import FsaVec
from phonograph.runtime.tensors import is_tensor

RAGGED_MARK = "row_ids1"
MAX_GRAPHS = 1_000_000

_PLAIN = str | int | float | None


def as_dict(fsa: Fsa | FsaVec) -> dict[str, Any]:
    """Return k2's dictionary, of tensors if torch is installed, which `torch.load` reads with `weights_only=True`.

    A ragged attribute is the tuple that k2 stores for one, and a symbol table is its text.
    """
    convert = import_module("torch").tensor if find_spec("torch") else np.array

    def converted(value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(map(converted, value))
        return convert(value) if isinstance(value, np.ndarray) else value

    return {name: converted(value) for name, value in as_arrays(fsa).items()}


def as_arrays(fsa: Fsa | FsaVec) -> dict[str, Any]:
    """Return the dictionary of `as_dict`, with NumPy arrays."""
    graphs = [fsa] if isinstance(fsa, Fsa) else fsa
    arcs = np.asarray(fsa.arcs.values())
    if isinstance(fsa, FsaVec):
        header = [len(fsa), 0], fsa.arcs.row_splits(1), fsa.arc_offsets
        arcs = np.concatenate([*header, arcs.ravel()], dtype=np.int32)
    values: dict[str, Any] = {"arcs": arcs}
    for first in graphs[:1]:
        values |= {name: _stored(join_values(graphs, name)) for name in first.attributes}
        values |= {name: value.to_str() for name, value in first.extras.items() if isinstance(value, SymbolTable)}
        values |= {name: value for name, value in first.extras.items() if isinstance(value, _PLAIN)}
    return values


def from_dict(values: Mapping[str, Any]) -> Fsa | FsaVec:
    """Return the graph or the vector of a dictionary of tensors or arrays, be it ours or k2's."""
    if not isinstance(values, Mapping) or not _is_array(values.get("arcs")):
        raise InputError('this is not the dictionary of a graph, which has a tensor named "arcs".')
    arcs = on_host(values["arcs"])
    if arcs.dtype != np.int32 or not (arcs.ndim == 1 or arcs.shape[1:] == (4,)):
        raise InputError(f'"arcs" must be int32, flat or with 4 columns, but is {arcs.dtype} of shape {arcs.shape}.')
    fsa = _read_vector(arcs) if arcs.ndim == 1 else _read_graph(arcs, _count_states(arcs))
    for name, value in values.items():
        if name in ("arcs", "labels_version"):
            continue
        if not isinstance(name, str) or hasattr(Fsa, name) or hasattr(FsaVec, name) or name in vars(Fsa.empty()):
            raise InputError(f"{name!r:.60} cannot be the name of an attribute.")
        setattr(fsa, name, _restored(name, value))
    return fsa


def _stored(values: arc_values.ArcValues) -> Any:
    if isinstance(values, Ragged):
        return values.offsets.astype(np.int32), RAGGED_MARK, on_host(values.values)
    return arc_values.detached(values)


def _restored(name: str, value: Any) -> Any:
    if name.endswith("_sym") and isinstance(value, str):
        return SymbolTable.from_str(value, name)
    if _is_array(value):
        return value if getattr(value, "requires_grad", False) else on_host(value).copy()
    if not isinstance(value, tuple | list):
        return value
    if len(value) == 3 and _is_array(value[0]) and _is_array(value[2]):
        offsets, items = on_host(value[0]), on_host(value[2])
        is_flat = all(part.ndim == 1 and part.dtype.kind == "i" for part in (offsets, items)) and len(offsets)
        if is_flat and offsets[0] == 0 and offsets[-1] == len(items) and (offsets[1:] >= offsets[:-1]).all():
            return Ragged(offsets.astype(np.int64), items.astype(np.int32))
    raise InputError(f"{name} is not a list of labels for each arc.")


def _is_array(value: object) -> bool:
    return isinstance(value, np.ndarray) or is_tensor(value)


def _count_states(arcs: Ints) -> int:
    """The table does not say how many states there are, but a final arc shows the last one."""
    return int(arcs[:, :2].max()) + (1 if (arcs[:, 2] == -1).any() else 2) if len(arcs) else 0


def _read_graph(arcs: Ints, num_states: int) -> Fsa:
    check_num_states(num_states, len(arcs))
    sources, destinations, labels, bits = (column.copy() for column in arcs.T)
    return Fsa(num_states, sources, destinations, labels, bits.view(np.float32))


def _read_vector(flat: Ints) -> FsaVec:
    """The count of graphs and a 0, their running counts of states, their running counts of arcs, and the arcs."""
    count = int(flat[0]) if len(flat) else -1
    states, arcs, table = np.split(flat[2:], [count + 1, 2 * count + 2])
    if (
        count < 0
        or len(arcs) != count + 1
        or arcs[0]
        or 4 * int(arcs[-1]) != len(table)
        or (arcs[1:] < arcs[:-1]).any()
    ):
        raise InputError('"arcs" is not a vector of graphs: its counts disagree with its length.')
    if count > MAX_GRAPHS:
        raise InputError(f"it holds {count:,} graphs; the limit for a vector is {MAX_GRAPHS:,}.")
    check_num_states(int(states[-1]) - int(states[0]), int(arcs[-1]))
    sizes = zip(pairwise(arcs.tolist()), np.diff(states).tolist(), strict=True)
    return FsaVec(_read_graph(table.reshape(-1, 4)[start:end], num_states) for (start, end), num_states in sizes)
