"""Words, and the word lists that it reads."""

import codecs
import itertools

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from references import Words as Reference

from swipegym.envs.words import build_list
from swipegym.envs.words.dictionary import default_words, read_words

ID = "swipegym/Words-v0"
UP, RIGHT, DOWN, LEFT = range(4)
WORDS = ("cat", "heart", "word")


def started(*rows, **options):
    env = gym.make(ID, **options).unwrapped
    board = [[0 if letter == "." else ord(letter) - 64 for letter in row] for row in rows]
    _, info = env.reset(seed=0, options={"board": board + [[0] * 5] * (5 - len(rows))})
    return env, info


def test_every_word_in_heart_counts_at_once():
    env, _ = started("HEART", "Q....", words=["heart", "hear", "ear", "art"])
    observation, reward, _, _, info = env.step(LEFT)
    assert (reward, info["words"]) == (44, "heart ear art")
    assert np.flatnonzero(observation).tolist() == [5], "nothing slid, so nothing spawns or slides again"
    assert env.step(LEFT)[4]["words"] == ""


def test_crossing_words_share_a_letter_and_gaps_break_words():
    env, _ = started("CAT..", "O....", "W....", "ZC.AT", words=["cat", "cow"])
    assert sorted(env.step(UP)[4]["words"].split()) == ["cat", "cow"]
    env, info = started("C.AT.", words=["cat"])
    assert info["action_mask"].tolist() == [0, 1, 1, 1]
    assert env.afterstates().rewards.tolist() == [0, 5, 0, 5]


def test_a_swipe_that_empties_the_board_without_sliding_spawns_a_letter():
    env, info = started("CAT..", words=["cat"])
    assert info["action_mask"].all()
    assert env.afterstates().spawn_cells[UP] == pytest.approx(np.full((5, 5), 1 / 25))
    assert np.count_nonzero(env.step(UP)[0]) == 1


@pytest.mark.parametrize("size", [4, 5, 6])
@given(data=st.data())
def test_any_board_moves_as_the_reference_does(size, data):
    words = ["".join(word) for n in (3, 4, 5) for word in itertools.product("abz", repeat=n)][::4]
    env = gym.make(ID, size=size, words=words).unwrapped
    env.reset(seed=1)
    state, reference = env.get_state(include_rng=True), Reference(env.game)
    cells = data.draw(st.lists(st.sampled_from([0, 1, 2, 26]), min_size=size**2 - 1, max_size=size**2 - 1))
    state["cells"] = np.insert(cells, data.draw(st.integers(0, len(cells))), 0)
    mask = env.set_state(state)[1]["action_mask"]
    assert mask.tolist() == reference.legal(state)
    for action in np.flatnonzero(mask):
        env.set_state(state)
        _, reward, _, _, info = env.step(action)
        reference.check(state, action, env.get_state(), reward)
        assert sum(map(reference.points, info["words"].split())) == reward


@pytest.mark.parametrize(
    "content",
    [
        b"cat\nheart\nword",
        b"CAT\r\nHeart\r\nWORD\r\n",
        b"cat\rheart\rword\r",
        b"\n\n  cat \t\n\nheart\xc2\xa0\nword\ncat\n",
        codecs.BOM_UTF8 + b"cat\nheart\nword",
        "cat\r\nheart\r\nword\r\n".encode("utf-16"),
        codecs.BOM_UTF16_BE + "cat\nheart\nword".encode("utf-16-be"),
        "cat\ncafé\nheart\nnaïve\nword".encode("cp1252"),
        "cat\ncafé\ncafe\u0301\n\u212aey\nheart\nword".encode(),
        b"My word list\n============\n# made in May\ncat\nheart\nword\n",
        b"Words:\ncat\nheart\nword\nat\nhearts\nit's\nice cream\n123",
        b"3\ncat/SM\nheart\nword/ADSG po:noun\n",
        b"cat # a pet\nheart#1\nword // see also: verb\n; old\n",
        b"cat\t# a pet\nheart ; an organ\nword/nm % new\nice-cream\nrock 'n' roll",
        b'"cat",,\r\n"heart",,\r\n,,\r\nword;\r\n',
    ],
)
def test_files_as_people_save_them_read_like_a_clean_one(tmp_path, content):
    (path := tmp_path / "words.txt").write_bytes(content)
    assert read_words(path) == read_words(str(path)) == WORDS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no word of 3 to 5 letters from a to z: it is empty"),
        ("猫\n犬".encode(), "no word .* begins with '猫'"),
        (b"cat, dog, heart", "one word to a line, not 'cat, dog, heart'"),
        (b"cat dog heart", "one word to a line, not 'cat dog heart'"),
        *(
            (b"hen\nfox\n\n%s\nrat\nowl" % line, "one word to a line, not '.*cat.*' in line 4: put #")
            for line in (
                b"cat,12",
                b"cat 12",
                b"cat (a pet)",
                b"cat - a pet",
                b"cat: a pet",
                b"cat/dog",
                b'"cat","dog"',
            )
        ),
        (b"hen\ncat\t12\ndog\t7\nrat\t3\nfox\t1\n", "one word to a line"),
        (b"Word\ncat\ndog\n", "begins with 'Word': delete that line if it is a title"),
    ],
)
def test_other_files_are_refused_with_the_cause(tmp_path, content, message):
    (path := tmp_path / "words.txt").write_bytes(content)
    with pytest.raises(ValueError, match=f"words.txt .*{message}"):
        gym.make(ID, words=path)


def test_iterables_limits_and_wrong_types(tmp_path):
    assert read_words(word.upper() + "\n" for word in WORDS) == WORDS
    with (path := tmp_path / "huge.txt").open("wb") as file:
        file.truncate(5 * 10**9)
    for source, message in [
        (path, "over the limit of 50 MB"),
        (itertools.repeat("cat" * 1000), "over the limit of 50 MB"),
        (["cat", 7], "must be a string, not 7"),
        (7, "a path or an iterable of strings, not 7"),
        ([], "it is empty"),
    ]:
        with pytest.raises(ValueError, match=message):
            read_words(source)
    with pytest.raises(FileNotFoundError, match=r"nowhere\.txt"):
        read_words(tmp_path / "nowhere.txt")


def test_the_shipped_list_is_clean():
    words = default_words()
    assert words == read_words(words)
    assert 17_000 < len(words) < 17_400
    assert {"heart", "color", "grey"} <= set(words)
    assert not set(words) & set(build_list._LEFT_OUT)


def test_an_empty_board_is_refused_since_no_swipe_could_start_it():
    with pytest.raises(ValueError, match=r"must be playable.*has no legal action"):
        started()
