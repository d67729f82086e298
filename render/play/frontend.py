"""What all the screens in one window share: the window, the saves and the sound."""

from ..sound import effects
from ..sound.cues import Cue, Tune
from ..sound.speaker import speaker
from .devices.window import Window
from .saves import Saves

_DEFAULT_SWITCHES = {"music": True, "effects": True}


class Frontend:
    """Opens the window and the saves, and plays sound as the person's switches allow.

    Raises:
        RenderError: If there is no display.
    """

    def __init__(self) -> None:
        self.window = Window()
        self.saves = Saves()
        self._switches = _DEFAULT_SWITCHES | self.saves.switches()
        self._music: Tune | None = None

    def is_on(self, switch: str) -> bool:
        """Return whether a saved switch, such as "music", is on."""
        return self._switches.get(switch, False)

    def toggle(self, switch: str) -> None:
        """Flip a switch, and save it."""
        self._switches[switch] = not self.is_on(switch)
        self.saves.set_switch(switch, self._switches[switch])
        self.play_music(self._music)

    @property
    def has_sound(self) -> bool:
        """Whether the music or the effects are switched on."""
        return any(map(self.is_on, _DEFAULT_SWITCHES))

    def toggle_sound(self) -> None:
        """Switch both the music and the effects off, or both on."""
        had_sound = self.has_sound
        for switch in _DEFAULT_SWITCHES:
            if self.is_on(switch) == had_sound:
                self.toggle(switch)

    def play_music(self, tune: Tune | None) -> None:
        """Loop a tune whenever the music is switched on. None stops the music."""
        self._music = tune
        speaker().music(tune if self.is_on("music") else None)

    def play(self, cue: Cue) -> None:
        """Play a cue's effect and vibration now, whatever its `time`."""
        if self.is_on("effects"):
            speaker().effect(cue)
        if cue.rumble_seconds:
            self.window.gamepads.rumble(cue.rumble_strength, cue.rumble_seconds)

    def tap(self) -> None:
        """Play the sound of a button."""
        self.play(Cue(0, effects.TAP))

    def close(self) -> None:
        """Stop the music, close the window, and wait for the saves to be written."""
        if self._music:
            self.play_music(None)
        self.window.close()
        self.saves.close()
