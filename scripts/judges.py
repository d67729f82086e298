"""Loads the agent that judges an episode's moves, for the inspector and for videos."""

from functools import partial

from ..agents.agent import Agent
from ..agents.evaluation.judging import rate_moves
from ..agents.loading import AgentSource, Request, hint_agent, load_agent, name_of
from ..agents.profiles import profile_of
from ..envs.game import Game
from ..render.inspector.timeline import Judge


def _judged_game(game: Game) -> Game:
    """A judge values discrete actions, so it plays the twin of a game with a continuous one."""
    return profile_of(game).twin if game.continuous else game


def _as_judge(game: Game, agent: Agent, name: str) -> Judge:
    agent.require_values(f"{name} cannot judge")
    return Judge(name, agent.values_are or "", agent.game.action_names, partial(rate_moves, game, agent))


def load_judge(env_id: str, game: Game, source: AgentSource | None) -> Judge | None:
    """Load the judge that a user has named for a game's episodes, if they have named one."""
    if source is None:
        return None
    request = Request(env_id, _judged_game(game).options, {}, wrappers=[])
    return _as_judge(game, load_agent(source, request), name_of(source))


def usual_judge(game: Game) -> Judge | None:
    """Load the agent that gives a game's hints as its judge, or return None if the game has no hints."""
    try:
        return _as_judge(game, hint_agent(_judged_game(game), seconds=None), profile_of(game).hint)
    except ValueError:
        return None
