"""Each compiled network has the outputs and gradients of the same network written in torch."""

import itertools

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch import nn
from torch.nn.functional import conv2d, linear, one_hot, pad

from swipegym.agents.games.bubble_shooter.network import _cells_along
from swipegym.agents.profiles import profile_of
from swipegym.agents.sb3.networks.network import Layers
from swipegym.agents.sb3.networks.patterns import Patterns
from swipegym.envs import boards
from swipegym.envs.adapters.observations import make_observer
from swipegym.envs.batch import Batch
from swipegym.envs.bubble_shooter import field
from swipegym.envs.registry import make_game
from swipegym.envs.state.actions import random_legal_actions


@pytest.fixture(autouse=True, params=[1, 3], ids="{} threads".format)
def threads(request):
    own = torch.get_num_threads()
    torch.set_num_threads(request.param)
    yield
    torch.set_num_threads(own)


def randomised(network):
    torch.manual_seed(0)
    for weights in network.parameters():
        nn.init.normal_(weights, std=0.2)
    return network


def played(game, count=200):
    batch, rng = Batch(game, count), np.random.default_rng(0)
    step = batch.reset(0)
    for _ in range(23):
        step = batch.step(random_legal_actions(step.masks, rng))
    return batch, step.obs


def assert_alike(found, expected, leaves):
    slopes = [torch.randn_like(each) for each in expected]
    grads = [torch.autograd.grad(each, leaves, slopes) for each in (found, expected)]
    for ours, theirs in zip([*found, *grads[0]], [*expected, *grads[1]], strict=True):
        torch.testing.assert_close(ours, theirs, rtol=0, atol=1e-4 * max(theirs.abs().max().item(), 0.1))


def dense(layers, inputs):
    for layer in layers:
        inputs = layer(inputs) if isinstance(layer, nn.Linear) else inputs.relu()
    return inputs


@settings(max_examples=25)
@given(
    widths=st.lists(st.sampled_from([1, 5, 32, 33, 70, 300]), min_size=2, max_size=4),
    batch=st.sampled_from([1, 7, 200]),
    rectify=st.booleans(),
)
def test_layers(widths, batch, rectify):
    layers = randomised(Layers(widths[0], widths[1:], rectify))
    inputs = (torch.randn(batch, widths[0]) * (torch.rand(batch, widths[0]) < 0.7)).requires_grad_()
    expected = dense(layers, inputs.relu() if rectify else inputs)
    assert_alike([layers(inputs)], [expected], [inputs, *layers.parameters()])
    with torch.no_grad():
        assert layers(torch.full_like(inputs, torch.nan)).isnan().all()


def trigram_sums(net, obs, gain):
    size = int(obs.shape[1] ** 0.5)
    worth = pad(net.worth + net.pair_worth[0, ..., None] + net.pair_worth[1], (1, 0) * 3)
    slots, along, rows = (net.across * gain).softmax(2), (net.along * 3).sigmoid(), obs.view(-1, size, size)
    worths, layouts, all_links = [], [], []
    for lines in (rows, rows.mT):
        gaps, flipped = (((each > 0) * 2 ** torch.arange(size)).sum(2) for each in (lines, lines.flip(2)))
        triples = enumerate(itertools.combinations(range(size), 3))
        own = sum(
            (worth[lines[..., i], lines[..., j], lines[..., k]] * along[at, gaps]).sum(1)
            for at, (i, j, k) in triples
        )
        across = worth[lines[:, :-2, :, None, None], lines[:, 1:-1, None, :, None], lines[:, 2:, None, None]]
        for places in (slots[gaps], slots[flipped].flip(2)):
            links = places[:, :-1] @ places[:, 1:].mT
            worths.append(own + torch.einsum("nlijk,nlij,nljk->n", across, links[:, :-1], links[:, 1:]))
            all_links.append((lines, gaps, links))
        layouts.append(net.lines[gaps].flatten(1))
    worths = torch.stack(worths, dim=1)[:, [2, 1, 3, 0]]
    outputs = dense(net.heads, torch.cat([*layouts, one_hot(obs, 27).sum(1) / size], dim=1))
    return worths, outputs, all_links


def trigrams(net, obs):
    worths, outputs, _ = trigram_sums(net, obs, 3)
    return outputs[:, 1:] + 2 * worths, outputs[:, 0] + net.value_of_worth * (2 * worths).logsumexp(1)


