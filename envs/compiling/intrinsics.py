"""Counting bits, moving bytes, and other machine operations that numba has no name for."""

import json
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic as numba_intrinsic

from . import rule

intrinsic: Any = numba_intrinsic

_ONE_A_BYTE = 0x0101010101010101
_PLACE_IN_BYTE = np.zeros((256, 8), np.uint8)
_BITS_IN_BYTE = np.bitwise_count(np.arange(256))
for _byte in range(256):
    _places = [place for place in range(8) if _byte >> place & 1]
    _PLACE_IN_BYTE[_byte, : len(_places)] = _places


def load_field(context: Any, builder: Any, field: Any, value: Any, first: int = 0, count: int = 0) -> Any:
    """Load a record's field of bytes as a vector: all of it, or `count` bytes from `first`."""
    data = builder.gep(context.make_array(field)(context, builder, value).data, [ir.IntType(64)(first)])
    vector = ir.VectorType(ir.IntType(8), count or field.nitems)
    return builder.load(builder.bitcast(data, vector.as_pointer()), align=1)


@intrinsic
def greatest(_: Any, cells: Any) -> Any:
    """Return the maximum of a record's field of bytes. It reads overlapping vectors, as padding is slow."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        width = min(16, 1 << cells.nitems.bit_length() - 1)
        most = load_field(context, builder, cells, arguments[0], cells.nitems - width, width)
        for first in range(0, cells.nitems - width, width):
            part = load_field(context, builder, cells, arguments[0], first, width)
            most = builder.select(builder.icmp_unsigned(">", part, most), part, most)
        kind = ir.FunctionType(ir.IntType(8), [most.type])
        reduce = cgutils.get_or_insert_function(builder.module, kind, f"llvm.vector.reduce.umax.v{width}i8")
        return builder.call(reduce, [most])

    return types.uint8(cells), build


def as_constants(**tables: np.ndarray) -> dict[str, np.ndarray]:
    """Encode small tables in the names of empty fields for `pack`, so that they are part of the dtype."""
    return {f"{name}={table.tolist()}": np.zeros(0, np.uint8) for name, table in tables.items()}


@intrinsic(prefer_literal=True)
def constant(_: Any, tables: Any, name: Any) -> Any:
    """Read a table from `as_constants`. The compiler knows its entries, and folds them into the code."""
    if not isinstance(name, types.StringLiteral):
        return None
    spelt = dict(field.partition("=")[::2] for field in tables.fields)[name.literal_value]
    table = np.array(json.loads(spelt), np.int64)
    table_type = types.Array(types.int64, table.ndim, "C", readonly=True)
    return table_type(tables, name), lambda context, builder, *_: context.make_constant_array(
        builder, table_type, table
    )


@intrinsic
def lowest_bit(_: Any, bits: Any) -> Any:
    """Return the position of the lowest set bit, or 64 if no bit is set."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.false_bit)

    return types.int64(types.int64), build


