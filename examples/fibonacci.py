"""2584: a game like 2048, in which neighbouring Fibonacci numbers merge."""

from swipegym.envs import register
from swipegym.envs.merging import MergeGame


class Fibonacci(MergeGame):
    title = "2584"
    spawn_weights = {1: 9, 2: 1}
    winning_number = 2584

    def tile_numbers(self) -> list[int]:
        numbers = [1, 2]
        while len(numbers) < 24:
            numbers.append(numbers[-1] + numbers[-2])
        return numbers


register("examples/Fibonacci-v0", Fibonacci)