def ngrams(net, obs):
    worths, outputs, all_links = trigram_sums(net, obs, 9)
    worth, size, sums = pad(net.bigrams + net.kinds[0] @ net.kinds[1].T, (1, 0) * 2), len(net.across[0]), []
    along = (net.pairs_along * 3).sigmoid().view(size, size, -1).permute(2, 0, 1).triu(1)
    for lines, gaps, links in all_links:
        own = worth[lines[..., None], lines[..., None, :]] * along[gaps]
        across = worth[lines[:, :-1, :, None], lines[:, 1:, None]] * links
        sums.append(own.sum((1, 2, 3)) + across.sum((1, 2, 3)))
    values = (worths + torch.stack(sums, dim=1)[:, [2, 1, 3, 0]]) / 2 + outputs[:, 1:] + outputs[:, :1]
    logits = 10 * net.log_sharpness.exp() * values
    return logits, (logits.softmax(1).detach() * values).sum(1)


def like_pairs(net, obs):
    cells, (line, place) = obs[:, np.array(boards.lines((5, 5)))], np.indices((5, 5)).reshape(2, 25)
    bits = ((cells > 0) * 2 ** torch.arange(5)).cumsum(3)
    slots, tiles = (net.slots * 3).softmax(1)[bits.flatten(2) - 1], cells.flatten(2)
    alike = (tiles[..., None] == tiles[..., None, :]) & (tiles[..., None] > 0)
    apart, found = np.abs(line[:, None] - line), 0
    for lines in range(4):
        counts = alike & torch.tensor((apart == lines) & ((place[:, None] < place) | (lines > 0)))
        weights = net.by_slots[:, lines] + net.by_offset[:, lines, np.arange(5)[:, None] - np.arange(5) + 4]
        found += torch.einsum("nsia,cab,nsib->nsic", slots, weights, counts.float() @ slots)
    places = 32 + 8 * torch.tensor([0, 1, 2, 1, 0]) + obs[:, 25:, None]
    found = found.unflatten(2, (5, 5)).sum(3) + net.by_line.T[bits[..., -1]] + net.by_line.T[places]
    found = found + net.by_tiles.T[(cells > 0).sum(3)] + net.by_tiles[:, 0] + net.bias
    values, scores = dense(net.heads, found.relu().flatten(2)).unbind(2)
    logits = scores + 3 * net.log_sharpness.exp() * values.detach()
    return logits, (logits.softmax(1).detach() * values).sum(1)


def line_pairs(net, obs):
    lines = np.array(boards.lines((5, 5)))
    cells = obs[:, np.concatenate([lines[:, :-1], lines[:, 1:]], axis=2)]
    first, second = (cells[..., each] for each in np.triu_indices(10, 1))
    found = net.filter(torch.cat([(first == second) & (first > 0), cells > 0], dim=3).float()).relu()
    level = one_hot(obs[:, 25:], 8).expand(-1, 4, -1)
    outputs = dense(net.heads, torch.cat([found.mT.flatten(2), level], dim=2))
    return outputs[..., 1], outputs[..., 0].mean(1)


def aims(net, obs):
    cells, loaded, staggered = obs[:, :165].view(-1, 15, 11), obs[:, 165, None], obs[:, 167, None] > 0
    cells = torch.where(staggered, cells.flip(2).flatten(1), cells.flatten(1))
    kinds, around = (
        pad((cells > 0).long() + (cells == loaded), (0, 1)),
        field.neighbour_table()[0].astype(int),
    )
    around = np.where(around == np.arange(165)[:, None], 165, around)
    patches = torch.cat([kinds[:, :165, None], kinds[:, around]], dim=2)
    by_cell = linear(one_hot(patches, 3).flatten(2).float(), net.by_cell)
    stops, worths, lent, values = (
        3 * (net.by_patch.T[patches @ 3 ** torch.arange(6, -1, -1)] + by_cell)
    ).unbind(2)
    stops, worths, along = (
        (stops - 1).sigmoid(),
        worths + pad(lent, (0, 1))[:, around].sum(2),
        _cells_along(81),
    )
    scores = worths[:, along[0]]
    for row in along[1:]:
        scores = scores.lerp(worths[:, row], stops[:, row])
    rows = [each.view(-1, 15, 11).mean(2) for each in (values, (cells > 0).float())]
    value = dense(net.heads, torch.cat([*rows, net.encode(obs[:, 168:])], dim=1))[:, 0]
    return torch.where(staggered, scores.flip(1), scores), value


