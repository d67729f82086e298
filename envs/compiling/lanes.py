"""Short vectors of `float32` that stay in registers, which numba's own loops leave in memory."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, register_model

from .intrinsics import intrinsic

_FLOAT, _INDEX = ir.FloatType(), ir.IntType(32)
_FUSED = ("contract",)


class _Lanes(types.Type):
    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(f"Lanes({width})")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        super().__init__(manager, lanes, ir.VectorType(_FLOAT, lanes.width))


def _pointer(context: Any, builder: Any, row: Any, value: Any, width: int) -> Any:
    data = context.make_array(row)(context, builder, value).data
    return builder.bitcast(data, ir.VectorType(_FLOAT, width).as_pointer())


def _is_row(row: Any) -> bool:
    return row.dtype == types.float32 and row.layout == "C"


@intrinsic(prefer_literal=True)
def load(_: Any, row: Any, width: Any) -> Any:
    """Load a constant number of floats from the start of an array. Its length is never checked."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_pointer(context, builder, row, arguments[0], width.literal_value), align=4)

    fits = _is_row(row) and isinstance(width, types.IntegerLiteral)
    return (_Lanes(width.literal_value)(row, width), build) if fits else None


@intrinsic
def store(_: Any, row: Any, lanes: Any) -> Any:
    """Store lanes at the start of an array. Its length is never checked."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[1], _pointer(context, builder, row, arguments[0], lanes.width), align=4)
        return context.get_dummy_value()

    return (types.none(row, lanes), build) if _is_row(row) else None


@intrinsic
def add_scaled(_: Any, total: Any, scale: Any, lanes: Any) -> Any:
    """Return `total + scale * lanes`, where `scale` is a number."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        blank = ir.Constant(arguments[0].type, ir.Undefined)
        first = builder.insert_element(blank, arguments[1], _INDEX(0))
        scales = builder.shuffle_vector(first, blank, ir.Constant(ir.VectorType(_INDEX, total.width), None))
        return builder.fadd(arguments[0], builder.fmul(scales, arguments[2], flags=_FUSED), flags=_FUSED)

    return total(total, types.float32, total), build


@intrinsic
def where_positive(_: Any, signs: Any, lanes: Any) -> Any:
    """Return `lanes`, with zero in each lane where `signs` is not positive."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        zeros = ir.Constant(arguments[0].type, None)
        return builder.select(builder.fcmp_ordered(">", arguments[0], zeros), arguments[1], zeros)

    return lanes(lanes, lanes), build


@intrinsic
def dot(_: Any, first: Any, second: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        products = builder.fmul(*arguments, flags=_FUSED)
        kind, name = (
            ir.FunctionType(_FLOAT, [_FLOAT, products.type]),
            f"llvm.vector.reduce.fadd.v{first.width}f32",
        )
        total = cgutils.get_or_insert_function(builder.module, kind, name)
        return builder.call(total, [_FLOAT(-0.0), products], fastmath=("reassoc", *_FUSED))

    return types.float32(first, first), build


@intrinsic
def floats_at(_: Any, address: Any, count: Any) -> Any:
    """View the memory at an address, as from a tensor's `data_ptr`, as an array of floats."""
    kind, size = types.Array(types.float32, 1, "C"), ir.IntType(64)(4)

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array, data = (
            context.make_array(kind)(context, builder),
            builder.inttoptr(arguments[0], _FLOAT.as_pointer()),
        )
        context.populate_array(
            array, data=data, shape=arguments[1:], strides=[size], itemsize=size, meminfo=None
        )
        return array._getvalue()

    return kind(types.int64, types.int64), build


@intrinsic
def floats_from(_: Any, row: Any, start: Any) -> Any:
    """Return `row[start:]` for `load` or `store`, without a slice's work to keep within the row."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(row)(context, builder, arguments[0])
        array.data = builder.gep(array.data, [arguments[1]])
        return array._getvalue()

    return row(row, types.int64), build
