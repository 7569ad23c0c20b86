"""Eight float32 lanes as a value that kernels can add, multiply and compare.

LLVM does not vectorise a running sum by itself, so kernels spell their vectors out. The lane count
is fixed and every sum has a fixed order: a CPU with narrower or wider registers gives the same bits.
"""

import math
import operator
from collections.abc import Callable
from typing import TypeAlias, TypeVar

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import base, cgutils, datamodel, typing
from numba.extending import intrinsic, models, overload, register_model
from numpy.typing import DTypeLike

from topoi.storage.scratch import Scratch

Vector: TypeAlias = np.ndarray  # To a type checker, eight lanes behave as an array does.
Size = TypeVar("Size", int, np.ndarray)

LANES = 8
CACHE_LINE = 64

_INT = ir.IntType(32)
_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTS = ir.VectorType(_INT, LANES)
_ZEROS = ir.Constant(_FLOATS, [0.0] * LANES)


def padded(n_columns: Size) -> Size:
    """The row length that holds `n_columns` in whole vectors."""
    return -(-n_columns // LANES) * LANES


def aligned_zeros(n_rows: int, n_columns: int, dtype: DTypeLike) -> np.ndarray:
    """A matrix with padded rows."""
    return Scratch().zeros((n_rows, padded(n_columns)), dtype)


def aligned_copy(matrix: np.ndarray) -> np.ndarray:
    """A matrix, or one row, as the padded float32 rows that kernels read."""
    rows = np.atleast_2d(matrix)
    copy = aligned_zeros(len(rows), rows.shape[1], np.float32)
    copy[:, : rows.shape[1]] = rows
    return copy


def padded_row(values: np.ndarray) -> np.ndarray:
    return aligned_copy(values)[0]


class _VectorType(types.Type):
    pass


_vector = _VectorType("float32x8")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: datamodel.DataModelManager, numba_type: types.Type) -> None:
        super().__init__(manager, numba_type, _FLOATS)


def _instruction(result: types.Type) -> Callable[[Callable[..., ir.Value]], Callable[..., ir.Value]]:
    """Turn `emit(builder, *values)` into a function that kernels can call.

    Arrays reach `emit` as pointers to their first element, and nothing checks bounds.
    """

    def define(emit: Callable[..., ir.Value]) -> Callable[..., ir.Value]:
        def generate(
            context: base.BaseContext, builder: ir.IRBuilder, signature: typing.Signature, packed: list[ir.Value]
        ) -> ir.Value:
            values = [
                context.make_array(kind)(context, builder, value).data if isinstance(kind, types.Array) else value
                for kind, value in zip(signature.args[0], cgutils.unpack_tuple(builder, packed[0]), strict=True)
            ]
            return emit(builder, *values)

        def typed(typing_context: typing.Context, *arguments: types.Type) -> tuple[typing.Signature, object]:
            return result(types.StarArgTuple.from_types(arguments)), generate

        return intrinsic(typed)

    return define


def _shuffle(builder: ir.IRBuilder, first: ir.Value, second: ir.Value, picks: list[int]) -> ir.Value:
    return builder.shuffle_vector(first, second, ir.Constant(_INTS, picks))


def _shift_up(builder: ir.IRBuilder, vector: ir.Value, lanes: int) -> ir.Value:
    return _shuffle(builder, vector, _ZEROS, [LANES] * lanes + list(range(LANES - lanes)))


def _address(builder: ir.IRBuilder, array: ir.Value, start: ir.Value, kind: ir.Type) -> ir.Value:
    return builder.bitcast(builder.gep(array, [start]), kind.as_pointer())


@_instruction(_vector)
def load(builder: ir.IRBuilder, array: ir.Value, start: ir.Value) -> ir.Value:
    """Eight elements of a contiguous float32 or int32 array, from flat position `start`."""
    if array.type.pointee == _INT:
        return builder.sitofp(builder.load(_address(builder, array, start, _INTS), align=4), _FLOATS)
    return builder.load(_address(builder, array, start, _FLOATS), align=4)


@_instruction(_vector)
def gather(builder: ir.IRBuilder, table: ir.Value, indices: ir.Value, start: ir.Value) -> ir.Value:
    """The elements of a float32 table at eight int32 indices. Separate loads beat the instruction on many CPUs."""
    vector = _ZEROS
    for lane in range(LANES):
        index = builder.load(builder.gep(indices, [builder.add(start, start.type(lane))]))
        vector = builder.insert_element(vector, builder.load(builder.gep(table, [index])), _INT(lane))
    return vector


@_instruction(types.void)
def store(builder: ir.IRBuilder, array: ir.Value, start: ir.Value, vector: ir.Value) -> None:
    builder.store(vector, _address(builder, array, start, _FLOATS), align=4)


