"""`swipegym solve`."""

import json

from ..arguments import AsJson, GameName, GameOptions, Import, parse_options


def solve(game: GameName, option: GameOptions = None, as_json: AsJson = False, module: Import = None) -> None:
    """Work out perfect play of a small merging game, such as 2048 with -o shape=3x3."""
    from ...agents.exact import optimal

    solution = optimal.solve(game, **parse_options(option, optimal.solve))
    print(json.dumps(solution) if as_json else solution)