def cornered(net, obs):
    """Turn each board with numpy, and let a probe of one tile show what becomes of each swipe."""
    turns = [lambda each, k=k, t=t: np.rot90(each.T if t else each, k) for k in range(4) for t in (0, 1)]
    walls = np.zeros((4, 4), int)
    walls[0, 1:3], walls[1:3, 3], walls[3, 1:3], walls[1:3, 0] = range(4)
    cells, rows, swipes = [*np.ndindex(4, 4)], [], []
    pairs = [(a, b, abs(a[0] - b[0]) + abs(a[1] - b[1])) for a, b in itertools.combinations(cells, 2)]
    for board in obs.view(-1, 4, 4).numpy():
        turn = max(turns, key=lambda turn: (2.0 ** (turn(board).ravel() - np.arange(16))).sum())
        board, marks = turn(board), []
        marks += [np.arange(16) == tile for tile in board.flat]
        for a, b in (pair[:2] for pair in pairs if pair[2] == 1):
            marks.append(
                (np.arange(-3, 4) == np.clip(board[a] - board[b], -3, 3)) & (board[a] * board[b] > 0)
            )
        for a, b in (pair[:2] for pair in pairs if pair[2] in (2, 3)):
            marks.append((np.arange(-1, 2) == board[a] - board[b]) & (board[a] * board[b] > 0))
        for line in (*board.T, *board):
            repeats = iter(np.diff(line[line > 0], prepend=0) == 0)
            shape = "".join(str(1 + next(repeats)) if tile else "0" for tile in line)
            marks.append(np.arange(81) == int(shape, 3))
        rows.append(np.concatenate(marks))
        swipes.append(np.argsort(turn(walls)[[0, 1, 3, 1], [1, 3, 1, 0]]))
    outputs = dense(net.heads, torch.tensor(np.array(rows)).float())
    return outputs[:, 1:].gather(1, torch.tensor(np.array(swipes))), outputs[:, 0]


