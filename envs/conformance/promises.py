"""The checks of a one-player game, which run through Gymnasium's API.

Each check takes an id and the game's options, and raises an error if the game fails. A check that passes may
return a note for the game's author.
"""

import copy
import pickle
import warnings
from collections.abc import Callable, Collection
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode

from ..batch import Batch
from ..game import TIME_LIMIT
from ..replays.file import decode, encode
from ..replays.replay import Replay
from ..state.reader import reader_of
from .guarded import play_guarded
from .hidden_fields import check_hidden_fields
from .random_play import assert_same, board_start, expect, play, random_actions, results
from .symmetries import check_symmetries

Options = dict[str, Any]
Check = Callable[[str, Options], str | None]

CHECKS: list[Check] = []
"""The checks of a one-player game, in the order to run them. Call each as `check(env_id, options)`."""
_SMALL_FRAME = (45, 80)
_LONGEST_EPISODE = 2000


def _check(function: Check) -> Check:
    CHECKS.append(function)
    return function


def _make(env_id: str, options: Options, **more: Any) -> Any:
    return gym.make(env_id, **options | more)


def _mid_episode(env: Any) -> Any:
    """Play a few moves, and return the result of the last, which did not end the episode."""
    steps = enumerate(result for _, result in play(env, 1000))
    return next(result for count, result in steps if count >= 8 and not (result[2] or result[3]))


@_check
def the_rules_stay_in_bounds(env_id: str, options: Options) -> None:
    """Run first, because the other checks have no bounds checks, and a mistake could crash them."""
    game = _make(env_id, options).unwrapped.game
    reader_of(game).check_design()
    play_guarded(game)


@_check
def gymnasiums_checker_passes_without_warnings(env_id: str, options: Options) -> None:
    with warnings.catch_warnings(action="error"):
        warnings.filterwarnings("ignore", ".*is out of date")  # Any id with a later version gets this.
        check_env(_make(env_id, options).unwrapped)


@_check
def rewards_masks_and_observations_are_consistent(env_id: str, options: Options) -> None:
    env, score = _make(env_id, options).unwrapped, 0
    for _, (observation, reward, terminated, truncated, info) in play(env, 500):
        expect(observation in env.observation_space, f"{observation} is outside the observation space")
        expect(info["score"] == score + reward, "the reward is not the increase in the score")
        expect(
            info["action_mask"].any() != terminated, "an episode must have a legal action until it is over"
        )
        score = 0 if terminated or truncated else info["score"]


@_check
def info_always_has_the_same_keys_and_shapes(env_id: str, options: Options) -> None:
    def form(info: dict[str, Any]) -> dict[str, Any]:
        return {key: (type(value), np.shape(value)) for key, value in info.items()}

    env = _make(env_id, options)
    first = form(env.reset(seed=0)[1])
    for _, result in play(env, 200):
        expect(form(result[4]) == first, f"info was {first} after reset, and later {form(result[4])}")


def _numbers(info: dict[str, Any], keys: Collection[str]) -> dict[str, Any]:
    """Keep the `info` that both kinds of vector env report. Only the native one reports the time limit."""
    kept = {key: value for key, value in info.items() if key in keys or key.lstrip("_").startswith("final")}
    kept["ending"] = np.where(info["ending"] == TIME_LIMIT, 0, info["ending"]).astype(int)
    return {key: _numbers(value, keys) if isinstance(value, dict) else value for key, value in kept.items()}


def _compare_vector_envs(env_id: str, options: Options, mode: AutoresetMode) -> None:
    options = options | {"max_episode_steps": _LONGEST_EPISODE}
    native: Any = gym.make_vec(env_id, 3, autoreset_mode=mode.value, **options)
    sync = gym.make_vec(env_id, 3, "sync", {"autoreset_mode": mode}, **options)
    for name in ("observation_space", "action_space"):
        assert_same(getattr(native, name), getattr(sync, name), name)
    assert_same(native.metadata["autoreset_mode"], mode)

    def compare(method: str, *arguments: Any, **keywords: Any) -> Any:
        (*ours, our_info), (*theirs, their_info) = (
            getattr(envs, method)(*arguments, **copy.deepcopy(keywords)) for envs in (native, sync)
        )
        infos = [_numbers(info, our_info) for info in (our_info, their_info)]
        assert_same((ours, infos[0]), (theirs, infos[1]), f"{method} in {mode.value}")
        return ours

    compare("reset", seed=7)
    rng, endings = np.random.default_rng(0), np.zeros(3)
    while endings.min() < 2:
        actions = random_actions(native.single_action_space, native.action_masks(), rng, illegal_share=0.2)
        *_, terminated, truncated = compare("step", actions)
        endings += (over := terminated | truncated)
        if mode is AutoresetMode.DISABLED and over.any():
            compare("reset", options={"reset_mask": over})


