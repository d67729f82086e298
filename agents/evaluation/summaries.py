"""Summary statistics of finished episodes."""

from typing import Any

import numpy as np
from scipy.special import stdtrit

from ...envs.batch import Batch
from ...envs.game import Game
from ...envs.state.describer import describer_of
from .episodes import Episodes

_Z_95 = 1.96


def margin_95(scores: np.ndarray) -> float | None:
    """Return half the width of Student's 95% interval for the mean score."""
    count = len(scores)
    return float(stdtrit(count - 1, 0.975) * np.std(scores, ddof=1) / count**0.5) if count > 1 else None


def wilson_interval(share: float, count: int) -> list[float]:
    spread = _Z_95**2 / count
    centre, reach = share + spread / 2, (spread * (share * (1 - share) + spread / 4)) ** 0.5
    return [max((centre - reach) / (1 + spread), 0.0), min((centre + reach) / (1 + spread), 1.0)]


def summarise_match(match: Any, first: np.ndarray, second: np.ndarray) -> dict[str, Any]:
    results, by_seat = match.results(first, second), (first, second)
    win_rate = float((results > 0).mean())
    return {
        "win_rate": win_rate,
        # The two episodes of a seed are not independent, so they count as one.
        "win_rate_95": wilson_interval(win_rate, len(first)),
        "draw_rate": float((results == 0).mean()),
        "loss_rate": float((results < 0).mean()),
        "mean_score": float(np.mean([by_seat[seat]["scores"][:, seat] for seat in match.scoring_seats])),
        "rival_mean_score": float(
            np.mean([by_seat[1 - seat]["scores"][:, seat] for seat in match.scoring_seats])
        ),
        "mean_steps": float(np.mean([first["steps"], second["steps"]])),
        **_ending_shares(match, np.concatenate(by_seat, dtype=first.dtype)),
        "seats": [seat for seat in range(2) for _ in first],
        "outcomes": results.ravel().tolist(),
        "scores": [*first["scores"][:, 0].tolist(), *second["scores"][:, 1].tolist()],
        "rival_scores": [*first["scores"][:, 1].tolist(), *second["scores"][:, 0].tolist()],
    }


def summarise(game: Game, finals: np.ndarray) -> dict[str, Any]:
    scores = finals["score"]
    return {
        "mean_score": float(scores.mean()),
        "margin_95": margin_95(scores),
        "median_score": float(np.median(scores)),
        "max_score": int(scores.max()),
        "mean_steps": float(finals["steps"].mean()),
        "win_rate": float(finals["won"].mean()),
        **_ending_shares(game, finals),
        "scores": scores.tolist(),
    }


def illegal_shares(games: Episodes, of_replies: bool) -> dict[str, float]:
    """Return the fractions of moves that were illegal and unreadable. No move counts as both."""
    moves, unreadable = games.finals["steps"].sum(), games.unreadable.sum()
    shares = {"illegal_share": float((games.illegal.sum() - unreadable) / moves)}
    return shares | ({"unreadable_share": float(unreadable / moves)} if of_replies else {})


def _ending_shares(game: Game, finals: np.ndarray) -> dict[str, Any]:
    last = Batch(game, len(finals)).restore(finals)
    endings, summary = describer_of(game).ending_infos(last.endings, last.progress), {}
    for name in endings[0]:
        values, counts = np.unique([ending[name] for ending in endings], return_counts=True)
        summary[f"{name}_shares"] = dict(zip(map(str, values), (counts / len(finals)).tolist(), strict=True))
    return summary
