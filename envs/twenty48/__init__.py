"""2048: equal tiles merge into their sum. A cell holds its tile's exponent."""

from ..merging import MergeGame

# The highest exponent on a 6 × 6 board. That tile takes over 10¹⁰ moves, so larger boards stop there too.
_HIGHEST_EXPONENT = 37


class Twenty48(MergeGame):
    """Gabriele Cirulli's 2048, in which equal tiles merge into their sum.

    The board starts with two tiles. After each legal move, a 2 (90%) or a 4 (10%) appears in a uniformly
    chosen empty cell. Making 2048 sets `info["won"]`, and the episode continues.

    Observation:
        A cell holds its tile's exponent, so 1 is the tile 2 and 11 is the tile 2048. An empty cell holds 0.

    Actions:
        A move slides every tile as far as it goes in one direction. Two equal tiles that meet merge, and a
        tile merges at most once in a move. A move is legal if it changes the board.

    Reward:
        A move scores the sum of the tiles that its merges make.

    Endings:
        `no_moves` means that no move is legal. `stop_at` means that the board has the `stop_at` tile.

    Args:
        size: The side of a square board, from 2 to 6. `size=n` is the same as `shape=(n, n)`.
        stop_at: A tile, such as 2048, that ends the episode. With None, no tile does.
        shape: The board's two to four lengths, each from 2 to 6, with at most 81 cells. A string such as
            "3x3x3" also works. The default board is 4 × 4.
    """

    title = "2048"
    spawn_weights = {2: 9, 4: 1}  # noqa: RUF012
    winning_number = 2048
    view = "swipegym.render.games.twenty48.view:Twenty48View"

    def tile_numbers(self) -> list[int]:
        """List the tiles that the board can hold.

        Returns:
            The powers of two from 2 up to the largest tile that the board can reach.
        """
        # The fullest board is a chain of powers of two that ends in a spawned 4.
        return [2**exponent for exponent in range(1, min(self.cell_count + 1, _HIGHEST_EXPONENT) + 1)]


class Twenty48In4D(Twenty48):
    """2048 on a 2 × 2 × 2 × 2 board, after Huon Wilson's 2048-4D.

    The board is a square of squares, and starts with two tiles. After each legal move, a 2 (90%) or a 4 (10%)
    appears in a uniformly chosen empty cell. Making 2048 sets `info["won"]`, and the episode continues.

    Observation:
        A cell holds its tile's exponent, or 0 if it is empty. The axes are a square's row and column, then
        the row and column within the square.

    Actions:
        Up, right, down and left slide the tiles within each square. West, east, north and south slide them
        between squares. Equal tiles that meet merge. A move is legal if it changes the board.

    Reward:
        A move scores the sum of the tiles that its merges make.

    Endings:
        `no_moves` means that no move is legal. `stop_at` means that the board has the `stop_at` tile.

    Args:
        size: The side of a flat square board, from 2 to 6, to play on instead.
        stop_at: A tile, such as 2048, that ends the episode. With None, no tile does.
        shape: The board's two to four lengths, each from 2 to 6, with at most 81 cells. The default board is
            2 × 2 × 2 × 2.
    """

    title = "2048 4D"
    default_shape = (2, 2, 2, 2)
