"""A training run's folder: its config, its progress and its learning curve."""

import csv
import itertools
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Self

from ..envs import checks
from ..envs.files import replacing
from ..envs.registry import short_name
from .loading import WEIGHTS_FILE

FORMAT_VERSION = 1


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
    """Those that shape training but not the game, such as `illegal_reward`."""

    def __post_init__(self) -> None:
        checks.whole_number("seed", self.seed, 0, 2**32 - 1)
        if (self.minutes is None) == (self.steps is None):
            raise ValueError("give either minutes or steps, not both")
        if self.steps is not None:
            checks.whole_number("steps", self.steps, 1)
        elif checks.finite_number("minutes", self.minutes) <= 0:
            raise ValueError(f"minutes must be above 0, not {self.minutes}")

    def share_done(self, steps: int, seconds: float) -> float:
        return min(steps / self.steps if self.steps else seconds / 60 / (self.minutes or 0), 1.0)


class Progress(NamedTuple):
    steps: int = 0
    seconds: float = 0.0
    mean_score: float = float("nan")
    """Of the latest training games."""


class Run:
    def __init__(self, folder: Path, config: Config, history: list[Progress]) -> None:
        self.folder, self.config, self.history = folder, config, history
        self.weights = folder / WEIGHTS_FILE

    @classmethod
    def create(cls, folder: Path | None, config: Config) -> Self:
        """In `folder`, which must hold nothing, or in the next free folder under `runs`."""
        if folder is None:
            names = (
                Path("runs", f"{short_name(config.env_id)}-{config.agent}-{n}") for n in itertools.count(1)
            )
            folder = next(name for name in names if not name.exists())
        if folder.exists() and any(folder.iterdir()):
            raise ValueError(
                f"{folder} is not empty: choose another folder, or go on with its run by --resume"
            )
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / "config.json").open("x") as file:
            json.dump({"format_version": FORMAT_VERSION, **asdict(config)}, file, indent=2)
        return cls(folder, config, [])

    @classmethod
    def open(cls, folder: Path) -> Self:
        path = folder / "config.json"
        if not path.is_file():
            raise ValueError(f"{folder} is not a run's folder: it has no {path.name}")
        try:
            saved = json.loads(path.read_bytes())
            checks.one_of("format_version", saved.pop("format_version"), [FORMAT_VERSION])
            config, history = Config(**saved), []
            if (path := folder / "progress.csv").exists():
                rows = csv.DictReader(path.read_text().splitlines())
                history = [
                    Progress(int(r["steps"]), float(r["seconds"]), float(r["mean_score"])) for r in rows
                ]
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise ValueError(f"{path} cannot be read: {error}") from error
        return cls(folder, config, history)

    def save_config(self, config: Config) -> None:
        self.config = config
        self.save_json("config.json", {"format_version": FORMAT_VERSION, **asdict(config)})

    def save_json(self, name: str, content: dict[str, Any]) -> None:
        with replacing(self.folder / name) as partial:
            partial.write_text(json.dumps(content, indent=2) + "\n")

    def save_history(self) -> None:
        with replacing(self.folder / "progress.csv") as partial, partial.open("w", newline="") as file:
            csv.writer(file).writerows([Progress._fields, *self.history])

    def draw_curve(self) -> None:
        from matplotlib.figure import Figure

        figure = Figure((7, 4), dpi=130, layout="constrained")
        plot_curve(figure.subplots(), self.history, f"{self.config.agent} on {self.config.env_id}")
        with replacing(self.folder / "learning_curve.png") as partial:
            figure.savefig(partial)


def plot_curve(axes: Any, history: list[Progress], title: str) -> None:
    axes.plot(
        [row.steps / 1e6 for row in history],
        [row.mean_score for row in history],
        color="#f65e3b",
        linewidth=2,
    )
    axes.set(xlabel="steps (millions)", ylabel="mean score of training games", xlim=0, ylim=0)
    axes.set_title(title, loc="left")
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
