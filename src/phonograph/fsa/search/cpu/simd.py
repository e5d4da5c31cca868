"""A Numba type for eight float64 values in vector registers, one for each segment that shares a graph.

Numba vectorises loops, but it would keep a running sum over arcs in memory. This type keeps it in a register.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from phonograph.fsa.ragged import Doubles
from phonograph.fsa.search.cpu.extended_float import intrinsic

WIDTH = 8
_VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)


class _Lanes(types.Type):
    pass


_LANES = _Lanes("lanes")


@register_model(_Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


def _define(operation: Callable[..., Any], instruction: str) -> None:
    type_callable(operation)(lambda context: lambda left, right: _LANES if left == right == _LANES else None)
    lower_builtin(operation, _LANES, _LANES)(
        lambda context, builder, signature, operands: getattr(builder, instruction)(*operands, flags=["contract"])
    )


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")


def _row_pointer(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.gep(builder.bitcast(array.data, _VECTOR.as_pointer()), [arguments[1]], source_etype=_VECTOR)


@intrinsic
def load(typing_context: Any, array: Any, row: Any) -> Any:
    """Return a row of a contiguous float64 array that is `WIDTH` wide."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_row_pointer(context, builder, signature, arguments), align=8, typ=_VECTOR)

    return _LANES(types.float64[:, ::1], types.int64), generate


@intrinsic
def store(typing_context: Any, array: Any, row: Any, values: Any) -> Any:
    """Write a row of a contiguous float64 array that is `WIDTH` wide."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _row_pointer(context, builder, signature, arguments), align=8)

    return types.void(types.float64[:, ::1], types.int64, _LANES), generate


@intrinsic
def splat(typing_context: Any, value: Any) -> Any:
    """Return one value in every lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.Constant(_VECTOR, ir.Undefined)
        for lane in range(WIDTH):
            vector = builder.insert_element(vector, arguments[0], cgutils.int32_t(lane))
        return vector

    return _LANES(types.float64), generate


@intrinsic
def larger(typing_context: Any, first: Any, second: Any) -> Any:
    """Return the larger value of each lane, or NaN where either is."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        left, right = arguments
        takes_right = builder.or_(builder.fcmp_ordered("<", left, right), builder.fcmp_unordered("uno", right, right))
        return builder.select(takes_right, right, left)

    return _LANES(_LANES, _LANES), generate


def empty(*shape: int) -> Doubles:
    """Return an array with a further, last axis of lanes, whose rows do not straddle cache lines."""
    size = math.prod(shape) * WIDTH
    memory = np.empty(size + WIDTH)
    start = -memory.ctypes.data // memory.itemsize % WIDTH
    return memory[start : start + size].reshape(*shape, WIDTH)


def zeros(*shape: int) -> Doubles:
    """Return what `empty` does, filled with zeros."""
    values = empty(*shape)
    values.fill(0.0)
    return values
