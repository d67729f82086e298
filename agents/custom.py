"""Users' own agents: a function of observations and masks, or any object with `predict`."""

import inspect
from collections.abc import Callable, Mapping, Sized
from typing import Any

import numpy as np

from ..envs import checks
from ..envs.game import Game
from ..envs.system.blame import call_users_code
from .agent import Agent, Turn

_NAMES_FOR_MASKS = ("action_masks", "action_mask", "masks", "mask")
_PREDICT_KEYWORDS = ("state", "episode_start", "deterministic")
_IDS = "episode_ids"
_Parameter = inspect.Parameter
_BY_POSITION = (_Parameter.POSITIONAL_ONLY, _Parameter.POSITIONAL_OR_KEYWORD)
_BY_NAME = (_Parameter.POSITIONAL_OR_KEYWORD, _Parameter.KEYWORD_ONLY)


def _later_parameters(function: Callable[..., Any]) -> list[inspect.Parameter]:
    """List the parameters that are left once the observations have been passed."""
    try:
        parameters = [*inspect.signature(function).parameters.values()]
    except ValueError:  # A function that is written in C may have no signature.
        return [_Parameter("arguments", _Parameter.VAR_POSITIONAL)]
    if parameters and parameters[0].kind is _Parameter.VAR_POSITIONAL:
        # A torch module passes its arguments on to `forward`.
        return _later_parameters(forward) if (forward := getattr(function, "forward", None)) else parameters
    return parameters[1:]


def _plan_call(function: Callable[..., Any], is_predict: bool) -> tuple[bool, set[str]]:
    """Return whether a function takes the masks as its second argument, and which keywords to pass it."""
    parameters, offered = (
        _later_parameters(function),
        {*_NAMES_FOR_MASKS, _IDS, *_PREDICT_KEYWORDS * is_predict},
    )
    keywords = {each.name for each in parameters if each.kind in _BY_NAME} & offered
    if is_predict and any(each.kind is _Parameter.VAR_KEYWORD for each in parameters):
        keywords |= {*_PREDICT_KEYWORDS, *["action_masks"] * keywords.isdisjoint(_NAMES_FOR_MASKS)}
    by_position = False
    if (
        parameters
        and keywords.isdisjoint(_NAMES_FOR_MASKS)
        and (second := parameters[0]).name not in keywords
    ):
        is_wanted = second.default is _Parameter.empty or second.name in _NAMES_FOR_MASKS
        takes_any = second.kind is _Parameter.VAR_POSITIONAL and not is_predict
        by_position = takes_any or (second.kind in _BY_POSITION and is_wanted)
    for each in parameters[by_position:]:
        if each.kind in _BY_POSITION + _BY_NAME and each.default is each.empty and each.name not in keywords:
            raise ValueError(
                f"an agent is given observations and masks, so its {each.name!r} needs a default"
            )
    return by_position, keywords


class CustomAgent(Agent):
    """Calls a user's function, or a user's `predict` with whichever of stable-baselines3's keywords it takes.

    The moves are not masked: an illegal move counts as it does in the env.

    If `predict` takes `state` or `episode_start`, each episode keeps its row to the end of the batch, and a
    finished episode's last observation is repeated. So the user's state can have any form. A reply costs too
    much to waste, so with text such an agent plays one episode at a time. An agent that takes `episode_ids`
    can tell its episodes apart, and is given only unfinished ones.
    """

    def __init__(self, game: Game, policy: Any, observation: Mapping[str, Any]) -> None:
        self.policy: Any = policy
        self._is_predict = callable(getattr(policy, "predict", None))
        if not (self._is_predict or callable(policy)):
            raise ValueError(
                f"an agent is a name, a path, a function or anything with predict, not {checks.show(policy)}"
            )
        if own := getattr(policy, "obs_type", None):
            observation = {
                **(observation if observation.get("obs_type", own) == own else {}),
                "obs_type": own,
            }
        super().__init__(game, **observation)
        self._function = self.policy.predict if self._is_predict else policy
        self._masks_by_position, self._keywords = _plan_call(self._function, self._is_predict)
        self.keeps_rows = _IDS not in self._keywords and not self._keywords.isdisjoint(
            {"state", "episode_start"}
        )
        # It is 0 until the episode has had a move, and then 1 more than any id of the episode.
        self.recurrent_size = int(self.keeps_rows or _IDS in self._keywords)
        self._episodes_begun = 0
        if self.keeps_rows and self.observer.is_text:
            self.batch_size = self.largest_batch = 1
        self._users_state: Any = None
        self._whole_batch: Any = None

    def act(self, turn: Turn) -> Any:
        if _IDS in self._keywords:
            starts = turn.recurrent_state[:, 0] == 0
            turn.recurrent_state[starts, 0] = self._episodes_begun + 1 + np.arange(starts.sum())
            self._episodes_begun += int(starts.sum())
            ids = turn.recurrent_state[:, 0].astype(np.int64) - 1
            return self._call(turn.obs, turn.masks, starts, turn.deterministic, ids)
        if not self.keeps_rows:
            return self._call(turn.obs, turn.masks, False, turn.deterministic)
        if starts := not turn.recurrent_state.any() or self._whole_batch is None:
            self._users_state, self._whole_batch = None, turn
        whole: Any = self._whole_batch
        turn.recurrent_state[:] = 1
        rows = whole.envs.searchsorted(turn.envs)
        obs, masks = (_with_rows(*pair, rows) for pair in ((whole.obs, turn.obs), (whole.masks, turn.masks)))
        self._whole_batch = whole._replace(obs=obs, masks=masks)
        answer = self._call(_with_rows(obs, turn.obs, rows), masks.copy(), starts, turn.deterministic)
        if isinstance(answer, str) or not (isinstance(answer, Sized) and len(answer) == len(masks)):
            raise ValueError(f"the agent was given a batch of {len(masks):,}, but gave {checks.show(answer)}")
        listed: Any = answer
        return listed[rows] if hasattr(answer, "shape") else [listed[row] for row in rows]

    def _call(self, obs: Any, masks: np.ndarray, starts: Any, deterministic: bool, ids: Any = None) -> Any:
        offered: dict[str, Any] = dict.fromkeys(_NAMES_FOR_MASKS, masks) | {_IDS: ids}
        if self._is_predict:
            values = (self._users_state, np.full(len(masks), starts), deterministic)
            offered.update(zip(_PREDICT_KEYWORDS, values, strict=True))
        arguments = (obs, masks) if self._masks_by_position else (obs,)
        answer = call_users_code(
            self._function, *arguments, **{name: offered[name] for name in self._keywords}
        )
        if self._is_predict and isinstance(answer, tuple) and len(answer) == 2 and np.ndim(answer[0]) > 0:
            answer, self._users_state = answer
        return answer


def _with_rows(batch: Any, new: Any, rows: np.ndarray) -> Any:
    """Copy a batch of arrays, prompts or dicts of them, with new values in some of its rows."""
    if isinstance(batch, Mapping):
        return {key: _with_rows(batch[key], new[key], rows) for key in batch}
    copy = np.array(batch, object if isinstance(batch, list) else None)
    copy[rows] = new
    return copy.tolist() if isinstance(batch, list) else copy
