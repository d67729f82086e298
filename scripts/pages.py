"""Writes measured figures into the manual."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..envs.system.files import replacing


def table(rows: list[dict[str, str]]) -> str:
    columns = list({name: None for row in rows for name in row})
    lines = [columns, ["---"] * len(columns), *([row.get(name, "") for name in columns] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def write_page(path: Path, text: str) -> None:
    with replacing(path) as partial:
        partial.write_text(text, "utf-8")


def write_chart(path: Path, figure: Any) -> None:
    with replacing(path) as partial:
        figure.savefig(partial)


def fill_blocks(page: Path, kind: str, content: Callable[[str], str]) -> None:
    """Rewrite what stands between each `<!-- kind: name -->` and `<!-- end -->`."""

    def filled(block: re.Match[str]) -> str:
        return f"<!-- {kind}: {block[1]} -->\n{content(block[1])}\n<!-- end -->"

    text, blocks = re.subn(
        rf"<!-- {kind}: (\S+) -->.*?<!-- end -->", filled, page.read_text("utf-8"), flags=re.S
    )
    if blocks:
        write_page(page, text)
