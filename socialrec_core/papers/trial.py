"""One paper on one dataset: the jobs that are still to do, and the report on those that are done."""

from collections.abc import Collection
from dataclasses import dataclass

from socialrec_core.data.dataset import PART_NAMES, Dataset
from socialrec_core.data.spec import written
from socialrec_core.data.splits import TRAIN_SHARE
from socialrec_core.evaluation.jobs import Job, Results, problem_of
from socialrec_core.papers.evidence import Evidence, Plan
from socialrec_core.papers.experiment import Claim, Experiment, Paper, Setup
from socialrec_core.papers.report import Finding, Outcome, Reading, Report, Verdict
from socialrec_core.papers.tuning import Tuning


@dataclass(frozen=True)
class Trial:
    """Do the `pending` jobs on `data` until there are none, and then read the `report`."""

    paper: Paper
    data: Dataset
    experiments: tuple[Experiment, ...]
    seed: int = 0

    @classmethod
    def of(cls, paper: Paper, data: Dataset, seed: int = 0, only: Collection[str] = ()) -> Trial:
        """The paper's filters are applied to its own datasets. No paper tells a like from a dislike."""
        source = paper.source(data.name)
        names = only or source.only
        experiments = tuple(each for each in paper.experiments if not names or each.name in names)
        return cls(paper, source.prepare(data).with_liked("any"), experiments, seed)

    def _plan(self, experiment: Experiment, reading: Reading, results: Results) -> tuple[Plan, list[Tuning]]:
        values = self.paper.source(self.data.name).values
        setup = Setup(self.data, self.paper.rules, values, reading, results, self.seed)
        return experiment.plan(setup), list(setup.tunings)

    @staticmethod
    def _pending(plan: Plan, tunings: list[Tuning], results: Results) -> list[Job]:
        tries = [*tuning.pending(results) for tuning in tunings]
        return tries or [job for job in plan.jobs if job not in results]

    def pending(self, results: Results) -> list[Job]:
        """What can be done now. Tuning goes in rounds, so finishing these may bring more."""
        plans = (self._plan(each, reading, results) for each in self.experiments for reading in Reading)
        return list(dict.fromkeys(*self._pending(*plan, results) for plan in plans))

    def _finding(self, claim: Claim, found: Evidence) -> Finding:
        if claim.needs and not self.data.has(claim.needs):
            return Finding(Verdict.UNDECIDED, f"This dataset has no {PART_NAMES[claim.needs]}.")
        finding = claim.judge(found)
        if finding.verdict is Verdict.UNDECIDED and (problem := problem_of(found.plan.jobs, found.results)):
            return Finding(Verdict.UNDECIDED, problem)
        return finding

    def _outcome(self, experiment: Experiment, found: Evidence) -> Outcome:
        findings = {claim.label: self._finding(claim, found) for claim in experiment.claims}
        endings = [found.results[job].ending for job in found.plan.jobs]
        return Outcome(findings, experiment.drawing(found), len(endings), endings.count("limit"))

    def report(self, results: Results) -> Report:
        outcomes: dict[str, dict[Reading, Outcome]] = {each.name: {} for each in self.experiments}
        tuned: dict[str, str] = {}
        for experiment in self.experiments:
            for reading in Reading:
                plan, tunings = self._plan(experiment, reading, results)
                if not self._pending(plan, tunings, results):
                    outcomes[experiment.name][reading] = self._outcome(experiment, Evidence(plan, results))
                    tuned = _tuned_values(plan, tunings, results) | tuned
        data = self.data
        description = (
            f"{len(data.users):,} users, {len(data.items):,} items and {data.matrix.nnz:,}"
            f" {'ratings' if data.has('ratings') else 'user–item pairs'}, split at random with seed"
            f" {self.seed}"
        )
        return Report(self.paper.model, data.name, description, outcomes, dict(sorted(tuned.items())))


def _tuned_values(plan: Plan, tunings: list[Tuning], results: Results) -> dict[str, str]:
    """What tuning chose for each row of a table, at the usual training share."""
    chosen = {}
    for tuning in tunings:
        values, start = tuning.chosen(results), tuning.start
        best = start.having(values).on(start.holdout.test())
        for (label, x), jobs in plan.rows.items():
            if jobs[0].recipe == best and x in (None, TRAIN_SHARE):
                chosen[label] = ", ".join(f"{name} = {written(value)}" for name, value in values.items())
    return chosen