@_check
def the_native_vector_env_matches_sync_vector_env(env_id: str, options: Options) -> None:
    for mode in AutoresetMode:
        _compare_vector_envs(env_id, options, mode)


@_check
def seeds_differ_and_so_do_unseeded_envs(env_id: str, options: Options) -> None:
    def episode(seed: int | None) -> bytes:
        env = _make(env_id, options)
        return b"".join(result[0].tobytes() for result in results(env, 20, env.reset(seed=seed)[1]))

    expect(
        len({episode(seed) for seed in (0, 1, 2**64 - 1, None, None)}) == 5, "two seeds gave the same episode"
    )


@_check
def rendering_does_not_change_the_episode(env_id: str, options: Options) -> None:
    plain = results(env := _make(env_id, options), 12)
    for mode in env.metadata["render_modes"]:
        with _make(env_id, options, render_mode=mode, render_size=_SMALL_FRAME) as env:
            assert_same([(result, env.render())[0] for _, result in play(env, 12)], plain, mode)


@_check
def a_copy_made_in_mid_episode_continues_identically(env_id: str, options: Options) -> None:
    for duplicate in (copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))):
        env = _make(env_id, options, render_mode="rgb_array", render_size=_SMALL_FRAME)
        info = _mid_episode(env)[4]
        env.render()
        twin = duplicate(env)
        assert_same(results(twin, 200, info), results(env, 200, info))
        assert_same(twin.render(), frame := env.render())
        frame[...] = 0
        expect(env.render().any() and not frame.any(), "two frames share their memory")

        envs = gym.make_vec(env_id, 2, **options)
        envs.reset(seed=0)
        twins, actions = duplicate(envs), envs.action_space.sample()
        assert_same(twins.step(actions), envs.step(actions))


@_check
def a_state_with_its_rng_continues_identically(env_id: str, options: Options) -> None:
    env, other = (_make(env_id, options).unwrapped for _ in range(2))
    observation, *_, info = _mid_episode(env)
    state = env.get_state(include_rng=True)
    future = results(env, 200, info)
    for each in (env, other):
        assert_same(each.set_state(state)[0], observation)
        assert_same(results(each, 200, info), future)


@_check
def states_and_afterstates_leave_out_the_rng(env_id: str, options: Options) -> None:
    env = _make(env_id, options).unwrapped
    _mid_episode(env)
    state = env.get_state()
    envs: Any = gym.make_vec(env_id, 8, **options)
    envs.reset(seed=1)
    rngs = envs.batch.states["stream"].copy()
    envs.set_state(state)
    assert_same(envs.batch.states["stream"], rngs, "the RNGs")
    expect((envs.get_state() == state).all(), "a state without its RNG still depends on the RNG")
    if not env.game.continuous:
        alike = all((part == part[0]).all() for part in envs.afterstates()[:3])
        expect(alike, "`act` draws at random, so afterstates show what is coming: draw in `chance`")


@_check
def episodes_that_look_alike_have_the_same_afterstates(env_id: str, options: Options) -> str | None:
    return check_hidden_fields(_make(env_id, options).unwrapped.game)


@_check
def the_declared_symmetries_hold(env_id: str, options: Options) -> None:
    check_symmetries(_make(env_id, options).unwrapped.game)


@_check
def results_share_no_memory_with_the_env(env_id: str, options: Options) -> None:
    for make in (lambda: _make(env_id, options), lambda: gym.make_vec(env_id, 2, **options)):
        env: Any = make()
        untouched = make()
        env.action_space.seed(0)
        ours, theirs = env.reset(seed=0), [untouched.reset(seed=0)]
        kept = copy.deepcopy(theirs)
        for _ in range(5):
            given = (*ours[:-1], *ours[-1].values(), env.unwrapped.action_masks(), env.unwrapped.get_state())
            for array in (part for part in given if isinstance(part, np.ndarray)):
                array[...] = 0
            ours = env.step(action := env.action_space.sample())
            theirs.append(untouched.step(action))  # pyright: ignore[reportArgumentType]
            kept.append(copy.deepcopy(theirs[-1]))
            assert_same(ours, theirs[-1])
        assert_same(theirs, kept)


@_check
def a_constant_policy_finishes(env_id: str, options: Options) -> None:
    env = _make(env_id, options)
    for choice in range(4):
        env.reset(seed=choice)
        action = (
            np.array([choice / 2 - 1], np.float32)
            if env.unwrapped.game.continuous
            else choice % env.action_space.n
        )
        expect(
            any(any(env.step(action)[2:4]) for _ in range(5000)),
            f"action {action} never ends an episode when it is repeated",
        )


