"""What `swipegym bench` measures, and what it compares each figure with."""

from typing import Any, NamedTuple

from ...envs.registry import find_spec, game_class, short_name
from ...render.context import has_display

_BENCH_EXTRA = 'install the "bench" extra: pip install ".[bench]" in the checkout'
_TRAIN_EXTRA = _BENCH_EXTRA.replace("bench", "train")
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
    """A module, and how to get it."""

    @property
    def name(self) -> str:
        return f"{self.subject}, {self.interface}"


def _batched_peer(subject: str, module: str, num_envs: int) -> Case:
    interface = f"{num_envs:,} envs" if num_envs > 1 else "1 env"
    return Case(subject, interface, f"peers:{module}", {"num_envs": num_envs}, needs=(module, _BENCH_EXTRA))


_PGX = {num_envs: _batched_peer("Pgx", "pgx", num_envs) for num_envs in (1, 64, 4096)}
_OPEN_SPIEL = Case("OpenSpiel", "rl_environment", "peers:open_spiel", {}, needs=("open_spiel", _BENCH_EXTRA))
_OTHER_PEERS = [
    _PGX[1],
    *(_batched_peer("EnvPool", "envpool", num_envs) for num_envs in _PGX),
    Case("gymnasium-2048", "gym.make", "peers:gymnasium_2048", {}, needs=("gymnasium_2048", _GYMNASIUM_2048)),
]


def cases_for(env_id: str, game: str) -> list[Case]:
    """`game` is how the user named it, which may say what module to import."""
    name, is_2048 = short_name(env_id), env_id == "swipegym/2048-v0"

    def ours(interface: str, function: str, against: Case | None = None, **arguments: Any) -> Case:
        return Case(name, interface, function, {"game": game, **arguments}, against=against)

    rules = game_class(find_spec(game).kwargs["rules"])
    cases = [ours("gym.make", "ours:single", _OPEN_SPIEL if is_2048 else None)]
    if rules.compiled:
        cases += [
            ours("gym.make_vec, 64 envs", "ours:vector", _PGX[64] if is_2048 else None, num_envs=64),
            ours("gym.make_vec, 4,096 envs", "ours:vector", _PGX[4096], num_envs=4096),
        ]
    else:
        one_worker = ours("AsyncVectorEnv, 1 worker", "ours:workers", count=1)
        cases += [
            ours("pymunk's stepping", "ours:share_of_pymunk")._replace(unit="of a step's time"),
            one_worker,
            ours("AsyncVectorEnv, 2 workers", "ours:workers", one_worker, count=2),
        ]
    cases.append(ours("first step", "ours:first_step")._replace(unit="s"))
    if is_2048:
        for stock, learner in ((True, "stock PPO"), (False, "`train`")):
            in_ppo = ours(
                f"SB3 VecEnv, 512 envs, in {learner}", "learners:share_of_ppo", num_envs=512, stock=stock
            )
            cases.append(in_ppo._replace(unit="of the time", needs=("sb3_contrib", _TRAIN_EXTRA)))
        alone = ours("ntuple TD(0), 1 thread", "learners:ntuple", threads=1)._replace(unit="moves/s")
        cases += [
            alone,
            ours("ntuple TD(0), 2 threads", "learners:ntuple", alone, threads=2)._replace(unit="moves/s"),
        ]
    for size in ((360, 640), (84, 84)) if rules.view else ():
        cases.append(
            ours("rgb_array, {} × {}".format(*size), "pictures:frames", size=size)._replace(unit="frames/s")
        )
    if rules.view and has_display():
        cases.append(ours("human, 405 × 720", "pictures:window")._replace(unit="frames/s"))
    return cases + [case.against for case in cases if case.against] + (_OTHER_PEERS if is_2048 else [])
