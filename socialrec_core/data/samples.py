"""The synthetic samples in sample_data/. `python -m socialrec_core.data.samples` writes them again."""

import json
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from socialrec_core.data import synthetic
from socialrec_core.data.dataset import Dataset, Origin
from socialrec_core.data.reading.asking import read_files
from socialrec_core.data.reading.files import from_paths
from socialrec_core.data.reading.mapping import Mapping, write_mapping
from socialrec_core.paths import APP_FOLDER

SAMPLE_FOLDER = APP_FOLDER / "sample_data"
SAMPLES = {
    "classroom": "12 users rate 12 places: small enough to follow by hand.",
    "films": "Film ratings with trust and tags: long-tailed and noisy, like real data.",
    "city": "Check-ins in six neighbourhoods, with friends, coordinates and categories.",
}
"""What each sample is, by name."""

_CREDIT = "Synthetic data from socialrec's generator. Its communities are planted."


@cache
def sample(name: str) -> Dataset:
    data = read_files(from_paths([SAMPLE_FOLDER / name]), name)
    planted = json.loads((SAMPLE_FOLDER / name / "planted.json").read_text(encoding="utf-8"))
    groups = {side: np.array([of[label] for label in data.ids(side).labels]) for side, of in planted.items()}
    return replace(data, planted=groups, origin=Origin((name,)))


def write_samples(root: Path) -> None:
    for name in SAMPLES:
        generated = getattr(synthetic, name)()
        files = {
            f"{role}.csv": table.to_csv(index=False, lineterminator="\n")
            for role, table in generated.tables.items()
        }
        files["planted.json"] = json.dumps(generated.planted) + "\n"
        files["dataset.toml"] = write_mapping(Mapping(credit=_CREDIT, synthetic=True))
        (root / name).mkdir(parents=True, exist_ok=True)
        for file, text in files.items():
            (root / name / file).write_bytes(text.encode())


if __name__ == "__main__":
    write_samples(SAMPLE_FOLDER)
