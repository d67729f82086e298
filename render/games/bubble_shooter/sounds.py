"""The music of Bubble Shooter, and the sound effect that no other game has."""

from ...sound.cues import Effect, Tune
from ...sound.effects import rush
from ...sound.instruments import bass, guitar, marimba, shaker, wood
from ...sound.music import Score, each_bar
from ...sound.synthesis import Sound


def _whoosh(_: int) -> Sound:
    return rush(0.2, 900, 3600)


def _bossa() -> Sound:
    """Compose a marimba tune in C, over guitar, bass and the bossa nova clave."""
    score = Score(bpm=132, bars=16)
    harmony = """
        C2 G2 E3+A3+D4 | C2 G2 E3+G3+B3 | D2 A2 F#3+C4+E4 | D2 A2 F#3+C4+E4 |
        D2 A2 F3+C4+E4 | G2 D2 F3+B3+E4 | E2 B1 G3+B3+D4 | A2 E2 G3+C#4+F4 |
        F2 C2 A3+C4+E4 | F2 C2 Ab3+C4+D4 | E2 B1 G3+B3+D4 | A2 E2 G3+C#4+E4 |
        D2 A2 F3+C4+E4 | G2 D2 F3+B3+E4 | C2 G2 E3+A3+D4 | G2 D2 F3+B3+D4"""
    tune = """
        E5:1 G5:.5 A5:1 G5:.5 E5:1 | -:.5 D5:.5 E5:.5 G5:1.5 -:1 |
        F#5:1 A5:.5 B5:1 A5:.5 F#5:1 | -:.5 E5:.5 D5:.5 E5:1.5 -:1 |
        F5:1 A5:.5 C6:1 A5:.5 F5:1 | E5:.5 G5:1 B5:1 A5:.5 G5:1 |
        B4:.5 D5:.5 E5:.5 G5:1.5 E5:1 | C#5:1.5 E5:1.5 -:1 |
        A5:1 C6:.5 E6:1 C6:.5 A5:1 | Ab5:1.5 F5:1 D5:1.5 |
        G5:1 B5:.5 D6:1 B5:.5 G5:1 | A5:1.5 E5:1 C#5:1.5 |
        D5:.5 F5:.5 A5:.5 C6:1 A5:.5 F5:1 | G5:.5 B5:1 A5:1 G5:.5 D5:1 |
        E5:.5 D5:.5 C5:3 | -:2 G4:.5 B4:.5 D5:1"""
    comping = ("{2}:1 {2}:1.5 {2}:1 -:.5", "-:.5 {2}:1.5 {2}:1 {2}:1")
    bars = [each_bar(comping[bar % 2], notes) for bar, notes in enumerate(harmony.split("|"))]
    score.play(marimba, tune, 0.6, pan=0.2)
    score.play(guitar, "|".join(bars), 0.34, pan=-0.35, roll=0.012)
    score.play(bass, each_bar("{0}:1.5 {0}:.5 {1}:1.5 {1}:.5", harmony), 0.36)
    score.play(wood, "D6:1.5 D6:1.5 D6:1 | -:1 D6:1.5 D6:1.5", 0.13, pan=0.45)
    score.play(shaker, "C8:.5 G7:.5 " * 4, 0.13, pan=-0.5)
    return score.mixed_down(1.2, 0.22, 11_000)


WHOOSH = Effect("whoosh", 0.24, _whoosh)
BOSSA = Tune("bossa", _bossa)
