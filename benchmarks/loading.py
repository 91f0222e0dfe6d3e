"""Time and peak memory of loading generated ratings. The target: 10 million in 15 s and 2 GB."""

import argparse
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

import socialrec_core as sr
from socialrec_core.data.synthetic import long_tailed

FORMS = {
    "CSV": "ratings.csv",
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
    pyarrow.csv.write_csv(table, folder / "quoted.csv")
    pyarrow.csv.write_csv(table, folder / "ratings.txt", spaced)
    with pa.CompressedOutputStream(folder / "ratings.csv.gz", "gzip") as stream:
        pyarrow.csv.write_csv(table, stream, plain)
    pyarrow.parquet.write_table(table, folder / "ratings.parquet")


def measure(path: Path) -> tuple[int, float, float, float]:
    """Ratings loaded, seconds, CPU seconds, and the process's peak memory in GB."""
    start, cpu = time.perf_counter(), time.process_time()
    count = sr.load(path).matrix.nnz
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return count, time.perf_counter() - start, time.process_time() - cpu, peak / 1e9


def in_fresh_process(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main(sizes: tuple[int, ...] = (1_000_000, 10_000_000)) -> None:
    print("| ratings | form | seconds | CPU seconds | peak GB |\n|---:|---|---:|---:|---:|")
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            in_fresh_process(write_forms, Path(folder), size)
            for form, file in FORMS.items():
                count, seconds, cpu, peak = in_fresh_process(measure, Path(folder, file))
                print(f"| {count:,} | {form} | {seconds:.1f} | {cpu:.1f} | {peak:.2f} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=(1_000_000, 10_000_000))
    main(parser.parse_args().sizes)
