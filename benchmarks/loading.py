"""Time and peak memory of loading generated ratings. The target: 10 million in 15 s and 2 GB."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

import socialrec_core as sr
from benchmarks.measure import duration, header, in_fresh_process, peak_gb, row, timed
from socialrec_core.data.synthetic import long_tailed

FORMS = {
    "CSV": "ratings.csv",
    "CSV with dates": "dated.csv",
    "CSV, quoted ids": "quoted.csv",
    "spaces, no header": "ratings.txt",
    "gzipped CSV": "ratings.csv.gz",
    "Parquet": "ratings.parquet",
}


def write_forms(folder: Path, count: int) -> None:
    """Shuffled rows, one in a thousand of them twice: the slower case."""
    table = pa.Table.from_pandas(long_tailed(count).interactions).rename_columns(["user", "item", "rating"])
    table = table.take(np.random.default_rng(0).permutation(count + count // 1000) % count)
    plain = pyarrow.csv.WriteOptions(quoting_style="none")
    spaced = pyarrow.csv.WriteOptions(include_header=False, delimiter=" ", quoting_style="none")
    pyarrow.csv.write_csv(table, folder / "ratings.csv", plain)
    seconds = np.random.default_rng(1).integers(10**9, 16 * 10**8, len(table)).astype("datetime64[s]")
    pyarrow.csv.write_csv(table.append_column("time", pa.array(seconds)), folder / "dated.csv", plain)
    pyarrow.csv.write_csv(table, folder / "quoted.csv")
    pyarrow.csv.write_csv(table, folder / "ratings.txt", spaced)
    with pa.CompressedOutputStream(folder / "ratings.csv.gz", "gzip") as stream:
        pyarrow.csv.write_csv(table, stream, plain)
    pyarrow.parquet.write_table(table, folder / "ratings.parquet")


def measure(path: Path) -> tuple[float, float]:
    return timed(sr.load, path)[0], peak_gb()


def main(sizes: tuple[int, ...] = (1_000_000, 10_000_000)) -> None:
    header("loading synthetic ratings", *FORMS)
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            in_fresh_process(write_forms, Path(folder), size)
            measured = (in_fresh_process(measure, Path(folder, file)) for file in FORMS.values())
            row(f"{size:,}", *(f"{duration(seconds)}, {peak:.2f} GB" for seconds, peak in measured))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=(1_000_000, 10_000_000))
    main(parser.parse_args().sizes)
