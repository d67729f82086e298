"""The table of agents, by name. A game's profile adds those that are particular to that game."""

from typing import Any, NamedTuple

from ..envs.registry import resolve
from ..envs.system.extras import needs_extra


class AgentSpec(NamedTuple):
    """How to make one of swipegym's agents. Its code is named by path, since much of it needs torch.

    Attributes:
        factory: The "module:name" of what makes the agent. It takes the game, then a trained agent's
            `Weights`, then a searching agent's `depth` and `seconds`.
        trainer: The module that trains the agent, with the functions of `training.trainers.Trainer`.
        searches: Whether the agent takes `depth` and `seconds`.
    """

    factory: str
    trainer: str | None = None
    searches: bool = False


AGENTS = {
    "random": AgentSpec("swipegym.agents.scripted:RandomAgent"),
    "greedy": AgentSpec("swipegym.agents.scripted:GreedyAgent"),
    "rule": AgentSpec("swipegym.agents.scripted:RuleAgent"),
    "search": AgentSpec("swipegym.agents.search.sampling:search_agent", searches=True),
    "ppo": AgentSpec("swipegym.agents.sb3.ppo:load", "swipegym.agents.sb3.ppo"),
    "dqn": AgentSpec("swipegym.agents.sb3.dqn:load", "swipegym.agents.sb3.dqn"),
    "afterstate": AgentSpec("swipegym.agents.sb3.afterstate:load", "swipegym.agents.sb3.afterstate"),
    "expert": AgentSpec(
        "swipegym.agents.expert.player:ValueExpert", "swipegym.agents.expert.trainer", searches=True
    ),
}
FROM_MODEL = "swipegym.agents.sb3.network_agent:from_model"
FROM_ZIP = "swipegym.agents.sb3.network_agent:from_zip"


def resolve_factory(path: str) -> Any:
    with needs_extra("train", "a trained network"):
        return resolve(path)
