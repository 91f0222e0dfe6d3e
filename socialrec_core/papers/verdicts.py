"""From scores to verdicts. Every verdict rests on paired tests."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from socialrec_core.evaluation.protocols import metric
from socialrec_core.evaluation.statistics import Sample
from socialrec_core.models.method import method
from socialrec_core.papers.evidence import Evidence
from socialrec_core.papers.report import Finding, Verdict

Judge = Callable[[Evidence], Finding]
Contest = tuple[Sample, Sample]
"""The score that is claimed to be the higher, and then the other."""


def titles(*models: str) -> list[str]:
    return [method(model).title for model in models]


def all_of(verdicts: Iterable[Verdict]) -> Verdict:
    """A claim of several parts is as good as its weakest."""
    return min(verdicts, key=[Verdict.FAILS, Verdict.UNDECIDED, Verdict.NOISE, Verdict.HOLDS].index)


def decided(found: Evidence, wins: Sequence[Contest], draws: Sequence[Contest] = ()) -> Verdict:
    """The verdict on a claim to win each of `wins`, and to lose none of `draws`.

    One lost contest sinks the claim, and among many, one would be lost by chance. So a loss counts only
    if it is significant after correcting for their number. Winning them all needs no such correction.
    """
    contests = [*wins, *draws]
    if any(found.gap(*each, comparisons=len(contests)).sign < 0 for each in contests):
        return Verdict.FAILS
    gaps = [found.gap(*each) for each in wins]
    if any(np.isnan(gap.p) for gap in gaps):
        return Verdict.UNDECIDED
    return Verdict.HOLDS if all(gap.sign > 0 for gap in gaps) else Verdict.NOISE


def clear_of_zero(mean: float, margin: float) -> Verdict:
    """The verdict on a claim that a quantity with this 95% interval is above zero."""
    if np.isnan(mean + margin):
        return Verdict.UNDECIDED
    return Verdict.NOISE if abs(mean) <= margin else Verdict.HOLDS if mean > 0 else Verdict.FAILS


def better(name: str, winner: Sample, loser: Sample) -> Contest:
    return (winner, loser) if metric(name).higher_is_better else (loser, winner)


def listing(found: Evidence, labels: Iterable[str], name: str, x: float | None = None) -> str:
    """Such as ``RMSE: IMF 0.7851, MF 0.7903``."""
    means = (f"{label} {found.mean(label, name, x):z.4f}" for label in dict.fromkeys(labels))
    return f"{metric(name).label}: {', '.join(means)}."


def in_pairs(pairs: Sequence[tuple[str, str]], *names: str, x: float | None = None) -> Judge:
    """The judge of "in each pair of rows, the first beats the second by each of these metrics"."""

    def judge(found: Evidence) -> Finding:
        wins = [
            better(name, found.sample(a, name, x), found.sample(b, name, x))
            for a, b in pairs
            for name in names
        ]
        labels = [label for label in found.plan.labels if any(label in pair for pair in pairs)]
        return Finding(decided(found, wins), " ".join(listing(found, labels, name, x) for name in names))

    return judge


def beats(winners: Sequence[str], losers: Sequence[str], *names: str, x: float | None = None) -> Judge:
    """The judge of "each of the models `winners` beats each of `losers`"."""

    def judge(found: Evidence) -> Finding:
        return in_pairs([(a, b) for a in titles(*winners) for b in titles(*losers)], *names, x=x)(found)

    return judge


def _peak(found: Evidence, name: str, anywhere: bool) -> tuple[list[Contest], list[Contest], str]:
    """The peak against the curve's ends, the peak against its other points, and the scores in words."""
    plan, sign = found.plan, 1 if metric(name).higher_is_better else -1
    means = {x: found.mean(plan.labels[0], name, x) for x in plan.points}
    order = [x for x in plan.points if not np.isnan(means[x])]
    candidates = order[1:-1] if anywhere else [x for x in order if x == plan.claimed]
    if not candidates or len(order) < 3:
        return [], [], "Too few points of the curve have a score."
    peak, best, worst = (
        pick(among, key=lambda x: sign * means[x])
        for pick, among in ((max, candidates), (max, order), (min, order))
    )
    samples = {x: found.sample(plan.labels[0], name, x) for x in order}
    contests = {x: better(name, samples[peak], samples[x]) for x in order if x != peak}
    ends = [contests.pop(end) for end in (order[0], order[-1]) if end != peak]
    notes = {peak: ""} | {worst: " (worst)", best: " (best)"}
    points = (f"{means[x]:z.4f} at {plan.symbol} = {x:g}{note}" for x, note in notes.items())
    return ends, list(contests.values()), f"{metric(name).label}: {', '.join(points)}."


def peaks_on_our_grid(name: str) -> Judge:
    """As `peaks` anywhere. A curve that still rises where our own grid ends may yet fall, so it gets none."""

    def judge(found: Evidence) -> Finding:
        finding, plan = peaks(name, anywhere=True)(found), found.plan
        if max(plan.points, key=lambda x: found.mean(plan.labels[0], name, x)) == plan.points[-1]:
            return Finding(Verdict.UNDECIDED, f"{finding.evidence} It is highest where our grid ends.")
        return finding

    return judge


def peaks(*names: str, anywhere: bool = False) -> Judge:
    """The judge of "each of these scores rises, then falls, and is best at the plan's claimed point".

    It holds if that point beats both ends of the curve and no point beats it, and fails if any point does.
    With `anywhere`, the best inner point stands in for the claimed one.
    """

    def judge(found: Evidence) -> Finding:
        ends, others, words = zip(*(_peak(found, name, anywhere) for name in names), strict=True)
        wins, draws = [*each for each in ends], [*each for each in others]
        return Finding(decided(found, wins, draws) if all(ends) else Verdict.UNDECIDED, " ".join(words))

    return judge
