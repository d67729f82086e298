"""What Bubble Shooter's expert is told about a board. The colours are interchangeable, so none is named.

A group is a connected set of bubbles of one colour. Every aim is traced, so the facts say which groups the
next shot could reach, and what popping them would drop.
"""

import numpy as np

from ....envs.bubble_shooter.field import CELLS, COLUMNS, ROWS, fly, landing_cell
from ....envs.bubble_shooter.levels import COLOURS, FOULS_PER_ROW, LEVELS, UNUSED_SHOT_POINTS
from ....envs.bubble_shooter.rules import FOULS, LEVEL, NEXT, OUT_OF_SHOTS, SMALLEST_MATCH, STAGGER
from ....envs.compiling import rule
from ....envs.compiling.intrinsics import count_bits, lowest_bit, stack_record
from ....envs.state.records import Record, record_type
from ...features import Features, number_facts

_COLOURS, _FOULS = len(COLOURS) + 1, FOULS_PER_ROW + 1
# A set of groups is the bits of one integer. Group 0 is none, and the last takes in any that are left over.
_GROUPS = 63
_LEVEL_COST, _BUBBLE_COST = 1000, 100
_SHUT, _OPEN, _REACHED = range(3)
(_DANGER, _LEVEL, _BUBBLES, _ANCHORS, _COLOUR, _BEST, _LOWEST, _GROUP, _LOAD, _SHAPE), _SIZE = number_facts(
    (ROWS + 1) * _FOULS,
    len(LEVELS) * _COLOURS * _FOULS,
    48 * _FOULS,
    (COLUMNS + 1) * (COLUMNS + 1) * _FOULS,
    2 * 8 * 3 * 4 * 2,
    2 * _FOULS * 14 * 2,
    COLUMNS * (ROWS + 1),
    4 * 3 * 2 * 2 * 4 * 4,
    12 * 2 * 2 * 2,
    3**6 * 2 * 3,
)
_SURVEY = record_type(
    [
        *((name, "u1", (CELLS + 1,)) for name in ("opening", "group", "queue")),
        *((name, "u1", (_GROUPS,)) for name in ("colour", "size", "top", "bottom", "exposure")),
        ("touches", "i8", (_GROUPS,)),
        *((name, "u1", (_COLOURS,)) for name in ("bubbles", "ready", "singles", "anchored", "best", "frees")),
        ("poppable", "i8"),
        ("joined", "i8", (_COLOURS,)),
    ]
)


@rule
def _find_openings(state: Record, tables: Record, neighbours: np.ndarray, rows: int, survey: Record) -> None:
    """Mark each empty cell that is joined to the floor from below, and each that some aim lands in."""
    cells, stagger = state.cells, np.int64(state.extras[STAGGER])
    for cell in range(min(rows + 1, ROWS) * COLUMNS - 1, -1, -1):
        at = np.uint64(cell)
        is_open = cell >= (rows - 1) * COLUMNS
        is_open |= (survey.opening[neighbours[at, 4]] | survey.opening[neighbours[at, 5]]) != 0
        survey.opening[at] = _OPEN if is_open and not cells[at] else _SHUT
    for action in range(len(state.legal)):
        x, y = fly(cells, stagger, rows, action / tables.aim_steps + tables.first_aim, None)
        survey.opening[landing_cell(cells, neighbours, stagger, x, y)] = _REACHED


