"""What some publishers' files hold but do not say: their encodings and their columns."""

import numpy as np

from socialrec_core.data.reading.files import File
from socialrec_core.data.reading.mapping import Entry


def published_entries(files: list[File]) -> list[Entry]:
    """Entries for a known publisher's files, as their dataset.toml would have them."""
    named = {file.path.name: file for file in files}

    def starts(name: str, text: bytes) -> bool:
        if name not in named:
            return False
        with named[name].open() as stream:
            return stream.read(len(text)) == text

    if starts("tags.dat", b"tagID\ttagValue"):  # Last.fm, from HetRec 2011
        return [Entry(named["tags.dat"].name, role="tag_names", encoding="latin-1")]
    if starts("movies.dat", b"1::Toy Story (1995)::Animation"):  # MovieLens 1M
        columns: dict[str, int | str | None] = {"item": 1, "name": 2, "tag": 3}
        return [Entry(named["movies.dat"].name, role="items", columns=columns, encoding="latin-1")]
    return []


def matlab_header(name: str, matrix: np.ndarray) -> list[str]:
    """The columns of Tang's Ciao and Epinions matrices, or none for any other."""
    width = matrix.shape[1]
    if "rating" in name and 4 <= width <= 6 and len(matrix) and matrix[:, 3].max() <= 5:
        return ["user", "product", "category", "rating", "helpfulness", "time"][:width]
    if "trust" in name and "time" in name and width == 3:
        return ["user", "trusted", "time"]
    return []
