"""Rerun the three papers' experiments and judge their claims, or fill in the docs' results tables.

  socialrec reproduce films --table imf
  socialrec reproduce DATASETS --write docs/results.md --dataset filmtrust --table error --model imf mf

The document is saved after each model and each experiment, and cells that are not rerun stay as they are.
"""

import argparse
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from socialrec_core.cli import options, working
from socialrec_core.data.dataset import Dataset
from socialrec_core.errors import DataError
from socialrec_core.evaluation.executors import Executor, connect
from socialrec_core.evaluation.jobs import Results
from socialrec_core.history.store import write_atomically
from socialrec_core.models.method import methods
from socialrec_core.models.params import unknown
from socialrec_core.papers import PAPERS, results_page
from socialrec_core.papers.experiment import PLANTED, Paper
from socialrec_core.papers.results_page import ACCURACY, TABLES, USUAL_FOLDS, Row

Pieces = Iterator[tuple[str, dict[Row, str]]]
"""A table's name, and some cells of one dataset's column in it."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_data(parser)
    several: dict[str, Any] = {"nargs": "+", "action": "extend", "metavar": "NAME"}
    parser.add_argument(
        "--write", type=Path, metavar="FILE", help="rewrite the tables between this file's markers"
    )
    parser.add_argument("--dataset", help="where DATA is a folder of datasets: only these", **several)
    help = f"from {', '.join(TABLES)}; default: the papers, or all with --write or --model"
    parser.add_argument("--table", choices=TABLES, help=help, **several)
    parser.add_argument(
        "--model", choices=list(methods()), help="only these models' rows and papers", **several
    )
    parser.add_argument("--folds", type=int, default=USUAL_FOLDS, metavar="N", help="default: %(default)s")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="default: 0")
    working.add_scheduler(parser)


def _datasets(arguments: argparse.Namespace) -> Iterator[Dataset]:
    """DATA itself or, if it is a folder of folders with at most a README beside them, each of those."""
    root = Path(arguments.data[0])
    entries = sorted(root.glob("[!.]*")) if len(arguments.data) == 1 and root.is_dir() else []
    folders = {path.name: path for path in entries if not path.name.lower().startswith("readme")}
    if not folders or not all(path.is_dir() for path in folders.values()):
        if arguments.dataset:
            raise DataError(f"--dataset chooses from a folder of dataset folders, and {root} is not one.")
        yield options.dataset(arguments)
        return
    for name in arguments.dataset or ():
        if name not in folders:
            raise unknown("dataset", name, folders)
    for name in arguments.dataset or folders:
        try:
            yield options.dataset(argparse.Namespace(**vars(arguments) | {"data": [str(folders[name])]}))
        except DataError as error:
            if arguments.dataset:
                raise
            print(f"Skipped {name}: {error}", file=sys.stderr)


def _accuracy(
    data: Dataset, model: str, tables: Sequence[str], arguments: argparse.Namespace, executor: Executor
) -> Pieces:
    rows = results_page.accuracy_jobs(data, model, tables, arguments.folds, arguments.seed)
    if not rows:
        return
    jobs = [job for folds in rows.values() for job in folds]
    results: Results = {}
    working.work_through(data, jobs, results, executor, model)
    for table in jobs[0].recipe.protocols:
        cells = {row: results_page.accuracy_cell(table, folds, results) for row, folds in rows.items()}
        for (_, preset), cell in cells.items():
            print(f"{model:17} {preset:12} {' / '.join(ACCURACY[table])}: {cell}", flush=True)
        yield table, cells


def _verdicts(data: Dataset, paper: Paper, arguments: argparse.Namespace, executor: Executor) -> Pieces:
    if reason := paper.lacks(data):
        print(f"\n{reason}")
        return
    print(f"\n{paper.title} ({paper.citation})\n{paper.reading}")
    results: Results = {}
    for experiment in paper.experiments:
        plans = experiment.plans(data, arguments.folds, arguments.seed)
        jobs = [job for plan in plans.values() for job in plan.jobs]
        working.work_through(data, jobs, results, executor, experiment.title)
        print(f"\n{experiment.title}")
        cells = {}
        for claim in experiment.claims:
            print(f"  {claim.label}")
            for preset, plan in plans.items():
                finding = claim.finding(plan, results)
                assert finding is not None
                cells[claim.label, preset] = str(finding.verdict)
                print(f"    {preset:12} {finding.verdict:14} {finding.evidence}", flush=True)
        yield paper.model, cells


def _pieces(
    data: Dataset, tables: Sequence[str], arguments: argparse.Namespace, executor: Executor
) -> Pieces:
    print(f"\n== {data.name} ==" + f"\n{PLANTED}" * data.synthetic, flush=True)
    models = arguments.model or list(methods())
    for model in models:
        yield from _accuracy(data, model, tables, arguments, executor)
    for model, paper in PAPERS.items():
        if model in tables and model in models:
            yield from _verdicts(data, paper, arguments, executor)


def _read(document: Path) -> str:
    try:
        return document.read_text(encoding="utf-8")
    except (OSError, UnicodeError) as error:
        raise DataError(f"{document} cannot be read: {error}") from None


def run(arguments: argparse.Namespace) -> None:
    document = arguments.write
    tables = arguments.table or (TABLES if document or arguments.model else list(PAPERS))
    for table in tables if document else ():
        results_page.find_block(_read(document), table)
    with connect(arguments.scheduler) as executor:
        for data in _datasets(arguments):
            for table, cells in _pieces(data, tables, arguments, executor):
                if document:
                    column = {
                        row: results_page.with_folds(cell, arguments.folds) for row, cell in cells.items()
                    }
                    # Read afresh, so that edits made to the prose during a long run are kept.
                    text = results_page.updated(
                        _read(document), table, results_page.column_name(data), column
                    )
                    write_atomically(document, text.encode())
