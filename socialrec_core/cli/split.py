"""Write a split's train and test parts as files, for other programs to use.

socialrec split films --out films-split
socialrec split my-data --split time --validation --format parquet --out by-time
"""

import argparse
from pathlib import Path

from socialrec_core.cli import options
from socialrec_core.data.splits.export import FORMATS, export_split


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_data(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="FOLDER", help="a new or empty folder")
    options.add_split(parser, one_fold=True)
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="default: 0")
    parser.add_argument("--validation", action="store_true", help="cut a validation file out of train")
    parser.add_argument("--format", choices=FORMATS, default="csv", help="parquet keeps every id exactly")


def run(arguments: argparse.Namespace) -> None:
    data = options.dataset(arguments)
    holdout = options.holdout(arguments, data)
    files = export_split(
        data, arguments.out, holdout, validation=arguments.validation, format=arguments.format
    )
    print(f"{options.title(data)}, split {holdout.label}:", *files, sep="\n")
