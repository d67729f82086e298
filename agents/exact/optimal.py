"""Perfect play, and how far other play falls short of it."""

from functools import cached_property
from typing import Any, cast

import numpy as np

from ...envs.game import PLAYING, Game
from ...envs.registry import find_spec, make_game
from ..agent import Turn
from ..results import BriefDict, Solution, describe_solution
from ..scripted import RankingAgent
from .table import Table

# Equal values can differ by the order in which their sums were rounded.
_TIE = 1e-9


class OptimalAgent(RankingAgent):
    """Plays perfectly, for the highest mean score that any agent can have.

    An action's value is the expected points from playing it, and then playing perfectly.
    Making the agent solves the game, unless the solution is in the user's cache.

    Args:
        game: A merging game on a board that is small enough to solve.
    """

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self.optimal_score = self.table.optimal_score

    @cached_property
    def table(self) -> Table:
        return Table.solved(self.game)

    def rank(self, turn: Turn) -> np.ndarray:
        return self.table.action_values(turn.obs)


def solve(env_id: str, **options: Any) -> Solution:
    """Work out perfect play on a small board of a merging game, such as 2048 with `shape=(3, 3)`.

    The values are kept in the user's cache. From then on the agent `"optimal"` plays from them, and
    `evaluate` reports any agent's regret on that board.

    Args:
        env_id: The game's id or short name, such as `"swipegym/2048-v0"` or `"2048"`.
        **options: The game's options.

    Returns:
        The optimal mean score, and the number of positions.

    Raises:
        ValueError: If the game is not of a kind that can be solved, or its board is too large.
    """
    table = Table.solved(game := make_game(env_id, **options))
    facts = {"optimal_score": table.optimal_score, "states": table.states, "table": str(table.folder)}
    solution = {"game": find_spec(env_id).id, "options": game.options, **facts}
    return cast(Solution, BriefDict(solution, describe_solution))


class Regrets:
    """Adds up how many points an agent's moves lose against perfect play.

    A move's regret is the best action's optimal value less its own. An illegal move changes nothing, so it
    has no regret unless it is the episode's last move, which gives up all that was still to be scored.
    """

    def __init__(self, table: Table) -> None:
        self._table, self._moves, self._optimal_moves, self._total = table, 0, 0, 0.0

    def add(self, moves: np.ndarray) -> None:
        """Count some moves. Each row has a board's cells, and then the action that was taken."""
        values, actions = self._table.action_values(moves[:, :-1]), moves[:, -1]
        best, taken = values.max(axis=1), values[np.arange(len(moves)), actions]
        legal = (actions >= 0) & (taken > -np.inf)
        regrets = (best - taken)[legal]
        self._moves += len(moves)
        self._optimal_moves += int((regrets <= _TIE * best[legal]).sum())
        self._total += float(regrets.sum())

    def summary(self, finals: np.ndarray, from_opening: bool = True) -> dict[str, float]:
        """An episode that was cut short also falls short by the optimal value of its last position."""
        optimal, unfinished = self._table.optimal_score, finals[finals["ending"] < PLAYING]
        unscored = self._table.action_values(unfinished["cells"]).max(axis=1, initial=0)
        given_up = unscored[unfinished["illegal_streak"] > 0]
        share = float(finals["score"].mean() / optimal) if optimal else 1.0
        return {
            **({"optimal_score": optimal, "optimal_score_share": share} if from_opening else {}),
            "optimal_move_share": self._optimal_moves / self._moves,
            "mean_regret": float(self._total + given_up.sum()) / self._moves,
            "mean_game_regret": float(self._total + unscored.sum()) / len(finals),
        }
