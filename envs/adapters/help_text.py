"""Builds the text that `help(env)` shows, from a game's schema and its docstrings."""

import inspect
import re
import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from gymnasium import spaces

from .. import boards
from ..batch import Batch
from ..compiling.kernels import MAX_ILLEGAL_STREAK
from ..game import ILLEGAL_MOVE, ILLEGAL_STREAK, Game
from ..state.actions import allowed_actions
from ..state.describer import describer_of
from ..state.game_options import Signature
from .observations import Observer

_WIDTH = 96
_INDENT = "    "
_SECTION = re.compile(
    r"^(Observation|Actions|Reward|Endings|Args|Attributes):\n((?:(?: .*)?(?:\n|\Z))*)", re.MULTILINE
)
_ARGUMENT = re.compile(r"^(\*{0,2}\w+)(?: \(.*?\))?:\s(.*(?:\n .*)*)", re.MULTILINE)


class InstanceDoc(str):
    """A class's docstring that some of the class's instances replace with a text of their own.

    `help` and IPython's `?` show an instance's `__doc__` if it differs from the class's. As a descriptor, the
    text is built only when it is read, and is stored in no instance, copy or pickle.
    """

    _text_for: Callable[[Any], str | None]

    @classmethod
    def install(cls, owner: type, text_for: Callable[[Any], str | None]) -> None:
        """Make `text_for(instance)` the docstring of an instance of `owner`, unless it returns None."""
        owner.__doc__ = doc = cls(owner.__doc__ or "")
        doc._text_for = text_for

    def __get__(self, instance: object, owner: type | None = None) -> str | None:
        return (instance is not None and self._text_for(instance)) or str(self) or None


def _sections(docstring: str | None) -> dict[str, str]:
    """Split a docstring into its sections, by heading. The text outside any section has the key ""."""
    text = inspect.cleandoc(docstring or "")
    sections = {heading: textwrap.dedent(body).strip() for heading, body in _SECTION.findall(text)}
    return {"": _SECTION.sub("", text).strip(), **sections}


def documented_arguments(owner: type) -> dict[str, str]:
    """Collect the `Args:` entries in the docstrings of a class, its bases and their `__init__` methods."""
    docstrings = [doc for base in reversed(owner.__mro__) for doc in (base.__doc__, base.__init__.__doc__)]
    return dict(entry for doc in docstrings for entry in _ARGUMENT.findall(_sections(doc).get("Args", "")))


def option_defaults(owner: type) -> dict[str, Any]:
    """Find the default of each option of a class, including options that it passes on in `**kwargs`."""
    defaults: dict[str, Any] = {}
    for base in (base for base in owner.__mro__[:-1] if "__init__" in vars(base)):
        signature = Signature(base.__init__)
        defaults |= {name: value for name, value in signature.defaults.items() if name not in defaults}
        if not signature.takes_any:
            break
    return defaults


def _fill(text: str, indent: str) -> str:
    return textwrap.fill(" ".join(text.split()), _WIDTH, initial_indent=indent, subsequent_indent=indent)


def _paragraphs(texts: Iterable[str], indent: str) -> Iterator[str]:
    """Rewrap each paragraph, except for lists and indented blocks."""
    for paragraph in (each for text in texts for each in text.split("\n\n") if each):
        is_laid_out = re.search(r"^[ *-]", paragraph, re.MULTILINE)
        yield textwrap.indent(paragraph, indent) if is_laid_out else _fill(paragraph, indent)


def _options(defaults: Mapping[str, Any], texts: Mapping[str, str]) -> str:
    lines = []
    for name, default in defaults.items():
        lines.append(_INDENT + (name if default is inspect.Parameter.empty else f"{name}={default!r}"))
        lines += _paragraphs([" ".join(texts.get(name, "").split())], 2 * _INDENT)
    return "\n".join(lines) or f"{_INDENT}None."


def _space(space: spaces.Space) -> str:
    if isinstance(space, spaces.Text):
        return "Text"
    if isinstance(space, spaces.Discrete):
        return str(space)
    return f"a {type(space).__name__} of shape {space.shape} and dtype {space.dtype}"


