"""Options that several commands share."""

import argparse
import sys
from typing import Any

from socialrec_core.data.dataset import Dataset
from socialrec_core.data.filters import FILTERS, filtered
from socialrec_core.data.loading import load
from socialrec_core.errors import ParameterError
from socialrec_core.models.method import method, methods
from socialrec_core.models.params import PRESETS


def add_data(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "data",
        nargs="+",
        metavar="DATA",
        help="a folder, a zip, tables, or a sample's or public dataset's name",
    )
    group = parser.add_argument_group("filters")
    for name, help in FILTERS.items():
        group.add_argument(f"--{name.replace('_', '-')}", type=int, default=0, metavar="N", help=help)


def dataset(arguments: argparse.Namespace) -> Dataset:
    """What the options of `add_data` name. How a user's own files were read goes to standard error."""
    data = filtered(load(arguments.data), **{name: getattr(arguments, name) for name in FILTERS})
    for note in () if data.synthetic else data.notes:
        print(note, file=sys.stderr)
    return data


def add_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", required=True, metavar="NAME", help=", ".join(methods()))
    parser.add_argument("--preset", choices=PRESETS, default=PRESETS[0], help="default: %(default)s")
    parser.add_argument(
        "--set",
        nargs="+",
        action="extend",
        default=[],
        metavar="NAME=VALUE",
        help="change parameters of the preset",
    )
    parser.add_argument(
        "--seed", type=int, default=0, metavar="N", help="of the split and the model; default: 0"
    )


def values(arguments: argparse.Namespace) -> dict[str, Any]:
    """The parameters that ``--set`` changes, checked against the model's declaration."""
    given = {}
    for assignment in arguments.set:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise ParameterError(f"--set takes NAME=VALUE, not {assignment!r}. Put DATA before --set.")
        given[name.strip().replace("-", "_")] = value.strip()
    return method(arguments.model).params.of(arguments.preset, given).changes(arguments.preset)