@rule
def _find_groups(
    cells: np.ndarray, neighbours: np.ndarray, rows: int, survey: Record, found: np.ndarray
) -> tuple[int, int]:
    """Number the groups, and write a fact about each bubble's six neighbours. Return both counts."""
    group = count = 0
    for start in range(rows * COLUMNS):
        colour = cells[np.uint64(start)]
        if colour and not survey.group[np.uint64(start)]:
            group = min(group + 1, _GROUPS - 1)
            survey.queue[0], survey.group[np.uint64(start)] = start, group
            size, done, most, last = 1, 0, 0, start
            while done < size:
                cell, shape, exposure = survey.queue[np.uint64(done)], 0, 0
                for side in range(6):
                    other = neighbours[cell, side]
                    alike, known = (cells[other] == colour) & (other != cell), survey.group[other]
                    shape = shape * 3 + (cells[other] != 0) + alike
                    exposure = max(exposure, survey.opening[other])
                    survey.touches[group] |= 1 << known
                    survey.touches[known] |= 1 << group
                    survey.group[other] = group if alike else known
                    survey.queue[np.uint64(size)] = other
                    size += alike & (known == 0)
                found[count] = _SHAPE + (shape * 2 + (exposure == _REACHED)) * 3 + min(cell // COLUMNS, 2)
                done, count, most, last = done + 1, count + 1, max(most, exposure), max(last, cell)
            survey.colour[group], survey.size[group], survey.exposure[group] = colour, size, most
            survey.top[group], survey.bottom[group] = start // COLUMNS, last // COLUMNS
    return group, count


@rule
def _count(survey: Record, groups: int) -> int:
    bubbles = 0
    while groups:
        bubbles += survey.size[lowest_bit(groups)]
        groups &= groups - 1
    return bubbles


@rule
def _load(survey: Record, groups: int, anchors: int, popped: int) -> int:
    """Count the bubbles that would drop if a set of groups popped."""
    loose = (2 << groups) - 2 & ~popped
    reached = anchors & loose
    while reached:
        group = lowest_bit(reached)
        loose &= ~(1 << group)
        reached = (reached | survey.touches[group]) & loose
    return _count(survey, loose)


@rule
def _find_pops(neighbours: np.ndarray, rows: int, survey: Record, groups: int, anchors: int) -> None:
    """Mark the groups that a shot could pop, and find the most bubbles that a shot of each colour removes."""
    for cell in range(rows * COLUMNS):
        if survey.opening[np.uint64(cell)] == _REACHED:
            for colour in range(_COLOURS):
                survey.joined[colour] = 0
            for side in range(6):
                group = survey.group[neighbours[np.uint64(cell), side]]
                survey.joined[survey.colour[group]] |= 1 << group
            for colour in range(1, _COLOURS):
                joined, size = survey.joined[colour], _count(survey, survey.joined[colour])
                if size + 1 >= SMALLEST_MATCH:
                    survey.poppable |= joined
                    removed = size + _load(survey, groups, anchors, joined)
                    survey.best[colour] = max(survey.best[colour], min(removed, 255))
                    survey.frees[colour] |= joined & anchors != 0


@rule
def _coarsely(count: int, exact: int, step: int, most: int) -> int:
    """Tell counts apart up to `exact`, and above it only in steps."""
    return min(count, exact + (count - exact) // step if count > exact else count, most)


@rule
def _describe_groups(
    survey: Record, groups: int, anchors: int, coming: int, found: np.ndarray, count: int
) -> int:
    for group in range(1, groups + 1):
        colour, size, top = survey.colour[group], np.int64(survey.size[group]), np.int64(survey.top[group])
        pops, exposure = survey.poppable >> group & 1, np.int64(survey.exposure[group])
        survey.bubbles[colour] += size
        survey.ready[colour] += pops
        survey.singles[colour] += size == 1
        survey.anchored[colour] |= top == 0
        use = pops * 2 + (colour == coming)
        kind = ((min(size, 4) - 1) * 3 + exposure) * 4 + use
        found[count] = _GROUP + (kind * 4 + min(top, 3)) * 4 + min(survey.bottom[group] // 2, 3)
        load = _coarsely(_load(survey, groups, anchors, 1 << group), 5, 3, 11) if exposure else 0
        found[count + 1] = _LOAD + (use * 2 + (exposure == _REACHED)) * 12 + load
        count += 1 + (load > 0)
    return count


@rule
def _describe_colours(survey: Record, coming: int, fouls: int, found: np.ndarray, count: int) -> int:
    for colour in range(1, _COLOURS):
        kind = (colour == coming) * 8 + _coarsely(np.int64(survey.bubbles[colour]), 4, 3, 7)
        kind = (kind * 3 + min(survey.ready[colour], 2)) * 4 + min(survey.singles[colour], 3)
        found[count] = _COLOUR + kind * 2 + survey.anchored[colour]
        kind = ((colour == coming) * _FOULS + fouls) * 14 + _coarsely(np.int64(survey.best[colour]), 8, 3, 13)
        found[count + 1] = _BEST + kind * 2 + survey.frees[colour]
        count += 1 + (survey.bubbles[colour] > 0 or colour == coming)
    return count


@rule
def _describe(state: Record, tables: Record, layout: np.ndarray, found: np.ndarray) -> int:
    cells, neighbours = state.cells, tables.neighbours[state.extras[STAGGER]]
    survey, rows = stack_record(_SURVEY), min(state.depth + 1, ROWS)
    coming, fouls = np.int64(state.extras[NEXT]), np.int64(state.extras[FOULS])
    _find_openings(state, tables, neighbours, rows, survey)
    groups, bubbles = _find_groups(cells, neighbours, rows, survey, found)
    anchors = lone_anchors = depth = colours = 0
    for group in range(1, groups + 1):
        anchors |= (survey.top[group] == 0) << group
        lone_anchors += survey.top[group] == 0 and survey.size[group] == 1
    _find_pops(neighbours, min(rows + 1, ROWS), survey, groups, anchors)
    count = _describe_groups(survey, groups, anchors, coming, found, bubbles)
    count = _describe_colours(survey, coming, fouls, found, count)
    for colour in range(1, _COLOURS):
        colours += survey.bubbles[colour] > 0
    for column in range(COLUMNS):
        lowest = 0
        for row in range(rows):
            lowest = row + 1 if cells[np.uint64(row * COLUMNS + column)] else lowest
        found[count] = _LOWEST + column * (ROWS + 1) + lowest
        count, depth = count + 1, max(depth, lowest)
    found[count] = _DANGER + depth * _FOULS + fouls
    found[count + 1] = _LEVEL + (state.extras[LEVEL] * _COLOURS + colours) * _FOULS + fouls
    found[count + 2] = _BUBBLES + _coarsely(bubbles, 20, 5, 47) * _FOULS + fouls
    found[count + 3] = _ANCHORS + (count_bits(anchors) * (COLUMNS + 1) + lone_anchors) * _FOULS + fouls
    return count + 4


@rule
def _first_guess(state: Record) -> float:
    """Charge for each bubble and foul, so that a learner clears its first levels, and has a goal to learn."""
    bubbles = 0
    for cell in range(CELLS):
        bubbles += state.cells[cell] != 0
    return -_LEVEL_COST - _BUBBLE_COST * (bubbles + 2 * state.extras[FOULS])


@rule
def _is_cleared(state: Record) -> bool:
    bubbles = 0
    for column in range(COLUMNS):
        bubbles |= state.cells[column]
    return bubbles == 0


@rule
def _is_out_of_shots(state: Record) -> bool:
    return state.ending == OUT_OF_SHOTS


@rule
def _shot_cost(points: int) -> float:
    """Count only the bonus that a shot uses up. A learner that counts pops keeps a level alive to farm it."""
    return -UNUSED_SHOT_POINTS


FEATURES = Features(
    _describe,
    _SIZE,
    CELLS + 2 * _GROUPS + 2 * _COLOURS + COLUMNS + 4,
    baseline=_first_guess,
    is_goal=_is_cleared,
    is_timeout=_is_out_of_shots,
    reward=_shot_cost,
)
