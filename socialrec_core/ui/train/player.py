"""The runs on the Train page: which are on screen, how far each has come, and whether they are playing."""

from collections import deque
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace

from socialrec_core.data.dataset import Dataset
from socialrec_core.evaluation.protocols import PROTOCOLS, Scores, baselines
from socialrec_core.evaluation.runs import NOW_AND_THEN, Recipe, Run, Runner, Watch
from socialrec_core.plots.training import Curve

KS = (1, 3, 5, 10, 15, 20)
"""The list lengths that the page scores."""

EARLIER_RUNS = 5
# A live point ranks about this many items and friends in all, but for no fewer users than the least.
_LIVE_CELLS, _LEAST_USERS, _MOST_USERS = 4_000_000, 300, 3000


def live_sample(data: Dataset, recipe: Recipe) -> int:
    """How many users a live point may be scored on without slowing training much."""
    ranked = len(data.items) * ("top-n" in recipe.protocols) + len(data.users) * (
        "friends" in recipe.protocols
    )
    return min(max(round(_LIVE_CELLS // max(ranked, 1), -2), _LEAST_USERS), _MOST_USERS)


def lines_to_beat(data: Dataset, recipe: Recipe, sample: int | None = None) -> dict[str, Scores]:
    """Each baseline's scores on the recipe's split."""
    found = (baselines(data, recipe.holdout, name, recipe.ks, sample) for name in recipe.protocols)
    return {label: scores for lines in found for label, scores in lines.items()}


def at_usual_lengths(run: Run) -> Run:
    """The run as it would have been without `KS`, so that it equals the same run from any other page."""
    protocols = [PROTOCOLS[name] for name in run.recipe.protocols]
    usual = {f"{base}@{k}" for protocol in protocols for base in protocol.labels for k in protocol.ks}

    def trimmed(scores: Scores) -> Scores:
        return {name: value for name, value in scores.items() if name in usual or "@" not in name}

    curve = tuple(
        replace(each, held=trimmed(each.held), training=trimmed(each.training)) for each in run.curve
    )
    return replace(run, recipe=replace(run.recipe, ks=None), curve=curve, scores=trimmed(run.scores))


class LiveRun(Runner):
    def __init__(self, data: Dataset, recipe: Recipe, sample: int) -> None:
        self.reported = False
        self.watched = set(NOW_AND_THEN) | set(range(31) if recipe.protocols == ("error",) else ())
        watch = Watch(self.watched, sample, training="error" in recipe.protocols)
        super().__init__(data, recipe, watch)

    @property
    def drawn(self) -> Curve:
        return Curve(self.recipe.label, self.curve)

    def step(self) -> None:
        """One iteration, scored even where the curve would have skipped it."""
        self.watched.add(self.progress.iteration + 1 if self.progress else 0)
        self.advance()


class Player:
    """The first run follows the sliders. The others are overlaid on it."""

    def __init__(self, data: Dataset) -> None:
        self.data = data
        self.runs: list[LiveRun] = []
        self.sample = 0
        self.tested: list[Run] = []
        self.playing = True
        self.steps_asked = 0
        self._earlier: deque[tuple[tuple, Curve]] = deque(maxlen=EARLIER_RUNS)

    def hand_over(self) -> "Player":
        """A player that goes on from here, and that nothing done to this one afterwards can disturb."""
        successor = copy(self)
        successor._earlier = self._earlier.copy()
        return successor

    def _footing(self) -> tuple:
        """Curves can share a chart only if they were scored on the same cells."""
        return self.runs[0].recipe.holdout, self.sample

    def load(self, recipes: Sequence[Recipe]) -> None:
        """Show these runs. Those already on screen go on from where they are; a new one starts at once."""
        if list(recipes) == [live.recipe for live in self.runs]:
            return
        if self.runs and self.runs[0].recipe != recipes[0] and self.runs[0].progress:
            self._earlier.append((self._footing(), self.runs[0].drawn))
        sample = live_sample(self.data, recipes[0])
        kept = {live.recipe: live for live in self.runs if sample == self.sample}
        self.runs = [kept.get(recipe) or LiveRun(self.data, recipe, sample) for recipe in recipes]
        self.sample, self.playing, self.steps_asked = sample, True, 0

    @property
    def earlier(self) -> list[Curve]:
        """Runs that the sliders have left behind, the newest last."""
        shown = [live.recipe.label for live in self.runs]
        return [
            curve
            for footing, curve in self._earlier
            if footing == self._footing() and curve.label not in shown
        ]

    @property
    def unfinished(self) -> list[LiveRun]:
        return [live for live in self.runs if live.run is None]

    def newly_finished(self) -> Iterator[Run]:
        """Each finished run, once."""
        for live in self.runs:
            if live.run and not live.reported:
                yield at_usual_lengths(live.run)
                live.reported = True

    def reset(self) -> None:
        """Back to iteration 0, paused."""
        self.runs = [LiveRun(self.data, live.recipe, self.sample) for live in self.runs]
        self.playing, self.steps_asked = False, 0

    def play(self) -> None:
        if not self.unfinished:
            self.reset()
        self.playing = True

    def pause(self) -> None:
        self.playing = False

    def ask_step(self) -> None:
        if self.unfinished:
            self.playing, self.steps_asked = False, self.steps_asked + 1
        else:
            self.reset()
