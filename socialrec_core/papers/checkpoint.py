"""Finished jobs on disk, so that a long `socialrec reproduce` can be stopped and started again."""

import hashlib
import io
import shutil
import zipfile
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

import socialrec_core
from socialrec_core.data.dataset import Dataset
from socialrec_core.errors import SocialrecError
from socialrec_core.evaluation.executors import Batches, Executor
from socialrec_core.evaluation.jobs import Job
from socialrec_core.evaluation.metrics import ByUser
from socialrec_core.evaluation.runs import Run
from socialrec_core.history.saved import SavedRun, dumps, loads
from socialrec_core.history.store import runs_folder, write_atomically

# The layers whose code decides a job's numbers.
_LAYERS = ("compute", "data", "graphs", "solvers", "models", "evaluation")
_ARRAYS = ("users", "totals", "counts", "root")


@cache
def _code_version() -> str:
    package, digest = Path(socialrec_core.__file__).parent, hashlib.sha256()
    for file in sorted(file for layer in _LAYERS for file in (package / layer).rglob("*.py")):
        digest.update(file.read_bytes())
    return digest.hexdigest()[:16]


def _packed(run: Run) -> bytes:
    arrays = {f"{name} {part}": getattr(each, part) for name, each in run.by_user.items() for part in _ARRAYS}
    file = io.BytesIO()
    np.savez_compressed(file, run=np.frombuffer(dumps([SavedRun(run)]), np.uint8), **arrays)
    return file.getvalue()


def _unpacked(path: Path, job: Job) -> Run:
    with np.load(path, allow_pickle=False) as file:
        by_user = {
            name: ByUser(*(file[f"{name} {part}"][()] for part in _ARRAYS))
            for name in (key.removesuffix(" root") for key in file if key.endswith(" root"))
        }
        return replace(loads(file["run"].tobytes())[0].run, recipe=job.recipe, by_user=by_user)


class Resuming:
    """An executor that keeps each finished job in a file, and does again only what it cannot read back.

    A result counts only for the code that made it, so those of any other version are deleted.
    """

    def __init__(self, executor: Executor) -> None:
        self.executor, self.folder = executor, runs_folder().with_name("reproduce") / _code_version()
        for other in self.folder.parent.glob("[0-9a-f]" * len(self.folder.name)):
            if other != self.folder:
                shutil.rmtree(other, ignore_errors=True)

    def _path(self, data: Dataset, job: Job) -> Path:
        return self.folder / f"{hashlib.sha256(f'{data.fingerprint} {job}'.encode()).hexdigest()[:32]}.npz"

    def run(self, data: Dataset, jobs: Sequence[Job]) -> Batches:
        kept = {}
        for job in jobs:
            with suppress(OSError, EOFError, ValueError, KeyError, zipfile.BadZipFile, SocialrecError):
                kept[job] = _unpacked(self._path(data, job), job)
        yield kept
        if missing := [job for job in jobs if job not in kept]:
            with closing(self.executor.run(data, missing)) as batches:
                for batch in batches:
                    for job, run in batch.items():
                        self._keep(data, job, run)
                    yield batch

    def _keep(self, data: Dataset, job: Job, run: Run) -> None:
        """A plug-in's code may change unseen, so its runs are not kept. Nor does a full disk end the work."""
        if job.recipe.own is None and run.ending != "failed":
            with suppress(OSError):
                self.folder.mkdir(parents=True, exist_ok=True)
                write_atomically(self._path(data, job), _packed(run))
