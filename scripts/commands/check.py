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
    """Check that a game, such as your own, keeps the promises of every interface."""
    from ...envs.conformance import CHECKS
    from ...envs.conformance.matches import MATCH_CHECKS

    env_id, options = find_spec(game).id, parse_options(option)
    make_game(env_id, **options)
    failures, with_sb3 = 0, find_module("stable_baselines3") is not None
    alone = players_of(env_id) == 1
    checks = (
        [*CHECKS, *[stable_baselines3s_checker_passes_without_warnings] * with_sb3] if alone else MATCH_CHECKS
    )
    # Python cannot stop a rule that never returns.
    with handling(signal.SIG_DFL, signal.SIGINT, signal.SIGTERM):
        for each in checks:
            promise = each.__name__.replace("_", " ")
            try:
                note = each(env_id, make_game(env_id, **options).options)
            except Exception as error:  # A game of the user's own can raise anything.
                failures += 1
                print(f"FAILED  {promise}: {type(error).__name__}: {error}", flush=True)
                if each is checks[0]:
                    sys.exit(f"swipegym: {env_id} is not safe to run, so its other checks must wait")
            else:
                print(f"ok      {promise}", flush=True)
                for line in (note or "").splitlines():
                    print(f"note    {line}", flush=True)
    if alone and not with_sb3:
        print('skipped stable-baselines3\'s checker, which needs the "train" extra')
    if failures:
        sys.exit(f"swipegym: {env_id} failed {failures} of its checks")
