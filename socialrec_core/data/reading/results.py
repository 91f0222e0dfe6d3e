"""One table that is no dataset, such as another program's predictions, as text cells."""

from os import PathLike
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from socialrec_core.data.reading import limits
from socialrec_core.data.reading.files import from_paths, from_uploads
from socialrec_core.data.reading.mapping import Entry
from socialrec_core.data.reading.outline import outline
from socialrec_core.data.reading.tables import tables_in
from socialrec_core.errors import DataError


def read_table(source: str | PathLike[str] | tuple[str, bytes] | pd.DataFrame) -> pd.DataFrame:
    """A file, or an upload's name and content, in any format that `load` reads. A frame stays as it is.

    Columns are named by the header, or numbered from 0 without one. Empty cells are missing values.
    """
    if isinstance(source, pd.DataFrame):
        return source
    if not isinstance(source, tuple) and not Path(source).expanduser().is_file():
        raise DataError(f"There is no file {source}.")
    files = from_uploads([source]) if isinstance(source, tuple) else from_paths([Path(source).expanduser()])
    if len(tables := [*tables_in(file) for file in files]) != 1:
        raise DataError(f"{source[0] if isinstance(source, tuple) else source} must hold exactly one table.")
    table, entry = tables[0], Entry()
    limits.within_size(*table.measure(), table.name)
    found = outline(table, entry)
    if not found.sample:
        raise DataError(f"{table.name} has no rows.")
    blocks = table.blocks(found.separator, entry.encoding)
    rows = pa.concat_arrays([block.rows.filter(block.numbers >= found.start) for block in blocks])
    width = len(found.header) or pc.max(pc.list_value_length(rows)).as_py()
    limits.within(width * len(rows), 10 * limits.MAX_ROWS, "cells", table.name, limits.LONG_FORM)
    columns = (pc.list_slice(rows, at, at + 1, return_fixed_size_list=True).values for at in range(width))
    cells = pd.concat([pc.utf8_trim_whitespace(each).to_pandas() for each in columns], axis=1)
    cells = cells.mask(cells == "").dropna(how="all").reset_index(drop=True)
    return cells.set_axis(found.header or range(width), axis=1)
