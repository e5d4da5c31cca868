"""Probabilities that cannot underflow: a mantissa times two to an exponent, each a float64 of its own.

Sums of these cost a few bit operations, where sums of logarithms cost an exponential each. Nothing here calls the
maths library, so loops over these functions vectorise. A NaN lives on in the mantissa.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic as numba_intrinsic

from phonograph.runtime.jit import compiler

VOID = -1e200
"""The exponent of probability zero. Unlike -inf it can be subtracted from itself."""

inlined = compiler(fastmath={"contract"}, error_model="numpy", forceinline=True)
kernel = compiler(fastmath={"contract"}, error_model="numpy")
intrinsic: Callable[[Any], Any] = numba_intrinsic
"""Callers leave out an intrinsic's first parameter, which a type checker cannot know."""

_BIAS = 1023
_MANTISSA_BITS = 52
_INTEGER_IN_LOW_BITS = 2.0**_MANTISSA_BITS + _BIAS
_LOG_2 = math.log(2)
_TAYLOR = tuple(_LOG_2**order / math.factorial(order) for order in range(13))


@intrinsic
def _to_bits(typing_context: Any, value: Any) -> Any:
    return types.int64(types.float64), _bitcast


@intrinsic
def _from_bits(typing_context: Any, bits: Any) -> Any:
    return types.float64(types.int64), _bitcast


def _bitcast(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.bitcast(arguments[0], context.get_value_type(signature.return_type))


@inlined
def larger(first: float, second: float) -> float:
    """Return the larger number; a NaN in the first stays."""
    return second if first < second else first


@inlined
def power_of_two(exponent: float) -> float:
    """Return two to a whole exponent of at most 1023. Below -1022 that is zero."""
    return _from_bits(_to_bits(larger(exponent, -float(_BIAS)) + _INTEGER_IN_LOW_BITS) << _MANTISSA_BITS)


@inlined
def _cubic(first: int, value: float, square: float) -> float:
    """Return four terms of the series for a power of two."""
    return (_TAYLOR[first] + value * _TAYLOR[first + 1]) + square * (_TAYLOR[first + 2] + value * _TAYLOR[first + 3])


@inlined
def from_log(log_value: float) -> tuple[float, float]:
    """Return the mantissa and exponent of `exp(log_value)`."""
    binary_log = larger(log_value * (1 / _LOG_2), VOID)
    exponent = np.rint(binary_log)
    fraction = binary_log - exponent
    # Estrin's scheme: Horner's would make each of twelve steps wait for the one before.
    square = fraction * fraction
    fourth = square * square
    upper = _cubic(8, fraction, square) + fourth * _TAYLOR[12]
    return _cubic(0, fraction, square) + fourth * (_cubic(4, fraction, square) + fourth * upper), exponent


@inlined
def to_log(mantissa: float, exponent: float) -> float:
    """Return the natural logarithm."""
    return math.log(mantissa) + (exponent * _LOG_2 if exponent > VOID / 2 else -math.inf)


@inlined
def exp(log_value: float) -> float:
    """Return `exp(log_value)` as a plain float, for a value that is not positive."""
    mantissa, exponent = from_log(log_value)
    return mantissa * power_of_two(exponent)


@inlined
def add(mantissa: float, exponent: float, other_mantissa: float, other_exponent: float) -> tuple[float, float]:
    """Return the sum of two probabilities."""
    top = larger(exponent, other_exponent)
    return mantissa * power_of_two(exponent - top) + other_mantissa * power_of_two(other_exponent - top), top


@inlined
def normalise(mantissa: float, exponent: float) -> tuple[float, float]:
    """Return the same probability with its mantissa between 1 and 2."""
    biased = _to_bits(mantissa) >> _MANTISSA_BITS
    shift = _from_bits(biased | _to_bits(2.0**_MANTISSA_BITS)) - _INTEGER_IN_LOW_BITS
    return mantissa * _from_bits((2 * _BIAS - biased) << _MANTISSA_BITS), exponent + shift


@inlined
def holds_nan(values: Any) -> bool:
    """Tell whether any value is NaN or +inf."""
    found = False
    for index in range(len(values)):
        found |= not values[index] < math.inf
    return found
