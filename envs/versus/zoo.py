"""The PettingZoo environments for two-player games."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from numpy.typing import ArrayLike
from pettingzoo import AECEnv, ParallelEnv
from pettingzoo.utils.conversions import parallel_to_aec_wrapper

from .. import checks
from ..adapters.base import OneGameEnv
from ..adapters.text import reply_info
from ..batch import Step
from ..game import Game
from ..state.actions import check_action
from ..state.starts import start_keys
from .match import NO_WINNER, WINNERS

Observation = dict[str, np.ndarray]
Infos = dict[str, dict[str, Any]]


class _MatchEnv(OneGameEnv):
    """The parts that the AEC env and the Parallel env share. The match's state is a `Batch` of size one."""

    def __init__(self, rules: str | type[Game], **options: Any) -> None:
        self._set_up(rules, {"when_over": "refuse", "copy": False}, **options)
        self.metadata |= {"name": self.game.title, "is_parallelizable": False}
        self.possible_agents, self.agents = list(self.game.seats), []
        self.state_space = self._observer.space()
        self._no_actions = np.zeros(len(self.game.action_names), np.int8)
        self.action_spaces = {agent: self._observer.action_space() for agent in self.possible_agents}
        self.observation_spaces = {
            agent: self._observer.space()
            if self._is_text
            else spaces.Dict(observation=self._observer.space(), **self._mask_space())
            for agent in self.possible_agents
        }

    def _mask_space(self) -> dict[str, Any]:
        """A Box cannot be sampled with a mask, so a game with continuous actions has no action mask."""
        return {} if self.game.continuous else {"action_mask": spaces.MultiBinary(len(self._no_actions))}

    def observation_space(self, agent: str) -> spaces.Space:
        """Look up an agent's observation space.

        Args:
            agent: One of `possible_agents`.

        Returns:
            A `Dict` space with "observation" and, unless the actions are continuous, "action_mask". A prompt
            lists its legal moves, so with text the space is the observer's own.
        """
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space:
        """Look up an agent's action space.

        Args:
            agent: One of `possible_agents`.

        Returns:
            A `Discrete` space, a `Box` if the actions are continuous, or a `Text` space of replies.
        """
        return self.action_spaces[agent]

    def _start(self, seed: int | None, options: Mapping[str, Any] | None) -> Step:
        """Reset the batch. Unknown keys of `options` are ignored, because PettingZoo's tests pass some."""
        seed = None if seed is None else checks.whole_number("seed", seed, 0)
        start = {name: value for name, value in (options or {}).items() if name in start_keys(self.game)}
        if isinstance(observation := start.get("observation"), Mapping):
            start["observation"] = observation["observation"]
        return self.batch.reset(seed, self._with_mover(self._observer.as_cells(start)))

    def _with_mover(self, start: dict[str, Any]) -> dict[str, Any]:
        """Choose who moves first from a given observation. By default, the seat that it belongs to does."""
        return start

    def _begin(self, step: Step) -> None:
        self.agents = self.possible_agents[:]
        self._payoff = self.game.payoffs(self.batch.states).item()
        self._replies = [reply_info()] * 2 if self._is_text else []
        self._settle(step)

    def _action_of(self, seat: int, given: Any) -> Any:
        """Check an action, or read a reply and note what became of it."""
        if not self._is_text:
            return check_action(self.game, given)
        actions = self._observer.read_replies([given], 1)
        self._replies[seat] = reply_info(actions.item(), self.batch.states["legal"][0])
        return actions

    def _play(self, action: Any) -> Step:
        return self.batch.step(action) if self._is_text else self.batch.step_one(action)

    def _settle(self, step: Step) -> None:
        """Work out the rewards, endings and infos that follow from a step."""
        first, second = self.possible_agents
        states, self._step = self.batch.states, step
        scores = states["scores"].tolist()[0]
        terminated, truncated = step.terminated.item(), step.truncated.item()
        self._over = terminated or truncated
        payoff = self.game.payoffs(states).item() if self._over else states["payoff"].item()
        reward, self._payoff = float(payoff - self._payoff), payoff
        self.rewards = {first: reward, second: 0.0 - reward}
        self.terminations = {first: terminated, second: terminated}
        self.truncations = {first: truncated, second: truncated}
        winner = WINNERS[self.game.outcomes(states).item()] if self._over else NO_WINNER
        shared = {"ending": step.endings.item(), "winner": winner}
        if self._describer.progress_name:
            shared[self._describer.progress_name] = step.progress.item()
        self.infos = {first: {"score": scores[0], **shared}, second: {"score": scores[1], **shared}}
        for agent, replies in zip(self.possible_agents, self._replies, strict=False):
            self.infos[agent] |= replies

    def _obs_of(self, seat: int) -> np.ndarray:
        """Return a seat's "cells" observation, with a leading batch axis of length one."""
        obs = self._step.obs
        return obs.copy() if obs[0, -1] == seat else self.game.opponent_obs(obs)

    def _observation(self, seat: int, may_act: bool) -> Observation:
        obs = self._observer.encode(self._obs_of(seat), self.batch.states)[0]
        if self._is_text:
            return obs
        observation = {"observation": obs}
        if not self.game.continuous:
            mask = self._step.masks[0] if may_act and not self._over else self._no_actions
            observation["action_mask"] = mask.copy()
        return observation

    def state(self) -> np.ndarray:
        """Observe the whole match, as a centralised critic would.

        Returns:
            The first seat's observation, except that its last entry is the seat that is to move.
        """
        self.batch.require_started()
        obs = self._obs_of(0)
        obs[0, -1] = self._step.obs[0, -1]
        return self._observer.encode(obs, self.batch.states)[0]

    def set_state(self, state: np.ndarray) -> None:
        """Continue the match from a copied state.

        Args:
            state: A state from `get_state`, of the same game with the same options.
        """
        self._begin(self.batch.set_state(state))

    def _require_agents(self) -> None:
        if not self.agents:
            raise ResetNeeded("there is no match in play: call reset() first")


