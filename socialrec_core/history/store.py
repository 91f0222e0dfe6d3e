"""Where runs are kept: in memory, or a file each in the user's data folder."""

import os
import tempfile
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from itertools import count
from pathlib import Path
from typing import Protocol

import platformdirs

from socialrec_core.data.dataset import Dataset
from socialrec_core.errors import DataError
from socialrec_core.evaluation.runs import Run
from socialrec_core.history.saved import SavedRun, belongs_to, dumps, loads, same_scores

MOST_IN_MEMORY = 200
_FILES_REMEMBERED = 10_000


class Store(Protocol):
    damaged: dict[str, str]
    """The files that `all` could not read, and why. They are left as they are."""

    def all(self) -> dict[str, SavedRun]: ...

    def put(self, *runs: SavedRun) -> None: ...

    def delete(self, *ids: str) -> None: ...


class MemoryStore:
    """Beyond `MOST_IN_MEMORY` runs, the oldest that is neither named nor pinned makes room."""

    def __init__(self) -> None:
        self.damaged: dict[str, str] = {}
        self._runs: dict[str, SavedRun] = {}

    def all(self) -> dict[str, SavedRun]:
        return dict(self._runs)

    def put(self, *runs: SavedRun) -> None:
        new = {saved.id: saved for saved in runs}
        spare = [key for key, old in self._runs.items() if not (old.pinned or old.name or key in new)]
        excess = max(len(self._runs | new) - MOST_IN_MEMORY, 0)
        if excess > len(spare):
            raise DataError(
                f"A tab holds {MOST_IN_MEMORY} runs at most. Export and delete some, or import fewer."
            )
        self.delete(*spare[:excess])
        self._runs |= new

    def delete(self, *ids: str) -> None:
        self._runs = {key: saved for key, saved in self._runs.items() if key not in ids}


def runs_folder() -> Path:
    """Under ``SOCIALREC_HOME`` if that is set, else in the user's data folder."""
    return Path(os.environ.get("SOCIALREC_HOME") or platformdirs.user_data_dir("socialrec")) / "runs"


def write_atomically(path: Path, content: bytes) -> None:
    """A crash leaves the old file or the new one, never part of either."""
    with tempfile.TemporaryDirectory(prefix=".writing-", dir=path.parent) as folder:
        draft = Path(folder) / "draft"
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)


@lru_cache(_FILES_REMEMBERED)
def _read(path: Path, version: tuple[int, ...]) -> SavedRun:
    runs = loads(path.read_bytes())
    if len(runs) != 1:
        raise DataError(f"It holds {len(runs)} runs, not one. Import it instead.")
    return runs[0]


class FolderStore:
    """A file a run, so damage to one costs no other, and several tabs or servers can share the folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.damaged: dict[str, str] = {}

    def all(self) -> dict[str, SavedRun]:
        return {saved.id: saved for saved in self._files().values()}

    def put(self, *runs: SavedRun) -> None:
        paths = {saved.id: path for path, saved in self._files().items()}
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            for saved in runs:
                # A file that this release cannot read may be a newer one's, so it is never overwritten.
                names = (f"{saved.id}{'+' * more}.json" for more in count())
                free = self.folder / next(name for name in names if name not in self.damaged)
                write_atomically(paths.get(saved.id, free), dumps([saved]))
        except OSError as error:
            raise DataError(f"The run could not be saved in {self.folder}: {error.strerror}.") from None

    def delete(self, *ids: str) -> None:
        try:
            for path, saved in self._files().items():
                if saved.id in ids:
                    path.unlink(missing_ok=True)
        except OSError as error:
            raise DataError(f"The run could not be deleted from {self.folder}: {error.strerror}.") from None

    def _files(self) -> dict[Path, SavedRun]:
        files, self.damaged = {}, {}
        for path in sorted(self.folder.glob("*.json")):
            try:
                status = path.stat()
                files[path] = _read(path, (status.st_mtime_ns, status.st_size, status.st_ino))
            except (DataError, OSError) as error:
                self.damaged[path.name] = str(error)
        return files


def add(store: Store, runs: Iterable[SavedRun]) -> int:
    """Import runs, and count those that are new. One that is there already stays as it is."""
    known = store.all()
    new = {saved.id: saved for saved in runs if saved.id not in known}
    store.put(*new.values())
    return len(new)


def record(store: Store, run: Run, data: Dataset) -> None:
    """Keep a run that has just finished on `data`.

    If it repeats a saved one, it takes that one's place, name and pin: a newer release may score it
    otherwise.
    """
    new, known = SavedRun(run), store.all()
    old = known.get(new.id) or next((saved for saved in known.values() if _repeats(new, saved, data)), None)
    if old is None:
        store.put(new)
    elif old.first_format != new.first_format or not same_scores(old.run, run):
        store.put(replace(new, name=old.name, pinned=old.pinned))
        if old.id != new.id:
            store.delete(old.id)


def _repeats(new: SavedRun, old: SavedRun, data: Dataset) -> bool:
    """Whether `old` is the same run on the same files, as an earlier release read them."""
    return (
        old.first_format == 1
        and old.settings == new.settings
        and all(belongs_to(each, data) for each in (old, new))
    )
