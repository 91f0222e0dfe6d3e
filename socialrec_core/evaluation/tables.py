"""Comparisons as tables: as text for people, as LaTeX for papers, and as CSV at full precision."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from socialrec_core.data.dataset import Dataset
from socialrec_core.data.export import to_csv
from socialrec_core.data.splits import split
from socialrec_core.evaluation.comparisons import Comparison
from socialrec_core.evaluation.contest import Contest
from socialrec_core.evaluation.jobs import Results
from socialrec_core.evaluation.latex import to_latex
from socialrec_core.evaluation.metrics import ByUser
from socialrec_core.evaluation.network_test import network_answer
from socialrec_core.evaluation.protocols import chance_order, metric
from socialrec_core.evaluation.statistics import Estimate, written_p, written_score

TABLES = ("comparison", "measures", "groups", "network-test", "network-test-groups")
"""The names of a contest's tables, and of their files."""

_DIFFERS = "†"
_WORDS = ("Model", "Network", "Verdict", "Problem")


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    """Of its files, without the suffix."""
    title: str
    answer: str
    caption: str
    text: pd.DataFrame
    bold: frozenset[tuple[int, int]]
    """The row and column numbers of the best cells of `text`."""
    numbers: pd.DataFrame

    @property
    def latex(self) -> str:
        title = self.title if self.title.endswith("?") else f"{self.title}."
        bold = " The best is in bold." * bool(self.bold)
        return to_latex(self.text, f"{title} {self.answer} {self.caption}{bold}", self.bold)

    @property
    def plain(self) -> str:
        """For a terminal: words to the left, and numbers to the right."""
        lines = [list(self.text.columns), *self.text.to_numpy().tolist()]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        pads = [str.ljust if name in _WORDS else str.rjust for name in self.text.columns]
        cells = (zip(pads, line, widths, strict=True) for line in lines)
        return "\n".join("  ".join(pad(cell, width) for pad, cell, width in line).rstrip() for line in cells)

    def files(self) -> dict[str, bytes]:
        return {f"{self.name}.csv": to_csv(self.numbers), f"{self.name}.tex": self.latex.encode()}


def _best(column: int, scores: Sequence[float], name: str) -> set[tuple[int, int]]:
    """The cells of a column that show its best score. Scores that look alike are all bold."""
    known = [score for score in scores if np.isfinite(score)]
    if len(known) < 2:
        return set()
    best = written_score(max(known) if metric(name).higher_is_better else min(known))
    return {(row, column) for row, score in enumerate(scores) if written_score(score) == best}


def readable(
    comparison: Comparison, results: Results, name: str, shown: Sequence[str] | None = None
) -> pd.DataFrame:
    """`Comparison.table` as text, with the metrics `shown` or only the metric `name`."""
    table = comparison.table(results, name)
    columns: dict[str, object] = {"Model": table.model}
    for each in shown or [name]:
        pairs = zip(table[each], table[f"{each} margin"], strict=True)
        columns[metric(each).label] = [str(Estimate(*pair)) for pair in pairs]
    if (reference := comparison.reference(name)) and len(table) > 1:
        gaps = (Estimate(*pair) for pair in zip(table.difference, table["difference margin"], strict=True))
        title = f"{metric(name).label} against" if shown else "Against"
        columns[f"{title} {reference}"] = ["" if np.isnan(gap.mean) else gap.signed for gap in gaps]
        columns["p"] = ["" if np.isnan(p) else written_p(p).removeprefix("= ") for p in table.p]
        columns["Verdict"] = table.verdict
    columns["Seconds"] = ["" if np.isnan(seconds) else f"{seconds:.2f}" for seconds in table.seconds]
    return pd.DataFrame(columns | ({"Problem": table.problem} if any(table.problem) else {}))


def _setting(data: Dataset, comparison: Comparison, name: str) -> str:
    """What was scored, on which cells."""
    protocol, holdouts = metric(name).protocol, comparison.holdouts
    folds = f"mean of {len(holdouts)} test folds" if len(holdouts) > 1 else "test part"
    return (
        f"{protocol.title} on {data.name}{' (synthetic)' * data.synthetic}, {folds}"
        f" (split {holdouts[0].label}, seed {holdouts[0].seed})."
        + f" Only liked items are hits. {data.liked_sentence}"
        * (protocol.name == "top-n")
    )


def _testing(comparison: Comparison, name: str) -> str:
    """How p was found."""
    tests = comparison.tests(name)
    how = "a paired t-test for overlapping folds" if len(comparison.holdouts) > 1 else "resampling users"
    return f"{how}, corrected for {tests} comparisons (Bonferroni)" if tests > 1 else how