@_instruction(types.void)
def prefetch(builder: ir.IRBuilder, array: ir.Value, start: ir.Value) -> None:
    """Ask for the cache line at flat position `start` without waiting for it."""
    byte = ir.IntType(8)
    kind = ir.FunctionType(ir.VoidType(), [byte.as_pointer(), _INT, _INT, _INT])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(function, [_address(builder, array, start, byte), _INT(0), _INT(3), _INT(1)])


@_instruction(_vector)
def zeros(builder: ir.IRBuilder) -> ir.Value:
    return _ZEROS


@_instruction(_vector)
def broadcast(builder: ir.IRBuilder, value: ir.Value) -> ir.Value:
    """A float in every lane."""
    if value.type != ir.FloatType():
        value = builder.fptrunc(value, ir.FloatType())
    return _shuffle(builder, builder.insert_element(_ZEROS, value, _INT(0)), _ZEROS, [0] * LANES)


@_instruction(types.float32)
def lane(builder: ir.IRBuilder, vector: ir.Value, index: ir.Value) -> ir.Value:
    return builder.extract_element(vector, index)


@_instruction(_vector)
def prefix_sums(builder: ir.IRBuilder, vector: ir.Value) -> ir.Value:
    """In each lane, the sum of that lane and those before it."""
    for distance in (1, 2, 4):
        vector = builder.fadd(vector, _shift_up(builder, vector, distance))
    return vector


@_instruction(types.float32)
def total(builder: ir.IRBuilder, vector: ir.Value) -> ir.Value:
    """The sum of all lanes."""
    for distance in (4, 2, 1):
        vector = builder.fadd(vector, _shuffle(builder, vector, _ZEROS, [i ^ distance for i in range(LANES)]))
    return builder.extract_element(vector, _INT(0))


@_instruction(_vector)
def shifted(builder: ir.IRBuilder, vector: ir.Value) -> ir.Value:
    """Every value moved up a lane, with zero in the first."""
    return _shift_up(builder, vector, 1)


@_instruction(_vector)
def maximum(builder: ir.IRBuilder, left: ir.Value, right: ir.Value) -> ir.Value:
    return builder.select(builder.fcmp_ordered(">", left, right), left, right)


@_instruction(_vector)
def equal(builder: ir.IRBuilder, left: ir.Value, right: ir.Value) -> ir.Value:
    """One in the lanes where they are equal, and zero elsewhere."""
    return builder.select(builder.fcmp_ordered("==", left, right), ir.Constant(_FLOATS, [1.0] * LANES), _ZEROS)


@_instruction(_vector)
def exp(builder: ir.IRBuilder, x: ir.Value) -> ir.Value:
    """e ** x to about 1e-7, for x from -80 to 80: a power of two, times a Taylor series in what is left."""

    def constant(value: float) -> ir.Value:
        return ir.Constant(_FLOATS, [float(np.float32(value))] * LANES)

    rounder = constant(1.5 * 2**23)  # Adding this leaves a whole number, in the low bits.
    rounded = builder.fadd(builder.fmul(x, constant(1 / math.log(2))), rounder)
    power = builder.fsub(rounded, rounder)
    for part_of_log_2 in 0.693359375, math.log(2) - 0.693359375:
        x = builder.fsub(x, builder.fmul(power, constant(part_of_log_2)))
    series = constant(1 / math.factorial(6))
    for order in range(5, -1, -1):
        series = builder.fadd(builder.fmul(series, x), constant(1 / math.factorial(order)))
    exponent = builder.shl(builder.bitcast(rounded, _INTS), ir.Constant(_INTS, [23] * LANES))
    return builder.bitcast(builder.add(builder.bitcast(series, _INTS), exponent), _FLOATS)


@_instruction(types.uint64)
def count_at_most(builder: ir.IRBuilder, left: ir.Value, right: ir.Value) -> ir.Value:
    """The number of lanes where `left <= right`."""
    bits = builder.bitcast(builder.fcmp_ordered("<=", left, right), ir.IntType(LANES))
    return builder.ctpop(builder.zext(bits, ir.IntType(64)))


@_instruction(_vector)
def add_where_at_most(builder: ir.IRBuilder, counter: ir.Value, left: ir.Value, right: ir.Value) -> ir.Value:
    """Add one to `counter` in the lanes where `left <= right`. A counter holds integers: see `integer_lane`."""
    minus_ones = builder.sext(builder.fcmp_ordered("<=", left, right), _INTS)
    return builder.bitcast(builder.sub(builder.bitcast(counter, _INTS), minus_ones), _FLOATS)


@_instruction(types.uint32)
def integer_lane(builder: ir.IRBuilder, counter: ir.Value, index: ir.Value) -> ir.Value:
    return builder.extract_element(builder.bitcast(counter, _INTS), index)


def _define_operator(symbol: Callable[..., object], name: str) -> None:
    apply = _instruction(_vector)(lambda builder, left, right: getattr(builder, name)(left, right))

    def implementation(left: types.Type, right: types.Type) -> Callable[..., Vector] | None:
        return (lambda left, right: apply(left, right)) if left == right == _vector else None

    overload(symbol, strict=False)(implementation)


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")
