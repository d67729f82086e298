"""Every row of the leaderboard, in tracks by what the agent is given."""

from typing import NamedTuple

from ...agents.seeds import MODEL_EPISODES, MODEL_MOVES

GAMES, SLOW_GAMES = 1000, 100
TRAINING_SEEDS = (0, 1, 2)
_GRID, _PHYSICS = "black-to-white-grid", "black-to-white-v0"
_COMPILED = ("2048", "words", _GRID, "bubble-shooter")
_MORE_AXES = ("2048-3d", "2048-4d")


class Training(NamedTuple):
    name: str
    """The name of the row's run folders, which add their seeds to it."""
    game: str
    agent: str
    steps: int
    options: tuple[str, ...] = ()


class Row(NamedTuple):
    game: str
    label: str
    agent: str | Training
    """The name of one of swipegym's agents, or an agent that is trained once for each seed."""
    games: int = GAMES
    arguments: tuple[str, ...] = ()
    """More arguments for `swipegym evaluate`."""
    solved: bool = False
    """Whether to solve the game first, so that the result says how far it is from perfect."""


def _learner(game: str, agent: str, steps: int) -> Row:
    games = SLOW_GAMES if game == _PHYSICS else GAMES
    return Row(game, agent, Training(f"{game}-{agent}", game, agent, steps), games)


def _with_transfer(rows: list[Row]) -> list[Row]:
    """Add rows that score on physics the agents that are trained on the grid."""
    on_grid = [row for row in rows if row.game == _GRID and isinstance(row.agent, Training)]
    return rows + [
        row._replace(game=_PHYSICS, label=f"{row.label}-grid", games=SLOW_GAMES) for row in on_grid
    ]


def _scripted(agent: str, games: int = GAMES) -> list[Row]:
    return [*(Row(game, agent, agent, games) for game in _COMPILED), Row(_PHYSICS, agent, agent, SLOW_GAMES)]


def _pixels() -> list[Row]:
    rows = []
    for name, themes in (("1 theme", "[0]"), ("200 themes", "0..199")):
        options = ("obs_type=pixels", f"themes={themes}")
        training = Training(f"2048-ppo-pixels-{name.replace(' ', '-')}", "2048", "ppo", 3_000_000, options)
        rows.append(Row("2048", f"ppo, {name}", training))
        rows.append(
            Row("2048", f"ppo, {name}, on unseen themes", training, arguments=("-o", "themes=200..299"))
        )
    return rows


def _every_agent(game: str, afterstate_steps: int) -> list[Row]:
    learners = {"ppo": 10_000_000, "dqn": 1_000_000, "afterstate": afterstate_steps}
    rows = [_learner(game, agent, steps) for agent, steps in learners.items()]
    return [
        *rows,
        Row(game, "search", "search", SLOW_GAMES),
        *(Row(game, n, n) for n in ("greedy", "random")),
    ]


def _on_3_by_3(row: Row) -> Row:
    if isinstance(agent := row.agent, Training):
        agent = agent._replace(name=f"{agent.name}-3x3", options=("size=3",))
    return row._replace(agent=agent, games=GAMES, arguments=("-o", "size=3"), solved=True)


_AFTERSTATE_STEPS = {
    "2048": 15_000_000,
    "words": 8_000_000,
    _GRID: 6_000_000,
    "bubble-shooter": 1_000_000,
    _PHYSICS: 120_000,
}
_MATCHES = (
    *(("duel", ("-o", f"game={game}")) for game in ("2048", "words", _GRID)),
    ("adversarial-2048", ()),
    ("bubble-versus", ()),
)
_PAIRINGS = (("greedy", "random"), ("search", "random"), ("search", "greedy"))

TRACKS = {
    "observations": _with_transfer(
        [
            *(_learner(game, "ppo", 10_000_000) for game in _COMPILED),
            *(_learner(game, "dqn", 1_000_000) for game in _COMPILED),
            *_scripted("random"),
        ]
    ),
    "pixels": _pixels(),
    "rules": _with_transfer(
        [
            *(_learner(game, "afterstate", steps) for game, steps in _AFTERSTATE_STEPS.items()),
            *_scripted("greedy"),
            *_scripted("search", SLOW_GAMES),
            Row("2048", "ntuple --depth 1", "ntuple", arguments=("--depth", "1")),
            Row("2048", "ntuple", "ntuple", SLOW_GAMES),
        ]
    ),
    "expert": [
        Row("2048", "expert --depth 9", "expert", SLOW_GAMES, ("--depth", "9")),
        Row("2048", "expert", "expert", 2 * SLOW_GAMES),
        Row("2048", "expert --depth 3", "expert", arguments=("--depth", "3")),
        Row("2048", "expert --depth 1", "expert", arguments=("--depth", "1")),
        *(
            Row(game, "expert", "expert", SLOW_GAMES)
            for game in (*_COMPILED[1:], "black-to-white", *_MORE_AXES)
        ),
        *(Row(game, "expert --depth 1", "expert", SLOW_GAMES, ("--depth", "1")) for game in _COMPILED[1:]),
    ],
    "contact": [
        Row("black-to-white", agent, agent, SLOW_GAMES)
        for agent in ("greedy", "search", "ppo-grid", "afterstate-grid", "afterstate", "random")
    ],
    "text": [
        Row(game, agent, agent, MODEL_EPISODES, ("-o", f"max_episode_steps={MODEL_MOVES}"))
        for game in _COMPILED
        for agent in ("random", "greedy", "expert")
    ],
    "3d-4d": [*_every_agent("2048-3d", 6_000_000), *_every_agent("2048-4d", 6_000_000)],
    "3x3": [*map(_on_3_by_3, [*_every_agent("2048", 10_000_000), Row("2048", "optimal", "optimal")])],
    "matches": [
        Row(
            game,
            f"{agent} against {opponent}",
            agent,
            2 * SLOW_GAMES,
            (*options, "--versus", f"swipegym:{opponent}"),
        )
        for game, options in _MATCHES
        for agent, opponent in _PAIRINGS
    ],
}
