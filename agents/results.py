"""The dicts that `evaluate`, `compare` and `solve` return: their types, and how they print."""

from collections.abc import Callable, Mapping
from typing import Any, NotRequired, TypedDict

from ..envs import checks
from ..envs.system.figures import rounded, with_margin


class TrainingSummary(TypedDict):
    """How a run was trained.

    Attributes:
        agent: The learner's name.
        seed: The training seed.
        steps: How many env steps it trained for.
        minutes: How long it trained for.
        settings: Its hyperparameters, env options and budget.
    """

    agent: str
    seed: int
    steps: int
    minutes: float
    settings: dict[str, Any]


class Result(TypedDict):
    """An agent's evaluation. It is a plain dict to `json`, and prints as a short summary.

    Attributes:
        game: The game's id.
        agent: The agent's name or path.
        options: The game's options.
        observation: The `obs_type` that the agent was given, with the options that go with it.
        max_episode_steps: The time limit, or `None`.
        version: The version of swipegym.
        episodes: How many episodes were played.
        seed: Which set of episodes was played.
        seeds: Each episode's own seed, with which `reset` or `record` plays it again.
        scores: Each episode's score.
        mean_score: The mean of the scores.
        mean_steps: The mean number of moves in an episode.
        win_rate: The fraction of episodes that were won. In a match, a draw counts as not won.
        cause_shares: For each way of ending, the fraction of episodes that ended in that way.
        margin_95: Half the width of the mean score's 95% interval, by Student's t. One player only.
        median_score: The median score. One player only.
        max_score: The best score. One player only.
        illegal_share: The fraction of moves that were illegal. One player only.
        unreadable_share: With text, the fraction of replies in which no move was found.
        transcripts: The file of prompts and replies, if they were saved.
        sampling: A served model's `max_tokens` and `temperature`, where they were given.
        tokens: The numbers of a served model's `requests`, and of their `prompt` and `reply` tokens.
        highest_tile_shares: In a merging game, the fraction of episodes that ended with each largest tile.
        level_shares: In a game with levels, the fraction of episodes that ended on each level.
        depth: A searching agent's depth.
        seconds: A searching agent's time for a move.
        wrappers: The names of the wrappers that the agent played behind, from the innermost out.
        starts: If the episodes began from given positions, their number and a digest of them.
        judge: The name of the agent that judged the moves.
        judge_agreement: The fraction of moves that the judge values as highly as any.
        judge_mean_gap: How far the judge values a legal move below the best, on average.
        judge_values_are: What the judge's values mean, such as `"points"`.
        training: For a run's folder, how the run was trained.
        optimal_score: On a solved board, the mean score of perfect play.
        optimal_score_share: On a solved board, the mean score as a fraction of `optimal_score`.
        optimal_move_share: On a solved board, the fraction of moves that were optimal.
        mean_regret: On a solved board, the mean regret of a move.
        mean_game_regret: On a solved board, the mean regret of an episode.
        rival: In a match, the opponent's name.
        rival_scores: In a match, the opponent's score in each episode.
        rival_mean_score: In a match, the opponent's mean score.
        win_rate_95: In a match, Wilson's 95% interval for the win rate.
        draw_rate: In a match, the fraction of episodes that were drawn.
        loss_rate: In a match, the fraction of episodes that were lost.
        seats: In a match, the agent's seat in each episode.
        outcomes: In a match, 1, 0 or -1 for each episode that the agent won, drew or lost.
    """

    game: str
    agent: str
    options: dict[str, Any]
    observation: dict[str, Any]
    max_episode_steps: int | None
    version: str
    episodes: int
    seed: int
    seeds: list[int]
    scores: list[int]
    mean_score: float
    mean_steps: float
    win_rate: float
    cause_shares: dict[str, float]
    margin_95: NotRequired[float | None]
    median_score: NotRequired[float]
    max_score: NotRequired[int]
    illegal_share: NotRequired[float]
    unreadable_share: NotRequired[float]
    transcripts: NotRequired[str]
    sampling: NotRequired[dict[str, float]]
    tokens: NotRequired[dict[str, int]]
    highest_tile_shares: NotRequired[dict[str, float]]
    level_shares: NotRequired[dict[str, float]]
    depth: NotRequired[int]
    seconds: NotRequired[float | None]
    wrappers: NotRequired[list[str]]
    starts: NotRequired[str]
    judge: NotRequired[str]
    judge_agreement: NotRequired[float]
    judge_mean_gap: NotRequired[float]
    judge_values_are: NotRequired[str]
    training: NotRequired[TrainingSummary]
    optimal_score: NotRequired[float]
    optimal_score_share: NotRequired[float]
    optimal_move_share: NotRequired[float]
    mean_regret: NotRequired[float]
    mean_game_regret: NotRequired[float]
    rival: NotRequired[str]
    rival_scores: NotRequired[list[int]]
    rival_mean_score: NotRequired[float]
    win_rate_95: NotRequired[list[float]]
    draw_rate: NotRequired[float]
    loss_rate: NotRequired[float]
    seats: NotRequired[list[int]]
    outcomes: NotRequired[list[int]]


