"""Several models on the same test folds."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from socialrec_core.data.dataset import Dataset
from socialrec_core.data.splits import Holdout
from socialrec_core.errors import DataError, ParameterError
from socialrec_core.evaluation.groups import COLD, GROUPS, group_title
from socialrec_core.evaluation.jobs import Job, Links, Results, counted, measured, problem_of, scores_of
from socialrec_core.evaluation.protocols import PROTOCOLS, Metric, metric, possible_protocols
from socialrec_core.evaluation.runs import END_ONLY, Recipe, Run, Watch
from socialrec_core.evaluation.statistics import Difference, Estimate, estimate, paired
from socialrec_core.evaluation.sweeps import baseline_recipe
from socialrec_core.models.method import Method

NETWORKS: dict[Links, str] = {"real": "Real network", "shuffled": "Shuffled network", "none": "No network"}
NETWORK_TEST_PROTOCOLS = ("error", "order", "top-n")
"""Under the others the network is itself what is predicted."""


def metrics_of(protocol: str, ks: Sequence[int] | None = None) -> list[Metric]:
    """A protocol's measures of quality, at its usual list lengths unless given."""
    chosen = PROTOCOLS[protocol]
    lengths = [f"@{k}" for k in ks or chosen.ks] if chosen.ks else [""]
    return [metric(base + length) for base in chosen.labels if base != "unseen" for length in lengths]


