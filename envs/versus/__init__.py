"""The two-player games. Importing this package registers them with PettingZoo."""

import pettingzoo

from ..registry import MATCHES

_SIMULTANEOUS = "swipegym/BubbleVersus-v0"

for _id, _spec in MATCHES.items():
    _entry_point = "shots_in_turn" if _id == _SIMULTANEOUS else "TurnEnv"
    pettingzoo.register("aec", _id, f"{__name__}.zoo:{_entry_point}", kwargs=_spec.kwargs)
pettingzoo.register(
    "parallel", _SIMULTANEOUS, f"{__name__}.zoo:SimultaneousEnv", kwargs=MATCHES[_SIMULTANEOUS].kwargs
)
