"""The check of which hidden fields a game's afterstates depend on."""

import pytest
from harness import registered

from swipegym.envs import conformance
from swipegym.envs.compiling import rule
from swipegym.envs.conformance.promises import episodes_that_look_alike_have_the_same_afterstates as check
from swipegym.envs.game import Game, Rules
from swipegym.envs.state.records import pack
from swipegym.envs.state.stream import draw
from swipegym.scripts.commands import check as command

CELLS, SAFE, MINE = 25, 1, 2
# When the mines are laid.
AT_START, AT_DEAL, AFTER_A_TAP, AS_EACH_IS_TAPPED = range(4)


@rule
def lay_mines(state):
    for cell in range(CELLS):
        state.mines[cell] = draw(state, 8) == 0


@rule
def start(state, tables, deal):
    if tables.scenery and deal:
        for cell in range(CELLS):
            state.cells[cell] = 3 + draw(state, 4)
    if tables.laid == AT_START or (tables.laid == AT_DEAL and deal):
        lay_mines(state)


@rule
def act(state, tables, cell, log):
    """`taps` and `untapped` add up to the number of cells, so a state mixed from two is out of bounds."""
    state.cells[cell] = MINE if state.mines[cell] else SAFE
    state.tapped = cell
    state.taps += 1
    state.untapped -= 1
    state.spare[state.taps + state.untapped] = 1
    return 1


@rule
def chance(state, tables, log):
    state.noise = draw(state, 100)
    if tables.laid == AFTER_A_TAP and state.taps == 1:
        lay_mines(state)
    if tables.laid == AS_EACH_IS_TAPPED and draw(state, 8) == 0:
        state.cells[state.tapped] = MINE
    return 0


@rule
def judge(state, tables):
    over = state.taps == CELLS
    for cell in range(CELLS):
        state.legal[cell] = state.cells[cell] != SAFE
        over |= state.cells[cell] == MINE
    return int(over)


class Minesweeper(Game):
    """With `scenery`, the cells begin in random colours, so that no two openings look alike."""

    title, board_shape, cell_values = "Minesweeper", (5, 5), 7
    rules, action_names = Rules(start, act, chance, judge), tuple(map(str, range(CELLS)))
    hidden_fields = (
        ("mines", "u1", (CELLS,)),
        ("tapped", "u1"),
        ("taps", "i1"),
        ("untapped", "i1"),
        ("spare", "u1", (1,)),
        ("noise", "u1"),
    )

    def __init__(self, laid=AT_START, scenery=False):
        self.tables = pack(laid=laid, scenery=scenery)


@pytest.fixture
def env_id():
    with registered(Minesweeper) as env_id:
        yield env_id


@pytest.mark.parametrize(
    ("laid", "scenery"), [(AT_START, False), (AT_DEAL, False), (AT_START, True), (AFTER_A_TAP, True)]
)
def test_afterstates_that_reveal_the_mines_fail_by_name(env_id, laid, scenery):
    with pytest.raises(AssertionError, match=r"give away the hidden `mines`: .* draw it in `chance`"):
        check(env_id, {"laid": laid, "scenery": scenery})


def test_mines_that_are_drawn_as_they_are_tapped_pass(env_id):
    """`noise` is random and secret, but nothing reads it."""
    note = check(env_id, {"laid": AS_EACH_IS_TAPPED})
    assert note.startswith("afterstates depend on the hidden `taps`, `untapped`, which")
    assert "not checked" not in note


def test_it_says_what_it_could_not_try(env_id):
    fields, unchecked = check(env_id, {"laid": AT_DEAL, "scenery": True}).splitlines()
    assert "`mines`" in fields
    assert unchecked.startswith("not checked: whether a secret is drawn as an episode is dealt")


@pytest.mark.parametrize(
    ("game", "fields"),
    [("BlackToWhiteGrid-v0", "`cleared`"), ("BlackToWhite-v1", "`cleared`, `patterns`, `poses`")],
)
def test_fields_that_follow_from_what_was_seen_are_noted(game, fields):
    assert check(f"swipegym/{game}", {}).startswith(f"afterstates depend on the hidden {fields}, which")


def test_an_array_of_booleans_is_refused_with_the_remedy():
    flagged = type("Flagged", (Minesweeper,), {"hidden_fields": (("mines", "?", (CELLS,)),)})
    with registered(flagged) as env_id, pytest.raises(ValueError, match="hidden field 'mines' \"u1\""):
        check(env_id, {})


def test_the_command_prints_the_note_or_the_failure(env_id, swipegym, monkeypatch, capsys):
    monkeypatch.setattr(conformance, "CHECKS", [lambda *_: None, check])
    monkeypatch.setattr(command, "find_module", lambda name: None)
    printed = swipegym(f"check {env_id} -o laid={AS_EACH_IS_TAPPED}")
    assert "same afterstates\nnote    afterstates depend on the hidden `taps`" in printed
    assert "failed 1 of its checks" in swipegym(f"check {env_id}", fails=True)
    assert "give away the hidden `mines`" in capsys.readouterr().out