class Solution(TypedDict):
    """A solved board. It is a plain dict to `json`, and prints as a short summary.

    Attributes:
        game: The game's id.
        options: The game's options.
        optimal_score: The mean score of perfect play.
        states: How many positions can be reached, up to symmetry.
        table: The folder in the user's cache that holds the values.
    """

    game: str
    options: dict[str, Any]
    optimal_score: float
    states: int
    table: str


class Estimate(TypedDict):
    """A mean score or win rate, or the difference between two.

    Attributes:
        mean: The estimate.
        interval_95: Its 95% confidence interval, or `None` if one episode is all that there is.
        margin_95: The longer side of the interval. Only a win rate's two sides differ.
        games: For one agent, how many episodes each run played.
        run_means: For one agent, each run's own mean.
        agent: For a difference, the first agent's label.
        less: For a difference, the label of the agent whose mean is subtracted.
        paired_games: For a difference, how many episodes both agents played, or 0 if it is unpaired.
    """

    mean: float
    interval_95: list[float] | None
    margin_95: float | None
    games: NotRequired[int]
    run_means: NotRequired[list[float]]
    agent: NotRequired[str]
    less: NotRequired[str]
    paired_games: NotRequired[int]


class GameComparison(TypedDict):
    """The agents on one game, with one set of options, time limit and opponent.

    Attributes:
        measure: `"score"`, or `"win_rate"` in a match.
        agents: Each agent's mean, by its label.
        differences: The difference between each two agents.
    """

    measure: str
    agents: dict[str, Estimate]
    differences: list[Estimate]


class OverallScore(TypedDict):
    """One agent's score across games.

    Attributes:
        iqm: The interquartile mean of its runs' normalised scores.
        normalised: For each game, the normalised mean score of each run.
        interval_95: The 95% interval over training seeds and episodes, or `None` with one training seed.
        episodes_interval_95: The 95% interval over episodes alone.
    """

    iqm: float
    normalised: dict[str, list[float]]
    interval_95: list[float] | None
    episodes_interval_95: list[float] | None


class AcrossGames(TypedDict, total=False):
    """The scores across games. It is empty unless there are two or more one-player games.

    Attributes:
        agents: The score of each agent that played every game, by its label.
        left_out: The labels of the other agents.
        reference_scores: For each game, the scores that are normalised to 0 and 1.
    """

    agents: dict[str, OverallScore]
    left_out: list[str]
    reference_scores: dict[str, list[float]]


class Comparison(TypedDict):
    """Results side by side. It is a plain dict to `json`, prints as tables, and is plotted in a notebook.

    Attributes:
        protocol: The version of the protocol by which scores are normalised.
        games: The comparison on each game, by the game's name.
        across_games: The interquartile means.
        plot: The path of the plot, if one was written.
    """

    protocol: int
    games: dict[str, GameComparison]
    across_games: AcrossGames
    plot: NotRequired[str]


class SuiteResult(Comparison):
    """Agents on the whole suite. It has a `Comparison`'s keys, and prints as one table.

    Attributes:
        table: The leaderboard's table whose learners stand beside the agents, or `None`.
        departures: For each agent that does not meet the protocol, the ways in which it does not.
        results: For each agent and game, the result of each run.
    """

    table: str | None
    departures: dict[str, list[str]]
    results: dict[str, dict[str, list[Result]]]


