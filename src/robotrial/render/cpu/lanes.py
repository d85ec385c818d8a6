"""Sixteen numbers handled as one, inside kernels.

LLVM cannot vectorise a rasteriser by itself, so the kernels say what runs side by side: 16 triangles, samples
or fragments. A `Lanes` value is an LLVM vector, which becomes AVX-512, AVX2, SSE or NEON as the processor
allows. Operators work lane by lane, a scalar operand takes the other's type, and comparisons give masks.
Indices count items from the start of a contiguous array, whatever its shape, and are not checked.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 16
Lanes: TypeAlias = Any


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: _LanesType) -> None:
        super().__init__(manager, lanes, ir.VectorType(manager.lookup(lanes.dtype).get_value_type(), LANES))


_FLOATS, _INTS, _LONGS, _MASK = map(_LanesType, (types.float32, types.int32, types.int64, types.boolean))
_I32, _I64 = ir.IntType(32), ir.IntType(64)


def _vector(item: Any) -> Any:
    return ir.VectorType(item, LANES)


def _shuffle(builder: Any, first: Any, second: Any, picks: list[int]) -> Any:
    return builder.shuffle_vector(first, second, _vector(_I32)(picks))


def _spread(context: Any, builder: Any, value: Any, kind: Any, lanes: _LanesType) -> Any:
    """`value` as lanes: itself if it is so already, or else a scalar repeated."""
    if kind == lanes:
        return value
    empty = context.get_value_type(lanes)(ir.Undefined)
    first = builder.insert_element(empty, context.cast(builder, value, kind, lanes.dtype), _I32(0))
    return _shuffle(builder, first, empty, [0] * LANES)


def _common(*kinds: Any) -> _LanesType | None:
    found = {kind for kind in kinds if isinstance(kind, _LanesType)}
    return found.pop() if len(found) == 1 else None


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


def _define(operations: list[Any], emit: Callable[..., Any], result: _LanesType | None = None) -> None:
    """Teach numba a binary operation, given `emit(builder, is_float, a, b)`."""

    def infer(a: Any, b: Any) -> _LanesType | None:
        lanes = _common(a, b)
        return lanes and (result or lanes)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lanes = _common(*signature.args)
        assert lanes
        a, b = (_spread(context, builder, v, k, lanes) for v, k in zip(values, signature.args, strict=True))
        return emit(builder, lanes == _FLOATS, a, b)

    for operation in operations:
        type_callable(operation)(lambda context: infer)
        lower_builtin(operation, _LanesType, _LanesType)(lower)
        for scalar in (types.Number, types.Boolean):
            lower_builtin(operation, _LanesType, scalar)(lower)
            lower_builtin(operation, scalar, _LanesType)(lower)


def _instruction(on_floats: str, on_ints: str) -> Callable[..., Any]:
    return lambda builder, is_float, a, b: getattr(builder, on_floats if is_float else on_ints)(a, b)


def _comparison(sign: str) -> Callable[..., Any]:
    return lambda builder, is_float, a, b: (builder.fcmp_ordered if is_float else builder.icmp_signed)(
        sign, a, b
    )


def _choice(sign: str) -> Callable[..., Any]:
    return lambda builder, is_float, a, b: builder.select(_comparison(sign)(builder, is_float, a, b), a, b)


def least(a: Lanes, b: Lanes) -> Lanes:
    """The smaller in each lane, and `b` where `a` is NaN."""


def most(a: Lanes, b: Lanes) -> Lanes:
    """The larger in each lane, and `b` where `a` is NaN."""


_define([operator.add, operator.iadd], _instruction("fadd", "add"))
_define([operator.sub, operator.isub], _instruction("fsub", "sub"))
_define([operator.mul, operator.imul], _instruction("fmul", "mul"))
_define([operator.truediv], _instruction("fdiv", ""))
_define([operator.and_, operator.iand], _instruction("", "and_"))
_define([operator.or_, operator.ior], _instruction("", "or_"))
_define([operator.xor], _instruction("", "xor"))
_define([operator.lshift], _instruction("", "shl"))
_define([operator.rshift], _instruction("", "ashr"))
_define([least], _choice("<"))
_define([most], _choice(">"))
for _name, _sign in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}.items():
    _define([getattr(operator, _name)], _comparison(_sign), _MASK)


def _unary(argument: Any, result: Any, emit: Callable[[Any, Any], Any]) -> Any:
    def define(typing: Any, value: Any) -> Any:
        if typing.can_convert(value, argument) is None:
            return None
        return result(argument), lambda context, builder, signature, values: emit(builder, values[0])

    return intrinsic(define)


def _float_function(name: str) -> Any:
    return _unary(_FLOATS, _FLOATS, lambda b, value: _call(b, f"llvm.{name}.v16f32", value.type, value))


sqrt, floor, magnitude = map(_float_function, ("sqrt", "floor", "fabs"))
to_float = _unary(_INTS, _FLOATS, lambda b, value: b.sitofp(value, _vector(ir.FloatType())))
to_int = _unary(_FLOATS, _INTS, lambda b, value: b.fptosi(value, _vector(_I32)))  # Must be finite and fit.
to_long = _unary(_INTS, _LONGS, lambda b, value: b.sext(value, _vector(_I64)))
float_bits = _unary(_FLOATS, _INTS, lambda b, value: b.bitcast(value, _vector(_I32)))
bits_float = _unary(_INTS, _FLOATS, lambda b, value: b.bitcast(value, _vector(ir.FloatType())))
# A mask as an integer with a bit a lane, and the first lane set in such an integer.
bits = _unary(_MASK, types.int64, lambda b, mask: b.zext(b.bitcast(mask, ir.IntType(LANES)), _I64))
count_bits = _unary(_INTS, _INTS, lambda b, value: _call(b, "llvm.ctpop.v16i32", value.type, value))
first_lane = _unary(types.int64, types.int64, lambda b, value: b.cttz(value, cgutils.true_bit))


def _operation(define: Callable[..., Any]) -> Any:
    return intrinsic(prefer_literal=True)(define)


@_operation
def lane_numbers(typing: Any) -> Any:
    return _INTS(), lambda *_: _vector(_I32)(list(range(LANES)))


@_operation
def repeat(typing: Any, scalar: Any) -> Any:
    """A scalar in every lane, as float32 or int32."""
    lanes = _FLOATS if isinstance(scalar, types.Float) else _INTS
    return lanes(scalar), lambda context, builder, _, values: _spread(
        context, builder, values[0], scalar, lanes
    )


@_operation
def lane(typing: Any, lanes: Any, number: Any) -> Any:
    return lanes.dtype(lanes, types.int64), lambda context, builder, _, values: builder.extract_element(
        *values
    )


@_operation
def where(typing: Any, mask: Any, yes: Any, no: Any) -> Any:
    lanes = _common(yes, no) or (_FLOATS if isinstance(yes, types.Float) else _INTS)

    def lower(context: Any, builder: Any, _: Any, values: Any) -> Any:
        a, b = (
            _spread(context, builder, values[1], yes, lanes),
            _spread(context, builder, values[2], no, lanes),
        )
        return builder.select(values[0], a, b)

    return lanes(mask, yes, no), lower


@_operation
def partner(typing: Any, lanes: Any, flip: Any) -> Any:
    """Each lane takes the value of lane `number ^ flip`, for a constant `flip`."""
    picks = [number ^ flip.literal_value for number in range(LANES)]
    return lanes(lanes, flip), lambda context, builder, _, values: _shuffle(
        builder, values[0], values[0], picks
    )


def _pointer(context: Any, builder: Any, array_type: Any, array: Any, index: Any) -> Any:
    """To the 16 items from `index` on."""
    assert array_type.layout == "C"
    data = context.make_array(array_type)(context, builder, array).data
    return builder.bitcast(
        builder.gep(data, [index]), _vector(context.get_data_type(array_type.dtype)).as_pointer()
    )


@_operation
def load(typing: Any, array: Any, index: Any) -> Any:
    def lower(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.load(_pointer(context, builder, array, *values), align=4)

    return _LanesType(array.dtype)(array, types.int64), lower


@_operation
def store(typing: Any, array: Any, index: Any, lanes: Any) -> Any:
    def lower(context: Any, builder: Any, _: Any, values: Any) -> None:
        builder.store(values[2], _pointer(context, builder, array, *values[:2]), align=4)

    return types.void(array, types.int64, _LanesType(array.dtype)), lower


def _prefetch(builder: Any, pointer: Any) -> None:
    _call(builder, "llvm.prefetch.p0", ir.VoidType(), pointer, _I32(0), _I32(3), _I32(1))


@_operation
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Start fetching an item that will be read soon."""

    def lower(context: Any, builder: Any, _: Any, values: Any) -> None:
        _prefetch(builder, builder.bitcast(_pointer(context, builder, array, *values), cgutils.voidptr_t))

    return types.void(array, types.int64), lower


