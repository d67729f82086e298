"""What every two-player game must do, checked through PettingZoo and the vector env.

Each check takes an id and the game's options, and raises where the game falls short. A check that passes may
return a note for the game's author.
"""

import copy
import io
import pickle
import warnings
from collections.abc import Iterator
from contextlib import redirect_stdout
from functools import partial
from typing import Any

import numpy as np
import pettingzoo

from ..batch import Batch
from ..registry import make_game
from ..replays.file import decode, encode
from ..replays.replay import Replay
from ..state.actions import random_legal_actions
from ..state.reader import reader_of
from ..versus import make_vec
from .guarded import play_guarded
from .hidden_fields import check_hidden_fields
from .promises import Check, Options
from .random_play import assert_same, expect, random_actions
from .symmetries import check_symmetries

_SMALL_FRAME = (90, 80)


def _make(env_id: str, options: Options, **more: Any) -> Any:
    env = pettingzoo.make("aec", env_id, **options | more)
    env.reset(seed=0)
    return env


def _turns(env: Any, moves: int) -> Iterator[tuple[Any, Any]]:
    """Play random legal moves until the episode ends. Yields each action, with what `last()` then gives."""
    rng = np.random.default_rng(0)
    for _ in range(moves):
        observation, _, terminated, truncated, _ = env.last()
        if terminated or truncated:
            return
        space = env.action_space(env.agent_selection)
        env.step(action := random_actions(space, observation.get("action_mask", [1]), rng)[()])
        yield action, env.last()


def _positions(game: Any) -> Iterator[Batch]:
    """Yield a batch of episodes in play before each of many random moves."""
    batch, rng = Batch(game, 16 if game.compiled else 1), np.random.default_rng(0)
    step = batch.reset(0)
    for _ in range(40):
        if len(playing := np.flatnonzero(step.endings == 0)):
            yield batch.part(playing)
        aims = rng.uniform(-1, 1, batch.num_envs)
        step = batch.step(aims if game.continuous else random_legal_actions(step.masks, rng))


def the_rules_stay_in_bounds(env_id: str, options: Options) -> None:
    """This comes first: the other checks run the rules without bounds checks, where a mistake can crash."""
    reader_of(game := make_game(env_id, **options)).check_design()
    play_guarded(game)


def pettingzoos_api_and_seed_tests_pass_without_warnings(env_id: str, options: Options) -> None:
    from pettingzoo.test import api_test, seed_test

    with warnings.catch_warnings(action="error"), redirect_stdout(io.StringIO()):
        api_test(_make(env_id, options), 300)
        seed_test(partial(_make, env_id, options))


def the_vector_env_matches_pettingzoo(env_id: str, options: Options) -> None:
    env, envs = _make(env_id, options), make_vec(env_id, 1, **options)
    envs.reset(seed=0)
    for action, (observation, _, terminated, _, _) in _turns(env, 200):
        obs, rewards, ended, _, info = envs.step(np.array([action]))
        expect(ended[0] == terminated, "the two envs end at different moves")
        assert_same(
            rewards[0].tolist(), [float(env.rewards[seat]) for seat in env.possible_agents], "rewards"
        )
        if not terminated:
            assert_same(obs[0], observation["observation"], "observation")
            expect(env.possible_agents[info["turn"][0]] == env.agent_selection, "different seats are to move")


def rendering_does_not_change_the_episode(env_id: str, options: Options) -> None:
    plain = [*_turns(_make(env_id, options), 12)]
    for mode in ("rgb_array", "ansi"):
        env = _make(env_id, options, render_mode=mode, render_size=_SMALL_FRAME)
        assert_same([(turn, env.render())[0] for turn in _turns(env, 12)], plain, mode)


def copies_and_states_go_on_identically(env_id: str, options: Options) -> None:
    env = _make(env_id, options)
    for _ in _turns(env, 2):
        pass
    twins, restored = [copy.deepcopy(env), pickle.loads(pickle.dumps(env))], make_vec(env_id, 1, **options)
    restored.set_state(env.unwrapped.get_state(include_rng=True))
    future = [*_turns(env, 100)]
    for twin in twins:
        assert_same([*_turns(twin, 100)], future)
    for action, _ in future:
        restored.step(np.array([action]))
    expect(restored.get_state() == env.unwrapped.get_state(), "a restored state leads to another episode")


def an_observation_gives_back_its_legal_actions(env_id: str, options: Options) -> None:
    """Agents plan from observations alone."""
    for batch in _positions(game := make_game(env_id, **options)):
        shown, planner = batch.look(), Batch(game, batch.num_envs)
        planner.from_observations(shown.obs, np.zeros(batch.num_envs, np.uint64))
        expect(
            np.array_equal(planner.look().masks, shown.masks),
            "the legal actions depend on a hidden field: make it an extra, or set it in a reader's `lay`",
        )


def afterstates_leave_out_the_random_stream(env_id: str, options: Options) -> None:
    if (game := make_game(env_id, **options)).continuous:
        return
    for batch in _positions(game):
        first, points = batch.act_every_way()
        batch.reseed(np.random.default_rng(1))
        second, other_points = batch.act_every_way()
        alike = all(
            np.array_equal(first["boards"][key], second["boards"][key]) for key in ("cells", "extras")
        )
        expect(
            alike and np.array_equal(points, other_points),
            "`act` draws at random, so afterstates show what is coming: draw in `chance`",
        )


def episodes_that_look_alike_have_the_same_afterstates(env_id: str, options: Options) -> str | None:
    """The board is probed by itself, as if one player moved for both seats."""
    match: Any = make_game(env_id, **options)
    board = copy.copy(match.base)
    board.players = 1
    return check_hidden_fields(board)


def the_declared_symmetries_hold(env_id: str, options: Options) -> None:
    check_symmetries(make_game(env_id, **options))


def a_replay_comes_back_exactly(env_id: str, options: Options) -> None:
    envs, env = make_vec(env_id, 1, **options), _make(env_id, options)
    envs.reset(seed=0)
    replay = Replay(envs.game, envs.batch.states)
    for action, _ in _turns(env, 30):
        envs.step(np.array([action]))
        replay.add(action.item(), envs.batch.states)
    assert_same(decode(encode(env_id, replay), "the replay")[1].last, replay.last)


MATCH_CHECKS: list[Check] = [
    the_rules_stay_in_bounds,
    pettingzoos_api_and_seed_tests_pass_without_warnings,
    the_vector_env_matches_pettingzoo,
    rendering_does_not_change_the_episode,
    copies_and_states_go_on_identically,
    an_observation_gives_back_its_legal_actions,
    afterstates_leave_out_the_random_stream,
    episodes_that_look_alike_have_the_same_afterstates,
    the_declared_symmetries_hold,
    a_replay_comes_back_exactly,
]
