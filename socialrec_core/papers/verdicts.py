"""From scores to verdicts. Every verdict rests on the paired test over folds."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from socialrec_core.data.splits import Splitter
from socialrec_core.evaluation.comparisons import Comparison
from socialrec_core.evaluation.jobs import Results, scores_of
from socialrec_core.evaluation.protocols import metric
from socialrec_core.evaluation.statistics import paired
from socialrec_core.evaluation.sweeps import Setting, Sweep
from socialrec_core.models.method import method


class Verdict(StrEnum):
    HOLDS = "holds"
    FAILS = "does not hold"
    NOISE = "within noise"
    UNDECIDED = "no verdict"
    """A run failed, or there was a single fold."""


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    evidence: str


def exceeds(first: np.ndarray, second: np.ndarray | float, holdout: Splitter) -> Verdict:
    """Whether `first` is above `second`, fold by fold."""
    gap = paired(first, np.broadcast_to(second, first.shape), holdout)
    if np.isnan(gap.p):
        return Verdict.UNDECIDED
    return {1: Verdict.HOLDS, 0: Verdict.NOISE, -1: Verdict.FAILS}[gap.sign]


def all_of(verdicts: Iterable[Verdict]) -> Verdict:
    """A claim of several parts is as good as its weakest."""
    return min(verdicts, key=[Verdict.FAILS, Verdict.UNDECIDED, Verdict.NOISE, Verdict.HOLDS].index)


def outscores(plan: Comparison, results: Results, first: str, second: str, name: str) -> Verdict:
    """Whether one model is better than another by the metric `name`."""
    scores = [plan.scores(results, method(model).title, name) for model in (first, second)]
    higher, lower = scores if metric(name).higher_is_better else scores[::-1]
    return exceeds(higher, lower, plan.holdouts[0])


def listing(plan: Comparison, results: Results, models: Iterable[str], name: str) -> str:
    """Such as ``RMSE: IMF 0.7851, MF 0.7903``."""
    titles = [method(model).title for model in dict.fromkeys(models)]
    means = (f"{title} {plan.scores(results, title, name).mean():.4f}" for title in titles)
    return f"{metric(name).label}: {', '.join(means)}."


def beats(
    winners: Sequence[str], losers: Sequence[str], *names: str
) -> Callable[[Comparison, Results], Finding]:
    """The judge of "each of `winners` beats each of `losers` by each of these metrics"."""

    def judge(plan: Comparison, results: Results) -> Finding:
        parts = (outscores(plan, results, a, b, name) for a in winners for b in losers for name in names)
        return Finding(
            all_of(parts), " ".join(listing(plan, results, [*winners, *losers], name) for name in names)
        )

    return judge


def _merits(plan: Sweep, results: Results, iteration: int | None) -> dict[Setting, np.ndarray]:
    """Each point's scores, signed so that higher is better. Gaps are left out."""
    sign = 1 if plan.metric.higher_is_better else -1
    merits = {
        at: sign * scores_of(jobs, results, plan.metric.name, iteration) for at, jobs in plan.points.items()
    }
    return {at: scores for at, scores in merits.items() if not np.isnan(scores).any()}


def peaks(*claimed: float, iteration: int | None = None) -> Callable[[Sweep, Results], Finding]:
    """The judge of "the score rises, then falls, and is best at one of the `claimed` values".

    It holds if that point beats both ends of the curve and no point beats it, and fails if any point does.
    With no value claimed, the best inner point stands in.
    """

    def judge(plan: Sweep, results: Results) -> Finding:
        merits, holdout = _merits(plan, results, iteration), plan.recipe.holdout
        order = list(merits)
        candidates = [at for at in order if at[0] in claimed] if claimed else order[1:-1]
        if not candidates or len(order) < 3:
            return Finding(Verdict.UNDECIDED, "Too few points of the curve have a score.")
        peak, best, worst = (
            pick(among, key=lambda at: merits[at].mean())
            for pick, among in ((max, candidates), (max, order), (min, order))
        )
        parts = [exceeds(merits[peak], merits[end], holdout) for end in (order[0], order[-1]) if end != peak]
        if any(exceeds(merits[peak], scores, holdout) is Verdict.FAILS for scores in merits.values()):
            parts.append(Verdict.FAILS)
        sign = 1 if plan.metric.higher_is_better else -1
        notes = {peak: ""} | {worst: " (worst)", best: " (best)"}
        points = (
            f"{sign * merits[at].mean():.4f} at {plan.describe(at)}{note}" for at, note in notes.items()
        )
        return Finding(all_of(parts), f"{plan.metric.label}: {', '.join(points)}.")

    return judge
