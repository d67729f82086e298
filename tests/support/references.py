"""Slow, plain versions of the rules, which share only their settings with the package.

A reference's `check(before, action, after, reward)` asserts that a legal move went as the rules say, and
`legal(state)` gives the mask.
"""

import itertools
from importlib.resources import files

import numpy as np
import pymunk

from swipegym.envs.black_to_white import levels as box_levels
from swipegym.envs.black_to_white.bodies import BOX, CORNER_RADIUS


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
    """Slide each line along the action's axis, read from the wall that it points at."""
    axis, backwards = [(-2, 0), (-1, 1), (-2, 1), (-1, 0), (-3, 0), (-3, 1), (-4, 0), (-4, 1)][action]

    def slid(line):
        tiles = slide_left([tile for tile in line.tolist()[:: -1 if backwards else 1] if tile])
        gaps = [0] * (len(line) - len(tiles))
        return gaps + tiles[::-1] if backwards else tiles + gaps

    return np.apply_along_axis(slid, axis, board)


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
        return [int((self.slide(board, action)[0] != board).any()) for action in range(2 * board.ndim)]

    def add_tiles(self, board, stream):
        spawn(board, stream, [1] * 9 + [2])

    def check(self, before, action, after, reward):
        board, points = self.slide(before["cells"].reshape(self.shape), action)
        self.add_tiles(board, Stream(before["stream"]))
        assert (after["cells"].tolist(), reward) == (board.ravel().tolist(), points)
        assert bool(after["ending"]) == (not any(self.legal(after)))


class Twenty48(Merging):
    def merge(self, first, second):
        return first + 1 if first == second <= min(np.prod(self.shape), 36) else None

    def number(self, tile):
        return 2**tile


class Twenty48In3D(Twenty48):
    def add_tiles(self, board, stream):
        spawn(board, stream, [1, 1, 1, 1, 2])
        if stream.pick_two([True] * 2 + [False] * 3, [None])[0] and not board.all():
            spawn(board, stream, [1, 1, 1, 1, 2])


class Fibonacci(Merging):
    def merge(self, first, second):
        adjacent = abs(first - second) == 1 or first == second == 1
        return max(first, second) + 1 if adjacent and max(first, second) < 24 else None

    def number(self, tile):
        return round(((1 + 5**0.5) / 2) ** (tile + 1) / 5**0.5)


class Words:
    VALUES = {"aeilnorstu": 1, "dg": 2, "bcmp": 3, "fhvwy": 4, "k": 5, "jx": 8, "qz": 10}
    BAG = "a9 b2 c2 d4 e12 f2 g3 h2 i9 j1 k1 l2 m2 n6 o8 p2 q1 r6 s4 t6 u4 v2 w2 x1 y2 z1"

    def __init__(self, game):
        self.shape = game.board_shape
        self.words = set(
            game.options["words"] or (files("swipegym.envs.words") / "words.txt").read_text().split()
        )
        self.bag = [ord(entry[0]) - 96 for entry in self.BAG.split() for _ in range(int(entry[1:]))]

    def find(self, board):
        """Each word, with its cells."""
        size, found = len(board), []
        rows = [[(row, column) for column in range(size)] for row in range(size)]
        for line in [*rows, *zip(*rows, strict=True)]:
            text = "".join(chr(96 + board[cell]) for cell in line)
            for start in range(size):
                words = [text[start : start + n] for n in (3, 4, 5) if text[start : start + n] in self.words]
                found += [(word, line[start : start + len(word)]) for word in words[-1:]]
        return found

    def points(self, word):
        letters = sum(value for letter in word for group, value in self.VALUES.items() if letter in group)
        return letters + {3: 0, 4: 10, 5: 30}[len(word)]

    def legal(self, state):
        board = state["cells"].reshape(self.shape)
        return [
            int(bool(self.find(board)) or (swiped(board, action, list) != board).any()) for action in range(4)
        ]

    def check(self, before, action, after, reward):
        old = before["cells"].reshape(self.shape)
        board = swiped(old, action, list)
        slid, found = (board != old).any(), self.find(board)
        for _, cells in found:
            board[tuple(np.transpose(cells))] = 0
        if slid or not board.any():
            spawn(board, Stream(before["stream"]), self.bag)
        assert after["cells"].tolist() == board.ravel().tolist()
        assert reward == sum(self.points(word) for word, _ in found)
        assert bool(after["ending"]) == board.all()


