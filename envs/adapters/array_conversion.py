"""Lets Gymnasium's `NumpyToTorch`, `ArrayConversion` and the like carry strings and arrays of objects.

Gymnasium 1.4 turns a string into the text "<generator object ...>", and raises on an array of objects. No env
can avoid either: `SyncVectorEnv` gathers strings in an array of objects, and `final_obs` is one by the API.
"""

from importlib.util import find_spec
from typing import Any

import numpy as np


def extend_array_conversion() -> None:
    """Register strings and object arrays with Gymnasium's converter. Other values convert as before."""
    if not find_spec("array_api_compat"):  # Those wrappers cannot be imported without it.
        return
    from gymnasium.wrappers.array_conversion import array_conversion

    convert_numbers = array_conversion.dispatch(np.ndarray)

    @array_conversion.register
    def keep_string(value: str, xp: Any, device: Any = None) -> str:
        return value

    @array_conversion.register
    def convert_array(value: np.ndarray, xp: Any, device: Any = None) -> Any:
        """Convert the elements of an object array. It stays a numpy array, since torch and JAX have none."""
        if value.dtype.kind not in "OU":
            return convert_numbers(value, xp, device)
        elements = (array_conversion(element, xp, device) for element in value.flat)
        return np.fromiter(elements, object, value.size).reshape(value.shape)
