"""A training run's folder: its config, its progress and its learning curve."""

import csv
import json
import shutil
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Self

from filelock import FileLock, Timeout

from ...envs import checks
from ...envs.adapters.observations import OBSERVATION_OPTIONS
from ...envs.game import Game
from ...envs.registry import from_saved, short_name
from ...envs.system.files import is_part_file, replacing
from .migrations import FORMAT_VERSION, migrated
from .weights import Weights, read_weights, write_weights

WEIGHTS_FILE, CONFIG_FILE, COMPACT_FILE = "weights.safetensors", "config.json", "compact.safetensors"
ENV_OPTIONS = ("illegal_reward", "illegal_move", "max_episode_steps", *OBSERVATION_OPTIONS)
_LOCK_FILE, _PROGRESS_FILE, _INITIAL_FILE = ".lock", "progress.csv", "initial.safetensors"
_SNAPSHOTS_FOLDER = "snapshots"
_FIRST_CHECKPOINT_SECONDS, _SECONDS_BETWEEN_CHECKPOINTS = 5, 30
_MOST_SHARE_FOR_CHECKPOINTS = 0.1


@dataclass(frozen=True)
class Config:
    env_id: str
    options: dict[str, Any]
    agent: str
    settings: dict[str, Any]
    seed: int
    minutes: float | None
    steps: int | None
    env_options: dict[str, Any] = field(default_factory=dict)
    """The options that shape training but not the game, such as `illegal_reward` and `obs_type`."""
    init: str | None = None
    """The name of the agent that the run started from. The run's folder has a copy of its weights."""

    def __post_init__(self) -> None:
        checks.whole_number("seed", self.seed, 0, 2**32 - 1)
        for name in self.env_options:
            checks.one_of("each of env_options", name, ENV_OPTIONS)
        if (self.minutes is None) == (self.steps is None):
            raise ValueError("give either minutes or steps, not both")
        if self.steps is not None:
            checks.whole_number("steps", self.steps, 1)
        elif checks.finite_number("minutes", self.minutes) <= 0:
            raise ValueError(f"minutes must be above 0, not {self.minutes}")

    @property
    def observation(self) -> dict[str, Any]:
        return {name: value for name, value in self.env_options.items() if name in OBSERVATION_OPTIONS}

    @property
    def obs_type(self) -> str:
        return self.env_options.get("obs_type", "cells")

    def make_game(self) -> Game:
        """Make the run's game. A config may be a stranger's, so it cannot choose what is imported."""
        return from_saved(self.env_id, self.options)

    def share_done(self, steps: int, seconds: float) -> float:
        return min(steps / self.steps if self.steps else seconds / 60 / (self.minutes or 0), 1.0)


class Progress(NamedTuple):
    steps: int = 0
    seconds: float = 0.0
    mean_score: float = float("nan")
    """The mean score of the latest training episodes."""


@contextmanager
def _held(folder: Path) -> Iterator[None]:
    """Lock a folder for this process alone. The system releases the lock if the process dies."""
    try:
        lock = FileLock(folder / _LOCK_FILE).acquire(timeout=0)
    except Timeout:
        raise ValueError(f"another process is training in {folder}: stop it first") from None
    with lock:
        for path in filter(is_part_file, [*folder.iterdir()]):
            path.unlink()
        yield


def _is_leftover(path: Path) -> bool:
    """Return whether a file was left by a run that could not begin."""
    return (
        path.name == _LOCK_FILE
        or is_part_file(path)
        or (path.name == CONFIG_FILE and not path.stat().st_size)
    )


def refuse_if_used(folder: Path) -> None:
    if folder.exists() and not all(map(_is_leftover, folder.iterdir())):
        raise ValueError(f"{folder} is not empty: choose another folder, or resume its run")


def seed_folder(folder: Path, seed: int) -> Path:
    return folder / f"seed-{seed}"


def runs_in(folder: Path) -> list[Path]:
    """List the runs that `train` made in a folder for several seeds, or else the folder itself."""
    runs = [path.parent for path in folder.glob(f"seed-*/{CONFIG_FILE}")]
    runs.sort(key=lambda run: (len(run.name), run.name))
    return runs if runs and not (folder / CONFIG_FILE).exists() else [folder]


