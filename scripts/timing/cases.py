"""What `swipegym bench` measures, and what it compares each figure with."""

from ctypes.util import find_library
from importlib.util import find_spec as find_module
from typing import Any, NamedTuple

from ...envs.registry import find_spec, make_game, short_name, with_opponent
from ...render.gl.context import has_display

BATCH_SIZES = (1, 8, 64, 4096, 65_536)
_PEERS_GAME = "swipegym/2048-v0"
_BENCH_EXTRA = 'install the "bench" extra: pip install ".[bench]" in the checkout'
_NEEDS_TRAIN = ("sb3_contrib", _BENCH_EXTRA.replace("bench", "train"))
# It pins another version of Gymnasium, so it cannot be in the extra.
_GYMNASIUM_2048 = "pip install --no-deps gymnasium-2048 pygame"


class Case(NamedTuple):
    subject: str
    interface: str
    function: str
    arguments: dict[str, Any]
    unit: str = "steps/s"
    against: "Case | None" = None
    needs: tuple[str, str] | None = None
    """A module, perhaps with " and " a system library, and how to get them."""

    @property
    def can_run(self) -> bool:
        module, *libraries = self.needs[0].split(" and ") if self.needs else [__name__]
        return bool(find_module(module)) and all(map(find_library, libraries))

    @property
    def name(self) -> str:
        return f"{self.subject}, {self.interface}"


def _envs(count: int) -> str:
    return f"{count:,} env{'s' * (count > 1)}"


def _batched_peer(subject: str, module: str, num_envs: int, **more: Any) -> Case:
    interface = " ".join([_envs(num_envs), *more])
    return Case(
        subject, interface, f"peers:{module}", {"num_envs": num_envs, **more}, needs=(module, _BENCH_EXTRA)
    )


_PGX = {num_envs: _batched_peer("Pgx", "pgx", num_envs) for num_envs in BATCH_SIZES}
_PGX_RESET = _batched_peer("Pgx", "pgx", 4096, reset=True)._replace(unit="envs/s")
_JAX_PPO = Case("Pgx", "jitted PPO", "peers:jax_ppo", {}, needs=("pgx", _BENCH_EXTRA))
_MCTX = {
    count: Case(
        "mctx on Pgx",
        f"{count} simulations",
        "peers:mctx",
        {"simulations": count},
        "simulations/s",
        needs=("mctx", _BENCH_EXTRA),
    )
    for count in (32, 128)
}
_OPEN_SPIEL = Case("OpenSpiel", "rl_environment", "peers:open_spiel", {}, needs=("open_spiel", _BENCH_EXTRA))
_ENVPOOL = {num_envs: _batched_peer("EnvPool", "envpool", num_envs) for num_envs in BATCH_SIZES[:-1]}
_PIXEL_ENVS = 256
_PROCGEN = _batched_peer("EnvPool's Procgen", "envpool", _PIXEL_ENVS)._replace(
    function="peers:procgen", needs=("envpool and Qt5Gui", f"{_BENCH_EXTRA}, and Debian's libqt5gui5")
)
_FASTEST = _PGX | {num_envs: _ENVPOOL[num_envs] for num_envs in (1, 8)}
_OTHER_PEERS = [
    *_PGX.values(),
    *_ENVPOOL.values(),
    Case("gymnasium-2048", "gym.make", "peers:gymnasium_2048", {}, needs=("gymnasium_2048", _GYMNASIUM_2048)),
]


class _Rows(list[Case]):
    def __init__(self, env_id: str, game: str) -> None:
        self._subject, self._game = short_name(env_id), game

    def add(self, interface: str, function: str, unit: str = "steps/s", **more: Any) -> Case:
        against, needs = more.pop("against", None), more.pop("needs", None)
        self.append(
            Case(self._subject, interface, function, {"game": self._game, **more}, unit, against, needs)
        )
        return self[-1]


def cases_for(env_id: str, game: str) -> list[Case]:
    """List a game's measurements. `game` is how the user named it, which may say what module to import."""
    rules: Any = make_game(game)
    rows = _Rows(env_id, game)
    if rules.players > 1:
        rows.add("PettingZoo", "matches:pettingzoo", "agent steps/s")
        _add_matches(rows, "versus.make_vec", rules.base_id)
    else:
        _add_steps(rows, rules.compiled, env_id == _PEERS_GAME)
        if "game" in with_opponent(env_id, {})[1]:
            rows.add("PettingZoo, as a duel", "matches:duel", "agent steps/s")
            if rules.compiled and env_id != _PEERS_GAME:
                _add_matches(rows, "versus.make_vec, as a duel", game, match="duel")
        if env_id == _PEERS_GAME:
            _add_2048(rows)
        for width, height in ((360, 640), (84, 84)):
            rows.add(f"rgb_array, {width} × {height}", "pictures:frames", "frames/s", size=(width, height))
    rows.add("MP4 with sound", "pictures:video", "frames/s")
    rows.add("MP4 of 16 episodes, 1280 × 720", "pictures:video", "frames/s", episodes=16)
    if has_display():
        rows.add("window, aiming at 60", "pictures:window", "frames/s")
        rows.add("inspector's window, aiming at 60", "pictures:inspector", "frames/s")
    peers = [case.against for case in rows if case.against and case.against.function.startswith("peers")]
    return rows + peers + (_OTHER_PEERS if env_id == _PEERS_GAME else [])


