"""The files of `torch.save`, as far as graphs need them: a zip of one pickle and the bytes of its tensors.

Neither torch nor k2 is needed. The few names that such a pickle may call are answered by stand-ins that only build
arrays and tables; any other name is refused, so a file can never run code.
"""

import io
import pickle
import pickletools
import zipfile
from collections.abc import Mapping
from typing import IO, Any

import numpy as np

from phonograph.errors import InputError
from phonograph.fsa.symbols import SymbolTable

MAGIC = b"PK\x03\x04"
OLD_MAGIC = b"\x80\x02\x8a\nl\xfc\x9cF"

# Of what we add to k2's dictionary. It has a member of the zip to itself, which torch passes over.
VERSION = 1

_VERSION_MEMBER = "phonograph_version"
_MAX_PICKLE_BYTES, _MAX_OPCODES, _MAX_TUPLES = 1 << 27, 5_000_000, 10_000
_STORAGES = {
    "IntStorage": "<i4",
    "LongStorage": "<i8",
    "ShortStorage": "<i2",
    "CharStorage": "i1",
    "ByteStorage": "u1",
    "BoolStorage": "?",
    "HalfStorage": "<f2",
    "FloatStorage": "<f4",
    "DoubleStorage": "<f8",
}


def read_torch_file(file: IO[bytes], limit: int) -> Any:
    """Return the dictionary in a file, with NumPy arrays for tensors, and tuples for k2's ragged tensors."""
    try:
        with zipfile.ZipFile(file) as archive:
            if sum(member.file_size for member in archive.infolist()) > limit:
                raise InputError(f"it holds more than {limit >> 20:,} MiB, the limit for such a file.")
            _check_version(archive)
            values = _Unpickler(archive).load()
        return {name: getattr(value, "content", value) for name, value in values.items()}
    except (InputError, MemoryError):
        raise
    except Exception as error:  # Damage makes a zip or a pickle fail in any way at all.
        raise InputError(f"this is not a graph that torch.save wrote, or it is damaged ({error!r:.100}).") from error


def write_torch_file(values: Mapping[str, Any], file: IO[bytes]) -> None:
    """Write plain values, arrays as tensors, and the tuples of ragged attributes as k2's ragged tensors."""
    arrays: list[np.ndarray] = []
    items = b"".join(_pickled(name, arrays) + _pickled(value, arrays) for name, value in values.items())
    with zipfile.ZipFile(file, "w") as archive:
        members = {"data.pkl": b"\x80\x02}(" + items + b"u.", "version": b"3\n", _VERSION_MEMBER: b"%d\n" % VERSION}
        for name, content in (members | {f"data/{key}": array.ravel() for key, array in enumerate(arrays)}).items():
            archive.writestr(zipfile.ZipInfo(f"archive/{name}"), np.frombuffer(content, np.uint8).data)


def _check_version(archive: zipfile.ZipFile) -> None:
    for name in archive.namelist():
        if name.endswith(f"/{_VERSION_MEMBER}") and (version := int(archive.read(name))) > VERSION:
            raise InputError(f"a later release wrote it, in version {version} of the format. Upgrade phonograph.")


def _check_program(program: bytes) -> None:
    """The unpickler makes room for whatever memo index it is told to use, and crashes on deeply nested tuples."""
    tuples = 0
    for count, (code, index, _) in enumerate(pickletools.genops(program)):
        tuples += code.name.startswith("TUPLE")
        if count > _MAX_OPCODES or tuples > _MAX_TUPLES or ("PUT" in code.name and index > len(program)):  # type: ignore[operator]
            raise ValueError("its pickle holds far more than a graph")


class _Unpickler(pickle.Unpickler):
    def __init__(self, archive: zipfile.ZipFile) -> None:
        [member] = [member for member in archive.infolist() if member.filename.endswith("/data.pkl")]
        if member.file_size > _MAX_PICKLE_BYTES:
            raise ValueError("its pickle is too large")
        program = archive.read(member)
        _check_program(program)
        super().__init__(io.BytesIO(program))
        self._archive, self._folder = archive, member.filename.removesuffix("data.pkl")
        self._storages: dict[str, bytes] = {}

    def persistent_load(self, reference: Any) -> np.ndarray:
        _, dtype, key, _, _ = reference
        if dtype not in _STORAGES.values():
            raise ValueError("a tensor has no type")
        if key not in self._storages:
            self._storages[key] = self._archive.read(f"{self._folder}data/{key}")
        return np.frombuffer(self._storages[key], dtype)

    def find_class(self, module: str, name: str) -> Any:
        """Return a fresh stand-in each time, since a pickle may set attributes on what it is given."""
        match module, name:
            case "torch", _ if name in _STORAGES:
                return _STORAGES[name]
            case "torch._utils", "_rebuild_tensor_v2":
                return lambda *arguments: _view(*arguments[:4])
            case "torch._utils", "_rebuild_parameter":
                return lambda array, *_: array
            case "collections", "OrderedDict":
                return lambda: {}
            case "_k2.ragged", "RaggedTensor":
                return _holder(tuple)
            case "k2.symbol_table", "SymbolTable":
                return _holder(lambda state: SymbolTable.from_ids(state["_sym2id"]))
        raise InputError(f"it would run {module[:60]}.{name[:60]}, which is no part of a graph. Only data is loaded.")


def _holder(convert: Any) -> type:
    return type("Holder", (), {"__setstate__": lambda self, state: setattr(self, "content", convert(state))})


def _view(storage: np.ndarray, offset: int, shape: tuple[int, ...], strides: tuple[int, ...]) -> np.ndarray:
    if not np.prod(shape):
        return np.empty(shape, storage.dtype)
    size = storage.itemsize
    array = np.ndarray(shape, storage.dtype, storage, offset * size, [stride * size for stride in strides])
    if array.size > storage.size:
        raise ValueError("a tensor is larger than its data")
    return array


def _pickled(value: Any, arrays: list[np.ndarray]) -> bytes:
    """Return the opcodes that build `value`. Python's pickler cannot name classes that are not installed."""
    if isinstance(value, tuple):
        state = b"".join(_pickled(part, arrays) for part in value)
        return b"c_k2.ragged\nRaggedTensor\n)\x81(" + state + b"tb"
    if not isinstance(value, np.ndarray):
        return _plain(value)
    arrays.append(value)
    kind = next(name for name, dtype in _STORAGES.items() if value.dtype == dtype).encode()
    storage = b"(%sctorch\n%s\n%stQ" % (_plain("storage"), kind, _plain(str(len(arrays) - 1), "cpu", value.size))
    layout = _plain(0, value.shape, (*value.shape[1:], 1), False)
    return b"ctorch._utils\n_rebuild_tensor_v2\n(" + storage + layout + b"ccollections\nOrderedDict\n)RtR"


def _plain(*values: Any) -> bytes:
    return b"".join(pickletools.optimize(pickle.dumps(value, protocol=2))[2:-1] for value in values)
