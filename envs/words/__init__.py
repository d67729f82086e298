"""Words: 2048 crossed with Scrabble."""

import os
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from .. import boards, checks, sliding, symmetry
from ..game import Game
from ..state.describer import Describer
from ..state.reader import Reader
from ..state.records import pack
from .dictionary import default_words, read_words
from .rules import RULES, recent_words, word_tables

LETTER_VALUES = (0, 1, 3, 3, 2, 1, 4, 2, 4, 1, 8, 5, 1, 3, 1, 1, 3, 10, 1, 1, 1, 1, 4, 4, 8, 4, 10)
_LETTER_WEIGHTS = (9, 2, 2, 4, 12, 2, 3, 2, 9, 1, 1, 2, 2, 6, 8, 2, 1, 6, 4, 6, 4, 2, 2, 1, 2, 1)
_LENGTH_BONUS = (0, 0, 0, 0, 10, 30)


class WordsReader(Reader):
    """The reader of Words. It stops a saved file from naming another file to read."""

    @staticmethod
    def check_saved(options: Mapping[str, Any]) -> None:
        if isinstance(options.get("words"), str):
            raise ValueError("saved options must hold their words, and may not name a file to read")


class WordsDescriber(Describer):
    """The describer of Words. It adds the words that a move made to `info`."""

    def instructions(self) -> str:
        letters = dict.fromkeys(sorted(LETTER_VALUES[1:]), "")
        for letter, value in enumerate(LETTER_VALUES[1:], 1):
            letters[value] += f" {self.game.label(letter)}"
        values = "; ".join(f"{value} for{each}" for value, each in letters.items())
        words = "from a private list" if self.game.options["words"] else "in English"
        return f"""A move slides every letter as far as it goes in that direction. Then words {words} of 3 to
            5 letters that read rightwards or downwards score and vanish. Words may cross and overlap: from
            each cell, the longest word in each direction counts, so SEAT scores both SEAT and EAT. A word
            scores the values of its letters, plus {_LENGTH_BONUS[4]} for four letters or
            {_LENGTH_BONUS[5]} for five. The values are {values}. If anything slid, a random letter then
            appears in an empty cell. The game ends when the board is full."""

    def move_info(self, states: np.ndarray) -> dict[str, Any]:
        made = states["words_in_move"].item()
        if not made or states["illegal_streak"].item() or not states["steps"].item():
            return {"words": ""}
        return {"words": " ".join(word for word, _ in reversed(recent_words(states[0], made)))}


class Words(Game):
    """2048 crossed with Scrabble, after Daniel Janus's "words oh so great".

    The board starts with two letters. After a move that slides anything or empties the board, a random letter
    appears in a uniformly chosen empty cell. In a single env, `info["words"]` names the words that the move
    made.

    Observation:
        A cell holds a letter, from 1 for A to 26 for Z. An empty cell holds 0.

    Actions:
        A move slides every letter as far as it goes in one direction. Then the longest word of 3 to 5 letters
        that reads rightwards from each cell, and the longest that reads downwards, score and vanish. A move
        is legal if it slides a letter or clears a word.

    Reward:
        Each word scores its Scrabble letter values, plus 10 if it has four letters or 30 if it has five.

    Endings:
        `board_full` means that a new letter filled the last empty cell.

    Args:
        size: The side of the square board, from 4 to 6.
        words: Your own word list, as an iterable of strings or the path of a file with one word on each line.
            Entries that are not 3 to 5 letters from a to z are skipped. None means the built-in list, from
            SCOWL.
    """

    title = "Words"
    rules = RULES
    endings = ("board_full",)
    action_names = sliding.SWIPES
    cell_values = 27
    reader, describer = WordsReader, WordsDescriber
    view = "swipegym.render.games.words.view:WordsView"
    profile = "swipegym.agents.games.words.profile:WordsProfile"

    def __init__(self, size: int = 5, words: str | os.PathLike[str] | Iterable[str] | None = None) -> None:
        size = checks.whole_number("size", size, 4, 6)
        own_words = None if words is None else read_words(words)
        self.options = {"size": size, "words": own_words and list(own_words)}
        self.board_shape = (size, size)
        self.tables = _tables(size, own_words)
        most_in_a_move = 2 * size * (size - 2)
        self.hidden_fields = (
            ("spawn_due", "?"),
            ("words_in_move", "u1"),
            ("words_in_game", "u4"),
            ("recent_words", "u4", (most_in_a_move,)),
            ("recent_points", "u1", (most_in_a_move,)),
        )

    def symmetries(self) -> list[symmetry.Symmetry]:
        """Declare the swap of rows with columns, which keeps every word's direction of reading.

        Returns:
            Those symmetries, or none if a subclass has changed the rules.
        """
        swap = symmetry.of_swipes(self.board_shape, boards.cell_numbers(self.board_shape).T)
        return [swap] if self.rules == RULES else []

    def label(self, value: int) -> str:
        """Name a tile.

        Args:
            value: The value of a cell that is not empty.

        Returns:
            The tile's letter, in upper case.
        """
        return chr(ord("A") + value - 1)


@lru_cache(maxsize=8)
def _tables(size: int, words: tuple[str, ...] | None) -> np.ndarray:
    return pack(
        **sliding.grid_tables((size, size)),
        **word_tables(words or default_words()),
        bag=sliding.bag(dict(enumerate(_LETTER_WEIGHTS, 1))),
        letter_values=np.array(LETTER_VALUES, np.uint8),
        length_bonus=np.array(_LENGTH_BONUS, np.uint8),
    )
