"""Slow, plain versions of the rules, written from their descriptions and sharing no code with the package.

A reference's `check(before, action, after, reward)` asserts that a legal move went as the rules say, and
`legal(state)` gives the mask.
"""

import numpy as np


class Stream:
    """SplitMix64, on Python's own integers."""

    def __init__(self, state):
        self.state = int(state)

    def next(self):
        self.state = value = (self.state + 0x9E3779B97F4A7C15) % 2**64
        value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        value = (value ^ value >> 27) * 0x94D049BB133111EB % 2**64
        return value ^ value >> 31

    def pick_two(self, first, second):
        high, low = divmod(self.next(), 2**32)
        return first[high * len(first) // 2**32], second[low * len(second) // 2**32]


def swiped(board, action, slide_left):
    """Turn the board so that the swipe is to the left, slide each row, and turn it back."""
    turns = {3: 0, 0: 1, 1: 2, 2: 3}[action]
    rows = [slide_left([tile for tile in row if tile]) for row in np.rot90(board, turns).tolist()]
    return np.rot90([row + [0] * (len(board) - len(row)) for row in rows], -turns).copy()


def spawn(board, stream, bag):
    cell, tile = stream.pick_two([tuple(cell) for cell in np.argwhere(board == 0)], bag)
    board[cell] = tile


class Merging:
    def __init__(self, game):
        self.shape = game.board_shape

    def slide(self, board, action):
        points = []

        def slide_left(tiles):
            if len(tiles) < 2:
                return tiles
            if merged := self.merge(*tiles[:2]):
                points.append(self.number(merged))
                return [merged, *slide_left(tiles[2:])]
            return [tiles[0], *slide_left(tiles[1:])]

        return swiped(board, action, slide_left), sum(points)

    def legal(self, state):
        board = state["cells"].reshape(self.shape)
        return [int((self.slide(board, action)[0] != board).any()) for action in range(4)]

    def check(self, before, action, after, reward):
        board, points = self.slide(before["cells"].reshape(self.shape), action)
        spawn(board, Stream(before["stream"]), [1] * 9 + [2])
        assert (after["cells"].tolist(), reward) == (board.ravel().tolist(), points)
        assert bool(after["ending"]) == (not any(self.legal(after)))


class Twenty48(Merging):
    def merge(self, first, second):
        return first + 1 if first == second <= self.shape[0] ** 2 else None

    def number(self, tile):
        return 2**tile


class Fibonacci(Merging):
    def merge(self, first, second):
        adjacent = abs(first - second) == 1 or first == second == 1
        return max(first, second) + 1 if adjacent and max(first, second) < 24 else None

    def number(self, tile):
        return round(((1 + 5**0.5) / 2) ** (tile + 1) / 5**0.5)


REFERENCES = {"swipegym/2048-v0": Twenty48, "tests/Fibonacci-v0": Fibonacci}
