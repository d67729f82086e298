"""A game like Threes: a swipe moves each line one cell, and cards come from a deck.

1 2 3 3  ->  3 3 3 .      a swipe to the left; the next card then enters on the right
"""

from swipegym.envs import register
from swipegym.envs.compiling import rule
from swipegym.envs.events import Kind, emit
from swipegym.envs.merging import MergeGame
from swipegym.envs.sliding import line_shape, place
from swipegym.envs.state.stream import draw

CARDS, COPIES, OPENING_CARDS = 3, 4, 9
NEXT = 0  # Its place in `state.extras`.


@rule
def worth(tile):
    """Cells hold 1, 2, then 3 for a 3, 4 for a 6, and so on. A tile of 3 × 2^k is worth 3^(k+1)."""
    return 3 ** (tile - 2) if tile >= 3 else 0


@rule
def take_card(state):
    """The deck is only a count of each card, so a state holds nothing that a player could not count."""
    deck = state.deck
    if deck[0] + deck[1] + deck[2] == 0:
        deck[:] = COPIES
    nth, card = draw(state, deck[0] + deck[1] + deck[2]), 0
    while nth >= deck[card]:
        nth -= deck[card]
        card += 1
    deck[card] -= 1
    return card + 1


@rule
def start(state, tables, deal):
    dealt = 0
    while deal and dealt < OPENING_CARDS:
        cell = draw(state, len(state.cells))
        if not state.cells[cell]:
            state.cells[cell] = take_card(state)
            state.unpaid += worth(state.cells[cell])
            dealt += 1
    state.extras[NEXT] = take_card(state)


@rule
def nudge(cells, line, tables, log):
    """The first tile that can move does, and all behind it follow. Returns whether one did, and its gain."""
    moved, points = False, 0
    for index in range(1, len(line)):
        here, ahead = line[index], line[index - 1]
        tile, joined = cells[here], 0 if moved else tables.merged[cells[ahead], cells[here]]
        if tile and (joined or not cells[ahead]):
            emit(log, Kind.SLID, here, ahead, tile)
            if joined:
                emit(log, Kind.SLID, ahead, ahead, cells[ahead])
                emit(log, Kind.MERGED, 0, ahead, joined)
                points = worth(joined) - worth(tile) - worth(cells[ahead])
            cells[here], cells[ahead], moved = 0, joined or tile, True
    return moved, points


@rule
def act(state, tables, swipe, log):
    """A game's score starts at 0, so the first move also pays for the opening cards."""
    points, state.unpaid, state.openings = state.unpaid, 0, 0
    count, length = line_shape(tables, swipe)
    for index in range(count):
        line = tables.padded_lines[swipe, index, :length]
        moved, gain = nudge(state.cells, line, tables, log)
        if moved:
            state.entries[state.openings] = line[-1]
            state.openings += 1
            points += gain
    return points


@rule
def chance(state, tables, log):
    card = state.extras[NEXT]
    place(state, state.entries[draw(state, state.openings)], card, log)
    state.extras[NEXT] = take_card(state)
    return worth(card)


class Threes(MergeGame):
    """A move shifts each line one cell that way, if it can. 1 joins 2, and equal tiles from 3 up join. The
    next card then enters behind. A tile of 3 is worth 3 points, and each doubling triples that."""

    title = "Threes"
    # MergeGame's `judge` stays: a swipe is legal if a tile can move into a gap, or merge.
    rules = MergeGame.rules._replace(start=start, act=act, chance=chance)
    extras = {"next": CARDS + 1}
    hidden_fields = (("deck", "u1", (CARDS,)), ("unpaid", "i4"), ("entries", "u1", (4,)), ("openings", "u1"))
    spawn_weights = {1: COPIES, 2: COPIES, 3: COPIES}
    winning_number = 768

    def __init__(self):
        super().__init__(size=4)

    def tile_numbers(self):
        return [1, 2, *(3 * 2**power for power in range(13))]

    def merge(self, first, second):
        return first + second if first + second == 3 or first == second >= 3 else None


register("examples/Threes-v0", Threes)
