"""Where jobs run: on this machine's cores, or on a Dask cluster. The numbers are the same."""

import threading
import time
import warnings
from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import closing, contextmanager, suppress
from functools import partial
from typing import Protocol

lazy import distributed

from socialrec_core.compute.stopping import checkpoint, stop_when
from socialrec_core.compute.threads import thread_count, threads
from socialrec_core.data.dataset import Dataset
from socialrec_core.errors import SocialrecError
from socialrec_core.evaluation.jobs import Job, Results, perform
from socialrec_core.evaluation.runs import Run

_PULSE_SECONDS = 0.2
_CONNECT_SECONDS = 10
# Jobs that run side by side hold at most about this many interactions between them, which bounds memory.
_INTERACTIONS_AT_ONCE = 4_000_000

Batches = Generator[Results]


class Executor(Protocol):
    def run(self, data: Dataset, jobs: Sequence[Job]) -> Batches:
        """Runs as they finish. An empty batch comes several times a second, so the caller can stop.

        Closing the generator cancels what is left.
        """


class Local:
    """Jobs side by side on threads, so that they share one cache of splits, networks and communities."""

    def run(self, data: Dataset, jobs: Sequence[Job]) -> Batches:
        cores = thread_count()
        workers = max(1, min(cores, len(jobs), _INTERACTIONS_AT_ONCE // data.matrix.nnz))
        stop = threading.Event()

        def work(job: Job) -> Run:
            with threads(cores // workers), stop_when(stop.is_set):
                return perform(data, job)

        pool = ThreadPoolExecutor(workers, thread_name_prefix="socialrec-job")
        try:
            pending = {pool.submit(work, job): job for job in jobs}
            while pending:
                done, _ = wait(pending, _PULSE_SECONDS, FIRST_COMPLETED)
                yield {pending.pop(future): future.result() for future in done}
        finally:
            stop.set()
            pool.shutdown(wait=False, cancel_futures=True)


class Cluster:
    """Jobs on Dask workers, which need this version of socialrec. A lost worker's jobs are redone."""

    def __init__(self, client: distributed.Client) -> None:
        self.client = client

    def run(self, data: Dataset, jobs: Sequence[Job]) -> Batches:
        # A task, because the scheduler can repeat that: scattered data dies with the worker that holds it.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            shared = self.client.submit(partial(_same, data), pure=False)
        pending = {
            self.client.submit(partial(_on_one_thread, job), shared, pure=False, priority=-place): job
            for place, job in enumerate(jobs)
        }
        try:
            while pending:
                time.sleep(_PULSE_SECONDS)
                done = [future for future in pending if future.done()]
                yield {pending.pop(future): future.result() for future in done}
        except (distributed.KilledWorker, distributed.CancelledError) as error:
            raise SocialrecError(f"The cluster could not finish a job: {error}") from error
        finally:
            with suppress(distributed.client.ClosedClientError, OSError):
                self.client.cancel(list(pending))


def _same(data: Dataset) -> Dataset:
    return data


def _on_one_thread(job: Job, data: Dataset) -> Run:
    with threads(1):
        return perform(data, job)


@contextmanager
def connect(scheduler: str | None = None) -> Iterator[Executor]:
    """The cluster whose scheduler has this address, or else this machine."""
    if scheduler is None:
        yield Local()
        return
    try:
        from distributed import Client
    except ImportError:
        raise SocialrecError(
            'A cluster needs Dask. In the repository, run: pip install ".[cluster]"'
        ) from None
    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SocialrecError(f"No Dask scheduler answers at {scheduler}: {error}") from None
    with client:
        yield Cluster(client)


def complete(
    data: Dataset, jobs: Iterable[Job], results: Results, executor: Executor | None = None
) -> Generator[int]:
    """Add to `results` the jobs that it lacks, and keep telling how many of `jobs` are finished.

    Stopping early keeps what is finished, and a second call does the rest.
    """
    wanted = dict.fromkeys(jobs)
    missing = [job for job in wanted if job not in results]
    finished = len(wanted) - len(missing)
    if missing:
        with closing((executor or Local()).run(data, missing)) as batches:
            for batch in batches:
                results.update(batch)
                finished += len(batch)
                yield finished
                checkpoint()


def completed(data: Dataset, jobs: Iterable[Job], executor: Executor | None = None) -> Results:
    """The runs of all `jobs`."""
    results: Results = {}
    for _ in complete(data, jobs, results, executor):
        pass
    return results
