"""`load`: a dataset from files or DataFrames, or from the name of a sample or of a public dataset."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from socialrec_core.data.catalogue import CATALOGUE, fetch
from socialrec_core.data.dataset import Dataset, Origin
from socialrec_core.data.liked import Liked, checked_liked
from socialrec_core.data.reading.asking import as_argument, file_at, read_files
from socialrec_core.data.reading.assemble import Progress
from socialrec_core.data.reading.files import File, from_paths, on_disk, parsing
from socialrec_core.data.reading.mapping import (
    FILE_NAME,
    VERSION,
    Mapping,
    from_document,
    is_mapping,
    mapping_in,
)
from socialrec_core.data.reading.plan import declared_file
from socialrec_core.data.reading.vocabulary import ROLES
from socialrec_core.data.samples import SAMPLES, sample
from socialrec_core.data.world import dials_in, world
from socialrec_core.display import progress
from socialrec_core.errors import DataError, ParameterError

Source = str | PathLike[str]

_KEYWORDS = (*ROLES, "train", "validation", "test")


def load(
    source: Source | Sequence[Source] | pd.DataFrame | None = None,
    *,
    liked: Liked | str = "middle",
    name: str | None = None,
    settings: dict[str, Any] | None = None,
    **tables: pd.DataFrame | Source | None,
) -> Dataset:
    """Load a dataset from files, from DataFrames, or by name.

    Parameters
    ----------
    source
        A folder, a zip, a table, a list of those, one DataFrame of ratings or check-ins, or the name of a
        sample or public dataset. An existing path wins over a name. Tables named train, validation and
        test give a dataset with that split.
    liked
        Which ratings count as liked: "middle" for those above the middle of the scale, "any", or the
        lowest liked rating. See `Dataset.with_liked`.
    name
        What pages and tables call the dataset.
    settings
        What a dataset.toml would say, as a dict. An error about a DataFrame gives the dict to pass.
    **tables
        A DataFrame or a path for each kind of table: ratings or checkins (or train, validation and test);
        trust, friends or links; tags, places, items and tag_names. Ids of any type become text.

    Returns
    -------
    Dataset
        Its `notes` say which column was taken for what, and what was dropped.

    Raises
    ------
    DataError
        If the data is faulty or could mean two things. The message names the place and gives the fix.

    Examples
    --------
    >>> ratings = pd.DataFrame({"user": [1, 1, 2], "item": ["a", "b", "a"], "rating": [5, 2, 4]})
    >>> trust = pd.DataFrame({"user": [1], "friend": [2]})
    >>> load(ratings=ratings, trust=trust).summary()["links"]
    1
    """
    setting = checked_liked(liked)
    files = [_keyword_file(keyword, table) for keyword, table in tables.items() if table is not None]
    mapping = None if settings is None else from_document({"version": VERSION, **settings}, "settings")
    with progress("Loading") as report:
        if isinstance(source, pd.DataFrame):
            data = read_files([File.of_frame("frame", source), *files], "data", report, mapping, as_argument)
        elif files or mapping:
            paths = [] if source is None else _paths(source)
            files = [*from_paths(paths), *files]
            data = read_files(files, "data", report, mapping or _mapping_for(files, paths), as_argument)
        else:
            data = _from_source(source, report)
    return (data if name is None else replace(data, name=name)).with_liked(setting)


def _keyword_file(keyword: str, table: Any) -> File:
    if keyword not in _KEYWORDS:
        raise ParameterError(f"{keyword!r} is no kind of table. Choose from {', '.join(_KEYWORDS)}.")
    if isinstance(table, pd.DataFrame):
        return File.of_frame(keyword, table)
    if not isinstance(table, str | PathLike):
        raise ParameterError(f"{keyword} must be a pandas DataFrame or a path, not a {type(table).__name__}.")
    files = from_paths(_paths(table))
    files = files if len(files) == 1 else [file for file in files if file.is_table]
    if len(files) != 1:
        raise DataError(f"{keyword} must be one table, and {table} holds {len(files)}.")
    return replace(files[0], keyword=keyword)


def _exists(source: Source) -> bool:
    with parsing(str(source)):
        return Path(source).expanduser().exists()


def _paths(source: Any) -> list[Path]:
    sources = list(source) if isinstance(source, list | tuple) else [source]
    if not sources or not all(isinstance(each, str | PathLike) and each != "" for each in sources):
        raise DataError(
            "Name a folder, a zip, a table or a sample to load. DataFrames go by keyword, "
            "as in load(ratings=frame, trust=other)."
        )
    paths = [Path(each).expanduser() for each in sources]
    for each in sources:
        if not _exists(each):
            raise DataError(
                f"{each} is not a file or a folder, nor a sample ({', '.join(SAMPLES)}) "
                f"or a public dataset ({', '.join(CATALOGUE)})."
            )
    return [paths[0].parent] if len(paths) == 1 and paths[0].name == FILE_NAME else paths


def _from_source(source: Any, report: Progress) -> Dataset:
    only = source[0] if isinstance(source, list | tuple) and len(source) == 1 else source
    if isinstance(only, str) and not _exists(only):
        if only in (*SAMPLES, *CATALOGUE):
            return sample(only) if only in SAMPLES else fetch(only, report)
        if dials := dials_in(only):
            return world(**dials)
    paths = _paths(source)
    first = paths[0].resolve()
    name = first.name if first.is_dir() else first.parent.name if len(paths) > 1 else first.name.split(".")[0]
    files = from_paths(paths)
    data = read_files(
        files, name or "data", report, _mapping_for(files, paths), file_at(_mapping_path(paths))
    )
    return replace(data, origin=Origin(tuple(str(path.resolve()) for path in paths)))


def _mapping_path(paths: list[Path]) -> Path:
    """Where the dataset.toml of these paths is, or would be."""
    named = next((path for path in paths if path.suffix == ".toml"), None)
    return (named or (paths[0] if paths[0].is_dir() else paths[0].parent) / FILE_NAME).absolute()


def _mapping_for(files: list[File], paths: list[Path]) -> Mapping:
    """The mapping among the files, or what one that lies beside them says about them."""
    own = mapping_in(files)
    if not paths or paths[0].is_dir() or not (path := _mapping_path(paths)).is_file():
        return own
    if any(each.suffix == ".toml" for each in paths):
        return own
    beside = mapping_in([on_disk(path, path.name)])
    names = {file.name for file in files}
    neighbours = [
        on_disk(each, each.name)
        for each in path.parent.iterdir()
        if each.is_file() and each.name not in names
    ]
    mine = []
    for entry in beside.entries:
        with suppress(DataError):
            if declared_file(entry, files + neighbours).name in names:
                mine.append(entry)
    others = tuple(entry for entry in beside.entries if entry not in mine)
    # A table that is named by itself is wanted, even if its folder does without it.
    ignored = len(files) > 1 and names & set(beside.ignore)
    if (mine or ignored) and (beside.version > 1 or not any(map(is_mapping, files))):
        return replace(beside, entries=tuple(mine), others=others)
    return replace(
        own, others=others, ignore=(*own.ignore, *(name for name in beside.ignore if name not in names))
    )
