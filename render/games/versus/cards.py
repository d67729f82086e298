"""The cards of the two-player games on the home menu. Each borrows the look of a one-player game's card."""

from ...view import Card
from ..black_to_white import cards as black_to_white
from ..bubble_shooter import cards as bubble_shooter
from ..twenty48 import cards as twenty48
from ..words import cards as words

DUEL_CARDS = [
    Card("swipegym/Duel-v0", f"{title} duel", "Take turns on one board", colours, emblem, {"game": env_id})
    for env_id, title, _, colours, emblem, *_ in (twenty48.CARD, words.CARD, black_to_white.CARD)
]
BUBBLE_VERSUS_CARD = bubble_shooter.CARD._replace(
    env_id="swipegym/BubbleVersus-v0", title="Bubble versus", line="Clear your board first"
)
ADVERSARIAL_CARDS = (
    Card("swipegym/Adversarial2048-v0", "Slider", "Outlast a jammer", emblem=twenty48.tile, is_minor=True),
    Card("swipegym/Adversarial2048-v0", "Placer", "Jam the board", seat=1, is_minor=True),
)
