"""AlphaZero in one file: a network learns from its own tree search, on 2048 or Connect Four.

python examples/alphazero.py 2048 --minutes 10
python examples/alphazero.py connect_four:examples/ConnectFour-v0 --minutes 10
"""

import argparse
import time

import numpy as np
import torch

import swipegym
from swipegym.agents.sb3.networks.network import Layers
from swipegym.agents.sb3.networks.sparse import OneHotInputs

EPISODES, SIMULATIONS, MOVES_A_ROUND, BATCH_SIZE, UPDATES_A_ROUND, MEMORY = 512, 16, 8, 1024, 24, 100_000
LEARNING_RATE, TRACE = 0.002, 0.7


class Network(torch.nn.Module):
    """Dense layers on the board's cells. A one-player value is learnt as its square root."""

    def __init__(self, game):
        super().__init__()
        self.is_match, board = game.players == 2, getattr(game, "base", game)
        self.entries = len(board.value_counts)
        self.layers = Layers(OneHotInputs(board.value_counts), [256, 64, 1 + len(game.action_names)])

    def forward(self, obs):
        outputs = self.layers(torch.as_tensor(obs[:, : self.entries]))
        return outputs[:, 1:], outputs[:, 0]

    def squeeze(self, returns):
        return returns if self.is_match else np.sqrt(returns.clip(0)) / 30

    @torch.no_grad()
    def for_search(self, obs, masks):
        logits, values = self(obs)
        return logits, values.clamp(-1, 1) if self.is_match else (30 * values.relu()) ** 2


def play(search, states):
    """Play a few moves in every episode. Returns the new states, and a row of targets for each move."""
    simulator, moves = search.simulator, []
    for _ in range(MOVES_A_ROUND):
        result, obs, masks = search.run(states), simulator.observe(states), simulator.masks(states)
        states, rewards, done = simulator.step(states, result.actions)
        states[done] = simulator.reset(done.sum())
        moves.append((obs, masks, result.policy, result.values, rewards, done))
    obs, masks, policy, returns, rewards, done = map(np.array, zip(*moves, strict=True))
    # A value's target mixes the search's own value with what followed. In a match, the sides alternate.
    onward = search.discount * (-1 if simulator.game.players == 2 else 1)
    for move in reversed(range(MOVES_A_ROUND - 1)):
        returns[move] += TRACE * (rewards[move] + onward * ~done[move] * returns[move + 1] - returns[move])
    return states, [each.reshape(-1, *each.shape[2:]) for each in (obs, masks, policy, returns)]


def learn(network, optimizer, symmetries, memory, rng):
    rows, turns = (
        rng.integers(len(memory[0]), size=BATCH_SIZE),
        rng.integers(len(symmetries), size=BATCH_SIZE),
    )
    obs, masks, policy, returns = (each[rows] for each in memory)
    masks, policy = (torch.tensor(symmetries.masks(each, turns)) for each in (masks, policy))
    logits, values = network(symmetries.observations(obs, turns))
    policy_loss = -(policy * logits.masked_fill(~masks, -1e9).log_softmax(1)).sum(1).mean()
    value_loss = ((values - torch.tensor(network.squeeze(returns))) ** 2).mean()
    optimizer.zero_grad()
    (policy_loss + 4 * value_loss).backward()
    optimizer.step()


def main(env_id, minutes, episodes):
    torch.manual_seed(0)
    simulator, rng = swipegym.Simulator(env_id, seed=0), np.random.default_rng(0)
    network = Network(simulator.game)
    optimizer = torch.optim.Adam(network.parameters(), fused=True)
    discount = 1.0 if network.is_match else 0.997
    search = swipegym.TreeSearch(simulator, SIMULATIONS, network.for_search, discount=discount)
    states, memory, began = simulator.reset(EPISODES), None, time.monotonic()
    while (share := (time.monotonic() - began) / (60 * minutes)) < 1:
        states, new = play(search, states)
        memory = [np.concatenate(each)[-MEMORY:] for each in zip(memory, new, strict=True)] if memory else new
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - share)
        for _ in range(UPDATES_A_ROUND):
            learn(network, optimizer, simulator.symmetries, memory, rng)
    player = swipegym.TreeSearch(
        simulator, 1000 if network.is_match else 64, network.for_search, discount=discount
    )
    print(swipegym.evaluate(env_id, player, episodes, versus="search" if network.is_match else None))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Train AlphaZero, and evaluate it with its search.")
    parser.add_argument("game")
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--episodes", type=int, default=200)
    main(*vars(parser.parse_args()).values())
