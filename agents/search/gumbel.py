"""The compiled loops of `TreeSearch`: Gumbel search (Danihelka and others, 2022), with chance nodes.

Each root has a tree of its own. An edge is an action, and its children are the outcomes that chance has
given it so far. Every value is for the player to move at its node.

The paper backs up the mean return of all simulations, which counts each exploring move as if it would be
played. Here a node's value is the mean of its action values under the improved policy, and an action's value
is the mean over its outcomes, weighted by their probabilities where the game states those.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from ...envs.compiling import rule
from ...envs.planning.seals import checksum, give_rngs, has_drawn
from ...envs.sliding import count_empty, nth_empty
from ...envs.state.records import Record, record_type
from ...envs.state.stream import draw_bits

NODE = record_type(
    [
        ("checksum", "u8"),
        ("estimate", "f4"),  # The network's value.
        ("value", "f4"),  # The search's value, which is exact once the node is proven.
        ("weight", "f4"),  # How likely this outcome is, in proportion to its siblings.
        ("reward", "f4"),  # Of the move that led here, for the player who made it.
        ("parent", "i4"),
        ("action", "i4"),
        ("sibling", "i4"),
        ("is_proven", "?"),
    ]
)
EDGE = record_type(
    [
        ("logit", "f4"),
        ("prior", "f4"),
        ("value", "f4"),
        ("visits", "i4"),
        ("child", "i4"),  # The latest outcome. The root is no one's child, so 0 is none.
        ("is_certain", "?"),
        ("is_proven", "?"),
    ]
)
ROOT = record_type([("stream", "u8"), ("size", "i4"), ("leaf", "i4"), ("width", "i4"), ("offset", "i4")])
_VISITS_OFFSET = 50


class Forest(NamedTuple):
    """The trees. The first axis of each array, up to `noise`, is the root."""

    roots: np.ndarray
    nodes: np.ndarray
    edges: np.ndarray
    states: np.ndarray
    words: np.ndarray
    """The same memory as `states`."""
    noise: np.ndarray
    """The Gumbel noise of each of the root's actions. It is minus infinity for one that is not considered."""
    schedule: np.ndarray
    """For each number of actions considered, the visits of the action that each simulation must choose."""
    scores: np.ndarray
    rng_words: np.ndarray
    layout: np.ndarray
    tile_probs: np.ndarray
    """The probability of each new tile where chance is one tile from a bag, and otherwise empty."""
    tiles: np.ndarray
    """Those tiles, with the likeliest first."""


class Settings(NamedTuple):
    discount: float
    value_scale: float
    noise_scale: float
    best_possible: float
    """A value that nothing can beat, such as a win."""


