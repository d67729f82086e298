"""Fast reinforcement-learning environments made from phone puzzle games.

Importing swipegym registers every game's id with Gymnasium and PettingZoo::

    import gymnasium as gym
    import swipegym

    env = gym.make("swipegym/2048-v0")
    run = swipegym.train("2048", minutes=3)
    print(swipegym.compare(run, swipegym.evaluate("2048", "greedy")))

Each function below is imported when it is first used, so the import loads no numba, torch or pyglet.
"""

from importlib import import_module
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

# Not relative, since pytest also runs this file, under the name of the checkout's folder.
from swipegym.envs import register  # pyright: ignore[reportMissingImports]

if TYPE_CHECKING:
    from .agents import make_vec_env
    from .agents.agent import Agent, Turn
    from .agents.chat.server import ChatModel
    from .agents.comparison.report import compare
    from .agents.datasets import collect
    from .agents.evaluation.protocol import evaluate
    from .agents.exact.optimal import solve
    from .agents.leaderboard.suite import evaluate_suite
    from .agents.loading import load
    from .agents.puzzles.files import Puzzle
    from .agents.puzzles.making import make_puzzles
    from .agents.puzzles.rewards import format_reward, value_reward
    from .agents.puzzles.scoring import evaluate_puzzles
    from .agents.results import Comparison, Result, Solution, SuiteResult
    from .agents.search.tree import SearchResult, TreeSearch
    from .envs.planning.simulator import Simulator
    from .envs.prompts import prompt_for, read_move
    from .envs.replays.replay import Replay
    from .scripts.recording import record
    from .scripts.training import train

    __version__: str

__all__ = [
    "Agent",
    "ChatModel",
    "Comparison",
    "Puzzle",
    "Replay",
    "Result",
    "SearchResult",
    "Simulator",
    "Solution",
    "SuiteResult",
    "TreeSearch",
    "Turn",
    "collect",
    "compare",
    "evaluate",
    "evaluate_puzzles",
    "evaluate_suite",
    "format_reward",
    "load",
    "make_puzzles",
    "make_vec_env",
    "prompt_for",
    "read_move",
    "record",
    "register",
    "solve",
    "train",
    "value_reward",
]

_NAMES_BY_MODULE = {
    ".agents": ("make_vec_env",),
    ".agents.agent": ("Agent", "Turn"),
    ".agents.comparison.report": ("compare",),
    ".agents.datasets": ("collect",),
    ".agents.evaluation.protocol": ("evaluate",),
    ".agents.exact.optimal": ("solve",),
    ".agents.leaderboard.suite": ("evaluate_suite",),
    ".agents.loading": ("load",),
    ".agents.chat.server": ("ChatModel",),
    ".agents.puzzles.files": ("Puzzle",),
    ".agents.puzzles.making": ("make_puzzles",),
    ".agents.puzzles.rewards": ("format_reward", "value_reward"),
    ".agents.puzzles.scoring": ("evaluate_puzzles",),
    ".envs.prompts": ("prompt_for", "read_move"),
    ".agents.results": ("Comparison", "Result", "Solution", "SuiteResult"),
    ".agents.search.tree": ("SearchResult", "TreeSearch"),
    ".envs.planning.simulator": ("Simulator",),
    ".envs.replays.replay": ("Replay",),
    ".scripts.recording": ("record",),
    ".scripts.training": ("train",),
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return version(__name__)
    for module, names in _NAMES_BY_MODULE.items():
        if name in names:
            return getattr(import_module(module, __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
