"""The list of built-in games, which an import registers. It loads no numba, pyglet, pymunk or torch."""

from .registry import ANY_GAME, register

__all__ = ["register"]

register("swipegym/2048-v0", f"{__name__}.twenty48:Twenty48")
register("swipegym/Words-v0", f"{__name__}.words:Words", max_episode_steps=10_000)
register(
    "swipegym/BlackToWhite-v0", f"{__name__}.black_to_white.physics:BlackToWhite", max_episode_steps=10_000
)
register(
    "swipegym/BlackToWhite-v1",
    f"{__name__}.black_to_white.physics:BlackToWhiteOnContact",
    max_episode_steps=10_000,
)
register(
    "swipegym/BlackToWhiteGrid-v0",
    f"{__name__}.black_to_white.grid:BlackToWhiteGrid",
    max_episode_steps=10_000,
)
register("swipegym/BubbleShooter-v0", f"{__name__}.bubble_shooter:BubbleShooter", max_episode_steps=10_000)
register("swipegym/2048-3D-v0", f"{__name__}.twenty48.cube:Twenty48In3D", max_episode_steps=10_000)
register("swipegym/2048-4D-v0", f"{__name__}.twenty48:Twenty48In4D", max_episode_steps=10_000)
register("swipegym/Duel-v0", f"{__name__}.versus.duel:Duel", players=2, match_for=ANY_GAME)
register("swipegym/Adversarial2048-v0", f"{__name__}.versus.adversarial:Adversarial", players=2)
register(
    "swipegym/BubbleVersus-v0",
    f"{__name__}.versus.bubbles:BubbleVersus",
    players=2,
    simultaneous=True,
    match_for="swipegym/BubbleShooter-v0",
)
