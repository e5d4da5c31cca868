"""Taking and making tensors in modules that must load without torch."""

import sys
from collections.abc import Iterable
from functools import cache
from typing import Any

from phonograph.errors import needs_extra


@cache
def import_torch() -> Any:
    """Return the torch module, or say which extra brings it."""
    with needs_extra("train", "Working with tensors"):
        import torch
    return torch


def is_tensor(value: object) -> bool:
    """Say whether this is a tensor, without loading torch to find out."""
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.Tensor)


def to_python(value: Any) -> Any:
    """Return a tensor, an array or one of their scalars as Python lists and numbers, and anything else as it is."""
    return value.tolist() if hasattr(value, "tolist") else value


def to_list(values: Iterable[Any]) -> list[Any]:
    """Return the items as a list, without copying one; those of a tensor or an array become Python's own."""
    plain = to_python(values)
    return plain if type(plain) is list else list(plain)


def has_fast_bfloat16(device_type: str = "cpu") -> bool:
    """Tell whether the hardware has bfloat16. Where it is only emulated, it is slower than float32."""
    if device_type == "cuda":
        return import_torch().cuda.is_bf16_supported(including_emulation=False)
    from llvmlite.binding import get_host_cpu_features

    return get_host_cpu_features().get("avx512bf16", False)