@dataclass(frozen=True)
class Comparison:
    """A plan. Run its `jobs`, then read from the results, however many are finished."""

    rows: dict[str, tuple[Job, ...]]
    """A job for each fold, by the row's label."""
    references: dict[str, str]
    """For each protocol, the row that the others are tested against, if there is one."""
    protocols: tuple[str, ...]
    holdouts: tuple[Holdout, ...]

    @classmethod
    def of(
        cls,
        data: Dataset,
        recipes: Iterable[Recipe] | Mapping[str, Recipe],
        protocols: Sequence[str],
        folds: int = 5,
        seed: int = 0,
        *,
        train_share: float | None = None,
        ks: Sequence[int] | None = None,
        watch: Watch = END_ONLY,
        groups: bool = False,
    ) -> "Comparison":
        """The model, preset and values of each recipe, beside each protocol's trivial baseline.

        The folds are those of `evaluate`, unless a `train_share` is given.
        """
        named = dict(recipes) if isinstance(recipes, Mapping) else {each.label: each for each in recipes}
        if not named:
            raise ParameterError("A comparison needs at least one model.")
        holdouts = tuple(Holdout(seed=seed, hide_links="friends" in protocols).folds(folds))
        if train_share:
            holdouts = tuple(replace(holdouts[0], train_share=train_share).repeats(folds))

        def scored(recipe: Recipe) -> Recipe:
            chosen = recipe.method
            if reason := chosen.lacks(data):
                raise DataError(reason)
            # With none possible, asking for all of them gives the error that names the choices.
            names = [name for name in protocols if name in possible_protocols(chosen, data)] or protocols
            cold = COLD if groups else None
            return Recipe.of(
                data, chosen, recipe.preset, dict(recipe.values), seed, holdouts[0], names, ks, cold
            )

        named, references = {label: scored(recipe) for label, recipe in named.items()}, {}
        for name in protocols:
            if trivial := baseline_recipe(data, next(iter(named.values())), name):
                references[name] = trivial.label
                named.setdefault(trivial.label, scored(trivial))
        rows = {
            label: tuple(Job(recipe, watch).on(holdout) for holdout in holdouts)
            for label, recipe in named.items()
        }
        return cls(rows, references, tuple(protocols), holdouts)

    @classmethod
    def of_networks(
        cls, data: Dataset, recipe: Recipe, protocol: str, folds: int = 5, seed: int = 0
    ) -> "Comparison":
        """One model with the real social network, a shuffled one and none, tested against the real."""
        if not data.has("links"):
            raise DataError("This dataset has no trust or friend links to shuffle.")
        if not can_drop_network(recipe.method):
            raise ParameterError(f"{recipe.label} learns from the network alone, so it cannot do without.")
        if protocol not in NETWORK_TEST_PROTOCOLS:
            raise ParameterError(f"The network test takes one of: {', '.join(NETWORK_TEST_PROTOCOLS)}.")
        plain = cls.of(data, {"model": recipe}, [protocol], folds, seed, groups=True)
        rows = {
            label: tuple(replace(job, links=links) for job in plain.rows["model"])
            for links, label in NETWORKS.items()
        }
        return replace(plain, rows=rows, references={protocol: NETWORKS["real"]})

    @cached_property
    def jobs(self) -> list[Job]:
        return list(dict.fromkeys(job for jobs in self.rows.values() for job in jobs))

    def labels(self, protocol: str) -> list[str]:
        """The rows that this protocol scores."""
        return [label for label, jobs in self.rows.items() if protocol in jobs[0].recipe.protocols]

    def metrics(self, protocol: str) -> list[Metric]:
        return metrics_of(protocol, self.jobs[0].recipe.ks)

    def scores(self, results: Results, label: str, name: str, group: str | None = None) -> np.ndarray:
        """A row's score in each fold, on all users or one group's."""
        return scores_of(self.rows[label], results, name if group is None else f"{name}:{group}")

    def seconds(self, results: Results, label: str) -> float:
        return float(measured(self.rows[label], results, lambda run: run.seconds).mean())

    def runs(self, results: Results, label: str) -> list[Run]:
        """A row's runs; none until every fold has one."""
        runs = [run for job in self.rows[label] if (run := counted(job, results))]
        return runs if len(runs) == len(self.holdouts) else []

    def difference(self, results: Results, first: str, second: str, name: str) -> Difference:
        return paired(self.scores(results, first, name), self.scores(results, second, name), self.holdouts[0])

    def table(self, results: Results, name: str) -> pd.DataFrame:
        """A row a model: each metric of `name`'s protocol with its margin, and the paired test on `name`."""
        tested = metric(name)
        protocol, rows = tested.protocol.name, []
        reference = self.references.get(protocol)
        for label in self.labels(protocol):
            row: dict[str, object] = {"model": label}
            for each in self.metrics(protocol):
                found = estimate(self.scores(results, label, each.name))
                row |= {each.name: found.mean, f"{each.name} margin": found.margin}
            gap = Difference()
            if reference and reference != label:
                gap = self.difference(results, label, reference, name)
            words = {0: "within noise", 1: "better", -1: "worse"}
            verdict = "" if np.isnan(gap.p) else words[gap.sign if tested.higher_is_better else -gap.sign]
            row |= {"difference": gap.mean, "p": gap.p, "verdict": verdict}
            problem = problem_of(self.rows[label], results)
            rows.append(row | {"seconds": self.seconds(results, label), "problem": problem})
        return pd.DataFrame(rows)

    def by_group(self, results: Results, name: str) -> dict[str, dict[str, Estimate]]:
        """Group, then row. A group with nobody to score in some fold is left out."""
        labels = self.labels(metric(name).protocol.name)
        found = {
            group_title(group, COLD): {
                label: estimate(self.scores(results, label, name, group)) for label in labels
            }
            for group in GROUPS
        }
        return {group: row for group, row in found.items() if any(np.isfinite(e.mean) for e in row.values())}

    def curve(self, results: Results, label: str, name: str, training: bool = False) -> pd.DataFrame:
        """A watched iteration × fold table of one row's scores. A fold that ends early keeps its last."""
        folds = [
            pd.Series(
                {p.iteration: (p.training if training else p.held).get(name) for p in run.curve if p.held}
            )
            for run in self.runs(results, label)
        ]
        if not folds:
            return pd.DataFrame()
        # A fold's own last iteration is scored in that fold alone, so it says nothing of the others.
        watched = self.rows[label][0].watch.iterations
        table = pd.concat(folds, axis=1).sort_index().astype(float).ffill()
        return table[[step in watched or step == table.index[-1] for step in table.index]]


@dataclass(frozen=True)
class Series:
    """The same comparison at each value of one setting."""

    title: str
    comparisons: dict[float, Comparison]

    @property
    def jobs(self) -> list[Job]:
        return list(dict.fromkeys(job for each in self.comparisons.values() for job in each.jobs))


def can_drop_network(chosen: Method) -> bool:
    """False for a model that learns from the network alone."""
    return chosen.task != "top-n" or "links" not in chosen.needs


def network_answer(test: Comparison, results: Results, name: str) -> str:
    """What a finished `Comparison.of_networks` says, in a sentence."""
    table = test.table(results, name).set_index("model")
    shuffled, none = table.verdict[NETWORKS["shuffled"]], table.verdict[NETWORKS["none"]]
    if not shuffled or not none:
        return "No answer: that takes all three networks on at least two folds."
    if not table.difference.abs().sum():
        return "No: with these settings the network changes none of the model's scores."
    if none == "better":
        return "No: the model does better without the network."
    if none == "within noise":
        return "Not measurably: the real network and no network are within noise of each other."
    if shuffled == "worse":
        return "Yes: the real network beats both a shuffled network and none."
    return "Partly: the real network beats none, but not a shuffled one. Who is linked to whom adds little."