class BriefDict(dict[str, Any]):
    """A dict that prints as a summary. `dict(result)` prints in full."""

    def __init__(self, content: Mapping[str, Any], describe: Callable[[Any], str]) -> None:
        super().__init__(content)
        self._describe = describe

    def __repr__(self) -> str:
        try:
            return self._describe(self)
        except (KeyError, TypeError):  # The user has taken keys out, or changed them.
            return super().__repr__()


def listed(heading: str, facts: Mapping[str, str]) -> str:
    return "\n".join([heading, *(f"  {name:<14}{fact}" for name, fact in facts.items())])


def _options_fact(options: Mapping[str, Any]) -> dict[str, str]:
    pairs = ", ".join(f"{name}={checks.show(value)}" for name, value in options.items())
    return {"options": pairs} if options else {}


def token_facts(result: Mapping[str, Any]) -> dict[str, str]:
    facts = {}
    if tokens := result.get("tokens"):
        facts["tokens"] = "{prompt:,} in prompts and {reply:,} in replies, over {requests:,} requests".format(
            **tokens
        )
    return facts | ({"transcripts": result["transcripts"]} if "transcripts" in result else {})


def describe_solution(solution: Solution) -> str:
    facts = {
        "optimal score": f"{solution['optimal_score']:,.4f}, as a mean over episodes",
        "states": f"{solution['states']:,}, up to symmetry",
        "table": solution["table"],
    }
    return listed(f"{solution['game']} is solved", _options_fact(solution["options"]) | facts)


def describe_result(result: Mapping[str, Any]) -> str:
    who = result["agent"]
    if "rival" in result:
        who += f" against {result['rival']}"
        facts = {
            "win rate": "{:.1%} ({:.1%} to {:.1%}, 95%)".format(result["win_rate"], *result["win_rate_95"]),
            "drawn, lost": f"{result['draw_rate']:.1%}, {result['loss_rate']:.1%}",
            "mean score": f"{rounded(result['mean_score'])} to {rounded(result['rival_mean_score'])}",
        }
    else:
        margin = result["margin_95"]
        facts = {
            "mean score": with_margin(result["mean_score"], margin) + ("" if margin is None else " (95%)"),
            "median, best": f"{rounded(result['median_score'])}, {result['max_score']:,}",
        }
    if "optimal_score" in result:
        facts["of optimal"] = f"{result['optimal_score_share']:.1%} of {result['optimal_score']:,.1f}"
    if "mean_regret" in result:
        facts["optimal moves"] = f"{result['optimal_move_share']:.1%}"
        facts["mean regret"] = (
            f"{result['mean_regret']:,.3f} a move, {result['mean_game_regret']:,.1f} an episode"
        )
    if "judge" in result:
        facts["agreement"] = f"{result['judge_agreement']:.1%} of the moves with {result['judge']}"
        facts["mean gap"] = f"{result['judge_mean_gap']:,.4g}, in {result['judge_values_are']}"
    if "starts" in result:
        facts["starts"] = f"{int(result['starts'].partition(':')[0]):,} given positions"
    facts["mean steps"] = f"{result['mean_steps']:,.1f}"
    for key, shares in result.items():
        if key.endswith("_shares"):
            name = key.removesuffix("_shares").replace("_", " ")
            facts[name] = ", ".join(f"{value}: {share:.1%}" for value, share in shares.items())
    if result.get("illegal_share") or "unreadable_share" in result:
        facts["illegal"] = f"{result['illegal_share']:.1%} of the moves"
    if "unreadable_share" in result:
        facts["unreadable"] = f"{result['unreadable_share']:.1%} of the replies"
    if limit := result["max_episode_steps"]:
        cut = result["cause_shares"].get("time_limit", 0.0)
        facts["time limit"] = f"{limit:,} moves, which cut {cut:.1%} of the episodes"
    observation = {} if result["observation"]["obs_type"] == "cells" else result["observation"]
    facts |= _options_fact(result["options"] | observation)
    if "wrappers" in result:
        facts["wrappers"] = ", ".join(result["wrappers"])
    facts |= token_facts(result)
    return listed(
        f"{who} on {result['game']}: {result['episodes']:,} episodes of seed {result['seed']}", facts
    )
