"""Turns a move on a grid into phases to animate, from its events and from how the board ends up."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

from ...envs.events import Event, Kind


class Phase(NamedTuple):
    """A stretch of a move in which one kind of thing happens to the tiles."""

    kind: Kind
    """POPPED, SLID, or SPAWNED, which covers merges too."""
    cells: list[int]
    """The values of the tiles that stay in their cells during the phase."""
    events: list[Event]


def phases_of(before: list[int], events: list[Event], after: list[int]) -> Iterator[Phase]:
    """Split a move into phases. They end on the board `after`, even if the game reports only some events."""
    cells, arrivals = [*before], []
    reported = [event for event in events if 0 <= event.target < len(cells) and event.value > 0]
    for kind, run in itertools.groupby(
        reported, lambda event: Kind.SLID if event.kind == Kind.MERGED else event.kind
    ):
        group = [*run]
        if kind != Kind.SPAWNED and arrivals:
            yield Phase(Kind.SPAWNED, [*cells], arrivals)
            arrivals = []
        if kind == Kind.POPPED:
            yield Phase(Kind.POPPED, [*cells], group)
        elif slides := [event for event in group if event.kind == Kind.SLID]:
            for event in slides:
                cells[event.source] = 0
            if any(event.source != event.target for event in slides):
                yield Phase(Kind.SLID, [*cells], slides)
        for event in group:
            cells[event.target] = 0 if kind == Kind.POPPED else event.value
        arrivals += [event for event in group if event.kind in (Kind.MERGED, Kind.SPAWNED)]

    changed = [cell for cell in range(len(cells)) if cells[cell] != after[cell]]
    if gone := [Event(Kind.POPPED, 0, cell, cells[cell]) for cell in changed if cells[cell]]:
        yield Phase(Kind.POPPED, cells, gone)
    arrivals += [Event(Kind.SPAWNED, 0, cell, after[cell]) for cell in changed if after[cell]]
    if arrivals or before == after:
        yield Phase(Kind.SPAWNED, after, arrivals)
