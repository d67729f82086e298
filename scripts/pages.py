"""Writes measured figures into the manual."""

from collections.abc import Mapping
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


def fill_blocks(page: Path, kind: str, contents: Mapping[str, str]) -> None:
    """Rewrite what stands between `<!-- kind: name -->` and `<!-- end -->`, for each of these names."""
    text = page.read_text("utf-8")
    for name, content in contents.items():
        before, opening, rest = text.partition(f"<!-- {kind}: {name} -->")
        _, closing, after = rest.partition("<!-- end -->")
        if not closing:
            raise ValueError(f"{page} has no <!-- {kind}: {name} --> and <!-- end --> to write between")
        text = f"{before}{opening}\n{content}\n{closing}{after}"
    write_page(page, text)
