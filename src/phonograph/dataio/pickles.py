"""Pickles that hold data and call nothing else, and checksums."""

import hashlib
import pickle
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from phonograph.dataio.pickled_tensors import read_storage, rebuild_tensor, rebuild_typed_tensor
from phonograph.errors import InputError, PhonographError
from phonograph.files import StrPath, atomic_path, check_not_input
from phonograph.runtime.tensors import import_torch

_BUILTINS = "bool bytearray bytes complex dict float frozenset int list long range set slice str tuple unicode xrange"
_PATHS = "PosixPath PurePosixPath PureWindowsPath WindowsPath"
_DATA_TYPES = {
    "builtins": _BUILTINS,
    "__builtin__": _BUILTINS,
    "collections": "Counter OrderedDict defaultdict deque",
    "datetime": "date datetime time timedelta timezone",
    "decimal": "Decimal",
    "fractions": "Fraction",
    "pathlib": _PATHS,
    "pathlib._local": _PATHS,
    "numpy": "dtype",
    "numpy._core.multiarray": "scalar",
    "numpy._core.numeric": "_frombuffer",
    "torch": "Size device",
    "torch._utils": "_rebuild_parameter",
}


def save_pkl(obj: Any, file: StrPath) -> None:
    """Pickle an object. If that fails, an existing file stays as it was."""
    with atomic_path(file) as scratch, scratch.open("wb") as stream:
        pickle.dump(obj, stream)


def load_pkl(file: StrPath, *, allow_code: bool = False) -> Any:
    """Return a pickle's plain data, NumPy arrays and tensors.

    Args:
        allow_code: Load objects of any class. The file can then run any code, so give this only for one you trust.

    Raises:
        InputError: If the file is damaged, or needs anything else.
    """
    with Path(file).open("rb") as stream:
        if allow_code:
            return pickle.load(stream)
        try:
            return _DataUnpickler(stream).load()
        except _Refused as error:
            raise InputError(
                f"{file}: this pickle needs {error}, which is not plain data and could run code. "
                "If you trust the file, load it with allow_code=True."
            ) from None
        except (OSError, PhonographError):
            raise
        except Exception as error:  # A damaged pickle can raise anything.
            raise InputError(f"{file}: this is no pickle of plain data, or it is damaged ({error!s:.200}).") from error


def load_pickle(pickle_path: StrPath, *, allow_code: bool = False) -> Any:
    """Another name for `load_pkl`."""
    return load_pkl(pickle_path, allow_code=allow_code)


def get_md5(file: StrPath) -> str:
    """Return a file's MD5 checksum, in hexadecimal."""
    with Path(file).open("rb", buffering=0) as stream:
        return hashlib.file_digest(stream, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()


def save_md5(files: Iterable[StrPath], out_file: StrPath) -> None:
    """Pickle a dict from each file to its checksum."""
    checksums = {file: get_md5(file) for file in files}
    check_not_input(out_file, checksums)
    save_pkl(checksums, out_file)


class _Refused(pickle.UnpicklingError):
    pass


class _DataUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        module = module.replace("numpy.core.", "numpy._core.")
        if (module, name) in _STAND_INS:
            return _STAND_INS[module, name]
        if module in ("torch", "torch._utils"):
            torch = import_torch()
            if module == "torch" and isinstance(dtype := vars(torch).get(name), torch.dtype):
                return dtype
        if name not in _DATA_TYPES.get(module, "").split():
            raise _Refused(f"{module}.{name}")
        return super().find_class(module.removesuffix("._local"), name)


def _latin1_bytes(text: str, encoding: str) -> bytes:
    if encoding != "latin1":
        raise _Refused(f"the codec {encoding}")
    return text.encode("latin1")


def _empty_array(*_: Any) -> Any:
    import numpy as np

    return np.empty(0, np.int8)


# What pickles of data ask for, but which would do more than data needs. The array type, which can lay objects over
# raw bytes, is only ever an argument; torch's own way to read a storage is an unrestricted unpickler.
_STAND_INS = {
    ("_codecs", "encode"): _latin1_bytes,
    ("numpy", "ndarray"): None,
    ("numpy._core.multiarray", "_reconstruct"): _empty_array,
    ("torch.storage", "_load_from_bytes"): read_storage,
    ("torch._utils", "_rebuild_tensor_v2"): rebuild_tensor,
    ("torch._utils", "_rebuild_tensor_v3"): rebuild_typed_tensor,
}
