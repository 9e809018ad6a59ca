"""A numba type for `WIDTH` floats at once, so that kernels read as formulas for one point.

Left to itself LLVM vectorises only innermost loops, which sends every partial sum through memory.
A `Simd` value stays in registers, and LLVM maps it onto whatever vector unit the machine has.
In single precision the same registers hold `SINGLE_WIDTH` floats. NumPy's `exp` and `log` do not
vectorise under numba, so they are written out here.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from mixviz.engine.kernels.compiling import inlined

WIDTH = 16
SINGLE_WIDTH = 32

_VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)
_SINGLE_VECTOR = ir.VectorType(ir.FloatType(), SINGLE_WIDTH)
_INTEGERS = ir.VectorType(ir.IntType(64), WIDTH)


class Simd(types.Type):
    def __init__(self, single: bool) -> None:
        self.single = single
        super().__init__(name="Simd32" if single else "Simd64")

    @property
    def vector(self) -> Any:
        return _SINGLE_VECTOR if self.single else _VECTOR


_DOUBLES, _SINGLES = Simd(single=False), Simd(single=True)


@register_model(Simd)
class _SimdModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, numba_type.vector)


def _simd_for(number: Any) -> Simd:
    return _DOUBLES if number == types.float64 else _SINGLES


def _broadcast(builder: Any, value: Any, vector: Any) -> Any:
    if value.type == vector:
        return value
    value = builder.fptrunc(value, vector.element)
    first = builder.insert_element(ir.Constant(vector, None), value, ir.IntType(32)(0))
    zeros = ir.Constant(ir.VectorType(ir.IntType(32), vector.count), None)
    return builder.shuffle_vector(first, first, zeros)


def _define_arithmetic(operation: Callable[..., Any], instruction: str) -> None:
    def typer(left: Any, right: Any) -> Any:
        kinds = {kind for kind in (left, right) if not isinstance(kind, types.Float)}
        return kinds.pop() if kinds in ({_DOUBLES}, {_SINGLES}) else None

    def lower(context: Any, builder: Any, signature: Any, operands: Any) -> Any:
        left, right = (_broadcast(builder, each, signature.return_type.vector) for each in operands)
        return getattr(builder, instruction)(left, right, flags=("contract",))

    type_callable(operation)(lambda context: typer)
    for pair in ((Simd, Simd), (Simd, types.Float), (types.Float, Simd)):
        lower_builtin(operation, *pair)(lower)


for _name in ("add", "sub", "mul"):
    _define_arithmetic(getattr(operator, _name), "f" + _name)
    _define_arithmetic(getattr(operator, "i" + _name), "f" + _name)
_define_arithmetic(operator.truediv, "fdiv")


def _address(context: Any, builder: Any, signature: Any, arguments: Any, vector: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    item = cgutils.get_item_pointer(context, builder, signature.args[0], array, arguments[1:3])
    return builder.bitcast(item, vector.as_pointer())


def _shuffle(builder: Any, left: Any, right: Any, picks: range) -> Any:
    mask = ir.VectorType(ir.IntType(32), len(picks))(list(picks))
    return builder.shuffle_vector(left, right, mask)


@intrinsic(prefer_literal=True)
def load_columns(typing: Any, array: Any, row: Any, column: Any, count: Any) -> Any:
    """`array[row : row + WIDTH, column + c]` for each c below a constant `count`, unchecked."""
    if not isinstance(count, types.IntegerLiteral):
        return None
    stride = count.literal_value

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        parts, short = [], ir.VectorType(ir.DoubleType(), stride)
        for lane in range(WIDTH):
            at = [arguments[0], builder.add(arguments[1], arguments[1].type(lane)), arguments[2]]
            parts.append(builder.load(_address(context, builder, signature, at, short), align=8))
        while len(parts) > 1:
            both = range(2 * parts[0].type.count)
            parts = [
                _shuffle(builder, parts[i], parts[i + 1], both) for i in range(0, len(parts), 2)
            ]
        picks = [range(first, stride * WIDTH, stride) for first in range(stride)]
        columns = [_shuffle(builder, parts[0], parts[0], pick) for pick in picks]
        return context.make_tuple(builder, signature.return_type, columns)

    return types.UniTuple(_DOUBLES, stride)(array, types.intp, types.intp, count), lower


@intrinsic
def load(typing: Any, array: Any, row: Any, column: Any) -> Any:
    """The vector that starts at `array[row, column]`, unchecked. Small integers become float32."""
    simd = _simd_for(array.dtype)

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        stored = ir.VectorType(context.get_data_type(array.dtype), simd.vector.count)
        values = builder.load(_address(context, builder, signature, arguments, stored), align=1)
        return values if stored == simd.vector else builder.sitofp(values, simd.vector)

    return simd(array, types.intp, types.intp), lower


@intrinsic
def load_within(typing: Any, array: Any, row: Any, column: Any) -> Any:
    """As `load`, which runs on into later rows, but with zeros past the end of the array."""

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        whole = context.make_array(array)(context, builder, arguments[0])
        skipped = builder.mul(arguments[1], builder.extract_value(whole.shape, 1))
        left = builder.sub(whole.nitems, builder.add(skipped, arguments[2]))
        address = _address(context, builder, signature, arguments, _VECTOR)
        values = cgutils.alloca_once(builder, _VECTOR)
        with builder.if_else(builder.icmp_signed("<", left, left.type(WIDTH))) as (near_end, far):
            with near_end:
                spare = cgutils.alloca_once_value(builder, _VECTOR(None), zfill=True)
                cgutils.raw_memcpy(builder, spare, address, left, 8)
                builder.store(builder.load(spare), values)
            with far:
                builder.store(builder.load(address, align=1), values)
        return builder.load(values)

    return _DOUBLES(array, types.intp, types.intp), lower


@intrinsic
def store(typing: Any, array: Any, row: Any, column: Any, value: Any) -> Any:
    """Write a vector from `array[row, column]` on, unchecked, in the array's precision."""

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        stored = ir.VectorType(context.get_data_type(array.dtype), value.vector.count)
        address = _address(context, builder, signature, arguments, stored)
        builder.store(builder.fptrunc(arguments[3], stored), address, align=1)

    return types.void(array, types.intp, types.intp, value), lower


