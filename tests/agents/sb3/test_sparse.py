"""The sparse first layer gives what a dense layer gives on inputs that are written out by hand."""

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from swipegym.agents.profiles import profile_of
from swipegym.agents.sb3.networks.sparse import OneHotInputs, SparseLinear
from swipegym.envs.adapters.observations import make_observer
from swipegym.envs.registry import make_game


def by_hand(obs, counts, pairs, relation):
    rows = []
    for entries in obs.tolist():
        row = [value == entry for entry, count in zip(entries, counts, strict=True) for value in range(count)]
        kinds = [relation[entries[first], entries[second]] for first, second in pairs]
        rows.append(row + [found == kind for kind in range(relation.max() + 1) for found in kinds])
    return torch.tensor(rows, dtype=torch.float32)


@settings(max_examples=60)
@given(
    seed=st.integers(0, 2**32),
    counts=st.lists(st.integers(1, 6), min_size=1, max_size=20),
    pair_count=st.integers(0, 30),
    batch=st.integers(1, 70),
    width=st.sampled_from([1, 7, 64]),
    dtype=st.sampled_from([torch.int16, torch.int64, torch.uint8]),
)
def test_outputs_and_gradients_are_a_dense_layers(seed, counts, pair_count, batch, width, dtype):
    rng = np.random.default_rng(seed)
    pairs, relation = rng.integers(len(counts), size=(pair_count, 2)).tolist(), rng.integers(-1, 3, (6, 6))
    obs = torch.tensor(rng.integers(counts, size=(batch, len(counts)))).to(dtype)
    layer, inputs = (
        SparseLinear(OneHotInputs(counts, pairs, relation), width),
        by_hand(obs, counts, pairs, relation),
    )
    assert torch.equal(layer.inputs(obs), inputs), "this is what a GPU is given"
    found, expected = layer(obs), torch.nn.functional.linear(inputs, layer.weight, layer.bias)
    weights = torch.tensor(rng.normal(size=(width, batch)), dtype=torch.float32).T
    grads = [torch.autograd.grad(each, [*layer.parameters()], weights) for each in (found, expected)]
    torch.testing.assert_close([found, *grads[0]], [expected, *grads[1]], atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("obs", [[[0, 3]], [[-1, 0]], [[0, 2**32]], [[0, 0, 0]], [0, 0], [[0.5, 0.0]]])
def test_what_is_not_a_batch_of_observations_is_refused(obs):
    with pytest.raises(ValueError, match="observations of 2 entries"):
        SparseLinear(OneHotInputs([2, 3]), 4)(torch.tensor(obs))


@pytest.mark.filterwarnings("ignore:.*torch.jit.trace")
def test_an_exported_network_reads_its_input_and_is_the_same_network():
    network = profile_of(game := make_game("2048")).network(make_observer(game).space())
    for weights in network.parameters():
        torch.nn.init.normal_(weights, std=0.2)
    example, obs = torch.randint(12, (2, 5, 16), generator=torch.Generator().manual_seed(0))
    for exported in (torch.jit.trace(network, example), torch.export.export(network, (example,)).module()):
        torch.testing.assert_close(exported(obs), network(obs), atol=1e-4, rtol=1e-4)
