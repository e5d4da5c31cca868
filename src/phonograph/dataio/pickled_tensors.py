"""Tensors inside a pickle. torch reads their memory with an unpickler that runs any code, so it is read here."""

import io
import pickle
import sys
from typing import TYPE_CHECKING, Any

from phonograph.runtime.tensors import import_torch

if TYPE_CHECKING:
    from torch import Tensor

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


class _Description(pickle.Unpickler):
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