@intrinsic
def filled(typing: Any, value: Any) -> Any:
    """One number in every lane."""
    simd = _simd_for(value)
    return simd(value), lambda _, builder, __, values: _broadcast(builder, values[0], simd.vector)


@intrinsic
def where_less(typing: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    """`then if left < right else otherwise`, lane by lane. Any operand may be one number."""
    operands = (left, right, then, otherwise)
    simd = _SINGLES if _SINGLES in operands else _DOUBLES

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        left, right, then, otherwise = (
            _broadcast(builder, each, simd.vector) for each in arguments
        )
        return builder.select(builder.fcmp_ordered("<", left, right), then, otherwise)

    return simd(*(kind if kind == simd else types.float64 for kind in operands)), lower


@intrinsic
def differing(typing: Any, left: Any, right: Any) -> Any:
    """An integer with a bit set for each lane in which the two differ."""

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        flags = builder.fcmp_unordered("!=", *arguments)
        return builder.zext(builder.bitcast(flags, ir.IntType(left.vector.count)), ir.IntType(64))

    return types.int64(left, left), lower


@intrinsic
def total(typing: Any, value: Any) -> Any:
    """The sum of the lanes."""

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(ir.DoubleType(), [ir.DoubleType(), _VECTOR])
        name = f"llvm.vector.reduce.fadd.v{WIDTH}f64"
        reduce = cgutils.get_or_insert_function(builder.module, kind, name)
        return builder.call(reduce, [ir.DoubleType()(-0.0), arguments[0]], fastmath=("reassoc",))

    return types.float64(_DOUBLES), lower


@intrinsic
def root(typing: Any, value: Any) -> Any:
    """The square root of each lane."""

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind, name = ir.FunctionType(_VECTOR, [_VECTOR]), f"llvm.sqrt.v{WIDTH}f64"
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)

    return _DOUBLES(_DOUBLES), lower


@intrinsic
def _power_of_two(typing: Any, rounded: Any) -> Any:
    """2ⁿ, given n + `_ROUNDER`, whose low bits are n."""

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        biased = builder.add(builder.bitcast(arguments[0], _INTEGERS), _INTEGERS([1023] * WIDTH))
        return builder.bitcast(builder.shl(biased, _INTEGERS([52] * WIDTH)), _VECTOR)

    return _DOUBLES(_DOUBLES), lower


_ROUNDER = 1.5 * 2.0**52
_LOG2_E = 1 / math.log(2)
_LN2_HIGH, _LN2_LOW = 0.693147180369123816490, 1.90821492927058770002e-10
_TAYLOR = tuple(1 / math.factorial(power) for power in range(11, -1, -1))
# Results below e⁻⁵⁰⁰ become 0, which keeps later products clear of slow subnormal numbers.
_LOWEST_EXPONENT = -500.0


@inlined
def exp(x: Any) -> Any:
    """eˣ for x ≤ 0, to a relative 1e-14."""
    rounded = x * _LOG2_E + _ROUNDER
    whole = rounded - _ROUNDER
    rest = x - whole * _LN2_HIGH - whole * _LN2_LOW
    series = filled(_TAYLOR[0])
    for power in range(1, len(_TAYLOR)):
        series = series * rest + _TAYLOR[power]
    return where_less(_LOWEST_EXPONENT, x, series * _power_of_two(rounded), 0.0)


_ROOT_HALF_BITS = int(np.float64(0.5**0.5).view(np.int64))
_LN2 = math.log(2)
_SERIES = tuple(2 / power for power in range(19, 0, -2))


@intrinsic
def _split(typing: Any, value: Any) -> Any:
    """The m between √½ and √2, and the whole e, for which value = m · 2ᵉ."""

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bits, shift = builder.bitcast(arguments[0], _INTEGERS), _INTEGERS([52] * WIDTH)
        power = builder.ashr(builder.sub(bits, _INTEGERS([_ROOT_HALF_BITS] * WIDTH)), shift)
        mantissa = builder.bitcast(builder.sub(bits, builder.shl(power, shift)), _VECTOR)
        parts = [mantissa, builder.sitofp(power, _VECTOR)]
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
