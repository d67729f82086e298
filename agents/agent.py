"""The interface of every agent: `Agent.act` takes a `Turn`, and returns an action for each of its rows."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..envs import checks
from ..envs.adapters.observations import Observer, make_observer, obs_types
from ..envs.adapters.text import TextObserver
from ..envs.batch import Batch
from ..envs.game import Game
from ..envs.state.actions import action_array, action_error
from ..envs.state.describer import describer_of
from .profiles import profile_of


class Turn(NamedTuple):
    """What an agent is given to choose its moves, with a row for each episode in which it is to move.

    Attributes:
        obs: The observations, of the agent's own `obs_type`.
        masks: The boolean masks of legal actions.
        keys: A random `uint64` for each row. An agent that takes all its randomness from the keys plays
            an episode in the same way whichever others are in the batch.
        envs: Each row's index in the caller's whole batch.
        recurrent_state: `Agent.recurrent_size` numbers for each row, which are zero as an episode begins.
            The agent updates them in place.
        deterministic: Whether a policy plays its likeliest action, or samples one.
    """

    obs: Any
    masks: np.ndarray
    keys: np.ndarray
    envs: np.ndarray
    recurrent_state: np.ndarray
    deterministic: bool = True


class Agent:
    """The base class of agents. A subclass implements `act`.

    An agent is given observations and masks, and never an env's state, so it cannot see the coming draws.

    Args:
        game: The game to play, with its options.
        **observation: `obs_type` and the options that go with it. The default is `"cells"`.
    """

    recurrent_size = 0
    """How many numbers the agent keeps for each episode, from one move to the next."""
    batch_size = 1000
    """The most episodes that `evaluate` plays at once by default."""

    def __init__(self, game: Game, **observation: Any) -> None:
        self.game, self.profile = game, profile_of(game)
        self.observer = make_observer(game, **observation)
        self.rng = np.random.default_rng()
        self._scratch: Batch | None = None

    def __getstate__(self) -> dict[str, Any]:
        """Leave out what is compiled or large. It is made again when it is needed."""
        lazy = [name for name in vars(self) if isinstance(getattr(type(self), name, None), cached_property)]
        return {name: value for name, value in vars(self).items() if name not in lazy}

    def act(self, turn: Turn) -> Any:
        """Choose a move in each episode of a batch.

        Args:
            turn: The observations, masks and random keys.

        Returns:
            An action for each row. With `obs_type="text"`, an action is a reply.
        """
        raise NotImplementedError

    def search_limits(self) -> dict[str, Any]:
        """Return the `depth` and `seconds` of an agent that searches, for its results to state."""
        return {}

    def seed(self, seed: int) -> None:
        """Seed the random choices of `predict`.

        Args:
            seed: Any whole number from 0.
        """
        self.rng = np.random.default_rng(seed)

    def predict(
        self,
        observation: ArrayLike | Mapping[str, ArrayLike],
        state: np.ndarray | None = None,
        episode_start: ArrayLike | None = None,
        deterministic: bool = True,
        action_masks: ArrayLike | None = None,
    ) -> tuple[np.ndarray, np.ndarray | None]:
        """Choose moves through stable-baselines3's interface.

        Args:
            observation: One observation or a batch, of any array `obs_type`, or PettingZoo's dict.
            state: What the previous call returned, for a recurrent agent.
            episode_start: For each row, whether its episode has just begun.
            deterministic: Whether a policy plays its likeliest action, or samples one.
            action_masks: The legal actions. By default they are worked out from the rules, which cannot be
                done for pixels.

        Returns:
            The action or actions, and a recurrent agent's state or else `None`.
        """
        if isinstance(observation, Mapping):
            action_masks = observation.get("action_mask", action_masks)
            observation = observation["observation"]
        obs, observer, single = self._as_batch(observation)
        shape, keys = (len(obs), len(self.game.action_names)), self.new_keys(len(obs))
        cells = None if observer.options["obs_type"] == "pixels" else self._as_cells(obs, observer)
        if self.game.continuous:
            action_masks = np.ones(shape)
        elif action_masks is None:
            action_masks = self.action_masks(obs)
        elif np.size(action_masks) != shape[0] * shape[1]:
            raise ValueError(f"action_masks must have shape {shape[single:]}, not {np.shape(action_masks)}")
        recurrent_state = np.zeros((len(obs), self.recurrent_size), np.float32)
        if state is not None and self.recurrent_size:
            starts = np.reshape(False if episode_start is None else episode_start, (-1, 1))
            recurrent_state[:] = np.where(starts, 0, state)
        if cells is not None and observer is not self.observer:
            states = (
                self.from_observations(cells, keys, self.game).states if self.observer.needs_states else None
            )
            obs = observe(self, cells, states, np.zeros(len(obs)))
        masks = np.reshape(action_masks, shape).astype(bool)
        answer = self.act(Turn(obs, masks, keys, np.arange(len(masks)), recurrent_state, deterministic))
        actions = read_answer(self, answer, len(masks))
        return actions[0] if single else actions, recurrent_state if self.recurrent_size else None

    def action_masks(self, observation: ArrayLike) -> np.ndarray:
        """Work out the legal actions from the game's rules.

        Args:
            observation: One observation or a batch, of any array `obs_type` but pixels.

        Returns:
            A boolean mask, or a batch of them.
        """
        obs, observer, single = self._as_batch(observation)
        if observer.options["obs_type"] == "pixels":
            raise ValueError("with pictures, predict needs action_masks")
        masks = self.from_observations(self._as_cells(obs, observer)).states["legal"] != 0
        return masks[0] if single else masks

    def show_themes(self, themes: Iterable[int] | None) -> None:
        """Give an agent that plays from pixels other themes than those that it was trained on.

        Args:
            themes: The themes' numbers, or `None` to change nothing.
        """
        if themes is not None and self.observer.options["obs_type"] == "pixels":
            self.observer = make_observer(self.game, **{**self.observer.options, "themes": themes})

    def new_keys(self, rows: int) -> np.ndarray:
        """Draw random keys for a `Turn` from the agent's own generator, which `seed` sets.

        Args:
            rows: How many keys to draw.

        Returns:
            An array of `uint64`.
        """
        return self.rng.integers(2**64, size=rows, dtype=np.uint64)

    def from_observations(
        self, cells: np.ndarray, keys: np.ndarray | None = None, game: Game | None = None
    ) -> Batch:
        """Make positions to plan in, whose random draws have nothing to do with any env's.

        Args:
            cells: A batch of `"cells"` observations.
            keys: The seed of each position's random draws. By default they come from `rng`.
            game: The game to make them in. By default it is the profile's `twin`.

        Returns:
            A batch with those positions, which the next call reuses.
        """
        game = game or self.profile.twin
        if self._scratch is None or self._scratch.num_envs != len(cells) or self._scratch.game is not game:
            self._scratch = Batch(game, len(cells), when_over="wait")
        self._scratch.from_observations(cells, self.new_keys(len(cells)) if keys is None else keys)
        return self._scratch

    @cached_property
    def _observers_by_shape(self) -> dict[tuple[int, ...], Observer]:
        observers = [make_observer(self.game, obs_type) for obs_type in obs_types(self.game)]
        if self.observer.game is self.game and not self.observer.is_text:
            observers.append(self.observer)
        return {observer.space().shape or (): observer for observer in observers}

    def _as_batch(self, observation: ArrayLike) -> tuple[np.ndarray, Observer, bool]:
        """Return a batch, the observer whose shape it has, and whether it was a single observation."""
        given, observers = np.asarray(observation), self._observers_by_shape
        obs = given[None] if (single := given.shape in observers) else given
        if obs.shape[1:] not in observers:
            shapes = " or ".join(map(str, observers))
            raise ValueError(f"an observation of this game has shape {shapes}, not {given.shape}")
        return obs, observers[obs.shape[1:]], single

    def _as_cells(self, obs: np.ndarray, observer: Observer) -> np.ndarray:
        checks.within("the observation", cells := observer.decode(obs), 0, self.game.value_counts - 1)
        return cells


def observe(agent: Agent, cells: np.ndarray, states: Any, notes: np.ndarray) -> Any:
    """Build an agent's own type of observation. A one-player agent in a match is shown its own board."""
    observer, match = agent.observer, agent.game
    if observer.game.players < match.players:
        if observer.needs_states:
            states = states["boards"][np.arange(len(cells)), cells[:, -1] % states["boards"].shape[1]]
        cells = cells[:, : len(observer.game.value_counts)].astype(describer_of(observer.game).obs_dtype)
    obs = observer.encode_episodes(cells, states, notes)
    return [*obs] if observer.is_text else obs


def read_answer(agent: Agent, answer: Any, count: int) -> np.ndarray:
    """Check what an agent returned for a batch, and turn it into an array of actions."""
    game, observer = agent.game, agent.observer
    try:
        if isinstance(observer, TextObserver):
            return observer.read_replies(answer, count)
        actions = action_array(game, answer.cpu() if hasattr(answer, "cpu") else answer, count)
        if game.continuous:
            return actions[:, None].astype(np.float32)
        if actions.view(np.uint64).max() >= len(game.action_names):
            raise action_error(game, actions[actions.view(np.uint64).argmax()].item())
    except ValueError as error:
        message = f"the agent was given a batch of {count:,}, and its answer is wrong: {error}"
        raise ValueError(message) from None
    return actions