def new_folder(config: Config) -> Path:
    """Make the next free folder under `runs`."""
    Path("runs").mkdir(exist_ok=True)
    number = 0
    while True:
        number += 1
        with suppress(FileExistsError):
            (folder := Path("runs", f"{short_name(config.env_id)}-{config.agent}-{number}")).mkdir()
            return folder


def weights_in_place_of(path: Path) -> Path:
    """Return the weights beside a run's checkpoint, which loading would unpickle, or else the same path."""
    if path.name.lower() != "checkpoint.zip" or not path.is_file():
        return path
    if (weights := path.with_name(WEIGHTS_FILE)).is_file():
        return weights
    config = path.with_name(CONFIG_FILE)
    if config.is_file() and b'"format_version"' in config.read_bytes():
        raise ValueError(
            f"{path} is a run's checkpoint with no {WEIGHTS_FILE} beside it, and loading it could run any "
            "code: if you trust the file, load it with stable-baselines3 and pass the model"
        )
    return path


def _stand_in(path: Path) -> Path:
    return path.with_stem(f"{path.stem}.new")


class Run:
    def __init__(self, folder: Path, config: Config, history: list[Progress]) -> None:
        self.folder, self.config, self.history = folder, config, history
        self.weights, self._saved_config = folder / WEIGHTS_FILE, config
        self._next_checkpoint, self._wants_snapshot = time.monotonic() + _FIRST_CHECKPOINT_SECONDS, False

    @classmethod
    def create(cls, folder: Path, config: Config, initial: Weights | None = None) -> Self:
        """Create a run that has not trained yet, in a folder that must be empty."""
        refuse_if_used(folder)  # Before the lock leaves its file there.
        folder.mkdir(parents=True, exist_ok=True)
        with _held(folder):
            refuse_if_used(folder)
            (run := cls(folder, config, []))._save_config()
            if initial:
                write_weights(folder / _INITIAL_FILE, initial)
        return run

    @classmethod
    @contextmanager
    def resume(cls, folder: Path) -> Iterator[Self]:
        cls.open(folder)  # Before the lock leaves its file there.
        with _held(folder):
            yield cls.open(folder)

    @classmethod
    def open(cls, folder: Path) -> Self:
        """Open a run to read it."""
        path = folder / CONFIG_FILE
        if not path.is_file():
            raise ValueError(f"{folder} is not a run's folder: it has no {path.name}")
        try:
            config, history = Config(**migrated(json.loads(path.read_bytes()))), []
            for path in filter(Path.exists, (folder / _PROGRESS_FILE, _stand_in(folder / _PROGRESS_FILE))):
                rows = csv.DictReader(path.read_text("utf-8-sig").splitlines())
                history = [
                    Progress(int(r["steps"]), float(r["seconds"]), float(r["mean_score"])) for r in rows
                ]
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise ValueError(f"{path} cannot be read: {error}") from error
        return cls(folder, config, history)

    def summary(self) -> dict[str, Any]:
        """Say how the run was trained, for a result to state."""
        config, last = self.config, self.history[-1] if self.history else Progress()
        done = {"seed": config.seed, "steps": last.steps, "minutes": round(last.seconds / 60, 2)}
        budget = {"steps": config.steps} if config.steps else {"minutes": config.minutes}
        budget |= {"init": config.init} if config.init else {}
        return {"agent": config.agent, **done, "settings": config.settings | config.env_options | budget}

    def checkpoint(self, name: str) -> Path | None:
        """Return the file to resume from, or None for a run that has saved nothing yet."""
        if (path := self.folder / name).exists():
            return path
        if trained := sorted({*self.folder.glob("*.safetensors")} - {self.folder / _INITIAL_FILE}):
            raise ValueError(
                f"{self.folder} has no {name} to resume from, and starting again would replace its "
                f"{trained[0].name}: put the checkpoint back, or train in another folder"
            )
        return None

    def initial_weights(self) -> Weights | None:
        """Return the weights that the run starts from, or None if it starts untrained."""
        return read_weights(self.folder / _INITIAL_FILE, self.config.env_id) if self.config.init else None

    def rewind(self, steps: int) -> None:
        """Forget the progress that was noted after a checkpoint, and refuse a new budget that is spent."""
        self.history[:] = [row for row in self.history if row.steps <= steps]
        seconds = self.history[-1].seconds if self.history else 0.0
        if self.config != self._saved_config and self.config.share_done(steps, seconds) == 1:
            done = f"{steps:,} steps" if self.config.steps else f"{seconds / 60:.3g} minutes"
            raise ValueError(
                f"{self.folder} has already trained for {done}, and a budget is for the whole run: give a "
                "larger one, or none to keep the run's own"
            )

    @property
    def checkpoint_is_due(self) -> bool:
        return self._wants_snapshot or time.monotonic() > self._next_checkpoint

    def ask_for_snapshot(self) -> None:
        """Make a checkpoint due at once, and keep a copy of its weights."""
        self._wants_snapshot = True

    def snapshots(self) -> dict[int, Path]:
        """Return the weights that have been kept, by their steps of training, in order."""
        paths = (self.folder / _SNAPSHOTS_FOLDER).glob("*.safetensors")
        return dict(sorted((int(path.stem), path) for path in paths if path.stem.isdecimal()))

    @contextmanager
    def saving(self) -> Iterator[None]:
        """Time the writing of a checkpoint and weights, so that slow checkpoints come less often."""
        began = time.monotonic()
        yield
        if self._wants_snapshot:
            self._wants_snapshot, steps = False, self.history[-1].steps if self.history else 0
            with replacing(self.folder / _SNAPSHOTS_FOLDER / f"{steps}.safetensors") as partial:
                shutil.copyfile(self.weights, partial)
        self._save_config()
        self.save_report(_PROGRESS_FILE, self._write_history)
        took = time.monotonic() - began
        self._next_checkpoint = began + max(_SECONDS_BETWEEN_CHECKPOINTS, took / _MOST_SHARE_FOR_CHECKPOINTS)

    def _save_config(self) -> None:
        saved = {name: value for name, value in asdict(self.config).items() if value or name != "init"}
        text = json.dumps({"format_version": FORMAT_VERSION, **saved}, indent=2) + "\n"
        if not (path := self.folder / CONFIG_FILE).exists() or path.read_text() != text:
            with replacing(path) as partial:
                partial.write_text(text)

    def _write_history(self, path: Path) -> None:
        with replacing(path) as partial, partial.open("w", newline="") as file:
            csv.writer(file).writerows([Progress._fields, *self.history])

    def save_report(self, name: str, write: Callable[[Path], Any]) -> None:
        """Write a file that people look at. Windows does not let it be replaced while it is open."""
        path = self.folder / name
        try:
            write(path)
            _stand_in(path).unlink(missing_ok=True)
        except PermissionError:
            if not _stand_in(path).exists():
                print(
                    f"swipegym: {path} is in use, so its news is in {_stand_in(path).name}", file=sys.stderr
                )
            with suppress(PermissionError):
                write(_stand_in(path))

    def save_json(self, name: str, content: Mapping[str, Any]) -> None:
        def write(path: Path) -> None:
            with replacing(path) as partial:
                partial.write_text(json.dumps(content, indent=2) + "\n")

        self.save_report(name, write)

    def draw_curve(self) -> None:
        from matplotlib.figure import Figure

        def write(path: Path) -> None:
            with replacing(path) as partial:
                figure.savefig(partial)

        figure = Figure((7, 4), dpi=130, layout="constrained")
        plot_curve(figure.subplots(), self.history, f"{self.config.agent} on {self.config.env_id}")
        self.save_report("learning_curve.png", write)


def plot_curve(axes: Any, history: list[Progress], title: str) -> None:
    axes.plot(
        [row.steps / 1e6 for row in history],
        [row.mean_score for row in history],
        color="#f65e3b",
        linewidth=2,
    )
    axes.set(xlabel="steps (millions)", ylabel="mean score of training episodes", xlim=0, ylim=0)
    axes.set_title(title, loc="left")
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