@intrinsic(prefer_literal=True)
def stack_bytes(_: Any, length: Any) -> Any:
    """Reserve a constant number of uninitialised bytes, which last until the calling function returns."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return cgutils.alloca_once(builder, ir.IntType(8), size=length.literal_value)

    return (types.CPointer(types.uint8)(length), build) if isinstance(length, types.IntegerLiteral) else None


@intrinsic
def stack_record(_: Any, dtype: Any) -> Any:
    """Reserve a record of zeros of a constant dtype, which lasts until the calling function returns."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        words = cgutils.alloca_once(
            builder, ir.ArrayType(ir.IntType(64), -(-dtype.dtype.size // 8)), zfill=True
        )
        return builder.bitcast(words, context.get_value_type(dtype.dtype))

    return dtype.dtype(dtype), build


@intrinsic
def copy_bytes(_: Any, source: Any, target: Any) -> Any:
    """Copy a record's field of bytes to the start of an array of integers, in a few vector instructions."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        if source.nitems:
            wide = ir.VectorType(ir.IntType(target.dtype.bitwidth), source.nitems)
            data = context.make_array(target)(context, builder, arguments[1]).data
            values = builder.zext(load_field(context, builder, source, arguments[0]), wide)
            builder.store(values, builder.bitcast(data, wide.as_pointer()), align=1)
        return context.get_dummy_value()

    return types.none(source, target), build


@intrinsic
def copy_run(_: Any, source: Any, start: Any, target: Any, place: Any, count: Any) -> Any:
    """Do `target[place : place + count] = source[start : start + count]` for flat arrays of bytes."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def pointer(array: int) -> Any:
            data = context.make_array(signature.args[array])(context, builder, arguments[array]).data
            return builder.gep(data, [arguments[array + 1]])

        cgutils.raw_memcpy(builder, pointer(2), pointer(0), arguments[4], 1)
        return context.get_dummy_value()

    return types.none(source, types.int64, target, types.int64, types.int64), build


@intrinsic
def splice(_: Any, target: Any, source: Any, other: Any) -> Any:
    """Copy a record of words. Fields named "spliced…" come from `other`, or are zero if that is None."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def pointer(record: int, place: int) -> Any:
            words = builder.bitcast(arguments[record], ir.IntType(64).as_pointer())
            return builder.gep(words, [ir.IntType(64)(place)])

        def word(place: int, name: str) -> Any:
            if not name.startswith("spliced"):
                return builder.load(pointer(1, place), align=1)
            return ir.IntType(64)(0) if other == types.none else builder.load(pointer(2, place), align=1)

        for place, value in enumerate([word(*field) for field in enumerate(target.fields)]):
            builder.store(value, pointer(0, place))
        return context.get_dummy_value()

    return types.none(target, source, other), build


@intrinsic
def hash_bytes(_: Any, record: Any) -> Any:
    """Hash a record whose size is a multiple of eight bytes into an `int64`."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        word = ir.IntType(64)
        words, total = builder.bitcast(arguments[0], word.as_pointer()), word(0)
        factors = np.random.SFC64(0).random_raw(record.size // 8) | 1
        for place, factor in enumerate(factors.tolist()):
            value = builder.load(builder.gep(words, [word(place)]), align=1)
            value = builder.xor(value, builder.lshr(value, word(32)))
            total = builder.add(total, builder.mul(value, word(factor)))
        return total

    return types.int64(record), build


@rule
def running_counts(bits: int) -> int:
    """Count the set bits in bytes 0 to `i` into each byte `i`, so that the top byte holds the total."""
    counts = bits - (bits >> 1 & 0x5555555555555555)
    counts = (counts & 0x3333333333333333) + (counts >> 2 & 0x3333333333333333)
    return (counts + (counts >> 4) & 0x0F0F0F0F0F0F0F0F) * _ONE_A_BYTE


@rule
def count_bits(bits: int) -> int:
    return running_counts(bits) >> 56


@rule
def nth_bit(bits: int, n: int) -> int:
    """Return the position of the set bit with `n` set bits below it. It has no branch, as `n` is random."""
    running, flags = running_counts(bits), 64 * _ONE_A_BYTE
    skipped = (((n * _ONE_A_BYTE | flags) - running & flags) >> 6) * _ONE_A_BYTE >> 53 & 0x38
    return skipped + _PLACE_IN_BYTE[bits >> skipped & 255, n - (running << 8 >> skipped) & 7]


@rule
def count_16_bits(bits: int) -> int:
    """Count the set bits in two bytes. At this size, a table is quicker than `count_bits`."""
    return np.int64(_BITS_IN_BYTE[bits & 255]) + np.int64(_BITS_IN_BYTE[bits >> 8 & 255])  # pyright: ignore


@rule
def nth_of_16_bits(bits: int, n: int) -> int:
    below = np.int64(_BITS_IN_BYTE[bits & 255])
    skipped, left = (8, n - below) if n >= below else (0, n)
    return skipped + _PLACE_IN_BYTE[bits >> skipped & 255, left & 7]


@intrinsic
def read_word(_: Any, cells: Any, word: Any) -> Any:
    """Read eight bytes of an array as one little-endian integer."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_word_pointer(context, builder, cells, arguments), align=1)

    return types.int64(cells, types.int64), build


@intrinsic
def write_word(_: Any, cells: Any, word: Any, value: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _word_pointer(context, builder, cells, arguments), align=1)
        return context.get_dummy_value()

    return types.none(cells, types.int64, types.int64), build


def _word_pointer(context: Any, builder: Any, cells: Any, arguments: Any) -> Any:
    data = context.make_array(cells)(context, builder, arguments[0]).data
    return builder.gep(builder.bitcast(data, ir.IntType(64).as_pointer()), [arguments[1]])


@intrinsic
def prefetch(_: Any, array: Any, row: Any) -> Any:
    """Start to load a row of a contiguous array into the CPU cache. A row out of bounds does no harm."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        loaded, word = context.make_array(array)(context, builder, arguments[0]), ir.IntType(32)
        offset = builder.mul(arguments[1], builder.extract_value(loaded.strides, 0))
        address = builder.gep(builder.bitcast(loaded.data, cgutils.voidptr_t), [offset])
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
        instruction = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(instruction, [address, word(0), word(2), word(1)])  # To read, kept near, data.
        return context.get_dummy_value()

    return types.none(array, types.int64), build
