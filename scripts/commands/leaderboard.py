"""`swipegym leaderboard`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from ...envs.registry import find_spec, registered_ids, short_name
from ..pages import fill_blocks, table, write_chart, write_page
from .evaluate import score, share_cut

_GAMES, _SLOW_GAMES = 1000, 100
_TILES = (2048, 4096, 8192, 16384)
_BASELINES = ("random", "greedy")
_MATCHES = (
    *(("duel", {"game": game}) for game in ("2048", "words", "black-to-white-grid")),
    ("adversarial-2048", {}),
    ("bubble-versus", {}),
)
_RIVALRIES = (("greedy", "random"), ("search", "random"), ("search", "greedy"))
_PAGE = """# Leaderboard

`swipegym leaderboard` writes this page. A score is the mean, with its 95% interval by Student's t, \
of the games that `swipegym evaluate GAME --agent AGENT --episodes GAMES` plays. \
No training or tuning used those games. \
"Cut" is the share that the time limit ended, whose scores would have gone higher. \
[Training](training.md) says how each agent works, and what the shipped networks use.

{tables}

## Two players

The first agent's share of games won, with its 95% interval. Each seed is played from both seats. \
[Two players](two-players.md#evaluation) has the method.

{matches}

## Training

These made the shipped networks. The `ntuple` run had two cores, and `--set trace=0`.

{training}

![Learning curves](images/learning-curves.png)
"""


def leaderboard(
    docs: Annotated[Path, typer.Option(help="The folder to write it in.")] = Path("docs"),
    most: Annotated[int, typer.Option(min=2, help="At most this many games for each row.")] = _GAMES,
) -> None:
    """Evaluate every agent on every game, and write the leaderboard's page."""
    from ...agents.loading import SHIPPED
    from ...agents.training.trainers import trainer

    trainer("ppo")  # Without the train extra, fail now and not halfway.
    if not docs.is_dir():
        raise ValueError(f"there is no folder {docs}: run this in a checkout, or pass --docs")
    results = {short_name(env_id): _evaluate_all(env_id, most) for env_id in registered_ids()}
    runs = [json.loads(path.read_text()) for path in sorted(SHIPPED.glob("*.json"))]
    tables = "\n\n".join(f"## {game}\n\n{_scores(rows, tile_rates=True)}" for game, rows in results.items())
    write_page(
        docs / "leaderboard.md",
        _PAGE.format(tables=tables, matches=_matches(most), training=_training(runs)),
    )
    _draw_curves(runs, docs / "images" / "learning-curves.png")

    def baselines(game: str) -> str:
        return _scores([row for row in results[game] if row["agent"] in _BASELINES], tile_rates=False)

    for page in sorted(docs.glob("*.md")):
        fill_blocks(page, "scores", baselines)
    print(f"Wrote {docs / 'leaderboard.md'}")


def _evaluate_all(env_id: str, most: int) -> list[dict[str, Any]]:
    from ...agents import load
    from ...agents.loading import OURS, agent_names

    rows, limit = [], find_spec(env_id).max_episode_steps
    for name in agent_names(env_id):
        for depth in (1, None) if name == "ntuple" else (None,):
            agent = load(env_id, OURS + name, depth=depth)
            slow = getattr(agent, "depth", 1) > 1 or not agent.game.compiled
            label = f"{name} --depth {depth}" if depth else name
            rows.append(score(env_id, label, agent, min(_SLOW_GAMES if slow else _GAMES, most), 0, limit))
            print(f"{short_name(env_id)}, {label}: {rows[-1]['mean_score']:,.0f}", flush=True)
    return sorted(rows, key=lambda row: row["mean_score"])


def _matches(most: int) -> str:
    from ...agents.loading import OURS, load_pair

    rows = []
    for name, options in _MATCHES:
        row = {"game": " ".join([name, *(f"`-o {key}={value}`" for key, value in options.items())])}
        for agent, rival in _RIVALRIES:
            pair = load_pair(name, OURS + agent, OURS + rival, **options)
            result = score(find_spec(name).id, agent, pair, min(2 * _SLOW_GAMES, most), 0, None)
            row[f"`{agent}` against `{rival}`"] = "{:.0%} ({:.0%} to {:.0%})".format(
                result["win_rate"], *result["win_rate_95"]
            )
        rows.append(row)
    return table(rows)


def _scores(results: list[dict[str, Any]], tile_rates: bool) -> str:
    rows = []
    for result in results:
        row = {
            "agent": f"`{result['agent']}`",
            "score": f"{result['mean_score']:,.0f} ± {result['margin_95']:,.0f}",
            "moves": f"{result['mean_steps']:,.0f}",
            "games": f"{result['episodes']:,}",
        }
        if any(map(share_cut, results)):
            row["cut"] = f"{share_cut(result):.1%}"
        if "level_shares" in result and any(each["win_rate"] for each in results):
            row["won"] = f"{result['win_rate']:.1%}"
        for tile in _TILES if tile_rates and (shares := result.get("highest_tile_shares")) else ():
            row[f"{tile:,}"] = f"{sum(shares[reached] for reached in shares if int(reached) >= tile):.1%}"  # pyright: ignore
        rows.append(row)
    return table(rows)


def _training(runs: list[dict[str, Any]]) -> str:
    rows = []
    for run in runs:
        steps, game = run["history"][-1][0], short_name(run["env_id"])
        budget = f"--steps {run['steps']}" if run["steps"] else f"--minutes {run['minutes']:g}"
        command = f"`swipegym train {game} --agent {run['agent']} {budget}`"
        rows.append({"command": command, "steps": f"{steps / 1e6:,.2f} M"})
    return table(rows)


def _draw_curves(runs: list[dict[str, Any]], path: Path) -> None:
    from matplotlib.figure import Figure

    from ...agents.training.runs import Progress, plot_curve

    figure = Figure((11, 3 * -(-len(runs) // 3)), dpi=90, layout="constrained")
    for place, run in enumerate(runs, 1):
        axes = figure.add_subplot(-(-len(runs) // 3), 3, place)
        plot_curve(
            axes, [Progress(*row) for row in run["history"]], f"{run['agent']} on {short_name(run['env_id'])}"
        )
    write_chart(path, figure)
