"""What `sweep` and `reproduce` share: where jobs run, and their progress bar."""

import argparse
from collections.abc import Sequence
from contextlib import closing

from tqdm import tqdm

from socialrec_core.data.dataset import Dataset
from socialrec_core.evaluation.executors import Executor, complete
from socialrec_core.evaluation.jobs import Job, Results


def add_scheduler(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--scheduler", metavar="ADDRESS", help="run on this Dask cluster, not on this machine"
    )


def work_through(
    data: Dataset, jobs: Sequence[Job], results: Results, executor: Executor, title: str
) -> None:
    with (
        tqdm(total=len(set(jobs)), desc=title, unit="run", miniters=0, leave=False, disable=None) as bar,
        closing(complete(data, jobs, results, executor)) as counts,
    ):
        for finished in counts:
            bar.update(finished - bar.n)
