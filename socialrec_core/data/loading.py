"""Load a dataset from a folder or a sample's name."""

from pathlib import Path

import pandas as pd

from socialrec_core.data.build import from_frames
from socialrec_core.data.dataset import Dataset
from socialrec_core.data.samples import SAMPLES, sample
from socialrec_core.errors import DataError


def load(source: str | Path) -> Dataset:
    if source in SAMPLES:
        return sample(str(source))
    folder = Path(source)
    if not folder.is_dir():
        raise DataError(f"{source} is not a folder.")

    def read(names: list[str], *patterns: str) -> pd.DataFrame | None:
        for path in (path for pattern in patterns for path in folder.glob(pattern)):
            header = 0 if path.read_bytes()[:1].isalpha() else None
            separator = {".csv": ",", ".txt": r"\s+"}.get(path.suffix, "\t")
            frame = pd.read_csv(path, sep=separator, header=header, quoting=0 if separator == "," else 3)
            if "tagID" in frame:
                frame = frame[["artistID", "tagID"]]
            frame = frame.iloc[:, : len(names)]
            return frame.set_axis(names[: frame.shape[1]], axis=1)
        return None

    ratings = read(["user", "item", "value"], "ratings*", "user_business*")
    counts = read(["user", "item", "value"], "checkins*", "user_artists*")
    return from_frames(
        counts if ratings is None else ratings,
        kind="counts" if ratings is None else "ratings",
        links=read(["user", "friend"], "trust*", "*friends*", "user_user*"),
        directed=any(folder.glob("trust*")),
        tags=read(["item", "tag"], "business_category*", "user_tagged*"),
        places=read(["item", "latitude", "longitude", "category"], "places*"),
        items=read(["item", "name"], "movies*", "artists*"),
        name=folder.name,
    )
