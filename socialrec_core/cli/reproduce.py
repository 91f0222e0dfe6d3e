"""Put the three papers on trial, or fill in the docs' tables of results.

  socialrec reproduce films --table imf
  socialrec reproduce DATASETS --write docs/papers.md
  socialrec reproduce DATASETS --write docs/results.md --dataset filmtrust --table error --model imf mf

Every finished run is kept, so the same command goes on from where it was stopped. The document is saved
after each model and each trial, and whatever is not rerun stays as it is.
"""

import argparse
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from socialrec_core.cli import options, working
from socialrec_core.data.dataset import Dataset
from socialrec_core.data.spec import unknown
from socialrec_core.data.splits import Holdout
from socialrec_core.errors import DataError
from socialrec_core.evaluation.executors import Executor, connect
from socialrec_core.evaluation.jobs import Results
from socialrec_core.history.store import write_atomically
from socialrec_core.models.method import methods
from socialrec_core.papers import PAPERS, results_page
from socialrec_core.papers.checkpoint import Resuming
from socialrec_core.papers.experiment import PLANTED, Paper
from socialrec_core.papers.report import Report, encoded, read_reports
from socialrec_core.papers.results_page import ACCURACY, TABLES, USUAL_FOLDS
from socialrec_core.papers.summary import limits_note
from socialrec_core.papers.trial import Trial


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_data(parser)
    several: dict[str, Any] = {"nargs": "+", "action": "extend", "metavar": "NAME"}
    parser.add_argument(
        "--write", type=Path, metavar="FILE", help="rewrite the tables between this file's markers"
    )
    parser.add_argument("--record", type=Path, metavar="FILE", help="also keep the trials' findings, as JSON")
    help = "where DATA is a folder of datasets: only these. By default a paper is tried on its own"
    parser.add_argument("--dataset", help=help, **several)
    help = (
        f"from {', '.join(TABLES)}; default: those that --write's file marks, all with --model, else the"
        " papers"
    )
    parser.add_argument("--table", choices=TABLES, help=help, **several)
    parser.add_argument(
        "--model", choices=list(methods()), help="only these models' rows and papers", **several
    )
    help = "of the accuracy tables; default: %(default)s. A paper's trial has one test part"
    parser.add_argument("--folds", type=int, default=USUAL_FOLDS, metavar="N", help=help)
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="default: 0")
    working.add_scheduler(parser)


def _folders(arguments: argparse.Namespace) -> dict[str, Path]:
    """The datasets in DATA, if it is a folder of folders with at most a README beside them."""
    root = Path(arguments.data[0])
    entries = sorted(root.glob("[!.]*")) if len(arguments.data) == 1 and root.is_dir() else []
    folders = {path.name: path for path in entries if not path.name.lower().startswith("readme")}
    if folders and all(path.is_dir() for path in folders.values()):
        return folders
    if arguments.dataset:
        raise DataError(f"--dataset chooses from a folder of dataset folders, and {root} is not one.")
    return {}


def _datasets(arguments: argparse.Namespace, tables: Sequence[str]) -> Iterator[tuple[Dataset, list[str]]]:
    """Each dataset, with the tables that it is used for."""
    if not (folders := _folders(arguments)):
        yield options.dataset(arguments), list(tables)
        return
    for name in arguments.dataset or ():
        if name not in folders:
            raise unknown("dataset", name, folders)
    # A paper keeps to its own datasets, unless others are named or the folder has none of them.
    own = {
        model: folders.keys() & {source.name for source in paper.sources} for model, paper in PAPERS.items()
    }
    for name in arguments.dataset or folders:
        if wanted := [each for each in tables if arguments.dataset or name in (own.get(each) or folders)]:
            try:
                data = options.dataset(argparse.Namespace(**vars(arguments) | {"data": [str(folders[name])]}))
            except DataError as error:
                if arguments.dataset:
                    raise
                print(f"Skipped {name}: {error}", file=sys.stderr)
            else:
                yield data, wanted


