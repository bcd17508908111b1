"""Ten floats, one for each up card, that a kernel adds and multiplies as a single value.

LLVM keeps them in vector registers on any processor. numba alone would not vectorize loops
this short.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from analyzer.game.cards import RANKS

_VECTOR = ir.VectorType(ir.DoubleType(), RANKS)
_MASK = ir.VectorType(ir.IntType(1), RANKS)
_BITS = ir.IntType(RANKS)
_INDEX = ir.IntType(32)

Lanes = Any
"""A value that exists only inside kernels."""


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(name="Lanes")


_LANES = _LanesType()
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _row(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    rows = context.make_array(signature.args[0])(context, builder, arguments[0])
    index = context.cast(builder, arguments[1], signature.args[1], types.intp)
    first = builder.gep(rows.data, [builder.mul(index, index.type(RANKS))])
    return builder.bitcast(first, _VECTOR.as_pointer())


def _is_table(rows: Any) -> bool:
    return isinstance(rows, types.Array) and (rows.dtype, rows.layout) == (types.float64, "C")


def _load(typing: Any, rows: Any, index: Any) -> Any:
    """load(rows, index): a row of a contiguous array whose last axis is the up card."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_row(context, builder, signature, arguments), align=8)

    return (_LANES(rows, index), emit) if _is_table(rows) else None


def _store(typing: Any, rows: Any, index: Any, value: Any) -> Any:
    """store(rows, index, value): the reverse of load."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _row(context, builder, signature, arguments), align=8)

    return (types.void(rows, index, _LANES), emit) if _is_table(rows) else None


def _splat(typing: Any, number: Any) -> Any:
    """splat(number): the number in every lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_VECTOR(ir.Undefined), arguments[0], _INDEX(0))
        return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, RANKS)([0] * RANKS))

    return _LANES(types.float64), emit


def _floor(typing: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [_VECTOR])
        function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.floor.v{RANKS}f64")
        return builder.call(function, arguments)

    return _LANES(_LANES), emit


def _greater(typing: Any, left: Any, right: Any) -> Any:
    """greater(left, right): an integer with bit `up` set where left > right."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered(">", *arguments), _BITS)
        return builder.zext(bits, ir.IntType(16))

    return types.uint16(_LANES, _LANES), emit


def _select(typing: Any, bits: Any, chosen: Any, otherwise: Any) -> Any:
    """select(bits, chosen, otherwise): `chosen` in the lanes whose bit is set."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        mask = builder.bitcast(builder.trunc(arguments[0], _BITS), _MASK)
        return builder.select(mask, *arguments[1:])

    return _LANES(types.uint16, _LANES, _LANES), emit


load, store, splat, floor, greater, select = map(
    intrinsic, (_load, _store, _splat, _floor, _greater, _select)
)


def _define(instruction: str, *symbols: Callable[..., Any]) -> None:
    def typed(typing: Any, left: Any, right: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            # "contract" lets a product and a sum fuse; it never reorders a sum.
            return getattr(builder, instruction)(*arguments, flags=["contract"])

        return _LANES(_LANES, _LANES), emit

    apply = intrinsic(typed)

    def implementation(left, right):  # type: ignore[no-untyped-def]  # numba compares signatures
        if right == _LANES and left == _LANES:
            return lambda left, right: apply(left, right)
        if right == _LANES and isinstance(left, types.Number):
            return lambda left, right: apply(splat(left), right)
        return None

    for symbol in symbols:
        overload(symbol)(implementation)


_define("fadd", operator.add, operator.iadd)
_define("fsub", operator.sub, operator.isub)
_define("fmul", operator.mul)
