"""The natural logarithm of whole lanes. NumPy's does not vectorise under numba."""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from mixviz.engine.kernels.compiling import inlined
from mixviz.engine.kernels.simd import WIDTH, filled

_ROOT_HALF_BITS = int(np.float64(0.5**0.5).view(np.int64))
_LN2 = math.log(2)
_SERIES = tuple(2 / power for power in range(19, 0, -2))


@intrinsic
def _split(typing: Any, value: Any) -> Any:
    """The m between √½ and √2, and the whole e, for which value = m · 2ᵉ."""

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        floats, integers = arguments[0].type, ir.VectorType(ir.IntType(64), WIDTH)
        bits, shift = builder.bitcast(arguments[0], integers), integers([52] * WIDTH)
        power = builder.ashr(builder.sub(bits, integers([_ROOT_HALF_BITS] * WIDTH)), shift)
        mantissa = builder.bitcast(builder.sub(bits, builder.shl(power, shift)), floats)
        parts = [mantissa, builder.sitofp(power, floats)]
        return context.make_tuple(builder, signature.return_type, parts)

    return types.UniTuple(value, 2)(value), lower


@inlined
def log(x: Any) -> Any:
    """log x for x ≥ 1, to within rounding, as 2 artanh((m − 1) / (m + 1)) + e log 2."""
    mantissa, power = _split(x)
    ratio = (mantissa - 1.0) / (mantissa + 1.0)
    square, series = ratio * ratio, filled(_SERIES[0])
    for term in range(1, len(_SERIES)):
        series = series * square + _SERIES[term]
    return series * ratio + power * _LN2
