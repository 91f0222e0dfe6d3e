"""`load`: a dataset from files, or from the name of a sample or of a public dataset."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

from socialrec_core.data.catalogue import CATALOGUE, fetch
from socialrec_core.data.dataset import Dataset, Origin
from socialrec_core.data.liked import Liked, checked_liked
from socialrec_core.data.reading.assemble import read_files
from socialrec_core.data.reading.files import from_paths, parsing
from socialrec_core.data.reading.mapping import FILE_NAME
from socialrec_core.data.samples import SAMPLES, sample
from socialrec_core.data.world import dials_in, world
from socialrec_core.errors import DataError

Source = str | PathLike[str]


def load(source: Source | Sequence[Source], *, liked: Liked | str = "middle") -> Dataset:
    """Load a folder, a zip, one table, a list of those, or a sample or catalogue entry by name.

    An existing path wins over a name. Raises `DataError`, with the cause and the fix.
    """
    setting = checked_liked(liked)
    return _from_source(source).with_liked(setting)


def _from_source(source: Source | Sequence[Source]) -> Dataset:
    sources = [source] if isinstance(source, str | PathLike) else list(source)
    if not sources or "" in sources:
        raise DataError("Name a folder, a zip, a table or a sample to load.")
    paths = [Path(each).expanduser() for each in sources]
    for each, path in zip(sources, paths, strict=True):
        with parsing(str(each)):
            if path.exists():
                continue
        if len(sources) == 1 and isinstance(each, str) and each in (*SAMPLES, *CATALOGUE):
            return sample(each) if each in SAMPLES else fetch(each)
        if len(sources) == 1 and isinstance(each, str) and (dials := dials_in(each)):
            return world(**dials)
        raise DataError(
            f"{each} is not a file or a folder, nor a sample ({', '.join(SAMPLES)}) "
            f"or a public dataset ({', '.join(CATALOGUE)})."
        )
    if len(paths) == 1 and paths[0].name == FILE_NAME:
        paths = [paths[0].parent]
    first = paths[0].resolve()
    name = first.name if first.is_dir() else first.parent.name if len(paths) > 1 else first.name.split(".")[0]
    data = read_files(from_paths(paths), name or "data")
    return replace(data, origin=Origin(tuple(str(path.resolve()) for path in paths)))
