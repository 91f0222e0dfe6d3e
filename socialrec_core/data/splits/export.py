"""A split as files, for other programs to train and score on."""

from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Literal

import pandas as pd
from scipy.sparse import csr_array, triu

from socialrec_core.data import splits
from socialrec_core.data.dataset import Dataset
from socialrec_core.data.export import write_table
from socialrec_core.data.sparse import entry_rows, with_values
from socialrec_core.errors import DataError, ParameterError

FORMATS = ("csv", "parquet")


def _interactions(data: Dataset, cells: csr_array, timed: bool) -> pd.DataFrame:
    table = data.table(cells).rename(columns={"value": "rating" if data.has("ratings") else "count"})
    if timed and data.times is not None:
        seconds = with_values(data.matrix, data.times)[entry_rows(cells), cells.indices]
        table["time"] = pd.to_datetime(seconds, unit="s")
    return table


def _links(data: Dataset, links: csr_array, directed: bool) -> pd.DataFrame:
    listed, people = links if directed else csr_array(triu(links)), data.users.labels
    table = pd.DataFrame({"user": people[entry_rows(listed)], "friend": people[listed.indices]})
    return table if (listed.data == 1).all() else table.assign(weight=listed.data)


def split_tables(data: Dataset, holdout: splits.Splitter) -> dict[str, pd.DataFrame]:
    """The parts of a split, by the name of their file.

    There is a validation table if `holdout` scores that part, or if the given split has one.
    """
    given = isinstance(holdout, splits.Given)
    parts = {"test": splits.split(data, holdout.test())}
    if holdout.part == "validation" or (given and "validation" in data.given):
        parts = {"validation": splits.split(data, replace(holdout, part="validation"))} | parts
    train = next(iter(parts.values())).train
    tables = {"train": _interactions(data, train.matrix, timed=True)}
    for name, part in parts.items():
        tables[name] = _interactions(data, part.held, timed=not (given and name in data.given))
    if train.has("links"):
        tables["trust" if data.directed else "friends"] = _links(data, train.links, data.directed)
    for name, part in parts.items():
        if part.held_friends.nnz:
            tables[f"hidden-links/{name}"] = _links(data, part.held_friends, directed=False)
    return tables


def export_split(
    data: Dataset,
    folder: str | PathLike[str],
    split: str | splits.Splitter | None = None,
    *,
    seed: int = 0,
    validation: bool = False,
    format: Literal["csv", "parquet"] = "csv",
) -> list[Path]:
    """Write a split's train and test parts, and the links, into a new folder. Returns the files.

    They hold the very cells that ``evaluate(model, data, folds=1, split=split, seed=seed)`` trains and
    scores on, and `load` reads the folder as a dataset with a given split.

    Parameters
    ----------
    split
        "random", "time", "last", "given", or a value from `data.splits`, as in `evaluate`.
    validation
        Also cut the validation part, on which sweeps tune, out of the train file.
    format
        "parquet" keeps every id exactly. In CSV, an id that starts like a spreadsheet formula, such
        as ``@v1``, gets a leading apostrophe.
    """
    if format not in FORMATS:
        raise ParameterError(f"The format must be {' or '.join(FORMATS)}, not {format!r}.")
    holdout = split if isinstance(split, splits.Splitter) else splits.splitter(data, split, seed=seed)
    tables = split_tables(data, replace(holdout, part="validation") if validation else holdout)
    root = Path(folder).expanduser()
    files = {root / f"{name}.{format}": table for name, table in tables.items()}
    try:
        if root.is_dir() and any(root.iterdir()):
            raise DataError(f"{root} already holds files. Name a new or an empty folder.")
        for path, table in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            write_table(table, path)
    except OSError as error:
        raise DataError(f"The split cannot be written to {root}: {error.strerror}.") from None
    return list(files)