@_check
def planes_are_the_cells_one_hot(env_id: str, options: Options) -> None:
    cells, planes = (_make(env_id, options, obs_type=name) for name in ("cells", "planes"))
    game = cells.unwrapped.game
    for (obs, *_), (observation, *_) in zip(results(cells, 40), results(planes, 40), strict=True):
        expected = [obs[: game.cell_count] == value for value in range(game.cell_values)]
        for extra, count in zip(obs[game.cell_count :], game.extras.values(), strict=True):
            expected += [np.full(game.cell_count, extra == value) for value in range(count)]
        assert_same(observation, np.array(expected, np.int8).reshape(-1, *game.board_shape))


@_check
def onehot_is_the_cells_flattened(env_id: str, options: Options) -> None:
    cells, onehot = (_make(env_id, options, obs_type=name) for name in ("cells", "onehot"))
    for (obs, *_), (observation, *_) in zip(results(cells, 40), results(onehot, 40), strict=True):
        assert_same(observation, np.array(gym.spaces.flatten(cells.observation_space, obs), np.float32))


@_check
def text_plays_the_same_episode(env_id: str, options: Options) -> None:
    cells = _make(env_id, options, obs_type="cells")
    if (game := cells.unwrapped.game).continuous:
        return
    text = _make(env_id, options, obs_type="text")
    text.reset(seed=0)
    for action, (_, *expected) in play(cells, 40):
        prompt, *result = text.step(f"<move>{game.action_names[action]}</move>")
        expect(prompt in text.observation_space, f"this prompt is outside the observation space: {prompt}")
        assert_same(
            result,
            [
                *expected[:-1],
                expected[-1] | {"move": int(action), "unreadable": False, "illegal": False},
            ],
        )
        if result[1] or result[2]:
            text.reset()


@_check
def a_board_from_play_starts_an_episode(env_id: str, options: Options) -> None:
    options = options | {"obs_type": "cells"}
    env = _make(env_id, options)
    game, opening = env.unwrapped.game, env.reset(seed=3)[0]
    board, start = opening[: game.cell_count], board_start(game, opening)
    observation, info = env.reset(seed=0, options=start)
    assert_same((observation[: game.cell_count], info["score"]), (board, 0))
    assert_same(gym.make_vec(env_id, 2, **options).reset(seed=0, options=start)[0][0], observation)


@_check
def an_observation_from_play_starts_an_episode(env_id: str, options: Options) -> None:
    options = options | {"obs_type": "cells"}
    played = [result for result in results(_make(env_id, options), 60) if not result[2]]
    obs, masks = np.array([result[0] for result in played]), [result[4]["action_mask"] for result in played]
    observations, infos = gym.make_vec(env_id, len(obs), **options).reset(options={"observation": obs})
    assert_same((observations, infos["action_mask"]), (obs, np.array(masks)))


@_check
def afterstates_and_events_do_not_change_the_state(env_id: str, options: Options) -> None:
    env = _make(env_id, options).unwrapped
    if env.game.continuous:
        return
    _mid_episode(env)
    state, after = env.get_state(include_rng=True), env.afterstates()
    assert_same(after.boards.shape, (int(env.action_space.n), *env.game.board_shape))
    for action in np.flatnonzero(after.legal)[:4]:
        env.batch.events(action)
        assert_same(env.get_state(include_rng=True), state)
        expect(env.step(action)[1] >= after.rewards[action], "a move's reward was less than its afterstate's")
        env.set_state(state)


@_check
def new_tiles_have_the_probabilities_that_afterstates_give(env_id: str, options: Options) -> None:
    env = _make(env_id, options).unwrapped
    if not env.game.rules.spawns:
        return
    _mid_episode(env)
    after, draws = env.afterstates(), 20_000
    action, batch = after.legal.argmax(), Batch(env.game, draws)
    batch.reset(0)
    batch.set_state(env.get_state())
    batch.step(np.full(draws, action))
    cells = batch.states["cells"]
    new = cells != after.boards[action].ravel()
    by_value = np.bincount(cells[new], minlength=env.game.cell_values) / draws
    for found, probs in (
        (new.mean(axis=0), after.spawn_cells[action].ravel()),
        (by_value, after.spawn_values[action]),
    ):
        expect(
            np.allclose(found, probs, atol=0.02),
            "`chance` is not one tile from the bag, as `spawns` says it is",
        )


@_check
def a_replay_comes_back_exactly(env_id: str, options: Options) -> None:
    env = _make(env_id, options).unwrapped
    _, info = env.reset(seed=0)
    replay = Replay(env.game, env.batch.states)
    for action, (_, _, terminated, truncated, _) in play(env, 30, info=info):
        replay.add(action.item(), env.batch.states)
        if terminated or truncated:
            break
    assert_same(decode(encode(env_id, replay), "the replay")[1].last, replay.last)
