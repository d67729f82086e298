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
    from .agents.comparison.report import compare
    from .agents.datasets import collect
    from .agents.evaluation.protocol import evaluate
    from .agents.exact.optimal import solve
    from .agents.loading import load
    from .agents.results import Comparison, Result, Solution
    from .agents.search.tree import SearchResult, TreeSearch
    from .envs.planning.simulator import Simulator
    from .envs.replays.replay import Replay
    from .scripts.recording import record
    from .scripts.training import train

    __version__: str

__all__ = [
    "Agent",
    "Comparison",
    "Replay",
    "Result",
    "SearchResult",
    "Simulator",
    "Solution",
    "TreeSearch",
    "Turn",
    "collect",
    "compare",
    "evaluate",
    "load",
    "make_vec_env",
    "record",
    "register",
    "solve",
    "train",
]

_NAMES_BY_MODULE = {
    ".agents": ("make_vec_env",),
    ".agents.agent": ("Agent", "Turn"),
    ".agents.comparison.report": ("compare",),
    ".agents.datasets": ("collect",),
    ".agents.evaluation.protocol": ("evaluate",),
    ".agents.exact.optimal": ("solve",),
    ".agents.loading": ("load",),
    ".agents.results": ("Comparison", "Result", "Solution"),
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