def _read(document: Path) -> str:
    try:
        return document.read_text(encoding="utf-8")
    except (OSError, UnicodeError) as error:
        raise DataError(f"{document} cannot be read: {error}") from None


def _print(paper: Paper, report: Report) -> None:
    print(f"{report.description}.")
    for experiment in (each for each in paper.experiments if each.name in report.outcomes):
        print(f"\n{experiment.title}")
        for claim in experiment.claims:
            print(f"  {claim.label}")
            for reading, outcome in report.outcomes[experiment.name].items():
                finding = outcome.findings[claim.label]
                print(f"    {reading:13} {finding.verdict:14} {finding.evidence}")
    print("\nTuning chose", *(f"  {label}: {values}" for label, values in report.tuned.items()), sep="\n")
    print(limits_note(report), flush=True)


@dataclass
class _Work:
    arguments: argparse.Namespace
    executor: Executor
    reports: dict[str, dict[str, Report]] = field(default_factory=dict)
    """By paper, then by the dataset's heading."""

    def _rewrite(self, change: Callable[..., str], *details: Any) -> None:
        # The document is read afresh, so that edits made to its prose during a long run are kept.
        if document := self.arguments.write:
            write_atomically(document, change(_read(document), *details).encode())

    def accuracy(self, data: Dataset, model: str, tables: Sequence[str]) -> None:
        folds, results = self.arguments.folds, Results()
        if not (rows := results_page.accuracy_jobs(data, model, tables, folds, self.arguments.seed)):
            return
        jobs = [*row for row in rows.values()]
        working.work_through(data, jobs, results, self.executor, model)
        for table in jobs[0].recipe.protocols:
            cells = {row: results_page.accuracy_cell(table, each, results) for row, each in rows.items()}
            for (_, preset), cell in cells.items():
                print(f"{model:17} {preset:12} {' / '.join(ACCURACY[table])}: {cell}", flush=True)
            column = {row: results_page.with_folds(cell, folds) for row, cell in cells.items()}
            self._rewrite(results_page.updated, table, results_page.column_name(data), column)

    def trial(self, data: Dataset, paper: Paper) -> None:
        if reason := paper.lacks(data):
            print(f"\n{reason}")
            return
        print(f"\n{paper.title} ({paper.citation})\n{paper.caveat}", flush=True)
        trial, results = Trial.of(paper, data, self.arguments.seed), Results()
        while jobs := trial.pending(results):
            working.work_through(trial.data, jobs, results, self.executor, paper.title)
        _print(paper, report := trial.report(results))
        source, reports = paper.source(data.name), self.reports.setdefault(paper.model, {})
        reports[source.title if source in paper.sources else results_page.column_name(data)] = report
        self._rewrite(results_page.with_trials, paper, reports)
        if record := self.arguments.record:
            write_atomically(record, encoded([*read_reports(record), report]))


def _tables(arguments: argparse.Namespace) -> Sequence[str]:
    """Whatever would stop the results from being written is found here, before any work."""
    Holdout(seed=arguments.seed).folds(arguments.folds)
    if record := arguments.record:
        read_reports(record)
        if not record.parent.is_dir():
            raise DataError(f"There is no folder {record.parent} to write the record in.")
    if not arguments.write:
        return arguments.table or (TABLES if arguments.model else list(PAPERS))
    document = _read(arguments.write)
    tables = arguments.table or results_page.marked_tables(document) or TABLES
    for table in tables:
        results_page.find_block(document, table)
    return tables


def run(arguments: argparse.Namespace) -> None:
    tables, models = _tables(arguments), arguments.model or list(methods())
    with connect(arguments.scheduler) as executor:
        work = _Work(arguments, Resuming(executor))
        for data, wanted in _datasets(arguments, tables):
            print(f"\n== {data.name} ==" + f"\n{PLANTED}" * data.synthetic, flush=True)
            for model in models:
                work.accuracy(data, model, wanted)
            for model, paper in PAPERS.items():
                if model in wanted and model in models:
                    work.trial(data, paper)
