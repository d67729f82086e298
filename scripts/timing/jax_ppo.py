"""The peer of `train`'s PPO: the same network and hyperparameters on Pgx's 2048, with a whole update jitted.

It does a little less than `train`: it keeps no episode statistics, calls no callback and logs nothing.
"""

import itertools
from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np

jax, jnp = import_module("jax"), import_module("jax.numpy")

_CELL_VALUES, _ACTIONS = 18, 4
_LINES = [*np.arange(16).reshape(4, 4), *np.arange(16).reshape(4, 4).T]
_FIRST, _SECOND = np.transpose([pair for line in _LINES for pair in itertools.combinations(line, 2)])


def new_weights(layers: list[int], key: Any) -> list[tuple[Any, Any]]:
    widths, weights = [16 * _CELL_VALUES + 2 * len(_FIRST), *layers], []
    for (inputs, outputs), own in zip(
        itertools.pairwise(widths), jax.random.split(key, len(layers)), strict=True
    ):
        weights.append(
            (jax.random.uniform(own, (inputs, outputs), minval=-1) / inputs**0.5, jnp.zeros(outputs))
        )
    return [*weights, (jnp.zeros((layers[-1], 1 + _ACTIONS)), jnp.zeros(1 + _ACTIONS))]


def _log_probs_and_values(weights: Any, cells: Any, masks: Any) -> tuple[Any, Any]:
    first, second = cells[:, _FIRST], cells[:, _SECOND]
    one_hot = jax.nn.one_hot(cells, _CELL_VALUES).reshape(len(cells), -1)
    hidden = jnp.concatenate([one_hot, (first == second) & (first > 0), first > second], axis=1)
    for matrix, bias in weights[:-1]:
        hidden = jax.nn.relu(hidden @ matrix + bias)
    outputs = hidden @ weights[-1][0] + weights[-1][1]
    return jax.nn.log_softmax(jnp.where(masks, outputs[:, 1:], -1e8)), outputs[:, 0]


def _chosen(log_probs: Any, actions: Any) -> Any:
    return jnp.take_along_axis(log_probs, actions[:, None], 1)[:, 0]


def _loss(weights: Any, batch: Any, settings: dict[str, Any]) -> Any:
    cells, masks, actions, old_log_probs, advantages, returns = batch
    log_probs, values = _log_probs_and_values(weights, cells, masks)
    advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
    ratios, clip = jnp.exp(_chosen(log_probs, actions) - old_log_probs), settings["clip_range"]
    gain = jnp.minimum(ratios * advantages, ratios.clip(1 - clip, 1 + clip) * advantages).mean()
    entropy = -(jnp.exp(log_probs) * log_probs).sum(1).mean()
    return settings["vf_coef"] * ((values - returns) ** 2).mean() - gain - settings["ent_coef"] * entropy


def _adam(learner: Any, batch: Any, settings: dict[str, Any]) -> Any:
    weights, means, squares, count = learner
    grads = jax.grad(_loss)(weights, batch, settings)
    norm = jnp.sqrt(sum((grad**2).sum() for grad in jax.tree.leaves(grads)))
    scale, count = jnp.minimum(1, settings["max_grad_norm"] / (norm + 1e-6)), count + 1
    means = jax.tree.map(lambda mean, grad: 0.9 * mean + 0.1 * scale * grad, means, grads)
    squares = jax.tree.map(lambda square, grad: 0.999 * square + 0.001 * (scale * grad) ** 2, squares, grads)
    rate = settings["learning_rate"] * jnp.sqrt(1 - 0.999**count) / (1 - 0.9**count)
    weights = jax.tree.map(lambda old, m, s: old - rate * m / (jnp.sqrt(s) + 1e-7), weights, means, squares)
    return weights, means, squares, count


def make_update(settings: dict[str, Any]) -> Callable[[], float]:
    """Make a function that plays one rollout and learns from it.

    Args:
        settings: The hyperparameters of `train`'s PPO on 2048.

    Returns:
        The function, which returns the rollout's points for each episode that ended in it.
    """
    env, n_envs, gamma = import_module("pgx").make("2048"), settings["n_envs"], settings["gamma"]
    step_all = jax.vmap(import_module("pgx.experimental").auto_reset(env.step, env.init))

    def play(weights: Any, state: Any, key: Any) -> Any:
        keys, cells, masks = jax.random.split(key, n_envs + 1), state._board, state.legal_action_mask
        log_probs, values = _log_probs_and_values(weights, cells, masks)
        actions = jax.random.categorical(keys[0], log_probs)
        state = step_all(state, actions, keys[1:])
        sample = (cells, masks, actions, _chosen(log_probs, actions))
        return state, (sample, values, state.rewards[:, 0], state.terminated)

    def look_back(later: Any, step: Any) -> Any:
        (advantages, next_values), (values, points, done) = later, step
        rewards = points ** settings["reward_power"] * settings["reward_scale"]
        advantages = rewards + gamma * ~done * (next_values + settings["gae_lambda"] * advantages) - values
        return (advantages, values), advantages

    @jax.jit
    def update(learner: Any, state: Any, key: Any) -> Any:
        key, *own = jax.random.split(key, 2 + settings["n_epochs"])
        keys = jax.random.split(own.pop(), settings["n_steps"])
        state, (samples, *steps) = jax.lax.scan(lambda *step: play(learner[0], *step), state, keys)
        last_values = _log_probs_and_values(learner[0], state._board, state.legal_action_mask)[1]
        advantages = jax.lax.scan(look_back, (jnp.zeros(n_envs), last_values), steps, reverse=True)[1]
        columns = [
            each.reshape(-1, *each.shape[2:]) for each in (*samples, advantages, advantages + steps[0])
        ]
        for epoch_key in own:
            order = jax.random.permutation(epoch_key, len(columns[0])).reshape(-1, settings["batch_size"])
            batches = [column[order] for column in columns]
            learner = jax.lax.scan(lambda old, batch: (_adam(old, batch, settings), None), learner, batches)[
                0
            ]
        return (learner, state, key), steps[1].sum() / jnp.maximum(steps[2].sum(), 1)

    keys = jax.random.split(jax.random.PRNGKey(0), n_envs + 2)
    zeros = jax.tree.map(jnp.zeros_like, weights := new_weights(settings["layers"], keys[0]))
    carried = ((weights, zeros, zeros, jnp.zeros(())), jax.vmap(env.init)(keys[2:]), keys[1])

    def step() -> float:
        nonlocal carried
        carried, score = update(*carried)
        return float(score)

    return step
