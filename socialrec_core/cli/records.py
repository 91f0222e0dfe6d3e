"""Score our models on published splits, beside the figures that others report on them."""

import argparse
import sys
from pathlib import Path

from socialrec_core.cli.working import add_scheduler, work_through
from socialrec_core.data.loading import load
from socialrec_core.errors import DataError
from socialrec_core.evaluation.executors import connect
from socialrec_core.evaluation.jobs import Results
from socialrec_core.history.store import write_atomically
from socialrec_core.papers.records import RECORDS
from socialrec_core.papers.results_page import find_block, with_block


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder",
        type=Path,
        metavar="FOLDER",
        help=f"holds the folders {', '.join(RECORDS)}, each with train.csv, test.csv and links.csv",
    )
    parser.add_argument("--dataset", nargs="+", choices=list(RECORDS), help="default: all that FOLDER holds")
    parser.add_argument(
        "--model",
        nargs="+",
        default=[],
        metavar="NAME",
        help="score these models, in place of the usual ones",
    )
    parser.add_argument(
        "--write", type=Path, metavar="FILE", help="also rewrite the tables between this file's markers"
    )
    add_scheduler(parser)


def _with_table(document: Path, name: str, table: str) -> str:
    try:
        text = document.read_text(encoding="utf-8")
    except (OSError, UnicodeError) as error:
        raise DataError(f"Cannot read {document}: {error}") from None
    return with_block(text, find_block(text, f"records {name}"), table)


def run(arguments: argparse.Namespace) -> None:
    folder, document = arguments.folder, arguments.write
    names = arguments.dataset or [name for name in RECORDS if (folder / name).is_dir()]
    if not names:
        raise DataError(f"{folder} holds none of the folders {', '.join(RECORDS)}.")
    for name in () if arguments.dataset else sorted(RECORDS.keys() - names):
        print(f"{folder} has no folder {name}, so that table is left out.", file=sys.stderr)
    # Everything is loaded and checked first, so that a mistake does not show up after minutes of training.
    # The published protocols count every test pair as a hit.
    datasets = {name: load(folder / name, liked="any") for name in names}
    plans = {name: RECORDS[name].jobs(data, arguments.model) for name, data in datasets.items()}
    for name in names if document else ():
        _with_table(document, name, "")
    with connect(arguments.scheduler) as executor:
        for name, data in datasets.items():
            results: Results = {}
            work_through(data, list(plans[name].values()), results, executor, name)
            table = RECORDS[name].table(data, plans[name], results)
            print(table, end="\n\n", flush=True)
            if document:
                write_atomically(document, _with_table(document, name, table).encode())
