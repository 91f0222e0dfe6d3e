"""The trial's tuning: the same number of tries for every method, on validation data alone.

Unlike `evaluation.search`, it is bounded by a count and not by time, and each round follows from the
finished jobs. So it gives the same settings on any machine, and an interrupted trial finds its way back.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
lazy from scipy.stats.qmc import Halton

from socialrec_core.data.dataset import Dataset
from socialrec_core.evaluation.jobs import Job, Results, counted
from socialrec_core.evaluation.protocols import metric
from socialrec_core.evaluation.runs import Recipe

_ROUNDS = ((6, 1.0), (3, 0.5), (3, 0.25))
"""How many settings each round tries, and the share of each range that they spread over."""
BUDGET = sum(count for count, _ in _ROUNDS)
# Values have two digits, but a range that spans less than this factor holds too few such values.
_NARROW = 5

Ranges = Mapping[str, tuple[float, float]]
"""By parameter: the lowest and the highest value to try, as multiples of the paper preset's."""


@dataclass(frozen=True)
class Tuning:
    """The search for one method. Its first try is `start`, so the result is never worse on validation."""

    start: Recipe
    ranges: tuple[tuple[str, float, float], ...]
    """Each parameter that is tuned, with its lowest and highest value."""
    aims: tuple[str, ...]
    """The metrics whose sum decides."""

    @classmethod
    def of(cls, data: Dataset, start: Recipe, ranges: Ranges, aims: tuple[str, ...]) -> Tuning:
        """Of the parameters in `ranges`, those are tuned that the model has and that act on `data`."""
        params, ends = start.params, []
        for name, (low, high) in ranges.items():
            spec = params.specs().get(name)
            if spec and (value := getattr(params, name)) and not params.idle_reason(name, data):
                ends.append((name, max(value * low, spec.low), min(value * high, spec.high)))
        return cls(start.on(start.holdout.validation()), tuple(ends), aims)

    def _merit(self, job: Job, results: Results) -> float:
        run = counted(job, results)
        total = sum(run.scores[name] for name in self.aims) if run else np.nan
        return -np.inf if np.isnan(total) else total if metric(self.aims[0]).higher_is_better else -total

    def _best(self, jobs: list[Job], results: Results) -> Recipe:
        return max(jobs, key=lambda job: self._merit(job, results)).recipe

    def tries(self, results: Results) -> list[Job]:
        """Every try so far, up to the first round that `results` does not complete."""
        jobs = [Job(self.start)]
        if not self.ranges:
            return jobs
        names, ends = [name for name, _, _ in self.ranges], np.array([each[1:] for each in self.ranges]).T
        low, high = np.log(ends)
        digits = 2 if (high - low).max() > np.log(_NARROW) else 3
        # Halton's points cover a box more evenly than random ones. The first is its corner, and is skipped.
        points, budget = iter(Halton(len(names), scramble=False).random(10 * BUDGET)[1:]), 0
        for count, spread in _ROUNDS:
            best, width = self._best(jobs, results).params, spread * (high - low)
            corner = np.clip(np.log([getattr(best, name) for name in names]) - width / 2, low, high - width)
            budget += count
            while len(jobs) < budget and (point := next(points, None)) is not None:
                values = np.clip(
                    [float(f"{each:.{digits}g}") for each in np.exp(corner + point * width)], ends[0], ends[1]
                )
                if (job := Job(self.start.having(dict(zip(names, values, strict=True))))) not in jobs:
                    jobs.append(job)
            if not all(job in results for job in jobs):
                break
        return jobs

    def pending(self, results: Results) -> list[Job]:
        return [job for job in self.tries(results) if job not in results]

    def chosen(self, results: Results) -> dict[str, float]:
        """The best values found so far."""
        best = self._best(self.tries(results), results).params
        return {name: getattr(best, name) for name, _, _ in self.ranges}
