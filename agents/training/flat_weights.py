"""Stores one long array of weights, most of which may be zero, in little space."""

from collections.abc import Mapping

import numpy as np

WEIGHT_SCALE = 16
"""Stored weights are half-precision floats, which must be this much smaller to fit."""
_LONGEST_GAP = 255


def squeeze(places: np.ndarray, **columns: np.ndarray) -> dict[str, np.ndarray]:
    """Encode rising indices as one-byte gaps. Entries of zero bridge the longer gaps."""
    gaps = np.diff(places, prepend=-1)
    ends = np.cumsum((gaps + _LONGEST_GAP - 1) // _LONGEST_GAP) - 1
    count = int(ends[-1]) + 1 if len(ends) else 0
    arrays = {"gaps": np.full(count, _LONGEST_GAP, np.uint8)}
    arrays["gaps"][ends] = (gaps - 1) % _LONGEST_GAP + 1
    for name, values in columns.items():
        arrays[name] = np.zeros((count, *values.shape[1:]), values.dtype)
        arrays[name][ends] = values
    return arrays


def spread(gaps: np.ndarray, values: np.ndarray, size: int) -> np.ndarray:
    if gaps.dtype != np.uint8 or values.shape[:1] != gaps.shape or gaps.sum() > size:
        raise ValueError("its weights do not fit its network")
    places = np.cumsum(gaps, dtype=np.int64) - 1
    dense = np.zeros((size, *values.shape[1:]), np.float32)
    dense[places] = values
    return dense


def stored_weights(arrays: Mapping[str, np.ndarray], size: int) -> np.ndarray:
    """Rebuild the weights from the arrays of a weights file."""
    if not np.isfinite(arrays["weights"]).all() or arrays["weights"].ndim != 1:
        raise ValueError("its weights are not a list of finite numbers")
    return spread(arrays["gaps"], arrays["weights"].astype(np.float32) * WEIGHT_SCALE, size)
