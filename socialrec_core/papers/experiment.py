"""What a paper's file declares: its data, its experiments, and the claims made of them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from socialrec_core.data.dataset import PART_NAMES, Dataset, Part
from socialrec_core.data.spec import Value
from socialrec_core.data.splits import TRAIN_SHARE, Holdout
from socialrec_core.evaluation.jobs import Job, Results
from socialrec_core.evaluation.protocols import possible_protocols
from socialrec_core.evaluation.runs import END_ONLY, Recipe, Watch
from socialrec_core.models.method import method
from socialrec_core.papers.evidence import Drawing, Plan
from socialrec_core.papers.report import Reading
from socialrec_core.papers.tuning import Ranges, Tuning
from socialrec_core.papers.verdicts import Judge

Values = Mapping[str, Any]

PLANTED = (
    "This dataset is synthetic and its communities were planted, so a method that looks for them is favoured."
    " A verdict here says nothing of real data."
)


@dataclass(frozen=True)
class Claim:
    clause: str
    """What is claimed, in words that can stand inside a sentence."""
    judge: Judge
    ours: bool = False
    """A check that the paper does not make."""
    needs: Part | None = None
    """Data without this part gives no verdict."""
    baseline: str = ""
    """What the trivial baseline is called, if this is our check against one."""

    @classmethod
    def against(cls, model: str, baseline: str, judge: Judge) -> Claim:
        """Our check that the paper's model beats a trivial baseline."""
        return cls(f"{model} beats {baseline}", judge, ours=True, baseline=baseline)

    @property
    def label(self) -> str:
        return (
            f"Not in the paper: {self.clause}."
            if self.ours
            else f"{self.clause[0].upper()}{self.clause[1:]}."
        )


@dataclass(frozen=True)
class Experiment:
    name: str
    title: str
    description: str
    plan: Callable[[Setup], Plan]
    drawing: Drawing
    claims: tuple[Claim, ...]


@dataclass(frozen=True)
class Source:
    """A dataset on which a paper is judged, and what the paper does with it."""

    name: str
    """As the loaded dataset is called."""
    title: str
    prepare: Callable[[Dataset], Dataset] = lambda data: data
    """The paper's filters."""
    values: Values = field(default_factory=dict)
    """The parameters that the paper sets for this dataset."""
    only: tuple[str, ...] = ()
    """The experiments that the paper does here, if not all."""


@dataclass(frozen=True)
class Rules:
    """How a paper's methods are scored and tuned. All of them get the same."""

    protocols: tuple[str, ...]
    aims: tuple[str, ...]
    """Tuning makes the sum of these metrics as good as it can."""
    ranges: Ranges
    shared: Callable[[str], Values]
    """For a model, what the tuned reading sets alike for all, so that each is solved until it converges."""
    ks: tuple[int, ...] | None = None


@dataclass(frozen=True)
class Paper:
    model: str
    citation: str
    idea: str
    caveat: str
    """Which formulas are printed and which reconstructed, and what follows for the verdicts."""
    unknown: str
    """What no trial of ours can tell, in words that follow "We cannot know"."""
    needs: tuple[Part, ...]
    sample: str
    """A synthetic sample that has all it needs."""
    sources: tuple[Source, ...]
    rules: Rules
    experiments: tuple[Experiment, ...]

    @property
    def title(self) -> str:
        return method(self.model).title

    @property
    def claims(self) -> list[Claim]:
        return [*experiment.claims for experiment in self.experiments]

    def source(self, name: str) -> Source:
        """For a dataset that is not the paper's own: no filters, and the values of its first dataset."""
        own = (source for source in self.sources if source.name == name)
        return next(own, Source(name, name, values=self.sources[0].values))

    def lacks(self, data: Dataset) -> str:
        """Why its experiments cannot run on `data`; empty if they can."""
        missing = " and ".join(PART_NAMES[part] for part in self.needs if not data.has(part))
        return missing and f"The {self.title} paper's experiments need {missing}, and this dataset has none."


@dataclass
class Setup:
    """Makes one reading's jobs. Every job is scored on a test part, which tuning never reads."""

    data: Dataset
    rules: Rules
    values: Values
    reading: Reading
    results: Results
    seed: int = 0
    tunings: dict[Tuning, None] = field(default_factory=dict)
    """The searches that the jobs made so far rest on. Until those are finished, the jobs are provisional."""

    @property
    def preset(self) -> str:
        return "recommended" if self.reading is Reading.REPAIRED else "paper"

    def recipe(self, model: str, fixed: Values | None = None, share: float = TRAIN_SHARE) -> Recipe:
        """A model under this reading. Tuning leaves the `fixed` values alone."""
        chosen, rules, tuned = method(model), self.rules, self.reading is Reading.TUNED
        protocols = [name for name in rules.protocols if name in possible_protocols(chosen, self.data)]
        holdout = Holdout(share, seed=self.seed, hide_links="friends" in rules.protocols)
        plain = Recipe.of(self.data, model, self.preset, None, self.seed, holdout, protocols, rules.ks)
        start = self._having(
            plain, {**self.values, **(rules.shared(model) if tuned else {}), **(fixed or {})}
        )
        if not tuned:
            return start
        ranges = {name: ends for name, ends in rules.ranges.items() if name not in (fixed or {})}
        tuning = Tuning.of(self.data, start, ranges, rules.aims)
        if not tuning.ranges:
            return start
        self.tunings[tuning] = None
        return start.having(tuning.chosen(self.results))

    def _having(self, recipe: Recipe, values: Values) -> Recipe:
        """Values that the model lacks, or that do nothing, are left out, so that equal runs are shared."""
        known = {name: value for name, value in values.items() if name in recipe.params.specs()}
        params = recipe.params.having(known)
        return recipe.having({name: known[name] for name in known if not params.idle_reason(name, self.data)})

    def jobs(
        self, recipe: Recipe, values: Values | None = None, seeds: int = 1, watch: Watch = END_ONLY
    ) -> tuple[Job, ...]:
        """`recipe` with some `values` set after tuning, once for each seed of its random start."""
        recipe, watch = self._having(recipe, values or {}), replace(watch, by_user=True)
        return tuple(Job(replace(recipe, seed=self.seed + more), watch) for more in range(seeds))

    def table(self, models: Iterable[str], values: Values | None = None, **more: Any) -> Plan:
        return Plan(
            {(method(each).title, None): self.jobs(self.recipe(each), values, **more) for each in models}
        )

    def curve(self, recipe: Recipe, name: str, stops: Iterable[float], claimed: float, **more: Any) -> Plan:
        """One parameter at the paper's `stops`. Its best value is `claimed` to be one of them."""
        scale = self.scale(recipe.model, name)
        points = [float(f"{stop * scale:.3g}") for stop in (claimed, *stops)]
        rows: dict[tuple[str, float | None], tuple[Job, ...]] = {
            (recipe.method.title, x): self.jobs(recipe, {name: x}, **more) for x in sorted(set(points))
        }
        return Plan(rows, recipe.params.specs()[name].symbol, points[0])

    def scale(self, model: str, name: str) -> float:
        """What one of the paper's units of a weight is under this reading.

        A repaired loss has other units, so a weight is scaled by the ratio of the two presets' values.
        """
        spec = method(model).params.specs()[name]
        presets: list[Value] = [spec.preset(self.preset), spec.preset("paper")]
        return float(presets[0]) / float(presets[1]) if spec.kind == "number" else 1
