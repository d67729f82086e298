"""Importing this package registers the games. It loads no numba, pyglet, pymunk or torch."""

import pettingzoo

from .registry import MATCHES, register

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

_SIMULTANEOUS = "swipegym/BubbleVersus-v0"
for _id, _spec in MATCHES.items():
    _entry_point = "shots_in_turn" if _id == _SIMULTANEOUS else "TurnEnv"
    pettingzoo.register("aec", _id, f"{__name__}.versus.zoo:{_entry_point}", kwargs=_spec.kwargs)
pettingzoo.register(
    "parallel", _SIMULTANEOUS, f"{__name__}.versus.zoo:SimultaneousEnv", kwargs=MATCHES[_SIMULTANEOUS].kwargs
)
