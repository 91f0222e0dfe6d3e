"""An experiment's runs, and what can be read from them: scores, their differences, and charts."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from socialrec_core.evaluation.jobs import Job, Results, counted, scores_of
from socialrec_core.evaluation.runs import Run
from socialrec_core.evaluation.statistics import Difference, Sample, mean_of, paired
from socialrec_core.papers.report import Line, Panel

_DIGITS = 5


@dataclass(frozen=True)
class Plan:
    rows: dict[tuple[str, float | None], tuple[Job, ...]]
    """By a method's label and a point of the x axis, if there is one: a job for each seed."""
    symbol: str = ""
    """What the x axis varies."""
    claimed: float | None = None
    """The point that the paper says is best."""

    @property
    def jobs(self) -> list[Job]:
        return list(dict.fromkeys(*jobs for jobs in self.rows.values()))

    @property
    def labels(self) -> list[str]:
        """The paper's own method comes first."""
        return list(dict.fromkeys(label for label, _ in self.rows))

    @property
    def points(self) -> list[float]:
        return sorted({x for _, x in self.rows if x is not None})


@dataclass(frozen=True)
class Evidence:
    """A plan whose jobs are all finished."""

    plan: Plan
    results: Results

    def runs(self, label: str, x: float | None = None) -> list[Run]:
        return [self.results[job] for job in self.plan.rows[label, x]]

    def sample(self, label: str, name: str, x: float | None = None) -> Sample:
        """A score user by user or, for a metric that has no users, seed by seed."""
        jobs = self.plan.rows[label, x]
        run = counted(jobs[0], self.results)
        return run.by_user[name] if run and name in run.by_user else scores_of(jobs, self.results, name)

    def mean(self, label: str, name: str, x: float | None = None) -> float:
        return mean_of(self.sample(label, name, x))

    def gap(self, first: Sample, second: Sample, comparisons: int = 1) -> Difference:
        return paired(first, second, self.plan.jobs[0].recipe.holdout, comparisons)

    def curve(self, label: str, name: str, training: bool) -> dict[int, float]:
        """The first seed's score at each watched iteration."""
        points = self.runs(label)[0].curve
        return {p.iteration: (p.training if training else p.held)[name] for p in points if p.held}


Drawing = Callable[[Evidence], list[Panel]]


def _rounded(values: Iterable[float]) -> list[float | None]:
    return [round(float(value), _DIGITS) if np.isfinite(value) else None for value in values]


def _line(found: Evidence, label: str, x: list[float], pairs: list[tuple[Sample, Sample]]) -> Line:
    """Each pair is a score and the reference that its error bar is measured from."""
    margins = (found.gap(*pair).margin for pair in pairs)
    return Line(label, x, _rounded(mean_of(own) for own, _ in pairs), _rounded(margins))


def methods_at_each_point(x_title: str, *names: str) -> Drawing:
    """A panel for each metric, with a line for each method, or a dot if the plan has no x axis."""

    def draw(found: Evidence) -> list[Panel]:
        own, points = found.plan.labels[0], found.plan.points
        stops: list[float | None] = [*points] or [None]

        def line(label: str, name: str) -> Line:
            pairs = [(found.sample(label, name, x), found.sample(own, name, x)) for x in stops]
            return _line(found, label, points, pairs)

        return [Panel(name, x_title, [line(label, name) for label in found.plan.labels]) for name in names]

    return draw


def methods_by_length(lengths: tuple[int, ...], *bases: str) -> Drawing:
    """A panel for each of the metrics `bases`, against the length K of the list."""

    def draw(found: Evidence) -> list[Panel]:
        def line(label: str, base: str) -> Line:
            names = [f"{base}@{k}" for k in lengths]
            pairs = [(found.sample(label, name), found.sample(found.plan.labels[0], name)) for name in names]
            return _line(found, label, list(lengths), pairs)

        return [
            Panel(
                f"{base}@{lengths[0]}",
                "K, the length of the list",
                [line(label, base) for label in found.plan.labels],
                f"{base.replace('_', ' ').capitalize()}@K",
            )
            for base in bases
        ]

    return draw


def one_curve(x_title: str, *names: str) -> Drawing:
    """One method against a parameter, with a line for each metric: the same one at several lengths."""

    def draw(found: Evidence) -> list[Panel]:
        plan, label = found.plan, found.plan.labels[0]

        def line(name: str) -> Line:
            pairs = [
                (found.sample(label, name, x), found.sample(label, name, plan.claimed)) for x in plan.points
            ]
            return _line(found, f"K = {name.partition('@')[2]}" if names[1:] else label, plan.points, pairs)

        y_title = f"{names[0].partition('@')[0].replace('_', ' ').capitalize()}@K" if names[1:] else ""
        return [Panel(names[0], x_title, [line(name) for name in names], y_title, plan.claimed)]

    return draw


def by_iteration(name: str) -> Drawing:
    """Each method's score as it trains: on the training part, and on the test part."""

    def draw(found: Evidence) -> list[Panel]:
        def panel(part: str) -> Panel:
            curves = {label: found.curve(label, name, part == "Training") for label in found.plan.labels}
            lines = [Line(label, list(each), _rounded(each.values())) for label, each in curves.items()]
            return Panel(name, "Iteration", lines, f"{part} {name.upper()}")

        return [panel("Training"), panel("Test")]

    return draw
