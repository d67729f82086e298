"""`swipegym leaderboard`."""

import json
import re
from pathlib import Path
from typing import Annotated, Any

import typer

from ..envs.files import replacing
from ..envs.registry import registered_ids, short_name
from .evaluate import score

_GAMES, _SLOW_GAMES = 1000, 100
# Not the default seeds of `evaluate`, which end every run and so are seen in tuning.
_SEED = 20_000_000_000
_TILES = (2048, 4096, 8192, 16384)
_BASELINES = ("random", "greedy")
_PAGE = """# Leaderboard

`swipegym leaderboard` writes this page. A score is the mean, with its 95% interval, of the games that \
`swipegym evaluate GAME --agent AGENT --episodes GAMES --seed {seed}` plays. Those seeds were used in no \
training or tuning. [Agents](agents.md) says how each agent works, and what the shipped networks use.

{tables}

## Training

The minutes are wall time on two Arm cores that other work shared. Each `ppo` run had one thread.

{training}

![Learning curves](images/learning-curves.png)
"""


def leaderboard(
    docs: Annotated[Path, typer.Option(help="The folder to write it in.")] = Path("docs"),
    most: Annotated[int, typer.Option(min=2, help="At most this many games for each row.")] = _GAMES,
) -> None:
    """Evaluate every agent on every game, and write the leaderboard's page."""
    from ..agents.loading import SHIPPED

    results = {short_name(env_id): _evaluate_all(env_id, most) for env_id in registered_ids()}
    runs = [json.loads(path.read_text()) for path in sorted(SHIPPED.glob("*.json"))]
    tables = "\n\n".join(f"## {game}\n\n{_scores(rows, tile_rates=True)}" for game, rows in results.items())
    _write(docs / "leaderboard.md", _PAGE.format(seed=_SEED, tables=tables, training=_training(runs)))
    _draw_curves(runs, docs / "images" / "learning-curves.png")

    def baselines(block: re.Match[str]) -> str:
        rows = [row for row in results[block[1]] if row["agent"] in _BASELINES]
        return f"<!-- scores: {block[1]} -->\n{_scores(rows, tile_rates=False)}\n<!-- end -->"

    for page in sorted(docs.glob("*.md")):
        text, blocks = re.subn(
            r"<!-- scores: (\S+) -->.*?<!-- end -->", baselines, page.read_text("utf-8"), flags=re.S
        )
        if blocks:
            _write(page, text)
    print(f"Wrote {docs / 'leaderboard.md'}")


def _write(path: Path, text: str) -> None:
    with replacing(path) as partial:
        partial.write_text(text, "utf-8")


def _evaluate_all(env_id: str, most: int) -> list[dict[str, Any]]:
    from ..agents import load
    from ..agents.loading import agent_names

    rows = []
    for name in agent_names(env_id):
        for depth in (1, None) if name == "ntuple" else (None,):
            agent = load(env_id, name, depth=depth)
            slow = getattr(agent, "depth", 1) > 1 or not agent.game.compiled
            label = f"{name} --depth {depth}" if depth else name
            rows.append(score(env_id, label, agent, min(_SLOW_GAMES if slow else _GAMES, most), _SEED))
            print(f"{short_name(env_id)}, {label}: {rows[-1]['mean_score']:,.0f}", flush=True)
    return sorted(rows, key=lambda row: row["mean_score"])


def _table(rows: list[dict[str, str]]) -> str:
    lines = [list(rows[0]), ["---"] * len(rows[0]), *(row.values() for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _scores(results: list[dict[str, Any]], tile_rates: bool) -> str:
    rows = []
    for result in results:
        row = {
            "agent": f"`{result['agent']}`",
            "score": f"{result['mean_score']:,.0f} ± {result['margin_95']:,.0f}",
            "moves": f"{result['mean_steps']:,.0f}",
            "games": f"{result['episodes']:,}",
        }
        if "level_shares" in result and any(each["win_rate"] for each in results):
            row["won"] = f"{result['win_rate']:.1%}"
        for tile in _TILES if tile_rates and (shares := result.get("highest_tile_shares")) else ():
            row[f"{tile:,}"] = f"{sum(shares[reached] for reached in shares if int(reached) >= tile):.1%}"  # pyright: ignore
        rows.append(row)
    return _table(rows)


def _training(runs: list[dict[str, Any]]) -> str:
    rows = []
    for run in runs:
        (steps, seconds, _), game = run["history"][-1], short_name(run["env_id"])
        budget = f"--steps {run['steps']}" if run["steps"] else f"--minutes {run['minutes']:g}"
        command = f"`swipegym train {game} --agent {run['agent']} {budget}`"
        rows.append({"command": command, "steps": f"{steps / 1e6:,.2f} M", "minutes": f"{seconds / 60:.1f}"})
    return _table(rows)


def _draw_curves(runs: list[dict[str, Any]], path: Path) -> None:
    from matplotlib.figure import Figure

    from ..agents.runs import Progress, plot_curve

    figure = Figure((11, 3 * -(-len(runs) // 3)), dpi=90, layout="constrained")
    for place, run in enumerate(runs, 1):
        axes = figure.add_subplot(-(-len(runs) // 3), 3, place)
        plot_curve(
            axes, [Progress(*row) for row in run["history"]], f"{run['agent']} on {short_name(run['env_id'])}"
        )
    with replacing(path) as partial:
        figure.savefig(partial)