def _add_steps(rows: _Rows, compiled: bool, is_2048: bool) -> None:
    rows.add("gym.make", "ours:single", against=_OPEN_SPIEL if is_2048 else None)
    rows.add("gym.make, planes", "ours:single", obs_type="planes")
    rows.add("gym.make, text", "ours:text")
    # Physics steps its envs one by one in each process, so small batches show all that larger ones would.
    many = 4096 if compiled else 8
    for size in BATCH_SIZES if compiled else BATCH_SIZES[:3]:
        peer = _FASTEST[size] if is_2048 or size == 4096 else None
        rows.add(f"make_vec, {_envs(size)}", "ours:vector", against=peer, num_envs=size)
    large: dict[str, Any] = {"num_envs": many, "against": _PGX[4096] if compiled else None}
    rows.add("batch, skilled play", "ours:skilled", **large)
    rows.add("batch, planes", "ours:vector", obs_type="planes", **large)
    rows.add("batch, onehot", "ours:vector", obs_type="onehot", **large)
    rows.add("batch, a million starts", "ours:from_starts", **large)
    _add_pixels(rows, compiled)
    for mode in ("SameStep", "Disabled"):
        rows.add(f"batch, {mode}", "ours:vector", autoreset_mode=mode, **large)
    rows.add("batch, SB3 VecEnv", "learners:vec_env", needs=_NEEDS_TRAIN, **large)
    for agent in ("ppo", "dqn", "afterstate") if compiled else ("ppo",):
        peer = _JAX_PPO if is_2048 and agent == "ppo" else None
        rows.add(f"`train`'s {agent}", "learners:training", against=peer, needs=_NEEDS_TRAIN, agent=agent)
    if compiled:
        rows.add(
            "`train` from pixels", "learners:training", needs=_NEEDS_TRAIN, agent="ppo", obs_type="pixels"
        )
    if compiled:
        rows.add("`evaluate`", "learners:cost_of_evaluate", "of an MLP's time", needs=_NEEDS_TRAIN)
    rows.add("Simulator.step", "planning:simulator_steps", num_envs=many)
    for count, peer in _MCTX.items() if compiled else ():
        more = {"simulations": count, "against": peer if is_2048 else None}
        rows.add(f"TreeSearch, {count} simulations", "planning:tree_search", "simulations/s", **more)
    for method in ("reset", "get_state", "set_state", "afterstates"):
        peer = _PGX_RESET if is_2048 and method == "reset" else None
        rows.add(f"gym.make, {method}", "ours:calls", "calls/s", method=method, num_envs=None)
        rows.add(f"batch, {method}", "ours:calls", "envs/s", against=peer, method=method, num_envs=many)
    if compiled:
        for size in BATCH_SIZES[-2:]:
            rows.add(f"peak memory, {_envs(size)}", "ours:memory", "bytes an env", num_envs=size)
    else:
        one_worker = rows.add("AsyncVectorEnv, 1 worker", "ours:workers", count=1)
        rows.add("AsyncVectorEnv, 2 workers", "ours:workers", against=one_worker, count=2)
    rows.add("first step", "ours:first_step", "s")


def _add_pixels(rows: _Rows, compiled: bool) -> None:
    rows.add("gym.make, pixels", "ours:single", obs_type="pixels")
    batch: dict[str, Any] = {"obs_type": "pixels", "num_envs": _PIXEL_ENVS if compiled else 8}
    peer = _PROCGEN if compiled else None
    rows.add("pixels, 256 envs", "ours:vector", against=peer, **batch)
    rows.add("pixels, 200 themes", "ours:vector", against=peer, themes=[*range(200)], **batch)
    rows.add("pixels, grey 84 × 84", "ours:vector", pixel_size=84, grayscale=True, **batch)
    rows.add("pixels, SB3 VecEnv", "learners:vec_env", against=peer, needs=_NEEDS_TRAIN, **batch)
    if compiled:
        rows.add("peak memory, pixels", "ours:memory", "bytes an env", **batch)


def _add_matches(rows: _Rows, interface: str, board: str | None, **more: Any) -> None:
    alone = None
    if board:
        alone = _Rows(find_spec(board).id, board).add(
            f"make_vec, {_envs(4096)}", "ours:vector", num_envs=4096
        )
    rows.add(interface, "matches:vector", "agent steps/s", against=alone, num_envs=4096, **more)


def _add_2048(rows: _Rows) -> None:
    for size in (3, 5, 6):
        rows.add(f"batch, size={size}", "ours:vector", against=_PGX[4096], num_envs=4096, size=size)
    for shape in ("3x4", "4x4x4", "3x3x3x3"):
        rows.add(f"batch, shape={shape}", "ours:vector", against=_PGX[4096], num_envs=4096, shape=shape)
    for stock, learner in ((True, "stock PPO"), (False, "`train`")):
        interface = f"SB3 VecEnv, 512 envs, in {learner}"
        rows.add(
            interface, "learners:share_of_ppo", "of the time", needs=_NEEDS_TRAIN, num_envs=512, stock=stock
        )
    alone = rows.add("ntuple TD(0), 1 thread", "learners:ntuple", "moves/s", threads=1)
    rows.add("ntuple TD(0), 2 threads", "learners:ntuple", "moves/s", against=alone, threads=2)
