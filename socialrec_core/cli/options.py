"""Options that several commands share."""

import argparse
import sys
from typing import Any

from socialrec_core.data.dataset import Dataset
from socialrec_core.data.filters import FILTERS, filtered
from socialrec_core.data.loading import load
from socialrec_core.data.splits import SPLITS, TRAIN_SHARE, Holdout, Splitter, splitter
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
    parser.add_argument(
        "--liked",
        default="middle",
        metavar="middle|any|RATING",
        help="which ratings count as liked: those above the middle of the scale (the default), any, or"
        " those of at least RATING",
    )
    group = parser.add_argument_group("filters")
    for name, help in FILTERS.items():
        group.add_argument(f"--{name.replace('_', '-')}", type=int, default=0, metavar="N", help=help)


def dataset(arguments: argparse.Namespace) -> Dataset:
    """What the options of `add_data` name. How a user's own files were read goes to standard error."""
    minimums = {name: getattr(arguments, name) for name in FILTERS}
    data = filtered(load(arguments.data, liked=arguments.liked), **minimums)
    for note in () if data.synthetic else data.notes:
        print(note, file=sys.stderr)
    return data


def title(data: Dataset) -> str:
    return data.name + " (synthetic)" * data.synthetic


def add_split(parser: argparse.ArgumentParser, one_fold: bool = False) -> None:
    """With `one_fold`, the options can also name any single fold of a random split."""
    group = parser.add_argument_group("split")
    group.add_argument(
        "--split",
        choices=SPLITS,
        help="the data's own test part, at random, the latest, or each user's last;"
        " default: given if there is one, else random",
    )
    help = f"the share of a random or time split that trains; default: {TRAIN_SHARE}"
    group.add_argument("--train-share", type=float, metavar="S", help=help)
    parser.set_defaults(fold=0, hide_links=False)
    if one_fold:
        group.add_argument("--fold", type=int, metavar="N", help="with --train-share: which fold, from 0")
        group.add_argument("--hide-links", action="store_true", help="hold out friendships too")


def holdout(arguments: argparse.Namespace, data: Dataset) -> Splitter:
    """The test part that the options of `add_split` and ``--seed`` name."""
    share, fold, seed, hide_links = (
        arguments.train_share,
        arguments.fold,
        arguments.seed,
        arguments.hide_links,
    )
    if share is None:
        if fold:
            raise ParameterError("--fold picks one split of --train-share, so give that too.")
        return splitter(data, arguments.split, seed=seed, hide_links=hide_links)
    if arguments.split in (None, "random"):
        return Holdout(share, fold, seed, hide_links=hide_links)
    if arguments.split != "time" or fold:
        raise ParameterError(f"--split {arguments.split} takes no {'--fold' if fold else '--train-share'}.")
    return splitter(data, "time", share, seed, hide_links=hide_links)


def _lengths(text: str) -> list[int]:
    try:
        return [int(k) for k in text.split(",")]
    except ValueError:
        raise argparse.ArgumentTypeError(f"expected whole numbers such as 10,20, not {text!r}") from None


def add_scoring(parser: argparse.ArgumentParser) -> None:
    """``--ks`` and ``--cold``, as `Recipe.of` takes them."""
    parser.add_argument("--ks", type=_lengths, metavar="K,K", help="the list lengths to score, such as 10,20")
    help = "also score groups apart; cold users and items have at most N training interactions"
    parser.add_argument("--cold", type=int, metavar="N", help=help)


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
