"""Write lists from a saved model: for every user, for some users, or for someone new.

The table has the columns user, rank, item, name and score.
"""

import argparse
import sys

import pandas as pd

from socialrec_core.data.export import to_csv, write_table
from socialrec_core.data.ids import UNSEEN
from socialrec_core.errors import ParameterError
from socialrec_core.models.saving import load_model
from socialrec_core.models.scoring import Model


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "model", metavar="MODEL", help="a file from `socialrec fit`, model.save or the dashboard"
    )
    parser.add_argument("-n", "--n", type=int, default=10, help="items in each list; default: %(default)s")
    lists = {
        "--users": ("ID", "only these users; default: everyone"),
        "--candidates": ("ID", "rank only these items"),
        "--history": ("ITEM=VALUE", "a new person's ratings or counts"),
        "--friends": ("ID", "a new person's friends"),
    }
    for name, (metavar, help) in lists.items():
        parser.add_argument(name, nargs="+", action="extend", metavar=metavar, help=help)
    help = "write CSV to this file, or Parquet if it ends in .parquet; default: print CSV"
    parser.add_argument("-o", "--out", "--output", metavar="FILE", help=help)


def _history(assignments: list[str]) -> dict[str, float]:
    history = {}
    for assignment in assignments:
        item, _, value = assignment.rpartition("=")
        try:
            history[item] = float(value if item else "")
        except ValueError:
            raise ParameterError(f"--history takes ITEM=VALUE, such as tea=5, not {assignment!r}.") from None
    return history


def _ranked(user: str, listed: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({"user": user, "rank": listed.index + 1}).join(listed)


def _lists(model: Model, arguments: argparse.Namespace) -> pd.DataFrame:
    users, options = arguments.users, {"n": arguments.n, "candidates": arguments.candidates, "names": True}
    history = _history(arguments.history or [])
    named = [
        ("users", users),
        ("users", arguments.friends),
        ("items", arguments.candidates),
        ("items", [*history]),
    ]
    for side, ids in named:
        if ids and (unknown := getattr(model.known, side).positions(ids) == UNSEEN).any():
            first = ids[unknown.argmax()]
            print(
                f"The model does not know {unknown.sum()} of the {side}, such as {first!r}.", file=sys.stderr
            )
    if history or arguments.friends:
        if users:
            raise ParameterError("Give either --users, or --history and --friends for someone new.")
        return _ranked("new", model.recommend(history=history, friends=arguments.friends, **options))
    if not users and not arguments.candidates:
        return model.recommend_all(arguments.n, names=True)
    users = users or model.known.users.labels
    return pd.concat([_ranked(user, model.recommend(user, **options)) for user in users], ignore_index=True)


def run(arguments: argparse.Namespace) -> None:
    table = _lists(load_model(arguments.model), arguments)
    if arguments.out is None:
        sys.stdout.write(to_csv(table).decode("utf-8-sig").replace("\r\n", "\n"))
        return
    write_table(table, arguments.out)
    print(f"Wrote {len(table):,} rows to {arguments.out}.")
