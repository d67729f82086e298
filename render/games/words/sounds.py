"""The music of Words, and the sound effect that no other game has."""

from ...sound.cues import Effect, Tune
from ...sound.effects import up_the_scale
from ...sound.instruments import bell, pad, piano
from ...sound.music import Score, each_bar
from ...sound.synthesis import Sound, layered


def _word(length: int) -> Sound:
    steps = (0, 2, 3, 5, 7, 8, 10)[: 2 * length - 3]
    return layered(
        *((0.055 * n, bell(up_the_scale("D5", step), 0.3 * length - 0.2)) for n, step in enumerate(steps))
    )


def _waltz() -> Sound:
    """Compose an ambient piano waltz in D."""
    score = Score(bpm=84, bars=16, beats=3)
    harmony = """
        G2 B3+D4+F#4 | D2 A3+C#4+F#4 | G2 B3+D4+F#4 | D2 A3+C#4+F#4 |
        E2 G3+B3+D4 | F#2 A3+C#4+E4 | G2 B3+D4+F#4 | A2 G3+B3+E4 |
        B1 A3+D4+F#4 | F#2 A3+C#4+E4 | G2 B3+D4+F#4 | D2 A3+D4+F#4 |
        E2 G3+B3+D4 | A2 G3+C#4+E4 | D2 A3+C#4+F#4 | D2 A3+C4+F#4"""
    tune = """
        -:1 B4:1 D5:1 | E5:2 C#5:1 | D5:1 F#5:1 B5:1 | A5:3 |
        G5:1.5 F#5:.5 E5:1 | C#5:2 E5:1 | D5:1.5 B4:.5 D5:1 | E5:3 |
        -:1 F#5:1 B5:1 | C#6:2 A5:1 | B5:1.5 A5:.5 G5:1 | F#5:3 |
        G5:1 E5:1 B4:1 | C#5:1.5 D5:.5 E5:1 | D5:3 | -:1 A4:2"""
    score.play(piano, each_bar("{0}:3", harmony), 0.5, pan=-0.3)
    score.play(piano, each_bar("-:1 {1}:2", harmony), 0.26, pan=-0.1, roll=0.06)
    score.play(piano, tune, 0.7, pan=0.25)
    score.play(pad, each_bar("{1}:3", harmony), 0.045)
    return score.mixed_down(3.0, 0.45, 6000)


WORD = Effect("word", 0.42, _word)
WALTZ = Tune("waltz", _waltz)
