"""A masked softmax on the CPU, with PPO's draws and gradients, each in one compiled pass over a batch."""

import math
from typing import Any, NamedTuple

import numpy as np
import torch

from ...envs.compiling import rule
from .networks.parts import as_array, in_parts, parts_for, share_of

ILLEGAL = -1e8
_LOGITS_PER_SAMPLE = 32
STATISTICS = ("policy_gradient_loss", "value_loss", "entropy_loss", "approx_kl", "clip_fraction")


class Coefficients(NamedTuple):
    """The numbers that shape PPO's loss. An infinite `clip_range_vf` clips nothing."""

    clip_range: float
    clip_range_vf: float
    vf_coef: float
    ent_coef: float
    normalize_advantage: bool


def masked_softmax(logits: torch.Tensor, masks: Any) -> tuple[np.ndarray, np.ndarray]:
    """Return each action's probability, and its logarithm. Neither has a gradient."""
    probs, log_probs = np.empty((2, *logits.shape), np.float32)
    legal = np.ascontiguousarray(masks, bool).reshape(logits.shape)
    _softmax(parts_for(probs.size // _LOGITS_PER_SAMPLE), as_array(logits), legal, probs, log_probs)
    return probs, log_probs


def sample(logits: torch.Tensor, masks: Any) -> tuple[np.ndarray, torch.Tensor]:
    """Draw an action for each row with torch's generator, and return them with their log-probabilities."""
    actions, chosen = np.empty(len(logits), np.int64), np.empty(len(logits), np.float32)
    _draw(1, *masked_softmax(logits, masks), as_array(torch.rand(len(logits))), actions, chosen)
    if math.isnan(chosen.sum()):
        raise ValueError("the policy's logits are not all finite: training has diverged")
    return actions, torch.from_numpy(chosen)


def ppo_grads(
    logits: torch.Tensor, values: torch.Tensor, batch: Any, coefficients: Coefficients
) -> tuple[list[torch.Tensor], np.ndarray]:
    """Find the gradients of MaskablePPO's loss at the logits and the values, and each of `STATISTICS`."""
    parts, (probs, log_probs) = parts_for(len(logits)), masked_softmax(logits, batch.action_masks)
    grads, sums = (
        (np.empty_like(probs), np.empty(values.shape, np.float32)),
        np.zeros((parts, len(STATISTICS))),
    )
    columns = [
        as_array(each).reshape(len(probs))
        for each in (
            values,
            batch.actions,
            batch.old_log_prob,
            batch.old_values,
            batch.returns,
            batch.advantages,
        )
    ]
    _ppo_grads(
        parts,
        probs,
        log_probs,
        tuple(columns),
        tuple(map(float, coefficients)),
        grads[0],
        grads[1].ravel(),
        sums,
    )
    return [*map(torch.from_numpy, grads)], sums.sum(0) / len(probs)


@in_parts
@rule
def _softmax(
    part: int, parts: int, logits: np.ndarray, legal: np.ndarray, probs: np.ndarray, log_probs: np.ndarray
) -> None:
    actions = range(np.uint64(logits.shape[1]))
    for row in share_of(len(logits), part, parts):
        highest, total = np.float32(-np.inf), np.float32(0)
        for action in actions:
            log_probs[row, action] = logits[row, action] if legal[row, action] else np.float32(ILLEGAL)
            highest = max(highest, log_probs[row, action])
        for action in actions:
            log_probs[row, action] -= highest
            # `exp` is slow where it underflows.
            probs[row, action] = 0 if log_probs[row, action] < -60 else math.exp(log_probs[row, action])
            total += probs[row, action]
        scale, shift = np.float32(1) / total, math.log(total)
        for action in actions:
            probs[row, action] *= scale
            log_probs[row, action] -= np.float32(shift)


@in_parts
@rule
def _draw(
    part: int,
    parts: int,
    probs: np.ndarray,
    log_probs: np.ndarray,
    draws: np.ndarray,
    actions: np.ndarray,
    chosen: np.ndarray,
) -> None:
    for row in share_of(len(probs), part, parts):
        left, drawn = draws[row], 0
        for action in range(probs.shape[1]):
            # The last possible action also takes whatever rounding leaves over.
            drawn = action if (left >= 0) & (probs[row, action] > 0) else drawn
            left -= probs[row, action]
        actions[row], chosen[row] = drawn, log_probs[row, drawn]


@rule
def _mean_and_spread(values: np.ndarray) -> tuple[float, float]:
    total = squares = 0.0
    for value in values:
        total += value
    for value in values:
        squares += (value - total / len(values)) ** 2
    return total / len(values), math.sqrt(squares / (len(values) - 1)) + 1e-8


@in_parts
@rule
def _ppo_grads(
    part: int,
    parts: int,
    probs: np.ndarray,
    log_probs: np.ndarray,
    columns: tuple[np.ndarray, ...],
    coefficients: tuple[float, ...],
    logit_grads: np.ndarray,
    value_grads: np.ndarray,
    sums: np.ndarray,
) -> None:
    values, actions, old_log_probs, old_values, returns, advantages = columns
    clip_range, clip_range_vf, vf_coef, ent_coef, normalize_advantage = coefficients
    mean, spread = _mean_and_spread(advantages) if normalize_advantage and len(probs) > 1 else (0.0, 1.0)
    policy_loss = value_loss = entropy_loss = approx_kl = clipped = 0.0
    share = 1 / len(probs)
    for row in share_of(len(probs), part, parts):
        chosen, advantage, entropy = np.uint64(actions[row]), (advantages[row] - mean) / spread, np.float32(0)
        log_ratio = log_probs[row, chosen] - old_log_probs[row]
        ratio = math.exp(log_ratio)
        gain, clipped_gain = advantage * ratio, advantage * min(max(ratio, 1 - clip_range), 1 + clip_range)
        for action in range(np.uint64(probs.shape[1])):
            entropy -= probs[row, action] * log_probs[row, action]
        pull, bonus = np.float32(share * gain * (gain <= clipped_gain)), np.float32(share * ent_coef)
        for action in range(np.uint64(probs.shape[1])):
            logit_grads[row, action] = probs[row, action] * (
                pull + bonus * (log_probs[row, action] + entropy)
            )
        logit_grads[row, chosen] -= pull

        change = values[row] - old_values[row]
        error = old_values[row] + min(max(change, -clip_range_vf), clip_range_vf) - returns[row]
        value_grads[row] = 2 * share * vf_coef * error * (abs(change) <= clip_range_vf)
        policy_loss -= min(gain, clipped_gain)
        value_loss += error * error
        entropy_loss -= entropy
        approx_kl += ratio - 1 - log_ratio
        clipped += abs(ratio - 1) > clip_range
    for place, total in enumerate((policy_loss, value_loss, entropy_loss, approx_kl, clipped)):
        sums[part, place] = total
