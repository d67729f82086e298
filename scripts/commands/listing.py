"""`swipegym list`."""

from rich.table import Table

from ...envs.registry import all_ids, short_name
from ..arguments import Import, output


def list_games(module: Import = None) -> None:
    """List the games and their agents."""
    from ...agents.loading import agent_names

    table = Table("game", "id", "agents", box=None)
    for column in table.columns[:2]:
        column.no_wrap = True
    for env_id in all_ids():
        table.add_row(short_name(env_id), env_id, ", ".join(agent_names(env_id)))
    output().print(table)