class BoxGrid:
    def __init__(self, game):
        self.first_level = game.options["start_level"] - 1

    def legal(self, state):
        return [1] * 4

    def level(self, cleared):
        return min(self.first_level + cleared // box_levels.TILES_PER_LEVEL, len(box_levels.LEVELS) - 1)

    def chain(self, board):
        """The board at rest, and how many tiles each link of the chain cleared."""
        board = swiped(board, 2, list)
        alike = [
            (row, column)
            for row, column in np.argwhere(board)
            for other in ((row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1))
            if 0 <= min(other) <= max(other) < 5 and board[other] == board[row, column]
        ]
        if not alike:
            return board, []
        board[tuple(np.transpose(alike))] = 0
        board, later = self.chain(board)
        return board, [len(set(alike)), *later]

    def check(self, before, action, after, reward):
        clockwise = {0: 2, 1: 1, 2: 0, 3: -1}[action]
        board, first = self.chain(np.rot90(before["cells"].reshape(5, 5), -clockwise))
        patterns, drops = box_levels.LEVELS[self.level(before["cleared"] + sum(first))]
        stream, second, full = Stream(before["stream"]), [], False
        for _ in range(drops):
            if not (full := board.all()):
                lane, pattern = stream.pick_two(np.flatnonzero(board[0] == 0), range(1, patterns + 1))
                board[0, lane] = pattern
                board = swiped(board, 2, list)
        if not full:
            board, second = self.chain(board)
        assert after["cells"].tolist() == board.ravel().tolist()
        assert reward == sum(
            10 * place * tiles for links in (first, second) for place, tiles in enumerate(links, 1)
        )
        assert after["extras"][0] == self.level(before["cleared"] + sum(first + second))
        assert bool(after["ending"]) == full


class BoxPhysics(BoxGrid):
    """No reference can repeat the motion, so this checks what must hold at rest, by pymunk's own geometry."""

    def check(self, before, action, after, reward):
        space, tiles = pymunk.Space(), []
        for pattern, (x, y, angle) in zip(after["patterns"], after["poses"].tolist(), strict=True):
            if pattern:
                body = pymunk.Body(1, 1)
                body.position, body.angle = (x, y), angle
                # Swollen by 0.145, two tiles meet when they are 0.29 apart.
                shape = pymunk.Poly.create_box(body, (1 - 2 * CORNER_RADIUS,) * 2, CORNER_RADIUS + 0.145)
                space.add(body, shape)
                assert max(map(abs, shape.cache_bb())) - 0.145 < BOX / 2 + 0.03, "a tile is outside the box"
                tiles.append((pattern, body, shape))
        owners = {shape: (pattern, body) for pattern, body, shape in tiles}
        for pattern, body, shape in tiles:
            for meeting in space.shape_query(shape):
                other_pattern, other = owners[meeting.shape]
                assert min(point.distance for point in meeting.contact_point_set.points) > -0.29 - 0.03, (
                    "overlap"
                )
                beside = (body.position - other.position).length < 1.3
                assert after["ending"] or not (beside and pattern == other_pattern), "a match was left"

        cleared = int(after["cleared"] - before["cleared"])
        dropped = len(tiles) - np.count_nonzero(before["patterns"]) + cleared
        fewest, most = (box_levels.LEVELS[self.level(state["cleared"])][1] for state in (before, after))
        assert (0 if after["ending"] else fewest) <= dropped <= most
        assert sorted(after["cells"]) == sorted(after["patterns"])
        assert after["extras"][0] == self.level(after["cleared"])
        assert reward >= 10 * cleared
        assert bool(reward) == bool(cleared)


class Bubbles:
    """Bubbles are a dict from (row, column) to colour. Neighbours are found by distance."""

    def __init__(self, game):
        self.continuous = game.continuous

    def legal(self, state):
        return [1] * (1 if self.continuous else 81)

    @staticmethod
    def read(state):
        board = state["cells"].reshape(15, 11)
        return {(row, column): int(board[row, column]) for row, column in np.argwhere(board).tolist()}

    @staticmethod
    def place(cell, stagger):
        return complex(cell[1] + 0.5 + (cell[0] + stagger) % 2 / 2, 0.5 + cell[0] * 3**0.5 / 2)

    def connected(self, seeds, among, stagger):
        found, frontier = set(seeds), list(seeds)
        while frontier:
            row, column = cell = frontier.pop()
            for other in itertools.product(range(row - 1, row + 2), range(column - 1, column + 2)):
                touching = abs(self.place(cell, stagger) - self.place(other, stagger)) < 1.01
                if touching and other in among and other not in found:
                    found.add(other)
                    frontier.append(other)
        return found

    def hanging(self, bubbles, stagger):
        return self.connected([cell for cell in bubbles if cell[0] == 0], bubbles, stagger)

    def contact(self, bubbles, stagger, degrees):
        """In small steps along the unfolded path, and then in smaller ones over the last of them."""
        centres = np.array([self.place(cell, stagger) for cell in bubbles])
        start, heading = self.place((16, 5.25), 0), -np.exp(1j * np.radians(degrees))
        low, high = 0.0, 14 / -heading.imag
        for steps in (int(high * 300), 1000):
            flown = np.linspace(low, high, steps)
            points = start + heading * flown
            points = 11 - abs((points.real - 0.5) % 21 - 10.5) + 1j * points.imag
            near = points.imag < centres.imag.max() + 1
            touching = points.imag <= 0.5
            touching[near] |= (abs(points[near, None] - centres) < 1).any(axis=1)
            first = touching.argmax()
            low, high = flown[first - 1], flown[first]
        return points[first]

    def landings(self, bubbles, stagger, degrees):
        """The nearest free attached cell, and any that tie with it."""
        point = self.contact(bubbles, stagger, degrees)
        free = [cell for cell in itertools.product(range(15), range(11)) if cell not in bubbles]
        distances = {
            cell: distance
            for cell in free
            if (distance := abs(self.place(cell, stagger) - point)) < 3
            if cell[0] == 0
            or any(abs(self.place(cell, stagger) - self.place(b, stagger)) < 1.01 for b in bubbles)
        }
        return [cell for cell in distances if distances[cell] < min(distances.values()) + 1e-4]

    def check(self, before, action, after, reward):
        loaded, upcoming, stagger, fouls, level, _ = before["extras"].tolist()
        degrees = 90 + 80 * action if self.continuous else 10 + 2 * action
        outcomes, now = [], self.read(after)
        for cell in self.landings(self.read(before), stagger, degrees):
            bubbles = self.read(before) | {cell: loaded}
            cluster = self.connected([cell], [each for each in bubbles if bubbles[each] == loaded], stagger)
            popped = cluster if len(cluster) >= 3 else set()
            held = self.hanging(bubbles.keys() - popped, stagger)
            points = 10 * len(popped) + 20 * (len(bubbles) - len(popped) - len(held))
            left = {each: bubbles[each] for each in held}
            pushed = not popped and fouls == 4 and cell[0] < 14
            if pushed:
                left = {(row + 1, column): colour for (row, column), colour in left.items()}
                left |= {(0, column): now[0, column] for column in range(11)}
            if left:
                outcomes.append(
                    (left, points, [upcoming, stagger ^ pushed, (fouls + (not popped)) % 5, level])
                )
            else:
                assert reward == points + 80 * (before["shots"] - 1)
                assert (
                    after["won"] if level == 7 else (after["extras"][4], after["shots"]) == (level + 1, 400)
                )
                break
        else:
            assert (now, reward, after["extras"][[0, 2, 3, 4]].tolist()) in outcomes
        assert self.hanging(now, after["extras"][2].item()) == now.keys()
        assert after["won"] or after["extras"][1] in now.values()
        assert bool(after["ending"]) == (not now or max(now)[0] == 14 or after["shots"] == 0)


REFERENCES = {
    "swipegym/2048-v0": Twenty48,
    "swipegym/2048-3D-v0": Twenty48In3D,
    "swipegym/2048-4D-v0": Twenty48,
    "swipegym/Words-v0": Words,
    "swipegym/BlackToWhite-v0": BoxPhysics,
    "swipegym/BlackToWhite-v1": BoxPhysics,
    "swipegym/BlackToWhiteGrid-v0": BoxGrid,
    "swipegym/BubbleShooter-v0": Bubbles,
    "examples/Fibonacci-v0": Fibonacci,
}
