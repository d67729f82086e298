"""Sets of cells as the bits of one integer, which has room for `WIDTH` of them."""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, lower_cast, models, register_model, type_callable

from .intrinsics import intrinsic, load_field

WIDTH = 63


class _LargeSet(types.Type):
    """A set too large for an integer. Only a truth test compiles, so that no cell is silently dropped."""

    def __init__(self) -> None:
        super().__init__(f"a set of over {WIDTH} cells, which can only be tested for having any")

    def can_convert_to(self, typingctx: Any, other: Any) -> Any:
        return typingctx.can_convert(types.boolean, other) if other == types.boolean else None


register_model(_LargeSet)(lambda manager, kind: models.PrimitiveModel(manager, kind, ir.IntType(1)))
lower_cast(_LargeSet, types.Boolean)(lambda context, builder, source, target, value: value)


@type_callable(operator.truth)
def _truth_type(_: Any) -> Any:
    return lambda cells: types.boolean if isinstance(cells, _LargeSet) else None


@lower_builtin(bool, _LargeSet)
@lower_builtin(operator.truth, _LargeSet)
def _truth(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return arguments[0]


def _zero_bits(context: Any, builder: Any, cells: Any, value: Any) -> Any:
    """Build an integer with a bit for each cell, which is set if the cell is 0."""
    loaded = load_field(context, builder, cells, value)
    return builder.bitcast(builder.icmp_unsigned("==", loaded, loaded.type(None)), ir.IntType(cells.nitems))


@intrinsic
def zeros(_: Any, cells: Any) -> Any:
    """Return the bit set of the zero entries in a record's field of bytes."""
    large = cells.nitems > WIDTH

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bits = _zero_bits(context, builder, cells, arguments[0])
        return (
            builder.icmp_unsigned("!=", bits, bits.type(0)) if large else builder.zext(bits, ir.IntType(64))
        )

    return (_LargeSet() if large else types.int64)(cells), build


@intrinsic
def zeros_from(_: Any, cells: Any, first: Any) -> Any:
    """Return the bit set of the zeros in `cells[first : first + WIDTH]`, for a field of any length."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        word, wide = ir.IntType(64), ir.IntType((cells.nitems // 64 + 2) * 64)
        bits = builder.zext(_zero_bits(context, builder, cells, arguments[0]), wide)
        shifted = builder.trunc(builder.lshr(bits, builder.zext(arguments[1], wide)), word)
        return builder.and_(shifted, word(2**WIDTH - 1))

    return types.int64(cells, types.int64), build
