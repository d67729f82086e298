"""Expectimax that values each afterstate once, however many lines lead to it, and follows the likely ones.

Every new tile raises the sum of the tiles. So the afterstates are expanded in order of that sum, when the
whole probability of reaching each is known, and then valued in the opposite order.
"""

from typing import Any, NamedTuple

import numpy as np

from .....envs.compiling import from_python, rule
from .....envs.state.records import record_type
from .....envs.state.stream import scramble
from ....search.searcher import MAX_DEPTH
from .bitboards import empty_cells, swiped
from .endgames import NO_ADVICE, Endgames, advised_swipe
from .network import DISCOUNT, FEATURES, locate, logit_at, risk_of

_NODE = record_type(
    [
        ("board", "i8"),
        *((name, "f4") for name in ("logit", "risk", "reach")),
        *((name, "u4") for name in ("slot", "next_in_layer")),
    ]
)
_EXPANSION = record_type([(name, "u4") for name in ("node", "first_outcome", "empties")])
_SIZES = record_type([(name, "i8") for name in ("nodes", "outcomes", "expansions", "slots")])
# Node 0 stands for an illegal swipe, and outcome 0 is the root.
_ILLEGAL = 0
_MOST_OUTCOMES, _MOST_CHILDREN = 30, 120
# How far a swipe's logit may be above the best one's before it is taken never to be played.
_SPREAD_AT_ROOT, _SPREAD = np.float32(1.6), np.float32(0.6)
_CLEAR_LEAD = 1.0
# Python cannot interrupt compiled code, so it is returned to after the root that passes this many nodes.
_NODES_AT_A_TIME = 500_000


class Model(NamedTuple):
    weights: np.ndarray
    slides: np.ndarray
    prob_of_four: np.float32


class Tree(NamedTuple):
    """One thread's memory for a search."""

    nodes: Any
    slots: np.ndarray
    """The transposition table: nodes, by the hash of their boards."""
    outcomes: np.ndarray
    """For each spawn, the node of each swipe."""
    expansions: Any
    layers: np.ndarray
    """The latest node of each layer."""
    places: np.ndarray
    sizes: Any


def least_stake(depth: int) -> float:
    """Return the threshold above which an afterstate's probability, times the root's risk, expands it."""
    return 0.2 / 2**depth


def _slots_for(depth: int) -> int:
    return 2 ** (10 + depth)


