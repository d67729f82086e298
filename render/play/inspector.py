"""The inspector's window, in which a person moves through an episode by buttons, keys and its timeline."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from enum import Enum, auto
from functools import partial

from ...envs.game import PLAYING
from ...envs.replays.file import MAX_MOVES
from ..controls import POINTER, Input
from ..drawing.canvas import Canvas
from ..drawing.colours import WHITE, faded, mixed
from ..drawing.geometry import UPRIGHT, WIDTH, Rect
from ..inspector.panel import AGENT, MUTED, THEME
from ..inspector.scene import InspectedScene
from ..inspector.timeline import Timeline
from . import background
from .choices import Taps
from .frontend import Frontend
from .playback import Playback

GRAPH_BOTTOM = 500
_ICONS = {"first": "end", "left": "step", "pause": "pause", "right": "step", "last": "end", "sound": "sound"}
_TOP_ROW = ("first", "left", "pause", "right", "last", "speed", "sound")
_LABELS = {"front": "‹ Mistake", "back": "Mistake ›", "take_over": "Take Over", "leave": ""}  # noqa: RUF001
BUTTONS = {
    **{name: Rect(WIDTH / 2 + 48.5 * (place - 3), 532, 45, 44) for place, name in enumerate(_TOP_ROW)},
    **{name: Rect(WIDTH / 2 + 85 * (place - 1.5), 582, 81, 44) for place, name in enumerate(_LABELS)},
}
"""The panel's buttons, by the kind of input that each stands for."""
_ALIASES = {"confirm": "pause", "up": "faster", "down": "slower"}
_HELP = "Space pauses. Arrows step. Type a number to jump."
_MIRRORED = (-1.0, 0.0, 0.0, 1.0)
# Work on a thread slows the window's own, so it is done in slices that fit between two frames.
_SLICE_SECONDS, _WAITED_SLICE_SECONDS, _MOST_SECONDS_OF_MOVES = 0.003, 0.04, 0.008
_REPEAT_DELAY, _REPEAT_SECONDS = 0.4, 0.06
_ENDING_SECONDS, _ACTIVE_SECONDS, _IDLE_FRAME_SECONDS = 2.5, 2.5, 0.25


class Exit(Enum):
    """Why the inspector has stopped."""

    LEFT = auto()
    NEXT_EPISODE = auto()
    TAKE_OVER = auto()


