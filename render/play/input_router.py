"""Sends each input where it belongs: to a menu, a button, a command or the game's controls."""

from collections import deque

from ..controls import POINTER, Input
from ..stage import Stage
from .choices import Taps
from .frontend import Frontend
from .game_menus import GameMenus
from .hints import Hints
from .notes import Notes
from .playback import Playback

_WATCHING_NOTE = "Space pauses. The arrows change the speed."
_WHILE_WATCHING = {"confirm": "pause", "up": "faster", "right": "faster", "down": "slower", "left": "slower"}


class InputRouter:
    def __init__(
        self,
        frontend: Frontend,
        stage: Stage,
        playback: Playback,
        menus: GameMenus,
        hints: Hints,
        notes: Notes,
    ) -> None:
        self._frontend, self._stage, self._playback = frontend, stage, playback
        self._menus, self._hints, self._notes = menus, hints, notes
        self.controls, self.taps = stage.view.controls(), Taps[str]()
        self.actions: deque[float] = deque()
        """The actions that the person has made, and that the env has not yet taken."""
        self.by_hand = False
        """Whether a person is playing, or only watching."""

    def handle(self, event: Input) -> None:
        if event.kind == "music":
            self._frontend.toggle("music")
        elif self._menus.open:
            self._menus.feed(event)
        elif event.kind == "escape":
            self._menus.quit()
        elif event.kind in POINTER:
            on_button = self.taps.pressed
            if tapped := self.taps.feed(event, self._stage.view.buttons):
                if self._command(tapped):
                    self._frontend.tap()
                else:
                    self._feed_controls(Input(tapped))
            elif not (on_button or self.taps.pressed):
                self._feed_controls(event)
        elif not self._command(event.kind):
            self._feed_controls(event)

    def _feed_controls(self, event: Input) -> None:
        """Pass an input to the controls. A person who only watches can still turn the camera."""
        if (action := self.controls.feed(event)) is not None and self.by_hand:
            self.actions.append(action)

    def _command(self, name: str) -> bool:
        name = name if self.by_hand else _WHILE_WATCHING.get(name, name)
        if name == "pause":
            self._menus.pause()
        elif name == "hint" and self.by_hand:
            self._hints.ask(self._stage.state)
        elif name == "hint":
            self._notes.say(_WATCHING_NOTE)
        elif name == "new_game":
            (self._menus.confirm_new_game if self.by_hand else self._menus.new_game)()
        elif name in ("faster", "slower") and not self.by_hand:
            self._playback.change_speed(name == "faster")
            self._notes.say(f"Speed {self._playback.speed:g}×")
        else:
            return False
        return True