def _observation(game: Game, observer: Observer) -> list[str]:
    describer, obs_type = describer_of(game), observer.options["obs_type"]
    names = [f'"{name}"' for name in (*describer.observers, *describer.renderers)]
    choices = ", ".join(name for name in names if not (game.continuous and name == '"text"'))
    space = f'With obs_type="{obs_type}", the space of one observation is {_space(observer.space())}.'
    board = f"The board is {boards.spelt(game.board_shape)}, and a cell holds 0 to {game.cell_values - 1}."
    if game.players > 1:
        mask = "" if game.continuous else ', beside its "action_mask"'
        space += f' A PettingZoo env gives it in a dict, as "observation"{mask}.'
    else:
        extras = ", ".join(f"{name} (0 to {count - 1})" for name, count in game.extras.items())
        board += f' A "cells" observation lists the {game.cell_count} cells in row order'
        board += f", and then these extras: {extras}." if extras else "."
    return [f"{space} This game's obs_type is one of {choices}.", board]


def _actions(game: Game, observer: Observer) -> list[str]:
    space = f"The action space is {_space(observer.action_space())}."
    if observer.is_text:
        example, names = f"<move>{game.action_names[0]}</move>", ", ".join(game.action_names)
        return [f"{space} A reply names its move, as in {example}. The moves are {names}."]
    return [f"{space} An action is {allowed_actions(game)}."]


def _endings(batch: Batch, time_limit: int | None) -> list[str]:
    own = ", ".join(f"{name} (code {code})" for code, name in enumerate(batch.game.endings, 1))
    if batch.game.players > 1:
        illegal = f"An illegal action forfeits the match: illegal_move (code {ILLEGAL_MOVE})."
    elif batch.settings["illegal_terminates"].item():
        illegal = f"So does an illegal move: illegal_move (code {ILLEGAL_MOVE})."
    elif batch.replaces_illegal:
        illegal = 'An illegal move is replaced by a random legal move, and info["illegal_move"] says so.'
    else:
        streak = f"{MAX_ILLEGAL_STREAK} illegal moves in a row"
        illegal = f"{streak} truncate an episode: illegal_streak (code {ILLEGAL_STREAK})."
    limit = f"The time limit is {time_limit:,} steps." if time_limit else "This env has no time limit."
    info = 'Depending on the interface, info["ending"] has the code, info["cause"] has the name, or both.'
    return [f"These endings terminate an episode: {own}. {illegal} {limit} {info}"]


def _classes_and_options(game: Game) -> tuple[list[type], dict[str, Any]]:
    """Find the classes whose docstrings describe a game, and the default of each of its options.

    The env of a `TwoPlayerGame` holds a match, which has its author's game as `base`.
    """
    board: Any = getattr(game, "base", None)
    if not hasattr(board, "match_options"):
        return [type(game)], option_defaults(type(game))
    defaults = Signature(type(board).as_match).defaults
    match_options = {name: getattr(board, name, default) for name, default in defaults.items()}
    return [type(game), type(board)], option_defaults(type(board)) | match_options


def help_text(
    env_class: type,
    batch: Batch,
    observer: Observer,
    time_limit: int | None,
    shared_options: Mapping[str, Any],
) -> str:
    """Describe an env's game for `help`.

    Args:
        env_class: The class of the unwrapped env, whose docstrings describe the shared options.
        batch: The env's batch. The docstring of its game's class may have the sections `Observation:`,
            `Actions:`, `Reward:`, `Endings:` and `Args:`.
        observer: The env's observer.
        time_limit: The number of steps after which an episode is truncated, or None.
        shared_options: The default of each option that the env takes besides the game's own.

    Returns:
        The game's description, observation, actions, reward, endings and options.
    """
    game = batch.game
    classes, options = _classes_and_options(game)
    written = [_sections(each.__doc__) for each in classes]
    game_texts = {name: text for each in classes for name, text in documented_arguments(each).items()}
    generated = {
        "Observation": _observation(game, observer),
        "Actions": _actions(game, observer),
        "Reward": ["A legal move's reward is the increase in the score."] * (game.players == 1),
        "Endings": _endings(batch, time_limit),
    }
    parts = [game.title, *_paragraphs([written[-1][""]], "")]
    for heading, facts in generated.items():
        texts = [*facts, *(sections.get(heading, "") for sections in written)]
        if body := "\n\n".join(_paragraphs(texts, _INDENT)):
            parts.append(f"{heading}:\n{body}")
    passed_on = {name: inspect.Parameter.empty for name in game_texts if name.startswith("**")}
    parts += [
        f"Options of the game:\n{_options(options | passed_on, game_texts)}",
        f"Options of the env:\n{_options(shared_options, documented_arguments(env_class))}",
        "For the env's methods, see help(type(env.unwrapped)).",
    ]
    return "\n\n".join(parts)
