"""`swipegym check`."""

import signal
import sys
import warnings
from importlib.util import find_spec as find_module
from typing import Any

import gymnasium as gym

from ...envs.registry import find_spec, make_game, players_of
from ...envs.system.signals import handling
from ..arguments import GameName, GameOptions, parse_options


def stable_baselines3s_checker_passes_without_warnings(env_id: str, options: dict[str, Any]) -> None:
    from stable_baselines3.common.env_checker import check_env

    with warnings.catch_warnings(action="error"):
        check_env(gym.make(env_id, **options))


def check(game: GameName, option: GameOptions = None) -> None:
    """Check that a one-player game, such as your own, keeps the promises of every interface."""
    from ...envs.conformance import CHECKS

    env_id, options = find_spec(game).id, parse_options(option)
    make_game(env_id, **options)
    if players_of(env_id) > 1:
        raise ValueError(f"check is for one-player games: PettingZoo's api_test checks {env_id}")
    failures, with_sb3 = 0, find_module("stable_baselines3") is not None
    # Python cannot stop a rule that never returns.
    with handling(signal.SIG_DFL, signal.SIGINT, signal.SIGTERM):
        for each in (*CHECKS, *[stable_baselines3s_checker_passes_without_warnings] * with_sb3):
            promise = each.__name__.replace("_", " ")
            try:
                note = each(env_id, make_game(env_id, **options).options)
            except Exception as error:  # A game of the user's own can raise anything.
                failures += 1
                print(f"FAILED  {promise}: {type(error).__name__}: {error}", flush=True)
                if each is CHECKS[0]:
                    sys.exit(f"swipegym: {env_id} is not safe to run, so its other checks must wait")
            else:
                print(f"ok      {promise}", flush=True)
                for line in (note or "").splitlines():
                    print(f"note    {line}", flush=True)
    if not with_sb3:
        print('skipped stable-baselines3\'s checker, which needs the "train" extra')
    if failures:
        sys.exit(f"swipegym: {env_id} failed {failures} of its checks")
