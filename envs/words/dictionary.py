"""Reads word lists: the built-in list, and a user's own."""

import json
import os
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from .. import checks

MAX_BYTES = 50_000_000
DEFAULT_LIST = Path(__file__).with_name("words.txt")

_PLAYABLE = re.compile("[A-Za-z]{3,5}")
# What a spreadsheet or an editor leaves around an entry.
_PADDING = ' \t\r\n\u00a0\u200b\u3000\ufeff,;"'
_SEVERAL_FIELDS = re.compile(r"[\s,;|/]")
_COMMENT = re.compile(r"(#|//|^;\s|(?<=\S)\s+[;%]).*")
# Hunspell's flags, as in "cat/SM". Text that could be a second word does not count as flags.
_FLAGS = re.compile(r"(?<=\S)/(?![A-Za-z][a-z]{2,}$)[^\s/]*(\s+\w\w:.*)?$")
# A playable word, then something that makes it neither a plain entry nor the start of a phrase.
_ANNOTATED = re.compile(r"""[A-Za-z]{3,5}(["']?\s*[,;:|=/(\[<{*]|\t|\s\s|\s[^\w'"&]|\s\d).*[^\s,;]""")
_HEADINGS = ("word", "words", "list")


@cache
def default_words() -> tuple[str, ...]:
    return tuple(DEFAULT_LIST.read_text("ascii").split())


def read_words(source: Any) -> tuple[str, ...]:
    """Return the playable words of a file or an iterable, sorted and in lower case."""
    if isinstance(source, str | os.PathLike):
        name, lines = f"the word list {os.fspath(source)}", _read_lines(Path(source))
    elif isinstance(source, Iterable) and not isinstance(source, bytes):
        name, lines = "words", _take_lines(source)
    else:
        raise ValueError(f"words must be a path or an iterable of strings, not {checks.show(source)}")
    entries = [entry for number, line in enumerate(lines, 1) if (entry := _entry(name, number, line))]
    crowded = [entry for entry in entries if _SEVERAL_FIELDS.search(entry)]
    # A title or a few phrases are skipped. More of them mean another layout, which would be misread.
    if len(crowded) > max(len(entries) / 2, 3) or (crowded and len(crowded) == len(entries)):
        raise ValueError(f"{name} must have one word to a line, not {checks.show(crowded[-1])}")
    words = sorted({entry.lower() for entry in entries if _PLAYABLE.fullmatch(entry)})
    if not words:
        found = f"it begins with {checks.show(entries[0])}" if entries else "it is empty"
        raise ValueError(f"{name} has no word of 3 to 5 letters from a to z: {found}")
    if name != "words" and entries[0].lower() in _HEADINGS and entries[0].lower() != words[0]:
        raise ValueError(
            f"{name} begins with {entries[0]!r}: delete that line if it is a title, or else move it down"
        )
    return tuple(words)


def _entry(name: str, number: int, line: str) -> str:
    if line.isalpha():
        return line
    entry = _FLAGS.sub("", _COMMENT.sub("", line).strip(_PADDING))
    if _ANNOTATED.match(entry):
        raise ValueError(
            f"{name} must have one word to a line, not {checks.show(line.strip())} in line {number:,}: "
            "put # before anything that is not the word"
        )
    return entry


def _too_big(name: str) -> ValueError:
    return ValueError(f"{name} is over the limit of {MAX_BYTES // 10**6} MB")


def _read_lines(path: Path) -> list[str]:
    with path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise _too_big(f"the word list {path}")
    # Only a to z can be played, so a byte that decodes wrongly spoils only its own entry.
    return content.decode(json.detect_encoding(content), "replace").splitlines()


def _take_lines(source: Iterable[Any]) -> list[str]:
    lines, size = [], 0
    for entry in source:
        if not isinstance(entry, str):
            raise ValueError(f"each entry of words must be a string, not {checks.show(entry)}")
        size += len(entry) + 1
        if size > MAX_BYTES:
            raise _too_big("words")
        lines.append(entry)
    return lines
