"""The files that a path, an archive or an upload offers. Archives are read in place and never unpacked."""

import gzip
import io
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from socialrec_core.data.reading import limits
from socialrec_core.data.reading.vocabulary import named_role
from socialrec_core.errors import DataError

TEXT_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".dat", ".data", ".edges")
EXCEL_SUFFIXES = (".xlsx", ".xlsm", ".xls")
PARQUET_SUFFIXES = (".parquet", ".pq")
TABLE_SUFFIXES = (*TEXT_SUFFIXES, *EXCEL_SUFFIXES, *PARQUET_SUFFIXES, ".mat")
FORMATS = "CSV, TSV, space- or ::-separated text, Excel, Parquet or MATLAB, plain, gzipped or zipped"

_DOCUMENTS = ("readme", "license", "licence", "changelog", "citation")
# Hidden files, a Mac's resource forks, and Excel's lock files.
_HIDDEN = (".", "__MACOSX", "~$")


@contextmanager
def parsing(name: str) -> Iterator[None]:
    """Parsers raise errors of every type on a damaged file. Each becomes a `DataError` that names it."""
    try:
        yield
    except DataError:
        raise
    except Exception as error:
        raise DataError(f"{name} cannot be read: {str(error)[:200].rstrip('.')}. Save it again.") from error


@dataclass(frozen=True)
class File:
    name: str
    """Its path inside the folder or archive, with forward slashes."""
    size: int
    opener: Callable[[], IO[bytes]]
    source: PurePosixPath = field(default_factory=PurePosixPath)
    """The archive that it is in, or its folder where several were named."""

    @property
    def home(self) -> PurePosixPath:
        return (self.source / self.name).parent

    @property
    def path(self) -> PurePosixPath:
        """The name in lower case, without `.gz`."""
        return PurePosixPath(self.name.lower().removesuffix(".gz"))

    @property
    def gzipped(self) -> bool:
        return self.name.lower().endswith(".gz")

    @property
    def stem(self) -> str:
        return PurePosixPath(self.name).name.split(".")[0]

    @property
    def is_table(self) -> bool:
        if not self.path.suffix:
            return self.gzipped or bool(named_role(self.stem))
        return self.path.suffix in TABLE_SUFFIXES and not self.path.name.startswith(_DOCUMENTS)

    @contextmanager
    def open(self) -> Iterator[Any]:
        """The unpacked bytes, as a stream."""
        limits.within_size(0, self.size, self.name)
        with parsing(self.name), self.opener() as stream:
            yield gzip.GzipFile(fileobj=stream, mode="rb") if self.gzipped else stream

    def measure(self) -> tuple[int, int]:
        """Lines and unpacked bytes. Counting stops at the limits, and keeps nothing."""
        lines = size = 0
        with self.open() as stream:
            while chunk := stream.read(2**22):
                size += len(chunk)
                if self.path.suffix in TEXT_SUFFIXES or not self.path.suffix:
                    lines += chunk.count(b"\n") or chunk.count(b"\r")
                limits.within_size(lines, size, self.name)
        return lines, size

    def read(self) -> bytes:
        if self.gzipped:
            self.measure()
        with self.open() as stream:
            return stream.read()


def from_paths(paths: Sequence[Path]) -> list[File]:
    files: list[File] = []
    for path in paths:
        with parsing(str(path)):
            if path.is_dir():
                folder = PurePosixPath(path.name if len(paths) > 1 else "")
                files += [replace(file, source=folder / file.source) for file in _in_folder(path)]
            else:
                files += _offered(_on_disk(path, path.name))
    return _distinct(files)


def from_uploads(uploads: Iterable[tuple[str, bytes]]) -> list[File]:
    """Files held in memory, as (name, content)."""
    held = [File(name, len(content), partial(io.BytesIO, content)) for name, content in uploads]
    return _distinct([file for upload in held for file in _offered(upload)])


def _on_disk(path: Path, name: str) -> File:
    return File(name, path.stat().st_size, lambda: path.open("rb"))


def _offered(file: File) -> list[File]:
    return _with_archives_opened(_in_archive(file)) if file.path.suffix == ".zip" else [file]


def _visible(name: str) -> bool:
    return not any(part.startswith(_HIDDEN) for part in PurePosixPath(name).parts)


def _in_folder(folder: Path) -> list[File]:
    def matching(pattern: str) -> list[File]:
        names = {path.relative_to(folder).as_posix(): path for path in sorted(folder.glob(pattern))}
        return [_on_disk(path, name) for name, path in names.items() if _visible(name) and path.is_file()]

    files = _with_archives_opened(matching("*"))
    if any(file.name.lower() == "dataset.toml" for file in files) or not any(file.is_table for file in files):
        files += matching("*/*")
    return files


def _with_archives_opened(files: list[File]) -> list[File]:
    """Those named like a table are opened, or all if there is no table beside them."""
    loose = {file.path.name for file in files}
    bare = not any(file.is_table for file in files)
    opened = []
    for file in files:
        if file.path.suffix == ".zip" and (bare or named_role(file.stem)):
            # An archive often lies beside what was unpacked from it.
            opened += [entry for entry in _in_archive(file) if entry.path.name not in loose]
        else:
            opened.append(file)
    return opened


def _in_archive(file: File) -> list[File]:
    def open_entry(entry: zipfile.ZipInfo) -> IO[bytes]:
        # Read from memory, so that no handle on the archive stays open.
        return zipfile.ZipFile(io.BytesIO(packed)).open(entry)

    with parsing(file.name):
        with file.open() as stream, zipfile.ZipFile(stream) as archive:
            entries = [entry for entry in archive.infolist() if not entry.is_dir()]
        limits.within_size(0, sum(entry.file_size for entry in entries), file.name)
        packed = file.read()
    files = []
    for entry in entries:
        name = PurePosixPath(entry.filename.replace("\\", "/"))
        if name.is_absolute() or ".." in name.parts:
            raise DataError(f"{file.name} has an entry outside its own folder, {name}. Zip the files again.")
        if entry.flag_bits & 1:
            raise DataError(f"{file.name} is protected by a password. Zip the files again without one.")
        if _visible(str(name)):
            files.append(
                File(str(name), entry.file_size, partial(open_entry, entry), file.source / file.name)
            )
    if all("/" in file.name for file in files) and len({file.name.split("/")[0] for file in files}) == 1:
        return [replace(file, name=file.name.split("/", 1)[1]) for file in files]
    return files


def _distinct(files: list[File]) -> list[File]:
    tables = [file.name for file in files if file.is_table]
    limits.within(
        len(tables), limits.MAX_TABLES, "tables", "The data", "Name only the files that are needed."
    )
    for name in tables:
        if tables.count(name) > 1:
            raise DataError(f"Two files are called {name}. Load one dataset at a time.")
    return files
