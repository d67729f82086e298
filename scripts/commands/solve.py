"""`swipegym solve`."""

import json

from ...envs import boards
from ...envs.registry import find_spec, make_game
from ..arguments import AsJson, GameName, GameOptions, Import, parse_pairs


def solve(game: GameName, option: GameOptions = None, as_json: AsJson = False, module: Import = None) -> None:
    """Work out perfect play of a small merging game, such as 2048 with -o shape=3x3."""
    from ...agents.exact.table import Table

    made = make_game(game, **parse_pairs(option))
    table = Table.solved(made)
    if as_json:
        facts = {"optimal_score": table.optimal_score, "states": table.states, "table": str(table.folder)}
        print(json.dumps({"game": find_spec(game).id, "options": made.options, **facts}))
        return
    print(f"{made.title} on {boards.spelt(made.board_shape)} is solved")
    print(f"  optimal score  {table.optimal_score:,.4f}, as a mean over games")
    print(f"  states         {table.states:,}, up to symmetry")
    print(f"  table          {table.folder}")