def landings(net, obs):
    """Find where each aim lands with the game's own flight, and the cells around it by their distances."""
    logits, values, neighbours = [], [], field.neighbour_table()
    # The field, with two more cells on every side.
    places = np.indices((19, 15)).reshape(2, -1).T - 2
    for entries in obs.numpy():
        cells, (loaded, coming, stagger, fouls, level, _) = entries[:165].astype(np.uint8), entries[165:]
        board = np.pad(cells.reshape(15, 11), 2).ravel()
        kinds = np.select(
            [places[:, 0] < 0, abs(places[:, 1] - 5) > 5, board == 0, board == loaded, board == coming],
            [5, 4, 0, 1, 2],
            3,
        )
        centres = places[:, ::-1] * [1, 3**0.5 / 2] + (places[:, :1] + stagger) % 2 * [0.5, 0]

        def around(cell, centres=centres):
            own = centres[(cell // 11 + 2) * 15 + cell % 11 + 2]
            return np.argsort(np.hypot(*(centres - own).T).round(3), kind="stable")[1:19]

        filled = np.flatnonzero(cells)
        facts = [(filled[-1] // 11 + 1) * 6 + fouls, 96 + level, 104 + min(len(filled) // 4, 31)]
        facts += [136 + min((cells == loaded).sum(), 31), 168 + (loaded == coming)]
        shapes = [
            (board[at := around(cell)[:6]] > 0) + 0 + (kinds[at] == 5) + (board[at] == cells[cell])
            for cell in filled
        ]
        marks = np.bincount([*facts, *(170 + np.array(shapes) @ 3 ** np.arange(5, -1, -1))], minlength=899)
        values.append(dense(net.critic, torch.tensor(marks).float())[0])
        stops = [field.fly(cells, stagger, 15, aim, None) for aim in np.linspace(-1, 1, 81)]
        lands = np.array([field.landing_cell(cells, neighbours[stagger], stagger, *stop) for stop in stops])
        marks = torch.zeros(81, 293)
        for aim, cell in enumerate(lands):
            marks[aim, [*facts, 170 + cell // 11, *(185 + 6 * np.arange(18) + kinds[around(cell)])]] = 1
        logits.append(dense(net.actor, marks)[:, 0] - torch.tensor(np.bincount(lands)[lands]).log())
    return torch.stack(logits), torch.stack(values)


def patches(net, pictures):
    channels, extra = pictures.shape[3], -pictures.shape[1] % 8
    pictures = pad(pictures.permute(0, 3, 1, 2).float(), (0, extra, 0, extra))
    weights = net.patch.weight.view(16, side := pictures.shape[2] // 8, side, channels).permute(0, 3, 1, 2)
    found = conv2d(
        pictures, (weights - 0.95 * weights.mean((2, 3), keepdim=True)) / 64, net.patch.bias, side
    ).relu()
    blocks = conv2d(found, net.block.weight.view(32, 2, 2, 16).permute(0, 3, 1, 2), net.block.bias, 2).relu()
    outputs = dense(net.heads, blocks.permute(0, 2, 3, 1).flatten(1))
    return outputs[:, 1:], outputs[:, 0]


@pytest.mark.parametrize(
    ("reference", "name", "options", "observation"),
    [
        *((trigrams, "words", {"size": size}, {}) for size in (5, 4)),
        *((ngrams, "words", {"size": size}, {}) for size in (5, 6)),
        *((each, "black-to-white-grid", {"start_level": 4}, {}) for each in (line_pairs, like_pairs)),
        *((each, "bubble-shooter", {}, {}) for each in (aims, landings)),
        (cornered, "2048", {}, {}),
        (patches, "2048", {}, {"obs_type": "pixels", "pixel_size": 32}),
        (patches, "2048", {}, {"obs_type": "pixels", "pixel_size": 36, "grayscale": True}),
    ],
)
def test_a_games_network(reference, name, options, observation):
    observer = make_observer(game := make_game(name, **options), **observation)
    network = profile_of(game).network(observer.space(), None if observation else reference.__name__)
    network, (batch, obs) = randomised(network), played(game)
    obs = torch.tensor(observer.encode(obs, batch.states), dtype=None if observation else torch.int64)
    assert_alike(network(obs), reference(network, obs), [*network.parameters()])


def test_like_pairs_has_room_for_a_board_of_one_pattern():
    game = make_game("black-to-white-grid")
    network = randomised(profile_of(game).network(make_observer(game).space(), "like_pairs"))
    obs = torch.tensor([[8] * 25 + [7], [0] * 26] * 2)
    assert_alike(network(obs), like_pairs(network, obs), [*network.parameters()])


def test_patterns():
    counts, tables = np.array([3, 4, 2, 5, 4]), [[[0]], [[1, 3], [4, 3]], [[0, 1, 2, 3]]]
    network = randomised(Patterns(counts, tables))
    afterstates = np.zeros(3001, [("cells", "u1", 4), ("extras", "u1", 1)])
    entries = np.random.default_rng(0).integers(6, size=(3001, 5))
    afterstates["cells"], afterstates["extras"], entries = (
        entries[:, :4],
        entries[:, 4:],
        entries.clip(max=counts - 1),
    )
    expected = sum(
        weights[np.ravel_multi_index(entries[:, group].T, counts[group], order="F")]
        for weights, groups in zip(network.weights.split([3, 20, 120]), tables, strict=True)
        for group in groups
    )
    assert_alike([network(afterstates)], [expected], [network.weights])


@pytest.mark.parametrize("name", ["bubble-shooter", "black-to-white-grid"])
def test_an_afterstate_has_the_value_in_a_batch_that_it_has_alone(name):
    profile = profile_of(game := make_game(name))
    network = randomised(profile.afterstate_network(next(iter(profile.afterstate_networks)), [8]))
    afterstates = played(game, 60)[0].act_every_way()[0].ravel()
    alone = torch.cat([network(afterstates[at : at + 1]) for at in range(0, len(afterstates), 23)])
    assert alone.std() > 0
    torch.testing.assert_close(network(afterstates)[::23], alone)


@pytest.mark.parametrize(
    ("name", "choice"),
    [
        *(("words", each) for each in ("trigrams", "ngrams")),
        *(("black-to-white-grid", each) for each in ("line_pairs", "like_pairs")),
        *(("bubble-shooter", each) for each in ("aims", "landings")),
        ("2048", "cornered"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*torch.jit.trace", "ignore::torch.jit.TracerWarning")
def test_compiled_loops_refuse_what_they_cannot_take(name, choice):
    network = profile_of(game := make_game(name)).network(make_observer(game).space(), choice)
    obs = torch.tensor(played(game, 2)[1])
    for wrong in (obs[:, 1:], obs + 30, obs - 1, obs + 0.5):
        with pytest.raises(ValueError, match='not "cells" observations'):
            network(wrong)
    with pytest.raises(RuntimeError, match="cannot trace"):
        torch.jit.trace(network, obs)
