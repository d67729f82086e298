"""The game and the panel side by side, as a window and a video both show them."""

from ..drawing.canvas import Backdrop, Canvas
from ..drawing.geometry import HEIGHT, WIDTH, Rect
from ..sound.cues import Cue
from ..stage import Stage
from .panel import Panel
from .timeline import Timeline


class InspectedScene:
    """Shows a timeline at one of its positions, with the panel to the right of the game.

    Args:
        timeline: The episode.
        symbols: Whether to mark colours with shapes too, for colour-blind players.
        graph_bottom: The y position at which the panel's graph ends.
    """

    def __init__(self, timeline: Timeline, symbols: bool = False, graph_bottom: float = HEIGHT - 20) -> None:
        self.timeline, self.stage = timeline, Stage(timeline.replay.game, symbols)
        view = self.stage.view
        view.name_players(timeline.replay.players or view.default_names)
        self.panel, self.music = Panel(timeline, view, graph_bottom), view.music
        self.game_shift, self.panel_shift = -WIDTH / 2, view.screens * WIDTH / 2
        """How far the game's screen and the panel's lie to the right of the middle."""
        extent = ((view.screens + 1) * WIDTH, HEIGHT)
        self.box = Rect(WIDTH / 2, HEIGHT / 2, *extent)
        self.backdrop = Backdrop(object(), view.theme.page, self._draw_backdrop, extent)
        self.rewind()

    def rewind(self) -> None:
        self.show(0)

    def show(self, position: int) -> None:
        """Cut to a position that the timeline has found."""
        self.position = position
        self.stage.show(self.timeline.states[position][0])

    @property
    def rests_at(self) -> float:
        return self.stage.rests_at

    @property
    def has_ended(self) -> bool:
        return self.timeline.is_complete and self.position == self.timeline.last

    def play_next(self, now: float) -> list[Cue] | None:
        """Begin the next move's animation, and return its sounds, or None if no next move is known."""
        if self.position == self.timeline.last:
            return None
        self.position += 1
        return self.stage.play(self.timeline.move(self.position - 1), now)

    def _draw_backdrop(self, canvas: Canvas) -> None:
        with canvas.shifted(self.game_shift):
            self.stage.backdrop.draw(canvas)
        with canvas.shifted(self.panel_shift):
            self.panel.draw_backdrop(canvas)

    def draw(self, canvas: Canvas, now: float) -> None:
        """Draw the scene. Until a move has come to rest, the panel shows how that move was chosen."""
        stage, position = self.stage, self.position - (now < self.stage.rests_at)
        with canvas.shifted(self.panel_shift):
            self.panel.draw(canvas, position)
        with canvas.shifted(self.game_shift):
            for opinion in self.panel.opinions(position)[:1]:
                state, played = self.timeline.states[position][0], self.panel.played(position)
                stage.view.draw_values(canvas, state, opinion.shares(), played)
            stage.draw_play(canvas, now)
            stage.draw_message(canvas, now)