# The same for an address in memory, and the four bytes there.
prefetch_at = _unary(types.int64, types.void, lambda b, at: _prefetch(b, b.inttoptr(at, cgutils.voidptr_t)))
word_at = _unary(types.int64, types.int32, lambda b, at: b.load(b.inttoptr(at, _I32.as_pointer()), align=1))


@_operation
def pick(typing: Any, lanes: Any, numbers: Any) -> Any:
    """Each lane takes the value of the lane whose number it holds, modulo 16."""

    def lower(context: Any, builder: Any, _: Any, values: Any) -> Any:
        result, wrapped = values[0], builder.and_(values[1], _vector(_I32)([LANES - 1] * LANES))
        for number in map(_I32, range(LANES)):
            picked = builder.extract_element(values[0], builder.extract_element(wrapped, number))
            result = builder.insert_element(result, picked, number)
        return result

    return lanes(lanes, _INTS), lower


def _transpose(builder: Any, rows: list[Any]) -> list[Any]:
    half = LANES // 2
    halves = [[start + number // 2 + LANES * (number % 2) for number in range(LANES)] for start in (0, half)]
    for _ in range(4):
        rows = [
            _shuffle(builder, rows[row], rows[row + half], picks) for row in range(half) for picks in halves
        ]
    return rows


@_operation
def load_columns(typing: Any, table: Any, rows: Any, start: Any) -> Any:
    """The 16 columns of an (N, 16) float32 table, each with a lane for each of `rows[start:start + 16]`."""
    result = types.UniTuple(_FLOATS, LANES)

    def lower(context: Any, builder: Any, _: Any, values: Any) -> Any:
        numbers = context.make_array(rows)(context, builder, values[1]).data
        loaded = []
        for number in range(LANES):
            row = builder.sext(
                builder.load(builder.gep(numbers, [builder.add(values[2], _I64(number))])), _I64
            )
            pointer = _pointer(context, builder, table, values[0], builder.mul(row, _I64(LANES)))
            loaded.append(builder.load(pointer, align=4))
        return context.make_tuple(builder, result, _transpose(builder, loaded))

    return result(table, rows, types.int64), lower


@_operation
def repeat_row(typing: Any, table: Any, row: Any) -> Any:
    """As `load_columns`, with the same row in every lane."""
    result = types.UniTuple(_FLOATS, LANES)

    def lower(context: Any, builder: Any, _: Any, values: Any) -> Any:
        pointer = _pointer(context, builder, table, values[0], builder.mul(values[1], _I64(LANES)))
        loaded = builder.load(pointer, align=4)
        columns = [_shuffle(builder, loaded, loaded, [number] * LANES) for number in range(LANES)]
        return context.make_tuple(builder, result, columns)

    return result(table, types.int64), lower


@_operation
def store_columns(typing: Any, table: Any, first_row: Any, columns: Any) -> Any:
    """Write 16 columns to 16 successive rows of an (N, 16) float32 table."""

    def lower(context: Any, builder: Any, _: Any, values: Any) -> None:
        for number, row in enumerate(_transpose(builder, cgutils.unpack_tuple(builder, values[2]))):
            index = builder.mul(builder.add(values[1], _I64(number)), _I64(LANES))
            builder.store(row, _pointer(context, builder, table, values[0], index), align=4)

    return types.void(table, types.int64, types.UniTuple(_FLOATS, LANES)), lower
