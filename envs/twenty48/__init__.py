"""2048: equal tiles merge into their sum. A cell holds its tile's exponent."""

from ..merging import MergeGame


class Twenty48(MergeGame):
    title = "2048"
    spawn_weights = {2: 9, 4: 1}  # noqa: RUF012
    winning_number = 2048
    view = "swipegym.render.views.twenty48:Twenty48View"

    def tile_numbers(self) -> list[int]:
        # The fullest board is a chain of powers of two that ends in a spawned 4.
        return [2**exponent for exponent in range(1, self.size**2 + 2)]
