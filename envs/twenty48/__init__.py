"""2048: equal tiles merge into their sum. A cell holds its tile's exponent."""

from ..merging import MergeGame

# That of 6 × 6. It takes over 10¹⁰ moves to make, so a larger board needs no more.
_HIGHEST_EXPONENT = 37


class Twenty48(MergeGame):
    title = "2048"
    spawn_weights = {2: 9, 4: 1}  # noqa: RUF012
    winning_number = 2048
    view = "swipegym.render.games.twenty48.view:Twenty48View"

    def tile_numbers(self) -> list[int]:
        # The fullest board is a chain of powers of two that ends in a spawned 4.
        return [2**exponent for exponent in range(1, min(self.cell_count + 1, _HIGHEST_EXPONENT) + 1)]


class Twenty48In4D(Twenty48):
    title = "2048 4D"
    default_shape = (2, 2, 2, 2)
