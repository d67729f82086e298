"""Finds repeated inputs in a batch, so that a network computes each only once."""

from typing import Any

import numpy as np
import torch

from ....envs.compiling import rule
from ....envs.compiling.intrinsics import read_word
from ....envs.state.stream import scramble
from .parts import in_parts, parts_for, share_of

_SLOTS = 2**15


def new_tables(parts: int) -> np.ndarray:
    """Make an empty hash table for each part of a batch."""
    return np.zeros((parts, _SLOTS), np.int32)


@rule
def first_copy(rows: np.ndarray, index: int, table: np.ndarray) -> int:
    """Return the index of an equal row that this table has been shown, or else the row's own index.

    A row is bytes, in whole words of eight. When two rows share a slot, the table forgets the earlier one.
    """
    words, digest, differences = rows.shape[1] // 8, 0, 0
    for word in range(words):
        value = read_word(rows[index], word)
        digest += (value ^ value >> 32) * (2 * word * word + 1)
    slot = scramble(np.uint64(digest)) % np.uint64(_SLOTS)
    earlier: Any = table[slot] - 1  # A slot holds an index plus one, so that zero is none.
    for word in range(words):
        differences |= read_word(rows[earlier], word) ^ read_word(rows[index], word)
    if earlier >= 0 and not differences:
        return earlier
    table[slot] = index + 1
    return index


@in_parts
@rule
def _find_copies(part: int, parts: int, rows: np.ndarray, tables: np.ndarray, firsts: np.ndarray) -> None:
    for index in share_of(len(rows), part, parts):
        firsts[index] = first_copy(rows, np.int64(index), tables[part])


def distinct_rows(rows: np.ndarray) -> tuple[np.ndarray, torch.Tensor]:
    """Return the indices of a contiguous array's distinct rows, and each row's place among those."""
    parts, (firsts, places) = parts_for(count := len(rows)), np.empty((2, len(rows)), np.int64)
    _find_copies(parts, rows.view(np.uint8).reshape(count, -1), new_tables(parts), firsts)
    distinct = np.flatnonzero(firsts == np.arange(count))
    places[distinct] = np.arange(len(distinct))
    return distinct, torch.from_numpy(places[firsts])
