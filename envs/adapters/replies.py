"""Finds the move in a language model's reply. docs/text.md states the rules."""

import re
import string
from collections.abc import Sequence
from functools import lru_cache

from .. import checks
from ..game import NO_MOVE

HOW_TO_REPLY = "Reply with one of them between <move> and </move>."

_FLAGS = re.IGNORECASE | re.DOTALL | re.VERBOSE
_THINKING_TAG = r"(?:think|thinking|thought|reasoning)"
_THINKING = re.compile(rf"<{_THINKING_TAG}> .*? (?: </{_THINKING_TAG}> | \Z )", _FLAGS)
# A chat template may put the opening tag in the prompt, which leaves only the closing tag in the reply.
_UP_TO_END_OF_THINKING = re.compile(rf"\A .* </{_THINKING_TAG}>", _FLAGS)
_ECHOED_INSTRUCTION = re.compile(
    rf"""{re.escape(HOW_TO_REPLY)} | <move> [\s`'"]*+ and [\s`'"]*+ </move>""", _FLAGS
)
_LATEX_STYLE = re.compile(r"\\ (?:text|math)[a-z]{0,4} \s*+ \{ ([^{}]*+) \}", _FLAGS)
_LATEX_DEGREES = re.compile(r"(?: \^ \s*+ (?: \\circ | \{\s*+\\circ\s*+\} ) | \\degree )", _FLAGS)

# Each way of marking an answer has one group, which holds the answer.
_MARKS = r"""
      <\s*+move\s*+> (?P<move> (?: (?!<\s*+/?\s*+move\s*+>) . )*+ ) <\s*+/\s*+move\s*+>
    | <\s*+answer\s*+> (?P<answer> (?: (?!<\s*+/?\s*+answer\s*+>) . )*+ ) <\s*+/\s*+answer\s*+>
    | \\boxed \s*+ \{ (?P<boxed> [^{}]*+ ) \}
    | (?: <(?:move|answer)> | \\boxed \s*+ \{ ) (?P<unfinished>)
    | ["']move["'] \s*+ : \s*+ (?P<json> "[^"]*+" | '[^']*+' | \[[^\[\]]*+\] | [^,}\n]*+ )
      (?: (?: (?!["']move["']) [^{}] )*+ \} )?
    | (?<![^\W_]) (?: move | answer ) [*_ \t]{0,8} : (?P<label>)
"""
_MARK = re.compile(_MARKS, _FLAGS)
_MARK_OR_BRACKETS = re.compile(_MARKS + r"| \[ (?P<brackets> [^\[\]]*+ ) \]", _FLAGS)
_LABELLED = re.compile(r"[\s*_]{0,200}+ (.{0,200}?) (?: [.!][*_]*\s | \n | \Z )", _FLAGS)
_LONGEST_LEAD_IN = 30
# "Move:" labels the answer after these words. After others, as in "Worst move:", it may label anything.
_OTHER_WORD_BEFORE = re.compile(
    r"(?<![^\W_]) (?! (?:my|the|final|best|next|chosen|correct|selected) [*_ \t]+\Z ) [^\W\d_]+ [*_ \t]+\Z",
    _FLAGS,
)
_INDEXED = re.compile(r"(?: \b(?:row|col|column|cell|index|position)s? [ \t]* | [a-z0-9\]] ) \Z", _FLAGS)

_PADDING = string.whitespace + "\"'`*_$"
_NUMBER = re.compile(r"(\d+) (?:\.0+)? \s* (?: ° | º | deg(?:rees?)? )?", _FLAGS)
_DEEPEST_NESTING = 3


class MoveReader:
    """Reads a move from a reply that is the move alone, or that marks the move as its answer.

    Args:
        names: The name of each action. Letter case makes no difference.
    """

    def __init__(self, names: Sequence[str]) -> None:
        self._actions = {name.casefold().removesuffix("°"): action for action, name in enumerate(names)}
        if len(self._actions) < len(names):
            raise ValueError(f"text needs actions whose names differ, not {checks.show(names)}")
        self._tagged = {f"<move>{name}</move>": action for action, name in enumerate(names)}

    def read(self, reply: str) -> int:
        """Find the move that a reply gives as its answer.

        Args:
            reply: A language model's whole reply, with any thinking.

        Returns:
            The action, or `NO_MOVE` if the reply is unreadable.
        """
        # Most replies end with the tag that the prompt asks for. Only a tag or a JSON key can enclose it.
        lead, tag, rest = reply.rpartition("<move>")
        action = self._tagged.get(tag + rest.rstrip(". \n"))
        return self._search(reply) if action is None or "<" in lead or ":" in lead else action

    def _search(self, reply: str) -> int:
        reply = _UP_TO_END_OF_THINKING.sub("", _THINKING.sub("\n", reply))
        reply = _LATEX_DEGREES.sub("°", _ECHOED_INSTRUCTION.sub("", reply))
        reply = _LATEX_STYLE.sub(r"\1", _LATEX_STYLE.sub(r"\1", reply))
        return self._answer(reply, _MARK_OR_BRACKETS, _DEEPEST_NESTING)

    def _answer(self, text: str, marks: re.Pattern[str], levels_left: int) -> int:
        if (action := self._alone(text)) != NO_MOVE or not levels_left:
            return action
        for mark in reversed([*marks.finditer(text)]):
            kind, before = mark.lastgroup, text[max(mark.start() - _LONGEST_LEAD_IN, 0) : mark.start()]
            answer = mark[kind or 0]
            if kind == "label":
                answer = found[1] if (found := _LABELLED.match(text, mark.end())) else ""
                if mark[0][0] in "mM" and _OTHER_WORD_BEFORE.search(before):
                    if self._alone(answer) == NO_MOVE:
                        continue
                    return NO_MOVE
            elif kind == "brackets" and _INDEXED.search(before):
                if self._alone(answer) == NO_MOVE or answer.strip().isdecimal():
                    continue
                return NO_MOVE
            # Inside another mark, brackets count only around the whole answer: "not [up]" is no move.
            return self._answer(answer, _MARK, levels_left - 1)
        return NO_MOVE

    def _alone(self, text: str) -> int:
        """Return the action if the text is a move's name and nothing else."""
        text = text.strip().casefold()
        if text not in self._actions:
            text = text.lstrip(_PADDING).rstrip(_PADDING + ".!")
            if text.startswith("[") and text.endswith("]"):
                text = text[1:-1].strip(_PADDING)
        if number := _NUMBER.fullmatch(text):
            text = number[1]
        return self._actions.get(text, NO_MOVE)


@lru_cache(maxsize=64)
def reader_for(names: tuple[str, ...]) -> MoveReader:
    return MoveReader(names)
