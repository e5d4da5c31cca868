"""Pickles that hold data and call nothing else, and checksums."""

import hashlib
import io
import math
import pickle
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from phonograph.errors import InputError, PhonographError
from phonograph.files import StrPath, atomic_path, check_not_input
from phonograph.runtime.tensors import import_torch

if TYPE_CHECKING:
    from torch import Tensor

_ALIGNED_STRUCT = 0x80  # Among the flags of a NumPy dtype.
_NATIVE_ORDER = "<" if sys.byteorder == "little" else ">"
_DTYPES = {
    "BFloat16Storage": "bfloat16",
    "BoolStorage": "bool",
    "ByteStorage": "uint8",
    "CharStorage": "int8",
    "ComplexDoubleStorage": "complex128",
    "ComplexFloatStorage": "complex64",
    "DoubleStorage": "float64",
    "FloatStorage": "float32",
    "HalfStorage": "float16",
    "IntStorage": "int32",
    "LongStorage": "int64",
    "ShortStorage": "int16",
    "UntypedStorage": "uint8",
}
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


class _Description(pickle._Unpickler):
    """Gives the name of a dtype for a class of storage, and refuses every other class and function."""

    def find_class(self, module: str, name: str) -> str:
        if name not in _DTYPES:
            raise pickle.UnpicklingError(f"a tensor is stored as {module}.{name}")
        return _DTYPES[name]

    def persistent_load(self, pid: Any) -> Any:
        return pid


def read_storage(data: bytes) -> "Tensor":
    """Return a tensor's memory on one axis. It is five pickles, the fourth of which describes it, a count and bytes."""
    torch, stream = import_torch(), io.BytesIO(data)
    _, _, _, (_, name, _, device, count, *_), _ = [_Description(stream).load() for _ in range(5)]
    dtype, content = getattr(torch, name), bytearray(memoryview(data)[stream.tell() + 8 :])
    if len(content) != count * dtype.itemsize or sys.byteorder != "little":
        raise pickle.UnpicklingError("a tensor's bytes do not fit its size")
    flat = torch.frombuffer(content, dtype=dtype) if count else torch.empty(0, dtype=dtype)
    # The copy owns its memory, and so can be resized like any tensor.
    return flat.to(device if device != "cpu" and torch.cuda.is_available() else "cpu", copy=True)


def rebuild_tensor(
    flat: "Tensor", offset: int, size: Any, stride: Any, requires_grad: bool, _hooks: Any, flags: Any = None
) -> "Tensor":
    """Return the view of a storage that a pickle describes. torch checks that it lies inside."""
    tensor = flat.as_strided(size, stride, offset)
    if flags:
        tensor = tensor.conj() if flags.get("conj") else tensor
        tensor = -tensor if flags.get("neg") else tensor
    return tensor.detach().requires_grad_(requires_grad)


def rebuild_typed_tensor(
    flat: "Tensor", offset: int, size: Any, stride: Any, requires_grad: bool, hooks: Any, dtype: Any, flags: Any = None
) -> "Tensor":
    """Do the same for the dtypes that torch stores as plain bytes."""
    return rebuild_tensor(flat.view(dtype), offset, size, stride, requires_grad, hooks, flags)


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
            raise InputError.at(file, f"this is no pickle of plain data, or it is damaged ({error!s:.200}).") from error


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


class _DataUnpickler(pickle._Unpickler):
    """Python's own unpickler, whose steps can be checked. The one in C trusts every size and state that it reads."""

    stack: list[Any]
    memo: dict[int, Any]
    read: Callable[[int], bytes]
    dispatch: ClassVar[dict[int, Any]] = dict(pickle._Unpickler.dispatch)

    def load_build(self) -> None:
        """NumPy does not check the state that a pickle gives it, so a dtype is made anew from that description."""
        made, state = self.stack[-2:]
        numpy = sys.modules.get("numpy")
        if numpy and isinstance(made, numpy.dtype):
            self.stack[-2:] = [rebuilt := _describe_dtype(made, state)]
            self.memo[next((key for key in reversed(self.memo) if self.memo[key] is made), -1)] = rebuilt
            return
        if numpy and isinstance(made, numpy.ndarray):
            _, shape, dtype, _, content = state
            if made.size or (dtype.hasobject and len(content) != math.prod(shape)):
                raise pickle.UnpicklingError("an array's items do not fit its shape")
        super().load_build()  # type: ignore[misc]

    def load_bytearray8(self) -> None:
        """Python would first fill as much memory as the length says, however little of it the file holds."""
        self.stack.append(bytearray(self.read(int.from_bytes(self.read(8), "little"))))

    dispatch[pickle.BUILD[0]] = load_build
    dispatch[pickle.BYTEARRAY8[0]] = load_bytearray8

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


def _describe_dtype(bare: Any, state: tuple[Any, ...]) -> Any:
    """Return the dtype of a pickled state, made by NumPy's constructor, which checks what it is given."""
    import numpy as np

    _, byte_order, subarray, names, fields, size, _, flags, *extras = state
    metadata = extras[0] if extras else None
    if subarray:
        dtype = np.dtype(subarray)
    elif names is not None:
        columns = [fields[name] for name in names]
        layout = {"formats": [column[0] for column in columns], "offsets": [column[1] for column in columns]}
        titles = [column[2] if len(column) > 2 else None for column in columns]
        description: Any = {"names": names, **layout, "titles": titles, "itemsize": size}
        dtype = np.dtype(description, align=bool(flags & _ALIGNED_STRUCT))
    elif bare.kind in "mM":
        metadata, (unit, count, *_) = extras[0]
        dtype = np.dtype(f"{byte_order}{bare.char}8" + ("" if unit == b"generic" else f"[{count}{unit.decode()}]"))
    else:
        dtype = bare if bare.byteorder == "|" or byte_order == _NATIVE_ORDER else bare.newbyteorder(byte_order)
    return np.dtype(dtype, metadata=metadata) if metadata else dtype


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