def new_tree(depth: int) -> Tree:
    slots = _slots_for(depth)
    return Tree(
        np.zeros(slots // 2, _NODE),
        np.zeros(slots, np.uint32),
        np.zeros((slots, 4), np.uint32),
        np.zeros(slots // 2, _EXPANSION),
        np.zeros(MAX_DEPTH + 2, np.uint32),
        np.zeros((_MOST_CHILDREN, FEATURES), np.uint32),
        np.zeros(1, _SIZES),
    )


@rule
def _node_of(board: int, layer: int, tree: Tree) -> Any:
    sizes = tree.sizes[0]
    last = np.uint64(sizes.slots - 1)
    slot = scramble(np.uint64(board)) & last
    while tree.slots[slot]:
        if tree.nodes[tree.slots[slot]].board == board:
            return tree.slots[slot]
        slot = slot + np.uint64(1) & last
    node = tree.nodes[sizes.nodes]
    node.board, node.reach, node.slot, node.next_in_layer = board, 0, slot, tree.layers[layer]
    tree.slots[slot] = tree.layers[layer] = sizes.nodes
    sizes.nodes += 1
    return tree.slots[slot]


@rule
def _add_outcome(board: int, layer: int, tree: Tree, model: Model) -> None:
    afters, sizes = swiped(board, model.slides), tree.sizes[0]
    for swipe in range(len(afters)):
        legal = afters[swipe] != board
        tree.outcomes[sizes.outcomes, swipe] = _node_of(afters[swipe], layer, tree) if legal else _ILLEGAL
    sizes.outcomes += 1


@rule
def _judge_nodes(first: int, tree: Tree, model: Model) -> None:
    """Value the new nodes by the network, in separate loops so that the waits for memory overlap."""
    nodes = tree.nodes[first : tree.sizes[0].nodes]
    for index in range(len(nodes)):
        locate(nodes[index].board, tree.places[index])
    for index in range(len(nodes)):
        nodes[index].logit = logit_at(model.weights, tree.places[index])
    for index in range(len(nodes)):
        nodes[index].risk = risk_of(nodes[index].logit)


@rule
def _logits(outcome: int, tree: Tree) -> tuple[Any, Any, Any, Any]:
    nodes, swipes = tree.nodes, tree.outcomes[outcome]
    return nodes[swipes[0]].logit, nodes[swipes[1]].logit, nodes[swipes[2]].logit, nodes[swipes[3]].logit


@rule
def _plausibility(excess: Any, spread: Any) -> Any:
    root = max(np.float32(1) - excess / spread, np.float32(0))
    return root * root * root * root


@rule
def _probs(index: int, empties: int, model: Model) -> Any:
    return (model.prob_of_four if index & 1 else np.float32(1) - model.prob_of_four) / np.float32(empties)


@rule
def _expand(index: int, layer: int, tree: Tree, model: Model) -> None:
    node, sizes = tree.nodes[index], tree.sizes[0]
    expansion, first_node = tree.expansions[sizes.expansions], sizes.nodes
    expansion.node, expansion.first_outcome, expansion.empties = index, sizes.outcomes, 0
    sizes.expansions += 1
    empty = empty_cells(node.board)
    while empty:
        cell = empty & -empty
        for tile in range(1, 3):
            _add_outcome(node.board | tile * cell, layer + tile, tree, model)
        expansion.empties += 1
        empty ^= cell
    _judge_nodes(first_node, tree, model)
    for outcome in range(expansion.first_outcome, sizes.outcomes):
        logits, whole = _logits(outcome, tree), np.float32(0)
        for logit in logits:
            whole += _plausibility(logit - min(logits), _SPREAD)
        share = node.reach * _probs(outcome - expansion.first_outcome, expansion.empties, model) / whole
        for swipe in range(len(logits)):
            reach = share * _plausibility(logits[swipe] - min(logits), _SPREAD)
            tree.nodes[tree.outcomes[outcome, swipe]].reach += reach


@rule
def _grow(depth: int, least_reach: Any, tree: Tree, model: Model) -> None:
    sizes = tree.sizes[0]
    for layer in range(depth - 1):
        index = tree.layers[layer]
        while index:
            if (
                sizes.nodes + _MOST_CHILDREN > sizes.slots // 2
                or sizes.outcomes + _MOST_OUTCOMES > sizes.slots
            ):
                return
            if tree.nodes[index].reach > least_reach:
                _expand(index, layer, tree, model)
            index = tree.nodes[index].next_in_layer


@rule
def _back_up(tree: Tree, model: Model) -> None:
    for latest in range(tree.sizes[0].expansions - 1, -1, -1):
        expansion, risk = tree.expansions[latest], np.float32(0)
        for index in range(2 * expansion.empties):
            least = np.float32(1)
            for node in tree.outcomes[expansion.first_outcome + index]:
                least = min(least, tree.nodes[node].risk)
            risk += least * _probs(index, expansion.empties, model)
        tree.nodes[expansion.node].risk = DISCOUNT * risk


@rule
def _search(board: int, depth: int, stake: float, tree: Tree, model: Model, values: np.ndarray) -> None:
    sizes, illegal = tree.sizes[0], tree.nodes[_ILLEGAL]
    sizes.nodes, sizes.outcomes, sizes.expansions = 1, 0, 0
    illegal.logit, illegal.risk = 1e9, 1
    tree.layers[:] = 0
    _add_outcome(board, 0, tree, model)
    _judge_nodes(1, tree, model)
    best, contenders = min(_logits(0, tree)), 0
    for index in range(1, sizes.nodes):
        tree.nodes[index].reach = _plausibility(tree.nodes[index].logit - best, _SPREAD_AT_ROOT)
        contenders += tree.nodes[index].logit < best + _CLEAR_LEAD
    if contenders > 1:
        _grow(depth, stake / risk_of(best), tree, model)
        _back_up(tree, model)
    for swipe in range(len(values)):
        if tree.outcomes[0, swipe] != _ILLEGAL:
            values[swipe] = -tree.nodes[tree.outcomes[0, swipe]].risk
    for index in range(1, sizes.nodes):
        tree.slots[tree.nodes[index].slot] = 0


@from_python
@rule
def _value_some(
    boards: np.ndarray,
    depth: int,
    stake: float,
    tree: Tree,
    model: Model,
    endgames: Endgames,
    values: np.ndarray,
    every: bool,
) -> int:
    nodes = 0
    for index in range(len(boards)):
        if nodes > _NODES_AT_A_TIME:
            return index
        swipe = advised_swipe(boards[index], endgames)
        if every or swipe == NO_ADVICE:
            _search(boards[index], depth, stake, tree, model, values[index])
            nodes += tree.sizes[0].nodes
        if swipe != NO_ADVICE:
            own = values[index]
            own[swipe] = max(own[0], own[1], own[2], own[3]) * (1 - 1e-6) if every else 0
    return len(boards)


def value_some(
    boards: np.ndarray,
    depth: int,
    tree: Tree,
    model: Model,
    endgames: Endgames,
    values: np.ndarray,
    every: bool = False,
) -> int:
    """Value legal swipes at minus their risk, and return how many boards it did.

    An endgame's own swipe is valued at 0, with no search. If `every` value is wanted, the board is searched
    too, and that swipe gets just under the least risk of any.
    """
    tree.sizes["slots"] = _slots_for(depth)
    return _value_some(boards, depth, least_stake(depth), tree, model, endgames, values, every)
