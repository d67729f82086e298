"""The weights file: safetensors, so loading one runs no code, with a JSON header that says what it is for."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from ...envs.system.files import replacing
from .migrations import FORMAT_VERSION, NewerFormatError, migrated

MAX_WEIGHTS_BYTES = 4 * 10**9


class Weights(NamedTuple):
    env_id: str
    options: dict[str, Any]
    agent: str
    settings: dict[str, Any]
    """What the agent needs to rebuild itself around the arrays."""
    arrays: Mapping[str, np.ndarray]
    observation: dict[str, Any] = {}  # noqa: RUF012
    """The agent's `obs_type` and the options that go with it, unless that is "cells"."""


def write_weights(path: Path, weights: Weights) -> None:
    header = {"format_version": FORMAT_VERSION, **weights._asdict()}
    arrays = {name: np.ascontiguousarray(array) for name, array in header.pop("arrays").items()}
    with replacing(path) as partial:
        partial.write_bytes(save(arrays, {"swipegym": json.dumps(header)}))


def read_weights(path: Path, env_id: str, *also_allowed: str) -> Weights:
    try:
        with safe_open(path, "np") as file:
            header = migrated(json.loads((file.metadata() or {})["swipegym"]))
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        weights = Weights(**header, arrays=arrays)
    except NewerFormatError as error:
        raise ValueError(f"{path} has {error}") from None
    except (SafetensorError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise ValueError(f"{path} is damaged, or is not a swipegym weights file: {error!r}") from error
    if weights.env_id not in (env_id, *also_allowed):
        raise ValueError(f"{path} was trained on {weights.env_id}, not {env_id}")
    return weights
