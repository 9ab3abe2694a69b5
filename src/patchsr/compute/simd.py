"""A vector register as a Numba type, for loops that LLVM does not vectorise well on its own.

The operations are portable LLVM. Indices are flat positions in C-contiguous arrays, unchecked.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.datamodel import models
from numba.core.errors import TypingError
from numba.extending import intrinsic, register_model

from patchsr.compute.aligned import LINE
from patchsr.compute.compiling import CPU_FEATURES, inlined

_HAS_AVX512 = "+avx512bw" in CPU_FEATURES
REGISTER_BYTES = 64 if _HAS_AVX512 else 32
LANES = REGISTER_BYTES // 4
"""How many float32 values a register holds."""


class Vector(types.Type):
    """One register of float32, int16 or int32 values, or else `size` bytes of them."""

    def __init__(self, dtype: Any, size: int = REGISTER_BYTES) -> None:
        self.dtype = dtype
        self.is_float = dtype == types.float32
        self.lanes = size * 8 // dtype.bitwidth
        self.suffix = f"v{self.lanes}{'f' if self.is_float else 'i'}{dtype.bitwidth}"
        self.llvm = ir.VectorType(
            ir.FloatType() if self.is_float else ir.IntType(dtype.bitwidth), self.lanes
        )
        super().__init__(f"Vector({dtype}, {size})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, vector.llvm)


def _call(builder: Any, name: str, result: Any, *values: Any, fast: bool = False) -> Any:
    signature = ir.FunctionType(result, [value.type for value in values])
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}")
    return builder.call(function, values, fastmath=("nnan", "nsz", "reassoc") if fast else ())


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    return builder.gep(data, [context.cast(builder, values[1], signature.args[1], types.intp)])


def _vector_of(array: Any, size: int = REGISTER_BYTES) -> Vector:
    _require_flat(array)
    if array.dtype not in (types.float32, types.int16, types.int32):
        raise TypingError(f"a register holds float32, int16 or int32, not {array.dtype}")
    return Vector(array.dtype, size)


def _require_flat(array: Any) -> None:
    """In any other layout a flat index would silently read the wrong values."""
    if array.layout != "C":
        raise TypingError("a kernel needs C-contiguous arrays; convert them with as_floats")


def _fill(builder: Any, scalar: Any, lanes: int) -> Any:
    empty = ir.VectorType(scalar.type, lanes)(None)
    first = builder.insert_element(empty, scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(ir.IntType(32), lanes)(None))


def _read(builder: Any, address: Any, vector: Vector) -> Any:
    return builder.load(builder.bitcast(address, vector.llvm.as_pointer()), align=1)


def _write(builder: Any, address: Any, value: Any) -> None:
    builder.store(value, builder.bitcast(address, value.type.as_pointer()), align=1)


def _loading(size: int) -> Any:
    def define(typing: Any, array: Any, index: Any) -> Any:
        vector = _vector_of(array, size)

        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return _read(builder, _address(context, builder, signature, values), vector)

        return vector(array, index), emit

    return intrinsic(define)


load, load_two, load_line = map(_loading, (REGISTER_BYTES, 2 * REGISTER_BYTES, 4 * LINE))
"""Read one register, two, or one line of `array` from `index` on."""


@intrinsic
def load_first(typing: Any, array: Any, index: Any, count: Any) -> Any:
    """Like `load`, but take only `count` values and set the other lanes to zero."""
    vector = _vector_of(array)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        int32 = ir.IntType(32)
        lanes = ir.VectorType(int32, vector.lanes)(list(range(vector.lanes)))
        limit = _fill(builder, builder.trunc(values[2], int32), vector.lanes)
        mask = builder.icmp_signed("<", lanes, limit)
        address = _address(context, builder, signature, values)
        arguments = address, int32(1), mask, vector.llvm(None)
        name = f"masked.load.{vector.suffix}.p0"
        if _HAS_AVX512:
            return _call(builder, name, vector.llvm, *arguments)
        # Elsewhere that takes a branch per lane, so only the array's last values get it.
        items = context.make_array(array)(context, builder, values[0]).nitems
        start = context.cast(builder, values[1], index, types.intp)
        fits = builder.icmp_signed("<=", builder.add(start, start.type(vector.lanes)), items)
        result = cgutils.alloca_once(builder, vector.llvm)
        with builder.if_else(fits, likely=True) as (inside, at_the_end):
            with inside:
                whole = _read(builder, address, vector)
                builder.store(builder.select(mask, whole, vector.llvm(None)), result)
            with at_the_end:
                builder.store(_call(builder, name, vector.llvm, *arguments), result)
        return builder.load(result)

    return vector(array, index, types.int64), emit


@intrinsic
def store(typing: Any, array: Any, index: Any, vector: Any) -> Any:
    """Write one register into `array`, from `index` on."""
    _vector_of(array)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        _write(builder, _address(context, builder, signature, values), values[2])
        return context.get_dummy_value()

    return types.none(array, index, vector), emit


@intrinsic
def at(typing: Any, array: Any, index: Any) -> Any:
    """Read `array.flat[index]` without the test for a negative index."""
    _require_flat(array)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values))

    return array.dtype(array, index), emit


@intrinsic
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Start to bring the line of `array.flat[index]` into the cache. Any index is safe."""
    _require_flat(array)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = builder.bitcast(_address(context, builder, signature, values), cgutils.voidptr_t)
        reading, keep, data = map(ir.IntType(32), (0, 3, 1))
        _call(builder, "prefetch.p0", ir.VoidType(), address, reading, keep, data)
        return context.get_dummy_value()

    return types.void(array, index), emit


