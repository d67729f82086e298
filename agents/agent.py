"""What all agents share: stable-baselines3's `predict`, on any type of observation."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..envs import checks
from ..envs.adapters.observations import Observer, make_observer, obs_types
from ..envs.batch import Batch
from ..envs.game import Game
from .profiles import profile_of


class Turn(NamedTuple):
    """What an agent acts on, with a row for each game."""

    seen: np.ndarray
    """As `obs_type="cells"` gives it."""
    masks: np.ndarray
    keys: np.ndarray
    memory: np.ndarray
    """Zeros as a game begins. The agent updates it in place."""
    states: Any = None
    """Where the caller has them. They are only for making other types of observation."""
    shown: Any = None
    """Observations of the agent's own type, where the caller has those."""
    deterministic: bool = True

    def of(self, rows: Any) -> "Turn":
        columns: Any = (None if column is None else column[rows] for column in self[:-1])
        return Turn._make([*columns, self.deterministic])


class Agent:
    """An agent is given observations alone, so it cannot see an env's coming random draws."""

    exact = True
    """Whether a row's action is the same, to the last bit of every sum, in a batch of any size."""
    memory_size = 0
    """How many numbers it keeps for each game, from one move to the next."""
    uses_keys = True
    in_lockstep = False
    """Whether all its games must begin together, since it cannot be asked about only some of them."""

    def __init__(self, game: Game) -> None:
        self.game, self.profile = game, profile_of(game)
        self.rng = np.random.default_rng()
        observers = [make_observer(game, obs_type) for obs_type in obs_types(game)]
        self._observers = {observer.space().shape or (): observer for observer in observers}
        self.observer = observers[0]
        """That of the observations which it plays from."""
        self._scratch: Batch | None = None

    def __getstate__(self) -> dict[str, Any]:
        """What is compiled or large is left out, and made again when it is needed."""
        lazy = [name for name in vars(self) if isinstance(getattr(type(self), name, None), cached_property)]
        return {name: value for name, value in vars(self).items() if name not in lazy}

    def seed(self, seed: int) -> None:
        self.rng = np.random.default_rng(seed)

    def new_keys(self, rows: int) -> np.ndarray:
        return self.rng.integers(2**64, size=rows, dtype=np.uint64)

    def choose(self, seen: np.ndarray, masks: np.ndarray, keys: np.ndarray) -> np.ndarray:
        """An action for each row of `obs_type="cells"` observations and boolean masks.

        `keys` has a random `uint64` for each row, which is all the randomness that an agent may use.
        So a game goes the same way whichever others are played beside it.
        """
        raise NotImplementedError

    def search_limits(self) -> dict[str, Any]:
        """The `depth` and `seconds` of an agent that searches, for a result to state."""
        return {}

    def new_memory(self, rows: int) -> np.ndarray:
        return np.zeros((rows, self.memory_size), np.float32)

    def act(self, turn: Turn) -> np.ndarray:
        """`choose`, for an agent that needs more of the turn."""
        return self.choose(turn.seen, turn.masks, turn.keys)

    def _as_batch(self, observation: Any) -> tuple[np.ndarray, Observer, bool]:
        """With the observer whose shape it has, and whether it was a single one."""
        observation = np.asarray(observation)
        single = observation.shape in self._observers
        batch = observation[None] if single else observation
        if batch.shape[1:] not in self._observers:
            shapes = " or ".join(map(str, self._observers))
            raise ValueError(f"an observation of this game has shape {shapes}, not {observation.shape}")
        return batch, self._observers[batch.shape[1:]], single

    def _decode(self, batch: np.ndarray, observer: Observer) -> np.ndarray:
        checks.within("the observation", seen := observer.decode(batch), 0, self.game.value_counts - 1)
        return seen

    def predict(
        self,
        observation: Any,
        state: Any = None,
        episode_start: Any = None,
        deterministic: bool = True,
        action_masks: Any = None,
    ) -> tuple[np.ndarray, np.ndarray | None]:
        """For one observation or a batch. Without masks, the legal moves are worked out from the rules.

        A recurrent agent also returns its state, to be passed in again with the next observation.
        """
        if isinstance(observation, Mapping):  # PettingZoo's.
            action_masks = observation.get("action_mask", action_masks)
            observation = observation["observation"]
        batch, observer, single = self._as_batch(observation)
        if observer.options["obs_type"] == "pixels":
            if action_masks is None and not self.game.continuous:
                raise ValueError("with pictures, predict needs action_masks")
            seen = np.zeros((len(batch), len(self.game.value_counts)), int)
        else:
            seen = self._decode(batch, observer)
        shape = (len(seen), len(self.game.action_names))
        if self.game.continuous:
            action_masks = np.ones(shape)
        elif action_masks is None:
            action_masks = self.imagine(seen).states["legal"]
        elif np.size(action_masks) != shape[0] * shape[1]:
            raise ValueError(f"action_masks must have shape {shape[single:]}, not {np.shape(action_masks)}")
        masks, memory = np.reshape(action_masks, shape).astype(bool), self.new_memory(len(seen))
        if state is not None and self.memory_size:
            memory[:] = np.where(
                np.reshape(episode_start if episode_start is not None else False, (-1, 1)), 0, state
            )
        shown = batch if observer is self.observer else None
        actions = self.act(Turn(seen, masks, self.new_keys(len(seen)), memory, None, shown, deterministic))
        return actions[0] if single else actions, memory if self.memory_size else None

    def imagine(self, seen: np.ndarray, keys: np.ndarray | None = None, game: Game | None = None) -> Batch:
        """Games of the twin, or of `game`, that look like these observations, with streams from `keys`."""
        game = game or self.profile.twin
        if self._scratch is None or self._scratch.num_envs != len(seen) or self._scratch.game is not game:
            self._scratch = Batch(game, len(seen), when_over="wait")
        self._scratch.imagine(seen, self.new_keys(len(seen)) if keys is None else keys)
        return self._scratch


class ObservingAgent(Agent):
    """One that plays from any `obs_type`. The first number of its memory may be its observer's."""

    def __init__(self, game: Game, observation: Mapping[str, Any], memory_size: int = 0) -> None:
        super().__init__(game)
        self.observer = make_observer(game, **observation)
        if not self.observer.is_text:
            self._observers[self.observer.space().shape or ()] = self.observer
        self._notes = int(self.observer.keeps_notes)
        self.memory_size = self._notes + memory_size

    def observe(self, turn: Turn) -> Any:
        if turn.shown is not None:
            return turn.shown
        if turn.states is None and self.observer.needs_states:
            (look_alike := Batch(self.game, len(turn.seen))).imagine(turn.seen, turn.keys)
            turn = turn._replace(states=look_alike.states)
        notes = turn.memory[:, 0] if self._notes else np.empty(0)
        return self.observer.encode_games(turn.seen, turn.states, notes)