class TurnEnv(_MatchEnv, AECEnv):
    """A PettingZoo AEC environment, in which two agents move in turn. Make one with `pettingzoo.make`.

    `help(env)` describes the game's observation, actions, reward, endings and options.

    Args:
        rules: The game's class, or its "module:Class" path. The env's id sets this argument.
        **options: The game's own options, and the shared options, such as `obs_type` and `render_mode`.
    """

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Start a new match.

        Args:
            seed: The seed of the match's random number generator. With None, the generator continues.
            options: "observation" or "board" gives the starting position. Unknown keys are ignored.
        """
        self._begin(self._start(seed, options))

    def _begin(self, step: Step) -> None:
        super()._begin(step)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self._skip_agent_selection = None
        self.agent_selection = self.agents[step.obs[0, -1]]

    def step(self, action: ArrayLike | None) -> None:
        """Play the move of `agent_selection`.

        Args:
            action: That agent's action, or None once the match is over. An illegal action forfeits, and so
                does an unreadable reply.
        """
        self._require_agents()
        if self._over:
            return self._was_dead_step(action)
        if self._is_text:
            action = self._action_of(self.agents.index(self.agent_selection), action)
        self._settle(self._play(action))
        mover, (first, second) = self.agent_selection, self.agents
        self.agent_selection = other = second if mover == first else first
        self._cumulative_rewards[mover] = self.rewards[mover]
        self._cumulative_rewards[other] += self.rewards[other]

    def observe(self, agent: str) -> Observation:
        """Observe the match from one agent's seat.

        Args:
            agent: One of `possible_agents`.

        Returns:
            The "observation" and, unless the actions are continuous, the "action_mask". The mask is all zeros
            when it is not that agent's turn.
        """
        self.batch.require_started()
        if agent not in self.possible_agents:
            checks.one_of("the agent", agent, self.possible_agents)
        return self._observation(self.possible_agents.index(agent), agent == self.agent_selection)


class SimultaneousEnv(_MatchEnv, ParallelEnv):
    """A PettingZoo Parallel environment, in which two agents act at once. Make one with `pettingzoo.make`.

    The game's rules must hide the first seat's action until the second seat has acted.

    `help(env)` describes the game's observation, actions, reward, endings and options.

    Args:
        rules: The game's class, or its "module:Class" path. The env's id sets this argument.
        **options: The game's own options, and the shared options, such as `obs_type` and `render_mode`.
    """

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Observation], Infos]:
        """Start a new match.

        Args:
            seed: The seed of the match's random number generator. With None, the generator continues.
            options: "observation" or "board" gives the starting position. Unknown keys are ignored.

        Returns:
            Each agent's observation, and each agent's `info`.
        """
        self._begin(self._start(seed, options))
        return self._observations(), self.infos

    def step(
        self, actions: Mapping[str, ArrayLike]
    ) -> tuple[dict[str, Observation], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        """Play one round.

        Args:
            actions: Both agents' actions, by agent name.

        Returns:
            The observations, rewards, terminations, truncations and infos, each by agent name.
        """
        self._require_agents()
        if not isinstance(actions, Mapping) or actions.keys() != self.action_spaces.keys():
            raise ValueError(
                f"actions must be a dict with the keys {self.agents}, not {checks.show(actions)}"
            )
        first, second = self.agents
        later = self._action_of(1, actions[second])  # Refuse it before the first seat moves.
        step = self._play(self._action_of(0, actions[first]) if self._is_text else actions[first])
        self._settle(step if step.endings.item() else self._play(later))
        if self._over:
            self.agents = []
        return self._observations(), self.rewards, self.terminations, self.truncations, self.infos

    def _with_mover(self, start: dict[str, Any]) -> dict[str, Any]:
        """A round begins with the first seat, whichever seat's observation is given."""
        obs = np.asarray(start.get("observation"))
        if obs.shape == self.game.value_counts.shape and obs.dtype.kind in "iu" and obs[-1] == 1:
            return start | {"observation": self.game.opponent_obs(obs)}
        return start

    def _observations(self) -> dict[str, Observation]:
        first, second = self.possible_agents
        return {first: self._observation(0, True), second: self._observation(1, True)}


def shots_in_turn(**options: Any) -> AECEnv:
    """Make the AEC form of a game whose players act at once.

    Args:
        **options: The arguments of `SimultaneousEnv`.

    Returns:
        The Parallel env, inside PettingZoo's wrapper that collects one action at a time.
    """
    return parallel_to_aec_wrapper(SimultaneousEnv(**options))
