"""Which move is read from a language model's reply."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from swipegym.agents import evaluate
from swipegym.envs.adapters.replies import MoveReader
from swipegym.envs.registry import make_game

FORMS = [
    "<move>{}</move>",
    "<answer> {} </answer>",
    r"\boxed{{{}}}",
    r"$\boxed{{\text{{{}}}}}$",
    "[{}]",
    '{{"move": "{}", "why": "not [up]"}}',
    "Move: {}\n",
    "**Final answer:** {}\n",
]


def read(game, reply):
    names = make_game(game).action_names
    return None if (action := MoveReader(names).read(reply)) < 0 else names[action]


@pytest.mark.parametrize(
    ("reply", "move"),
    [
        ("left", "left"),
        (" **Down.**\n", "down"),
        ("_down_", "down"),
        ("Up is bad, so <move>left</move>, and not down.", "left"),
        ("<MOVE>\n **Right** </Move>", "right"),
        ("[up] <move>down</move> [left]", "left"),
        (r"\boxed{left} This sets up a merge", "left"),
        (r"So: \[ \boxed{\textbf{\text{Down}}} \]", "down"),
        ("<answer><move>up</move></answer>", "up"),
        (r"<answer>It is \boxed{up}</answer>", "up"),
        ("<move>[up]</move>", "up"),
        ("Answer: I choose <move>up</move>", "up"),
        ("Answer: left. This sets up a merge.", "left"),
        ("Answer:\n\nright", "right"),
        ("Move: left\nReason for this move: it sets up a merge", "left"),
        ("Up is bad. My move: **down**", "down"),
        ('```json\n{"board": [2, 4], "move": "left", "next": [4]}\n```', "left"),
        ("{'move': 'up'}", "up"),
        ("<move>left</move> merges board[0][1]", "left"),
        ("<think>[up]? <move>down</move>?</think>left", "left"),
        ("[up] or <move>down</move>?</think>\n\nleft", "left"),
        ("<move>left</move><think>or <move>up</move>", "left"),
        ("left.\nReply with one of them between <move> and </move>.", "left"),
        ("<move>left</move>, between `<move>` and `</move>` as asked", "left"),
        ("It goes between <move> and </move>. Answer: up", "up"),
        *(
            (reply, None)
            for reply in [
                "",
                "Sorry, I can't help right now",
                "Left, or right? I'll go UP.",
                "up?",
                "3",
                "Legal moves: up",
                "Reply with one of them between <move> and </move>.",
                "<move>not up</move>",
                "<move>not [up]</move>",
                "<move>north-east</move>",
                "<move>up left</move>",
                "<move>up</move> No, <move>sideways</move>",
                f"<move>up</move> <move>{'well ' * 99}down</move>",
                "[left], or [up and away]",
                "Answer: left or right",
                "Answer: not left",
                "Move: left\nWorst move: up",
                "<move>left</move> since values[up] is low",
                '{"move": ["up", "down"]}',
                '[up] {"move": null}',
                "<move>up",
                "<move>up</move> No, wait: <move>do",
                r"[up] No: \boxed{do",
                "<think>I'd say <move>up</move>",
                "<think><move>up</move></think>",
                "<move>up</move></think> Hmm.",
            ]
        ),
    ],
)
def test_a_swipe_is_read_only_where_it_stands_alone_or_is_the_last_marked_answer(reply, move):
    assert read("2048", reply) == move


@pytest.mark.parametrize(
    ("reply", "move"),
    [
        ("90", "90°"),
        ("90°", "90°"),
        ("<move>90</move> for 30 points", "90°"),
        ("<move>90.0</move>", "90°"),
        ("[ 170 degrees ]", "170°"),
        (r"\boxed{64}", "64°"),
        (r"\boxed{64^{\circ}}", "64°"),
        ('{"move": 12}', "12°"),
        ("row [4], column [10]. Answer: 120°", "120°"),
        ("Answer: 120°. It hits row [4], column [10].", "120°"),
        ("Answer: 120.0 deg", "120°"),
        *(
            (reply, None)
            for reply in [
                "I score 90",
                "Not 10°, but 110 deg",
                "row [4], column [10]",
                "<move>-30°</move>",
                "<move>−30°</move>",
                "<move>.90</move>",
                "<move>45°</move>",
                "<move>12.10°</move>",
                "<move>30 to 40</move>",
                "Answer: 90.5°",
                "Answer: 10,000",
            ]
        ),
    ],
)
def test_an_angle_must_be_exactly_one_of_those_listed(reply, move):
    assert read("bubble-shooter", reply) == move


def test_a_name_that_holds_another_is_not_taken_for_it():
    reader = MoveReader(["north", "east", "north-east", "*", "1.5"])
    assert [*map(reader.read, ["[North-East]", "<move> * </move>", "Move: 1.5", "[south-east]"])] == [
        2,
        3,
        4,
        -1,
    ]


PROSE = st.lists(st.sampled_from(["up", "left", "right now", "sets", "down.", "move", "\n", "90"])).map(
    " ".join
)
MOVES = st.sampled_from(["up", "right", "down", "left"])


@given(PROSE, st.sampled_from(FORMS), MOVES, PROSE, st.sampled_from(FORMS), MOVES, PROSE)
def test_the_last_marked_answer_decides_whatever_prose_is_around_it(a, first, unwanted, b, last, move, c):
    assert read("2048", f"{a}\n{first.format(unwanted)} {b}\n{last.format(move)} {c}") == move
    assert read("2048", f"Well, {a} {b} {c}") is None


@pytest.mark.parametrize(
    "piece", ["<move>", "<think>", "[", "x[1]", "a move:", "move: ", '"move": "', r"\boxed{", " ", "<", "9"]
)
def test_a_reply_of_the_greatest_length_is_read_to_its_end(piece):
    """A pattern that backtracks would take hours on these, and meet the timeout."""
    reply = piece * (10**6 // len(piece)) + "</think>" * (piece == "<think>")
    assert (read("2048", reply), read("2048", reply + '"}\n<move>up</move>')) == (None, "up")


def test_a_policy_scores_the_same_in_every_form_of_answer():
    def scores(form):
        def model(prompts):
            moves = (prompt.partition("Legal moves: ")[2].split()[0].rstrip(",.") for prompt in prompts)
            return [form.format(move) + " This sets up a merge, right?" for move in moves]

        return evaluate("2048", model, 2, obs_type="text")["scores"]

    plain = evaluate("2048", lambda obs, masks: masks.argmax(axis=1), 2)["scores"]
    assert [*map(scores, FORMS)] == [plain] * len(FORMS)


PIECES = ["<move>", "</move>", "<think>", "</think>", "<answer>", '"move":', '"', "[", "]", r"\boxed{", "}"]


@given(st.lists(st.sampled_from([*PIECES, "Move:", "up", " and ", "\n"])), MOVES, st.text(". \n", max_size=3))
def test_the_short_cut_for_a_closing_tag_reads_what_the_search_does(pieces, move, end):
    reader, reply = MoveReader(make_game("2048").action_names), f"{''.join(pieces)}<move>{move}</move>{end}"
    assert reader.read(reply) == reader._search(reply)
