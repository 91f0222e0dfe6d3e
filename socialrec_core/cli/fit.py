"""Train a model on all of a dataset, and save it for `socialrec recommend` or `sr.load_model`."""

import argparse
from pathlib import Path

from socialrec_core.cli import options
from socialrec_core.errors import DataError
from socialrec_core.models.training import fit


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_data(parser)
    options.add_model(parser)
    parser.add_argument("-o", "--out", required=True, metavar="FILE.npz", help="where to save the model")


def run(arguments: argparse.Namespace) -> None:
    # Training may take long, so a mistyped folder is reported first.
    if not (folder := Path(arguments.out).expanduser().parent).is_dir():
        raise DataError(f"The folder {folder} does not exist, so the model cannot be saved there.")
    values, data = options.values(arguments), options.dataset(arguments)
    fit(arguments.model, data, arguments.preset, arguments.seed, **values).save(arguments.out)
    print(f"Saved {arguments.model}, trained on {options.title(data)}, to {arguments.out}.")
