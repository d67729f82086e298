"""The keyword `rules`, by which an id tells its env which game to play."""

from functools import partial

import gymnasium as gym
import pettingzoo
import pytest
from gymnasium.envs.registration import EnvSpec

from swipegym.agents import make_vec_env
from swipegym.envs import versus

GAME, DUEL, BUBBLES = "swipegym/2048-v0", "swipegym/Duel-v0", "swipegym/BubbleVersus-v0"
MAKERS = {
    "make": partial(gym.make, GAME),
    "make_vec": partial(gym.make_vec, GAME, 2),
    "sync": partial(gym.make_vec, GAME, 2, "sync"),
    "aec": partial(pettingzoo.make, "aec", DUEL),
    "parallel": partial(pettingzoo.make, "parallel", BUBBLES),
    "versus": partial(versus.make_vec, DUEL, 2),
    "sb3": partial(make_vec_env, GAME, 2),
    "sb3-match": partial(make_vec_env, DUEL, 2),
}


@pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
def test_rules_that_name_no_game_get_a_clear_error(make):
    for rules in ("x", "a:b:c", "no_such_module:Game", "math:Game", "math:pi", "", None, 3, dict):
        with pytest.raises(ValueError, match=r"`rules` names the class of a game, .* not "):
            make(rules=rules)


def test_a_stored_spec_makes_its_env_again():
    spec = EnvSpec.from_json(gym.make(GAME, size=3).spec.to_json())
    assert "rules" in spec.kwargs
    assert gym.make(spec).observation_space.shape == (9,)
