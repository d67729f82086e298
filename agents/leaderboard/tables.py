"""The suite, and every row of the leaderboard. docs/evaluation.md states the protocol that they follow."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ..seeds import MODEL_EPISODES, MODEL_MOVES

SUITE = ("2048", "words", "black-to-white-grid", "bubble-shooter")
PHYSICS = "black-to-white"
"""A fifth game at the small budget. It counts toward no mean, which would then have Black To White twice."""
BUDGETS = {"1M": 1_000_000, "10M": 10_000_000, "pixels": 1_000_000}
"""The env steps of one training run, in each of the suite's tables."""
EPISODES, SLOW_EPISODES = 1000, 100
TRAINING_SEEDS = (0, 1, 2, 3, 4)
REFERENCES = ("expert", "rule", "random")
"""The agents that every table has."""

_GRID, _AT_REST = "black-to-white-grid", "black-to-white-v0"
_MORE_AXES = ("2048-3d", "2048-4d")
_ENDLESS_EPISODES = 30
_EXPERTS_EPISODES = {"2048": 200, _GRID: EPISODES}


class Training(NamedTuple):
    """A learner, with what it does not leave at the defaults of `train`."""

    agent: str
    steps: int
    settings: Mapping[str, Any] = {}
    options: Mapping[str, Any] = {}


class Row(NamedTuple):
    """One agent on one game."""

    game: str
    label: str
    agent: str | Training
    """The name of one of swipegym's agents, or an agent that is trained once for each seed."""
    episodes: int = EPISODES
    arguments: Mapping[str, Any] = {}
    """More arguments for `evaluate`."""
    solved: bool = False
    """Whether to solve the game first, so that the result says how far it is from perfect."""

    @property
    def seeds(self) -> Sequence[int | None]:
        return TRAINING_SEEDS if isinstance(self.agent, Training) else [None]


def _episodes(game: str, agent: str) -> int:
    if agent == "expert":
        return _EXPERTS_EPISODES.get(game, SLOW_EPISODES)
    return SLOW_EPISODES if game in (PHYSICS, _AT_REST) or agent in ("search", "ntuple") else EPISODES


def _built_in(games: Sequence[str], agents: Sequence[str] = REFERENCES) -> list[Row]:
    return [Row(game, agent, agent, _episodes(game, agent)) for game in games for agent in agents]


def _at_depth(game: str, agent: str, depth: int, episodes: int) -> Row:
    return Row(game, f"{agent}, depth {depth}", agent, episodes, {"depth": depth})


def _learners(games: Sequence[str], agents: Sequence[str], steps: int, **options: Any) -> list[Row]:
    networks = {"our network": {}, "stock mlp": {"network": "mlp"}}
    return [
        Row(game, f"{agent}, {name}", Training(agent, steps, settings, options), _episodes(game, agent))
        for game in games
        for name, settings in networks.items()
        for agent in agents
    ]


def _from_pixels(game: str, label: str, **options: Any) -> Row:
    return Row(game, label, Training("ppo", BUDGETS["pixels"], {}, {"obs_type": "pixels", **options}))


def _themes() -> list[Row]:
    rows = [
        _from_pixels("2048", "ppo, 1 theme"),
        _from_pixels("2048", "ppo, 200 themes", themes=[*range(200)]),
    ]
    unseen = {"themes": [*range(200, 300)]}
    return rows + [row._replace(label=f"{row.label}, on unseen themes", arguments=unseen) for row in rows]


def _3_by_3() -> list[Row]:
    rows = _learners(["2048"], ["ppo", "dqn"], BUDGETS["1M"], size=3)
    rows += _built_in(["2048"], ["optimal", "search", "rule", "random"])
    return [row._replace(episodes=EPISODES, arguments={"size": 3}, solved=True) for row in rows]


def _open() -> list[Row]:
    """The shipped `ppo`, beside the stock network at its largest budget."""
    budgets = dict.fromkeys(SUITE, BUDGETS["10M"]) | {PHYSICS: BUDGETS["1M"]}
    rows = _built_in([*SUITE, PHYSICS], ["ppo", "greedy", *REFERENCES]) + _built_in([PHYSICS], ["ppo-grid"])
    return rows + [
        row._replace(label=f"{row.label}, {steps // 10**6} M steps")
        for game, steps in budgets.items()
        for row in _learners([game], ["ppo"], steps)
        if "stock" in row.label
    ]


def _without_time_limit(rows: Sequence[Row]) -> list[Row]:
    """On more axes, a strong agent would survive to the time limit, which would cap its score."""
    return [
        row._replace(
            episodes=_ENDLESS_EPISODES if row.agent in ("expert", "search") else row.episodes,
            arguments={"max_episode_steps": -1},
        )
        for row in rows
    ]


_MATCHES = (
    *(("duel", {"game": game}) for game in ("2048", "words", _GRID)),
    ("adversarial-2048", {}),
    ("bubble-versus", {}),
)
_PAIRINGS = (("greedy", "random"), ("search", "random"), ("search", "greedy"))
_EVERY_AGENT = (*REFERENCES, "search", "greedy", "afterstate", "ppo")

TABLES = {
    "1M": _learners([*SUITE, PHYSICS], ["ppo", "dqn"], BUDGETS["1M"]) + _built_in([*SUITE, PHYSICS]),
    "10M": _learners(SUITE, ["ppo"], BUDGETS["10M"]) + _built_in(SUITE),
    "pixels": [_from_pixels(game, "ppo, stock cnn") for game in SUITE] + _built_in(SUITE),
    "open": _open(),
    "themes": _themes() + _built_in(["2048"]),
    "agents": [
        *_built_in([*SUITE, PHYSICS], _EVERY_AGENT),
        *_without_time_limit(_built_in(_MORE_AXES, _EVERY_AGENT)),
        *_built_in([PHYSICS], ["afterstate-grid", "ppo-grid"]),
        *_built_in([_AT_REST], [*REFERENCES, "greedy", "afterstate", "ppo", "ppo-grid"]),
        *_built_in(["2048"], ["ntuple"]),
        _at_depth("2048", "ntuple", 1, EPISODES),
        *(_at_depth(game, "expert", 1, SLOW_EPISODES) for game in SUITE),
    ],
    "3d-4d": _without_time_limit(_learners(_MORE_AXES, ["ppo"], BUDGETS["1M"]) + _built_in(_MORE_AXES)),
    "3x3": _3_by_3(),
    "text": [
        Row(game, agent, agent, MODEL_EPISODES, {"max_episode_steps": MODEL_MOVES})
        for game in SUITE
        for agent in (*REFERENCES, "greedy")
    ],
    "matches": [
        Row(game, f"{agent} against {opponent}", agent, 200, {**options, "versus": f"swipegym:{opponent}"})
        for game, options in _MATCHES
        for agent, opponent in _PAIRINGS
    ],
}