def visit_schedule(width: int, simulations: int) -> list[int]:
    """Spread the simulations by sequential halving, which drops half of the actions in each phase."""
    phases, left, visits, schedule = max(math.ceil(math.log2(width)), 1), width, 0, []
    while len(schedule) < simulations:
        for _ in range(max(simulations // (phases * left), 1)):
            schedule += [visits] * left
            visits += 1
        left = max(left // 2, min(2, width))
    return schedule[:simulations]


@rule
def solo_tally(state: Record) -> tuple[int, int]:
    """Return the first seat's return so far, and 1 if that seat is to move or else -1."""
    return state.score, 1


@rule
def match_tally(state: Record) -> tuple[int, int]:
    return state.payoff, 1 - 2 * np.int64(state.turn)  # pyright: ignore[reportReturnType]


@rule
def next_spawn(rules: Any, state: Record, forest: Forest, visits: int, offset: int) -> bool:
    """Place the new tile of an edge's next untried outcome, and return whether there was one.

    A rare tile can decide an episode, and sampling would take many visits to meet it in every cell.
    """
    empty = count_empty(state)
    if not rules.spawns(state) or visits >= empty * len(forest.tiles):
        return False
    state.cells[nth_empty(state, (visits + offset) % empty)] = forest.tiles[visits // empty]
    return True


@rule
def only_sample(rules: Any, state: Record, forest: Forest, visits: int, offset: int) -> bool:
    return False


@rule
def _improve(node: Record, edges: Any, settings: Settings, scores: np.ndarray) -> tuple[float, int]:
    """Write the improved policy's logits. Return the value of an unvisited action, and the node's visits."""
    visits, most, weight, total = 0, 0, np.float32(0), np.float32(0)
    low, high = np.float32(np.inf), np.float32(-np.inf)
    for edge in edges:
        if edge.visits:
            visits, most = visits + edge.visits, max(most, edge.visits)
            weight, total = weight + edge.prior, total + edge.prior * edge.value
            low, high = min(low, edge.value), max(high, edge.value)
    guess = np.float32((node.estimate + visits * total / weight) / (visits + 1)) if visits else node.estimate
    for edge in edges:
        if edge.prior and not edge.visits:
            low, high = min(low, guess), max(high, guess)
    scale = (_VISITS_OFFSET + most) * settings.value_scale / max(high - low, np.float32(1e-8))
    for action in range(len(edges)):
        edge = edges[action]
        scores[action] = edge.logit + scale * ((edge.value if edge.visits else guess) - low)
        if edge.is_proven and abs(edge.value) >= settings.best_possible:
            scores[action] += math.copysign(1e6, edge.value)  # No prior outweighs a forced win or loss.
    return guess, visits  # pyright: ignore[reportReturnType]


@rule
def _to_probs(scores: np.ndarray) -> None:
    highest, total = -np.inf, 0.0
    for score in scores:
        highest = max(highest, score)
    for action in range(len(scores)):
        gap = np.float32(scores[action] - highest)
        scores[action] = math.exp(gap) if gap > -60 else 0
        total += scores[action]
    for action in range(len(scores)):
        scores[action] /= total


@rule
def _best_at_root(edges: Any, noise: np.ndarray, scores: np.ndarray, visits: int) -> int:
    """Choose among the considered actions that have just this many visits."""
    best, chosen = -np.inf, 0
    for action in range(len(edges)):
        if edges[action].visits == visits and noise[action] + scores[action] > best:
            best, chosen = noise[action] + scores[action], action
    return chosen


@rule
def _best_below_root(edges: Any, scores: np.ndarray, visits: int) -> int:
    """Choose the action whose share of the visits is furthest below the improved policy."""
    _to_probs(scores)
    best, chosen = -np.inf, 0
    for action in range(len(edges)):
        shortfall = scores[action] - edges[action].visits / (visits + 1)
        if edges[action].prior and shortfall > best:
            best, chosen = shortfall, action
    return chosen


@rule
def _consider(
    root: Record, edges: Any, settings: Settings, noise: np.ndarray, scores: np.ndarray, most: int
) -> None:
    """Draw the root's noise, and consider the `most` actions whose logits are then highest."""
    for action in range(len(edges)):
        uniform = ((draw_bits(root) >> np.uint64(11)) + 0.5) / 2**53
        # The least noise still breaks ties, which would otherwise all go to the first actions.
        scores[action] = edges[action].logit - max(settings.noise_scale, 1e-6) * math.log(-math.log(uniform))
        noise[action] = -np.inf
    root.width, root.offset = 0, draw_bits(root) >> np.uint64(40)
    while root.width < most:
        best = 0
        for action in range(len(edges)):
            best = action if scores[action] > scores[best] else best
        if scores[best] == -np.inf:
            return
        noise[best], scores[best] = scores[best] - edges[best].logit, -np.inf
        root.width += 1


@rule
def _expand(state: Record, edges: Any, logits: np.ndarray, scores: np.ndarray) -> bool:
    """Give a leaf its logits. Return whether those of its legal actions make a distribution."""
    is_sound, highest = True, -np.inf
    for action in range(len(edges)):
        scores[action] = logits[action] if state.legal[action] else -np.inf
        is_sound &= scores[action] < np.inf
        highest = max(highest, scores[action])
    for action in range(len(edges)):
        edge = edges[action]
        edge.logit = max(scores[action] - highest, -1e4) if state.legal[action] else -np.inf
        edge.value = edge.visits = edge.child = 0
        edge.is_certain = edge.is_proven = False
    _to_probs(scores)
    for action in range(len(edges)):
        edges[action].prior = max(scores[action], 1e-20) if state.legal[action] else 0
    return is_sound and highest > -np.inf


@rule
def _back_up(
    rules: Any, leaf: int, nodes: Any, edges: Any, states: Any, settings: Settings, scores: np.ndarray
) -> None:
    while leaf:
        node = nodes[leaf]
        parent, own = nodes[node.parent], edges[node.parent]
        edge, sign = own[node.action], rules.tally(states[leaf])[1] * rules.tally(states[node.parent])[1]
        child, total, weight = edge.child, 0.0, 0.0
        while child:
            outcome = nodes[child]
            total += outcome.weight * (outcome.reward + settings.discount * sign * outcome.value)
            child, weight = outcome.sibling, weight + outcome.weight
        edge.value, edge.is_proven = total / weight, node.is_proven and edge.is_certain
        edge.visits += 1
        leaf = node.parent
        if leaf:
            _revalue(parent, own, settings, scores)


@rule
def _revalue(node: Record, edges: Any, settings: Settings, scores: np.ndarray) -> None:
    guess, visits = _improve(node, edges, settings, scores)
    _to_probs(scores)
    mean, best, all_proven = 0.0, -np.inf, True
    for action in range(len(edges)):
        edge = edges[action]
        mean += scores[action] * (edge.value if edge.visits else guess)
        best = max(best, edge.value) if edge.is_proven else best
        all_proven &= edge.is_proven or not edge.prior
    node.is_proven = all_proven or best >= settings.best_possible
    node.value = best if node.is_proven else (node.estimate + visits * mean) / (visits + 1)


@rule
def _sum_of_cells(state: Record) -> int:
    total = 0
    for cell in range(len(state.cells)):
        total += state.cells[cell]
    return total


@rule
def _descend(
    rules: Any, tables: Record, forest: Forest, index: int, settings: Settings, simulation: int
) -> int:
    """Walk down a tree to a new node, or to one whose value is proven, and return that node."""
    root, nodes, edges, states = (
        forest.roots[index],
        forest.nodes[index],
        forest.edges[index],
        forest.states[index],
    )
    at = 0
    while not (at and nodes[at].is_proven):
        _, visits = _improve(nodes[at], edges[at], settings, forest.scores)
        if at:
            action = _best_below_root(edges[at], forest.scores, visits)
        else:
            action = _best_at_root(
                edges[0], forest.noise[index], forest.scores, forest.schedule[root.width - 1, simulation]
            )
        edge = edges[at, action]
        if edge.is_certain:
            at = edge.child
            continue
        new, key = root.size, draw_bits(root)
        states[new] = states[at]
        state, words = states[new], forest.words[index, new]
        give_rngs(words, forest.rng_words, forest.layout, key)
        state.steps += 1
        points = rules.act(state, tables, action, None)
        state.score += points
        tiles = _sum_of_cells(state)
        is_listed = rules.list_outcome(rules, state, forest, edge.visits, root.offset)
        points = 0 if is_listed else rules.chance(state, tables, None)
        state.score += points
        rules.conclude(rules, state, tables)
        digest, child = checksum(words, forest.layout), edge.child
        while child and nodes[child].checksum != digest:
            child = nodes[child].sibling
        if not child:
            node, (before, sign) = nodes[new], rules.tally(states[at])
            node.checksum, node.parent, node.action, node.sibling = digest, at, action, edge.child
            node.reward, node.value, node.is_proven = (
                (rules.tally(state)[0] - before) * sign,
                0,
                state.ending != 0,
            )
            edge.child, edge.is_certain = (
                new,
                not (is_listed or has_drawn(words, forest.rng_words, forest.layout, key)),
            )
            tile = _sum_of_cells(state) - tiles
            node.weight = forest.tile_probs[tile] if len(forest.tile_probs) and tile else 1
            root.size += 1
            return new
        nodes[child].weight += not len(forest.tile_probs)
        at = child
    return at


@rule
def advance(
    rules: Any,
    tables: np.ndarray,
    forest: Forest,
    settings: Settings,
    simulation: int,
    answers: tuple[np.ndarray, np.ndarray],
    questions: tuple[np.ndarray, np.ndarray, np.ndarray],
) -> int:
    """Take the network's answers about the last leaves, and run one simulation in each tree.

    Simulation -1 only asks about the roots, and the one past the last only takes answers.

    Returns:
        How many leaves `questions` now describes, or -1 minus the row of an answer that is unsound.
    """
    (logits, values), (obs, masks, places) = answers, questions
    answered = asked = 0
    for index in range(len(forest.roots)):
        root, nodes, edges, states = (
            forest.roots[index],
            forest.nodes[index],
            forest.edges[index],
            forest.states[index],
        )
        if states[0].ending:
            continue
        if root.leaf >= 0 and simulation >= 0:
            is_sound = _expand(states[root.leaf], edges[root.leaf], logits[answered], forest.scores)
            if not (is_sound and math.isfinite(values[answered])):
                return -1 - answered
            nodes[root.leaf].estimate = nodes[root.leaf].value = values[answered]
            answered += 1
            if simulation == 0:
                _consider(root, edges[0], settings, forest.noise[index], forest.scores, len(forest.schedule))
        leaf = root.leaf
        for is_new in (False, True):  # A loop, so that each rule is compiled in once.
            if is_new:
                is_running = 0 <= simulation < forest.schedule.shape[1]
                leaf = _descend(rules, tables[0], forest, index, settings, simulation) if is_running else 0
            if leaf > 0 and is_new == nodes[leaf].is_proven:
                _back_up(rules, leaf, nodes, edges, states, settings, forest.scores)
        root.leaf = -1 if nodes[leaf].is_proven else leaf
        if root.leaf >= 0 and simulation < forest.schedule.shape[1]:
            rules.show(rules, states[leaf], obs[asked])
            rules.copy_bytes(states[leaf].legal, masks[asked])
            places[asked] = index * len(nodes) + leaf
            asked += 1
    return asked


@rule
def conclude_search(rules: Any, forest: Forest, settings: Settings, results: tuple[np.ndarray, ...]) -> None:
    actions, policy, action_values, values, visits = results
    for index in range(len(forest.roots)):
        if forest.states[index, 0].ending:
            continue
        node, edges, scores = forest.nodes[index, 0], forest.edges[index, 0], forest.scores
        guess, most, best = _improve(node, edges, settings, scores)[0], 0, 0
        for action in range(len(edges)):
            edge = edges[action]
            action_values[index, action] = edge.value if edge.visits else guess if edge.prior else -np.inf
            visits[index, action], most = edge.visits, max(most, edge.visits)
            best = action if scores[action] > scores[best] else best
        chosen = _best_at_root(edges, forest.noise[index], scores, most)
        # Halving may have dropped an action before the one that it kept proved to lose.
        is_settled = edges[best].is_proven and edges[best].value >= settings.best_possible
        is_lost = edges[chosen].is_proven and edges[chosen].value <= -settings.best_possible
        actions[index] = (
            best if (is_settled or is_lost) and abs(scores[best] - scores[chosen]) > 1e5 else chosen
        )
        _to_probs(scores)
        for action in range(len(edges)):
            policy[index, action] = scores[action]
            values[index] += scores[action] * action_values[index, action] if scores[action] else 0
