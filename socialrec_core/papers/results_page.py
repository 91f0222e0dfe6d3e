"""The docs' tables of results, which are filled in piece by piece between marker comments."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from socialrec_core.data.dataset import Dataset
from socialrec_core.data.splits import Holdout
from socialrec_core.errors import DataError
from socialrec_core.evaluation.jobs import Job, Results, problem_of, scores_of
from socialrec_core.evaluation.protocols import PROTOCOLS, default_protocols, metric
from socialrec_core.evaluation.runs import Recipe
from socialrec_core.models.method import method, methods
from socialrec_core.models.params import PRESETS
from socialrec_core.papers import PAPERS, summary
from socialrec_core.papers.experiment import Paper
from socialrec_core.papers.report import Report

USUAL_FOLDS = 5
ACCURACY = {
    "error": ("rmse", "mae"),
    "order": ("ndcg@1", "ndcg@10"),
    "top-n": ("precision@10", "recall@10", "topn_ndcg@10"),
    "friends": ("friend_precision@10", "friend_recall@10"),
    "communities": ("modularity",),
}
"""The metrics in a cell of each protocol's table."""
TABLES = (*ACCURACY, *PAPERS)

Row = tuple[str, str]
"""A model and a preset."""
Cells = dict[Row, dict[str, str]]
"""By row, then by dataset."""

_NOTHING = "–"


def accuracy_jobs(
    data: Dataset, model: str, tables: Iterable[str], folds: int, seed: int
) -> dict[Row, list[Job]]:
    """Each preset's cross-validation as `evaluate` does it, scored only for these tables."""
    chosen = method(model)
    protocols = tuple(name for name in default_protocols(chosen, data) if name in tables)
    if chosen.lacks(data) or not protocols:
        return {}
    presets = PRESETS if chosen.params.of("paper") != chosen.params.of() else PRESETS[:1]
    return {
        (f"`{model}`", preset): [
            Job(replace(Recipe.of(data, model, preset, None, seed, holdout), protocols=protocols))
            for holdout in Holdout(seed=seed).folds(folds)
        ]
        for preset in presets
    }


def accuracy_cell(table: str, jobs: Sequence[Job], results: Results) -> str:
    if problem := problem_of(jobs, results):
        return "diverged" if "diverged" in problem else "failed"
    return " / ".join(f"{scores_of(jobs, results, name).mean():.4f}" for name in ACCURACY[table])


def with_folds(cell: str, folds: int) -> str:
    """A cell says so if it rests on an unusual number of folds."""
    return cell if folds == USUAL_FOLDS else f"{cell} ({folds} fold{'s' * (folds > 1)})"


def markdown(table: str, cells: Cells) -> str:
    """A caption and a table. Rows whose model no longer exists are dropped."""
    datasets = sorted({*row for row in cells.values()})
    rows = [row for name in methods() for preset in PRESETS if (row := (f"`{name}`", preset)) in cells]
    labels = " / ".join(metric(name).label for name in ACCURACY[table])
    way = "higher" if metric(ACCURACY[table][0]).higher_is_better else "lower"
    caption = f"{PROTOCOLS[table].title}: {labels}, mean of {USUAL_FOLDS} folds; {way} is better."
    lines = [
        ["model", "preset", *datasets],
        ["---"] * (2 + len(datasets)),
        *([*row, *(cells[row].get(name, _NOTHING) for name in datasets)] for row in rows),
    ]
    return "\n".join([caption, "", *(f"| {' | '.join(line)} |" for line in lines)])


def column_name(data: Dataset) -> str:
    """A dataset's name with nothing in it that Markdown would read."""
    return re.sub(r"[^\w .,+()-]|\b_|_\b", "-", data.name).strip() + " (synthetic)" * data.synthetic


def _parse(block: str) -> Cells:
    lines = [
        [cell.strip() for cell in line.split("|")[1:-1]]
        for line in block.splitlines()
        if line.startswith("|")
    ]
    return {
        (line[0], line[1]): {
            name: cell for name, cell in zip(lines[0][2:], line[2:], strict=False) if cell != _NOTHING
        }
        for line in lines[2:]
        if len(line) > 2
    }


def find_block(document: str, table: str) -> re.Match[str]:
    """The text between a table's two markers."""
    start, end = f"<!-- results: {table} -->", f"<!-- end: {table} -->"
    if found := re.search(f"(?s)(?<={start})(?:(?!<!-- results: ).)*?(?={end})", document):
        return found
    raise DataError(f"The document has no place for the {table} table. Add the lines {start} and {end}.")


def marked_tables(document: str) -> list[str]:
    return [table for table in TABLES if f"<!-- results: {table} -->" in document]


def with_block(document: str, block: re.Match[str], text: str) -> str:
    return f"{document[: block.start()]}\n\n{text}\n\n{document[block.end() :]}"


def updated(document: str, table: str, dataset: str, column: Mapping[Row, str]) -> str:
    """`document` with these cells of one dataset's column set, and all else as it was."""
    block = find_block(document, table)
    cells = _parse(block[0])
    for row, cell in column.items():
        cells.setdefault(row, {})[dataset] = cell
    return with_block(document, block, markdown(table, cells))


def with_trials(document: str, paper: Paper, reports: Mapping[str, Report]) -> str:
    """`document` with a section for each of these reports, by its dataset's heading. Other sections stay.

    The three sentences above them are rewritten only if the reports cover all the paper's own datasets.
    """
    block = find_block(document, paper.model)
    opening, *pieces = re.split(r"(?m)^### (.*)$", block[0])
    sections = dict(zip(pieces[::2], map(str.strip, pieces[1::2]), strict=True))
    sections |= {
        f"{paper.title} on {name}": summary.markdown(paper, report) for name, report in reports.items()
    }
    if len(own := summary.own_reports(paper, list(reports.values()))) == len(paper.sources):
        opening = "\n".join(
            f"- **{topic}.** {text}" for topic, text in summary.three_sentences(paper, own).items()
        )
    parts = [opening.strip(), *(f"### {heading}\n\n{text}" for heading, text in sections.items())]
    return with_block(document, block, "\n\n".join(filter(None, parts)))