@intrinsic
def store_transposed(typing: Any, array: Any, index: Any, stride: Any, square: Any) -> Any:
    """Write the columns of a LANES x LANES `square` from `index` on, `stride` values apart."""
    vector = _vector_of(array)
    _require_flat(square)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        source = context.make_array(square)(context, builder, values[3]).data
        rows = [
            _read(builder, builder.gep(source, [ir.IntType(32)(row * LANES)]), vector)
            for row in range(LANES)
        ]
        # Like a deck of cards: log2(LANES) perfect shuffles of the rows transpose them.
        riffle = np.arange(2 * LANES).reshape(2, -1).T.reshape(2, -1).tolist()
        halves = [ir.VectorType(ir.IntType(32), LANES)(half) for half in riffle]
        for _ in range(int(math.log2(LANES))):
            pairs = zip(rows[: LANES // 2], rows[LANES // 2 :], strict=True)
            rows = [builder.shuffle_vector(*pair, half) for pair in pairs for half in halves]
        address = _address(context, builder, signature, values)
        for row in rows:
            _write(builder, address, row)
            address = builder.gep(address, [values[2]])
        return context.get_dummy_value()

    return types.void(array, index, types.int64, square), emit


def _splatting(vector: Vector) -> Any:
    def define(typing: Any, value: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return _fill(builder, values[0], vector.lanes)

        return vector(vector.dtype), emit

    return intrinsic(define)


splat, splat_int = _splatting(Vector(types.float32)), _splatting(Vector(types.int32))
splat_line = _splatting(Vector(types.float32, 4 * LINE))
"""Put `value` in every lane."""


@intrinsic
def splat_two(typing: Any, value: Any) -> Any:
    """Fill two registers of int16 with the halves of an int32, which is loaded fastest."""
    vector = Vector(types.int16, 2 * REGISTER_BYTES)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.bitcast(_fill(builder, values[0], vector.lanes // 2), vector.llvm)

    return vector(types.int32), emit


@intrinsic
def add_byte_products(typing: Any, unsigned: Any, signed: Any, total: Any) -> Any:
    """Take each int16 lane as two bytes, and add their dot product, which must fit, to `total`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        count = total.lanes
        wide, narrow = ir.VectorType(ir.IntType(32), count), ir.VectorType(ir.IntType(8), 2 * count)
        a, b = (builder.bitcast(value, narrow) for value in values[:2])
        products = []
        for lanes in (wide(list(range(first, 2 * count, 2))) for first in (0, 1)):
            x, y = builder.shuffle_vector(a, a, lanes), builder.shuffle_vector(b, b, lanes)
            products.append(builder.mul(builder.zext(x, wide), builder.sext(y, wide)))
        sums = builder.add(*products)
        for name, limit in ("smax", -32768), ("smin", 32767):  # Then it is one instruction on x86.
            sums = _call(builder, f"{name}.v{count}i32", wide, sums, wide([limit] * count))
        return builder.add(values[2], builder.trunc(sums, total.llvm))

    return total(unsigned, signed, total), emit


@intrinsic
def magnitude(typing: Any, vector: Any) -> Any:
    """Return `abs(vector)`, of integers."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _call(builder, f"abs.{vector.suffix}", vector.llvm, values[0], ir.IntType(1)(0))

    return vector(vector), emit


@intrinsic
def lanes_above(typing: Any, vector: Any, limit: Any) -> Any:
    """Return an integer with a bit set for each lane that is greater than `limit`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        above = _greater(builder, vector, values[0], _fill(builder, values[1], vector.lanes))
        return builder.zext(builder.bitcast(above, ir.IntType(vector.lanes)), ir.IntType(64))

    return types.int64(vector, vector.dtype), emit


@intrinsic
def tagged(typing: Any, vector: Any, mask: Any, tag: Any) -> Any:
    """Return `vector & mask | tag`, so that a comparison of values also tells where they were."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.or_(builder.and_(values[0], values[1]), values[2])

    return vector(vector, mask, tag), emit


@intrinsic
def fma(typing: Any, a: Any, b: Any, c: Any) -> Any:
    """Return `a * b + c`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _call(builder, f"fmuladd.{a.suffix}", a.llvm, *values)

    return a(a, b, c), emit


def _binary(operation: Callable[..., Any]) -> Any:
    def define(typing: Any, a: Any, b: Any) -> Any:
        return a(a, b), lambda context, builder, signature, values: operation(builder, a, *values)

    return intrinsic(define)


def _greater(builder: Any, vector: Vector, a: Any, b: Any) -> Any:
    return (builder.fcmp_ordered if vector.is_float else builder.icmp_signed)(">", a, b)


add = _binary(lambda builder, kind, a, b: (builder.fadd if kind.is_float else builder.add)(a, b))
minus = _binary(lambda builder, kind, a, b: builder.fsub(a, b))
times = _binary(lambda builder, kind, a, b: builder.fmul(a, b))
maximum = _binary(lambda builder, kind, a, b: builder.select(_greater(builder, kind, a, b), a, b))


@inlined
def round_to(vector: Any, step: float) -> Any:
    """Round to multiples of `step`, a power of two, by a sum that has no room for the rest."""
    large = splat(1.5 * 2**23 * step)
    return minus(add(vector, large), large)


@intrinsic
def where_greater(typing: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """Return `np.where(a > b, then, otherwise)`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(_greater(builder, a, *values[:2]), *values[2:])

    return then(a, b, then, otherwise), emit


@intrinsic
def lane_sum(typing: Any, vector: Any) -> Any:
    """Return the sum of the float32 lanes."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        name, zero = f"vector.reduce.fadd.{vector.suffix}", ir.FloatType()(0)
        return _call(builder, name, zero.type, zero, *values, fast=True)

    return types.float32(vector), emit


@intrinsic
def largest(typing: Any, vector: Any) -> Any:
    """Return the largest lane."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        name = f"vector.reduce.{'fmax' if vector.is_float else 'smax'}.{vector.suffix}"
        return _call(builder, name, vector.llvm.element, *values, fast=vector.is_float)

    return vector.dtype(vector), emit
