"""The interface of every agent: `Agent.act` takes a `Turn`, and returns an action for each of its rows."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..envs import checks
from ..envs.adapters.observations import Observer, make_observer, obs_types
from ..envs.adapters.text import TextObserver
from ..envs.game import Game
from ..envs.planning.simulator import Simulator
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
    largest_batch = 2**20
    """The most episodes that `evaluate` plays at once, whatever it is asked."""
    values_are: str | None = None
    """What `action_values` gives, such as `"points"`, `"risk"` or `"probabilities"`, or None for nothing."""

    def __init__(self, game: Game, **observation: Any) -> None:
        self.game, self.profile = game, profile_of(game)
        self.observer = make_observer(game, **observation)
        self.rng = np.random.default_rng()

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

    def rank(self, turn: Turn) -> np.ndarray:
        """Value each action in a batch, for `action_values`. An agent that implements this sets `values_are`.

        Args:
            turn: The observations, masks and random keys.

        Returns:
            A value for each row and action, where higher is better. Those of illegal actions are ignored.
        """
        raise NotImplementedError

    def action_values(
        self, observation: ArrayLike | Mapping[str, ArrayLike], action_masks: ArrayLike | None = None
    ) -> np.ndarray:
        """Value every action, as the agent does before it chooses. `values_are` says what the values mean.

        Args:
            observation: One observation or a batch, as for `predict`.
            action_masks: The legal actions, as for `predict`.

        Returns:
            The values, with the actions on the last axis. Higher is better, and an illegal action has minus
            infinity.

        Raises:
            ValueError: The agent ranks no moves, or the game's action is continuous.
        """
        self.require_values("there are no action values")
        turn, single = self._turn_for(observation, action_masks)
        values = np.where(turn.masks.copy(), self.rank(turn), -np.inf)
        return values[0] if single else values

    def require_values(self, fault: str) -> None:
        """Raise `ValueError` if the agent has no action values.

        Args:
            fault: How the error's message begins.
        """
        if self.game.continuous:
            raise ValueError(f"{fault}, since the action is continuous")
        if not self.values_are:
            raise ValueError(f"{fault}, since the agent does not rank its moves")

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
        turn, single = self._turn_for(observation, action_masks)
        if state is not None and self.recurrent_size:
            starts = np.reshape(False if episode_start is None else episode_start, (-1, 1))
            turn.recurrent_state[:] = np.where(starts, 0, state)
        actions = read_answer(self, self.act(turn._replace(deterministic=deterministic)), len(turn.masks))
        return actions[0] if single else actions, turn.recurrent_state if self.recurrent_size else None

    def _turn_for(self, observation: Any, action_masks: Any) -> tuple[Turn, bool]:
        """Make a turn from a user's observations, and say whether they were a single observation."""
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
        if cells is not None and observer is not self.observer:
            states = self._own_rules.open_observations(cells, keys) if self.observer.needs_states else None
            obs = observe(self, cells, states, np.zeros(len(obs)))
        masks = np.reshape(action_masks, shape).astype(bool)
        return Turn(obs, masks, keys, np.arange(len(masks)), recurrent_state), single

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
        masks = self.roots(self._as_cells(obs, observer))["legal"] != 0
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

    @property
    def planned(self) -> Game:
        """The game whose rules the agent plans with. By default, it is the profile's `twin`."""
        return self.profile.twin

    @cached_property
    def planner(self) -> Simulator:
        """A simulator of the `planned` game."""
        return Simulator(self.planned)

    def roots(self, obs: np.ndarray, keys: np.ndarray | None = None) -> np.ndarray:
        """Make positions to plan in, whose random draws have nothing to do with any env's.

        Args:
            obs: A batch of `"cells"` observations.
            keys: The seed of each position's random draws. By default they come from `rng`.

        Returns:
            The positions, as the records that compiled rules take.
        """
        return self.planner.open_observations(obs, self.new_keys(len(obs)) if keys is None else keys)

    @cached_property
    def _own_rules(self) -> Simulator:
        return Simulator(self.game)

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
