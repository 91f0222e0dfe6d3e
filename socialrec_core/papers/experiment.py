"""What a paper's file declares: experiments, each a sweep or a comparison, and the claims made of them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from socialrec_core.data.dataset import PART_NAMES, Dataset, Part
from socialrec_core.data.splits import Holdout
from socialrec_core.evaluation.comparisons import Comparison, Series
from socialrec_core.evaluation.jobs import Results, problem_of
from socialrec_core.evaluation.runs import Recipe
from socialrec_core.evaluation.sweeps import Sweep
from socialrec_core.models.method import method
from socialrec_core.models.params import PRESETS
from socialrec_core.papers.verdicts import Finding, Verdict

Plan = Sweep | Comparison | Series


@dataclass(frozen=True)
class Setup:
    """What an experiment is rerun with."""

    data: Dataset
    preset: str
    folds: int = 5
    seed: int = 0

    def recipe(self, model: str, values: Mapping[str, Any] | None = None) -> Recipe:
        holdout = Holdout(seed=self.seed, part="validation")
        return Recipe.of(self.data, model, self.preset, values, self.seed, holdout)

    def comparison(
        self,
        models: Sequence[str],
        protocols: Sequence[str],
        values: Mapping[str, Any] | None = None,
        **more: Any,
    ) -> Comparison:
        """Rows are labelled by the models' titles alone."""
        recipes = {method(model).title: self.recipe(model, values) for model in models}
        return Comparison.of(self.data, recipes, protocols, self.folds, self.seed, **more)

    def sweep(
        self,
        model: str,
        name: str,
        stops: Iterable[float],
        metric: str,
        values: Mapping[str, Any] | None = None,
        early: Sequence[int] = (),
    ) -> Sweep:
        recipe = self.recipe(model, values)
        return Sweep.of(self.data, recipe, {name: sorted(set(stops))}, metric, self.folds, early=early)

    def rescaled(self, model: str, name: str, stops: Iterable[float]) -> list[float]:
        """The paper's `stops` for a weight, in this preset's units, and the paper's best value itself.

        A repaired loss has other units, so the stops are moved by the ratio of the two presets' values.
        """
        spec = method(model).params.specs()[name]
        published = float(spec.preset("paper"))
        moved = (float(f"{stop * float(spec.preset(self.preset)) / published:.2g}") for stop in stops)
        return [published, *(stop for stop in moved if spec.low <= stop <= spec.high)]


@dataclass(frozen=True)
class Claim:
    text: str
    judge: Callable[[Any, Results], Finding]
    """Takes the experiment's plan."""
    ours: bool = False
    """A check that the paper does not make."""

    @property
    def label(self) -> str:
        return f"Not in the paper: {self.text}" if self.ours else self.text

    def finding(self, plan: Plan, results: Results) -> Finding | None:
        """None until every job of the plan is finished."""
        if not all(job in results for job in plan.jobs):
            return None
        found = self.judge(plan, results)
        if found.verdict is Verdict.UNDECIDED:
            return Finding(found.verdict, problem_of(plan.jobs, results) or found.evidence)
        return found


@dataclass(frozen=True)
class Experiment:
    name: str
    title: str
    description: str
    plan: Callable[[Setup], Plan]
    view: Literal["sweep", "series", "table", "by k", "convergence"]
    metrics: tuple[str, ...]
    """Those that are drawn."""
    claims: tuple[Claim, ...]

    def plans(self, data: Dataset, folds: int = 5, seed: int = 0) -> dict[str, Plan]:
        """By preset, the paper's first."""
        return {preset: self.plan(Setup(data, preset, folds, seed)) for preset in reversed(PRESETS)}


@dataclass(frozen=True)
class Paper:
    model: str
    citation: str
    idea: str
    reading: str
    """Which formulas are printed and which reconstructed, and what follows for the verdicts."""
    needs: tuple[Part, ...]
    sample: str
    """A synthetic sample that has all it needs."""
    experiments: tuple[Experiment, ...]

    @property
    def title(self) -> str:
        return method(self.model).title

    def lacks(self, data: Dataset) -> str:
        """Why its experiments cannot run on `data`; empty if they can."""
        missing = " and ".join(PART_NAMES[part] for part in self.needs if not data.has(part))
        return (
            f"The {self.title} paper's experiments need {missing}, and this dataset has none."
            if missing
            else ""
        )


PLANTED = (
    "This dataset is synthetic and its communities were planted, so a method that looks for them is favoured."
    " A verdict here says nothing of real data."
)