def caption(data: Dataset, comparison: Comparison, name: str) -> str:
    """What the numbers of `readable` are."""
    tested = metric(name)
    sentences = [
        _setting(data, comparison, name),
        f"{'Higher' if tested.higher_is_better else 'Lower'} is better.",
    ]
    if tested.protocol.name == "order":
        chance = np.mean(
            [
                chance_order(split(data, each), [tested.k or 1])[name.partition(":")[0]]
                for each in comparison.holdouts
            ]
        )
        sentences.append(f"A random order scores {written_score(float(chance))} on all users.")
    if len(comparison.holdouts) == 1 and not tested.by_user:
        return " ".join([*sentences, "This measure has no interval on one test part."])
    sentences.append("Each ± is a 95% interval.")
    if comparison.reference(name) and len(comparison.rows) > 1:
        sentences.append(f"The difference's interval and p come from {_testing(comparison, name)}.")
    return " ".join(sentences)


def _in_context(
    numbers: pd.DataFrame, data: Dataset, plan: Comparison, name: str, answer: str
) -> pd.DataFrame:
    """A CSV file has no caption, so each of its rows says what it is of."""
    first = plan.holdouts[0]
    liked = {"liked": data.liked_sentence} if metric(name).protocol.name == "top-n" else {}
    dataset = data.name + " (synthetic)" * data.synthetic
    context = {"dataset": dataset, "split": first.label, "seed": first.seed, "folds": len(plan.holdouts)}
    return numbers.assign(rival=plan.reference(name), **context, **liked, answer=answer)


def _scores(
    file: str, title: str, answer: str, data: Dataset, plan: Comparison, results: Results, name: str
) -> Table:
    numbers, text = plan.table(results, name), readable(plan, results, name)
    bold = frozenset(_best(1, numbers[name].tolist(), name))
    about = caption(data, plan, name)
    return Table(file, title, answer, about, text, bold, _in_context(numbers, data, plan, name, answer))


def _measures(main: Table, data: Dataset, plan: Comparison, name: str) -> Table:
    names = [each.name for each in plan.metrics(plan.protocols[0])]
    text = pd.DataFrame(
        {"Model": main.text.Model}
        | {metric(each).label: main.numbers[each].map(written_score) for each in names}
    )
    bold = frozenset().union(
        *(_best(1 + at, main.numbers[each].tolist(), each) for at, each in enumerate(names))
    )
    about = _setting(data, plan, name)
    numbers = _in_context(main.numbers[["model", *names]], data, plan, name, main.answer)
    return Table("measures", "Every measure", main.answer, about, text, bold, numbers)


def _groups(
    file: str, title: str, answer: str, data: Dataset, plan: Comparison, results: Results, name: str
) -> Table | None:
    if not (groups := plan.groups(results, name)):
        return None
    rows, text, bold = [], {"Model": list(plan.rows)}, set()
    for column, (group, each) in enumerate(groups.items(), 1):
        scores, text[group] = [], []
        for label in plan.rows:
            sample, found = plan.sample(results, label, each), plan.estimate(results, label, each)
            users = len(sample.users) if isinstance(sample, ByUser) else np.nan
            row = {"model": label, "group": group, "users": users, "metric": name.partition(":")[0]}
            rows.append(
                row | {"score": found.mean, "margin": found.margin} | plan.tested(results, label, each)
            )
            scores.append(found.mean)
            text[group].append(
                written_score(found.mean) + _DIFFERS * plan.from_reference(results, label, each).significant
            )
        bold |= _best(column, scores, name)
    about = (
        f"{metric(name.partition(':')[0]).label}. {_setting(data, plan, name)} Users and items are grouped"
        f" by their number of training interactions. {_DIFFERS} marks a difference from"
        f" {plan.reference(name)} with p < 0.05, by {_testing(plan, name)}."
    )
    numbers = _in_context(pd.DataFrame(rows), data, plan, name, answer)
    return Table(file, title, answer, about, pd.DataFrame(text), frozenset(bold), numbers)


def _of_one_model(table: Table, model: str) -> Table:
    """The rows of a network test are networks, and all are of one model."""
    numbers = table.numbers.rename(columns={"model": "network"})
    numbers.insert(0, "model", model)
    return replace(table, text=table.text.rename(columns={"Model": "Network"}), numbers=numbers)


def table_of(contest: Contest, results: Results, file: str = "comparison") -> Table | None:
    """One of `TABLES`; None if it has nothing to show. The network test has none until it is finished."""
    data, name, finished = contest.data, contest.metric, contest.finished(results)
    build = _groups if file.endswith("groups") else _scores
    if file.startswith("network-test"):
        if not (finished and (test := contest.network_test(results))):
            return None
        model, answer = test.jobs[0].recipe.label, network_answer(test, results, name)
        title = (
            f"Whom does the network help in {model}?"
            if build is _groups
            else f"Does the network help {model}?"
        )
        table = build(file, title, answer, data, test, results, name)
        return table and _of_one_model(table, model)
    plan, answer = contest.ranked(results), contest.answer(results) if finished else ""
    title = "Models by group" if build is _groups else f"Models compared on {data.name}"
    table = build(file, title, answer, data, plan, results, name)
    return _measures(table, data, plan, name) if table and file == "measures" else table


def tables_of(contest: Contest, results: Results) -> dict[str, Table]:
    return {file: table for file in TABLES if (table := table_of(contest, results, file))}