class Inspector:
    """Plays a timeline in a window. It writes no saved episode and no best score.

    Args:
        frontend: The window and sound to use.
        timeline: The episode.
        symbols: Whether to mark colours with shapes too, for colour-blind players.
        speed: How many times faster than normal the moves play.
        is_live: Whether an agent is playing, so that there is always a next episode.
        is_review: Whether to open paused, and go to the worst move once every move is judged.
    """

    def __init__(
        self,
        frontend: Frontend,
        timeline: Timeline,
        *,
        symbols: bool = False,
        speed: float = 1.0,
        is_live: bool = False,
        is_review: bool = False,
    ) -> None:
        self._frontend, self._window, self.timeline = frontend, frontend.window, timeline
        self.scene = InspectedScene(timeline, symbols or frontend.is_on("symbols"), GRAPH_BOTTOM)
        self.playback = Playback(self.scene.stage, frontend, speed)
        self.is_playing, self._is_live, self._seeks_worst = not is_review, is_live, is_review
        self._labels = _LABELS | {"leave": "Next Seed" if is_live else "Back" if is_review else "Close"}
        self._controls, self._taps = self.scene.stage.view.controls(), Taps[str]()
        self._job: Future[None] | None = None
        self._exit: Exit | None = None
        self._wanted: int | None = None
        """A position to cut to, once the timeline has found it."""
        self._typed, self._is_scrubbing, self._held_for, self._ended_for = "", False, 0.0, 0.0
        self._ticked = self._drawn = self._active_at = time.perf_counter()
        self._commands: dict[str, Callable[[], object]] = {
            "pause": self._toggle_pause,
            "left": lambda: self._cut_to(self.scene.position - 1),
            "right": self._step_forward,
            "first": partial(self._cut_to, 0),
            "last": partial(self._cut_to, MAX_MOVES),
            "front": partial(self._go_to_mistake, -1),
            "back": partial(self._go_to_mistake, 1),
            "faster": partial(self.playback.change_speed, True),
            "slower": partial(self.playback.change_speed, False),
            "speed": self.playback.cycle_speed,
            "sound": frontend.toggle_sound,
            "music": partial(frontend.toggle, "music"),
            "hint": lambda: self.scene.stage.announce("Take over to get hints.", self.playback.now),
            "take_over": partial(self._stop, Exit.TAKE_OVER),
            "new_game": partial(self._stop, Exit.NEXT_EPISODE) if is_live else self._play_again,
            "leave": partial(self._stop, Exit.NEXT_EPISODE if is_live else Exit.LEFT),
            "escape": partial(self._stop, Exit.LEFT),
        }

    def run(self) -> Exit:
        """Run the window until the person leaves, takes over or wants another episode. It can run again."""
        self._window.set_title(f"{self.timeline.replay.game.title} - swipegym")
        self._frontend.play_music(self.scene.music)
        self._exit = None
        # The agents will be used again, so their work must end first.
        while not self._window.closed and (self._exit is None or (self._job and self._exit != Exit.LEFT)):
            self._window.wait_for_frame()
            for event in self._window.poll():
                self.handle(event)
            self.frame()
        return Exit.LEFT if self._window.closed or self._exit is None else self._exit

    def handle(self, event: Input) -> None:
        """Take one input."""
        self._active_at = time.perf_counter()
        if event.kind in POINTER:
            self._point(event)
        elif event.kind.startswith("digit"):
            self._typed = (self._typed + event.kind[-1])[:7]
        elif self._typed and event.kind in ("confirm", "erase", "escape"):
            if event.kind == "confirm":
                self._cut_to(int(self._typed))
            self._typed = self._typed[:-1] if event.kind == "erase" else ""
        else:
            self._command(event.kind)

    def _command(self, name: str) -> None:
        name = _ALIASES.get(name, name)
        if name in self._commands and self._is_enabled(name):
            self._commands[name]()

    def _point(self, event: Input) -> None:
        scene, on_panel = self.scene, event._replace(x=event.x - self.scene.panel_shift)
        if event.kind in ("press", "hover"):
            self._is_scrubbing = event.kind == "press" and scene.panel.graph.holds(on_panel.x, event.y)
        if self._is_scrubbing:
            return self._cut_to(scene.panel.position_at(on_panel.x))
        if tapped := self._taps.feed(event, self._buttons()):
            self._frontend.tap()
            self._command(tapped.removeprefix("game "))
        self._controls.feed(event._replace(x=event.x - scene.game_shift))  # The camera can still be turned.

    def _buttons(self) -> dict[str, Rect]:
        scene, own = self.scene, self.scene.stage.view.buttons
        return {
            **{name: box._replace(x=box.x + scene.panel_shift) for name, box in BUTTONS.items()},
            **{
                f"game {name}": own[name]._replace(x=own[name].x + scene.game_shift)
                for name in own.keys() & {"pause", "new_game", "hint"}
            },
        }

    def _is_enabled(self, name: str) -> bool:
        if name in ("front", "back"):
            return bool(self.timeline.worst)
        return name != "take_over" or self.scene.stage.state.ending == PLAYING

    def _stop(self, reason: Exit) -> None:
        self._exit, self.is_playing, self._wanted = reason, False, None

    def _cut_to(self, position: int) -> None:
        self._wanted, self.is_playing, self._seeks_worst = max(position, 0), False, False
        self._follow_wanted()

    def _follow_wanted(self) -> None:
        timeline, wanted = self.timeline, self._wanted
        if wanted is not None:
            self._wanted = None if timeline.is_complete or wanted <= timeline.last else wanted
            self.scene.show(min(wanted, timeline.last))
            self.playback.forget_cues()

    def _step_forward(self) -> None:
        self._wanted, self.is_playing, self._seeks_worst = None, False, False
        if not self._play_next():
            self._cut_to(self.scene.position + 1)

    def _go_to_mistake(self, way: int) -> None:
        """Go to the next of the worst moves in either direction, round and round."""
        here, count = self.scene.position, self.timeline.last + 1
        self._cut_to(min(self.timeline.worst, key=lambda position: (way * (position - here) - 1) % count))

    def _toggle_pause(self) -> None:
        if self.scene.has_ended and not self.is_playing:
            return self._play_again()
        self.is_playing, self._wanted, self._seeks_worst = not self.is_playing, None, False

    def _play_again(self) -> None:
        self._cut_to(0)
        self.is_playing = True

    def _play_next(self) -> bool:
        cues = self.scene.play_next(self.playback.next_start)
        self.playback.add(cues or [])
        return cues is not None

    def frame(self) -> None:
        """Advance the episode, draw one frame, and start any work that the timeline has left."""
        clock, scene, timeline = time.perf_counter(), self.scene, self.timeline
        seconds, self._ticked = min(clock - self._ticked, 0.1), clock
        if self._job and self._job.done():
            self._job, _ = None, self._job.result()
        self._repeat_held_step(seconds)
        self._controls.hold(self._window.held, seconds)
        self._follow_wanted()
        if self._seeks_worst and timeline.worst and not timeline.has_work(MAX_MOVES):
            self._cut_to(timeline.worst[0])
        self.playback.advance(seconds, hurried=False)
        while (
            self.is_playing and self.playback.at_rest and time.perf_counter() < clock + _MOST_SECONDS_OF_MOVES
        ):
            if not (self._play_next() and scene.stage.has_motion):
                break
        self.playback.sound_due_cues()
        self._ended_for = self._ended_for + seconds if scene.has_ended and self.playback.at_rest else 0.0
        if self.is_playing and self._ended_for:
            self._at_the_end()
        if self.is_playing or self._job or self._window.held:
            self._active_at = clock
        if clock - self._active_at < _ACTIVE_SECONDS or clock - self._drawn > _IDLE_FRAME_SECONDS:
            self._drawn = clock
            self._window.show(scene.backdrop, self._draw)
        else:
            self._window.skip_frame()
        position = scene.position if self._wanted is None else self._wanted
        if not (self._job or self._exit) and timeline.has_work(position):
            is_waited_for = self._wanted is not None or self._seeks_worst
            work = partial(
                timeline.work, position, _WAITED_SLICE_SECONDS if is_waited_for else _SLICE_SECONDS
            )
            self._job = background.begin(work, daemon=True)

    def _at_the_end(self) -> None:
        """Go on to an agent's next episode after a moment, unless there is a judge's work to look at."""
        if not self._is_live or self.timeline.judge:
            self.is_playing = False
        elif self._ended_for > _ENDING_SECONDS:
            self._stop(Exit.NEXT_EPISODE)

    def _repeat_held_step(self, seconds: float) -> None:
        way = ("right" in self._window.held) - ("left" in self._window.held)
        self._held_for = self._held_for + seconds if way else 0.0
        if self._held_for > _REPEAT_DELAY:
            self._held_for -= _REPEAT_SECONDS
            self._cut_to(self.scene.position + way)

    def _draw(self, canvas: Canvas) -> None:
        # What changes least is drawn first, since those pixels are kept from frame to frame.
        with canvas.shifted(self.scene.panel_shift):
            self._draw_buttons(canvas)
        self.scene.draw(canvas, self.playback.now)

    def _draw_buttons(self, canvas: Canvas) -> None:
        inks = {name: faded(WHITE, 1 if self._is_enabled(name) else 0.3) for name in BUTTONS}
        inks["sound"] = faded(WHITE, 1 if self._frontend.has_sound else 0.3)
        inks["pause"] = THEME.page
        for name, box in BUTTONS.items():
            paint = AGENT if name == "pause" else THEME.button
            canvas.shape(box, 11, mixed(paint, THEME.page, 0.4 * (name == self._taps.pressed)))
        for name, icon in (_ICONS | {"pause": "pause" if self.is_playing else "play"}).items():
            axes = _MIRRORED if name in ("first", "left") else UPRIGHT
            canvas.icon(icon, BUTTONS[name][:2], 18, inks[name], axes=axes)
        for name, label in (self._labels | {"speed": f"{self.playback.speed:g}×"}).items():
            canvas.text(label, BUTTONS[name][:2], 14, inks[name], max_width=BUTTONS[name].width - 8)
        if self._typed:
            canvas.text(f"Go to move {self._typed}: press Enter", (WIDTH / 2, 622), 14, AGENT)
        else:
            canvas.text(_HELP, (WIDTH / 2, 622), 12, MUTED)
