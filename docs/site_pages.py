"""A Sphinx extension that fills in what the site has and the pages on GitHub lack.

The text between `<!-- include: NAME -->` and `<!-- end -->` is for readers on GitHub. The site replaces it
with a generated reference, or with the file of that name at the top of the checkout.
"""

import re
from pathlib import Path
from typing import Any

import typer

import swipegym
from swipegym.envs.registry import all_ids, make_game, short_name
from swipegym.scripts.main import app as command_line
from swipegym.scripts.pages import table

ROOT = Path(__file__).parents[1]
_PAGES_OF_ROOT_FILES = {
    "README.md": "index.md",
    "CHANGELOG.md": "changelog.md",
    "CONTRIBUTING.md": "contributing.md",
}
_INCLUDE = re.compile(r"<!-- include: (\S+) -->.*?<!-- end -->", re.DOTALL)
_RELATIVE_LINK = re.compile(r'(\]\(|src=")(?!https?:|#)')


def _options_as_code(text: str) -> str:
    """In prose, Sphinx would turn an option's two hyphens into a dash."""
    return re.sub(r"`([^`]+)`|(--[a-z-]+)", r"`\1\2`", text)


def command_reference() -> str:
    """Describe each command and its parameters, in the words of `--help`."""
    group: Any = typer.main.get_command(command_line)
    sections = []
    for name, command in group.commands.items():
        context = typer.Context(command)
        usage = " ".join(["swipegym", name, *command.collect_usage_pieces(context)])
        records = (parameter.get_help_record(context) for parameter in command.params)
        rows = [
            {"argument": f"`{flags}`", "meaning": _options_as_code(meaning)} for flags, meaning in records
        ]
        summary = _options_as_code(command.help)
        sections += [f"## {name}", summary, f"```text\n{usage}\n```", table(rows) if rows else ""]
    return "\n\n".join(sections)


def _rst(text: str) -> str:
    return f"```{{eval-rst}}\n{text}\n```"


def package_reference() -> str:
    """Document the names at the top of the package, with the functions before the classes."""
    names = sorted(swipegym.__all__, key=lambda name: not name.islower())
    entries = [f".. auto{'function' if name.islower() else 'class'}:: swipegym.{name}" for name in names]
    return _rst("\n".join([".. automodule:: swipegym\n   :no-members:", *entries]))


def game_reference() -> str:
    """Document the class of each registered game."""
    sections = []
    for env_id in all_ids():
        game = type(make_game(env_id))
        directive = f".. autoclass:: {game.__module__}.{game.__name__}\n   :no-members:"
        sections += [f"### {env_id}", f"The short name is `{short_name(env_id)}`.", _rst(directive)]
    return "\n\n".join(sections)


def _included(match: re.Match[str]) -> str:
    references = {"commands": command_reference, "package": package_reference, "games": game_reference}
    if generate := references.get(match[1]):
        return generate()
    text = _RELATIVE_LINK.sub(r"\1../", (ROOT / match[1]).read_text("utf-8"))
    return text.replace("../docs/", "")


def for_site(page: str) -> str:
    """Fill in a page's blocks, and point its links to the README and the like at the site's own copies."""
    page = _INCLUDE.sub(_included, page)
    for file, copy in _PAGES_OF_ROOT_FILES.items():
        page = page.replace(f"](../{file}", f"]({copy}")
    return page


def _on_source_read(app: Any, name: str, source: list[str]) -> None:
    source[0] = for_site(source[0])


def _skip_bare_fields(app: Any, what: str, name: str, member: Any, skip: bool, options: Any) -> bool | None:
    """Leave out a named tuple's fields if they have only Python's placeholder for a docstring."""
    return str(member.__doc__).startswith("Alias for field number") or None


def setup(app: Any) -> dict[str, bool]:
    app.connect("autodoc-skip-member", _skip_bare_fields)
    app.connect("source-read", _on_source_read)
    return {"parallel_read_safe": True}
