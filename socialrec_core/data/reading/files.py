"""The files that a path, an archive or an upload offers. Archives are read in place and never unpacked."""

import gzip
import io
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

import chardet
import pandas as pd

from socialrec_core.data.reading import limits
from socialrec_core.data.reading.vocabulary import LINKS, named_part, named_role
from socialrec_core.errors import DataError

TEXT_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".dat", ".data", ".edges")
EXCEL_SUFFIXES = (".xlsx", ".xlsm", ".xls")
PARQUET_SUFFIXES = (".parquet", ".pq")
JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
TABLE_SUFFIXES = (*TEXT_SUFFIXES, *EXCEL_SUFFIXES, *PARQUET_SUFFIXES, *JSON_SUFFIXES, ".mat")
FORMATS = "CSV or other text, JSON lines, RecBole, Excel, Parquet or MATLAB, plain, gzipped or zipped"

_DOCUMENTS = re.compile("^(licen[sc]e|changelog|citation)|readme")
# RecBole says in the suffix what a file holds.
_RECBOLE = {".inter": "interactions", ".net": "links", ".item": "items"}
# Other programs use these suffixes too, so such a file is a table only if it starts like one.
_STARTS = {".json": rb"\W*?(\[\s*\{|\{.*\}\s*\n\s*\{)"} | dict.fromkeys(_RECBOLE, rb".*:token")
_UTF_8_NAME = 0x800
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


class Survey(NamedTuple):
    lines: int
    size: int
    encoding: str


def _encoding_of(content: bytes) -> str:
    found = chardet.detect(
        content, max_bytes=len(content) + 1, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True
    )
    return found["encoding"] or "utf-8"


@dataclass(frozen=True)
class File:
    name: str
    """Its path inside the folder or archive, with forward slashes."""
    size: int
    opener: Callable[[], IO[bytes]]
    source: PurePosixPath = field(default_factory=PurePosixPath)
    """The archive that it is in, or its folder where several were named."""
    keyword: str = ""
    """What the caller of `load` said that it holds, such as "trust" or "test"."""
    frame: pd.DataFrame | None = field(default=None, compare=False)
    """A DataFrame that stands in for a file."""
    aside: bool = False
    """It lies in a subfolder that is not read, so it is only asked about."""
    opened: list[Any] = field(default_factory=list, init=False, compare=False, repr=False)
    """Its tables, once `tables_in` has found them. Opening a workbook again would be slow."""

    @classmethod
    def of_frame(cls, keyword: str, frame: pd.DataFrame) -> File:
        return cls(keyword, len(frame), io.BytesIO, keyword=keyword, frame=frame)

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
        """The part of the name that says what the file holds."""
        return self.keyword or _RECBOLE.get(self.path.suffix) or PurePosixPath(self.name).name.split(".")[0]

    @cached_property
    def is_table(self) -> bool:
        if self.keyword:
            return True
        if not self.path.suffix:
            return self.gzipped or bool(named_role(self.stem) or named_part(self.stem))
        if self.path.suffix in _STARTS and self.size <= limits.MAX_BYTES:
            with self.open() as stream:
                return bool(re.match(_STARTS[self.path.suffix], stream.read(limits.MAX_LINE)))
        return self.path.suffix in TABLE_SUFFIXES and not _DOCUMENTS.search(self.path.name)

    @contextmanager
    def open(self) -> Iterator[Any]:
        """The unpacked bytes, as a stream."""
        limits.within_size(0, self.size, self.name)
        with parsing(self.name), self.opener() as stream:
            yield gzip.GzipFile(fileobj=stream, mode="rb") if self.gzipped else stream

    @cached_property
    def survey(self) -> Survey:
        """What one pass over a file of text shows. It stops at the limits."""
        lines = size = 0
        telling = io.BytesIO()
        with self.open() as stream:
            while chunk := stream.read(2**22) + stream.readline(limits.MAX_LINE):
                lines, size = lines + (chunk.count(b"\n") or chunk.count(b"\r")), size + len(chunk)
                limits.within_size(lines, size, self.name)
                # Lines of plain ASCII fit every encoding, and would drown the few names among many numbers.
                if not chunk.isascii():
                    telling.writelines(line for line in io.BytesIO(chunk) if not line.isascii())
        return Survey(lines, size, _encoding_of(telling.getvalue()))

    def read(self) -> bytes:
        with self.open() as stream:
            if self.gzipped:
                size = 0
                while chunk := stream.read(2**22):
                    limits.within_size(0, size := size + len(chunk), self.name)
                stream.seek(0)
            return stream.read()


def from_paths(paths: Sequence[Path]) -> list[File]:
    files: list[File] = []
    for path in paths:
        with parsing(str(path)):
            if path.is_dir():
                folder = PurePosixPath(path.name if len(paths) > 1 else "")
                files += [replace(file, source=folder / file.source) for file in _in_folder(path)]
            else:
                files += _offered(on_disk(path, path.name))
    return _distinct(files)


def from_uploads(uploads: Iterable[tuple[str, bytes]]) -> list[File]:
    """Files held in memory, as (name, content)."""
    held = [File(name, len(content), partial(io.BytesIO, content)) for name, content in uploads]
    return _distinct([*_offered(upload) for upload in held])


def on_disk(path: Path, name: str) -> File:
    return File(name, path.stat().st_size, lambda: path.open("rb"))


def _offered(file: File) -> list[File]:
    return _with_archives_opened(_in_archive(file)) if file.path.suffix == ".zip" else [file]


def _visible(name: str) -> bool:
    return not any(part.startswith(_HIDDEN) for part in PurePosixPath(name).parts)


def _in_folder(folder: Path) -> list[File]:
    def matching(pattern: str) -> list[File]:
        names = {path.relative_to(folder).as_posix(): path for path in sorted(folder.glob(pattern))}
        return [on_disk(path, name) for name, path in names.items() if _visible(name) and path.is_file()]

    files = _with_archives_opened(matching("*"))
    if any(file.name.lower() == "dataset.toml" for file in files) or not any(file.is_table for file in files):
        return files + matching("*/*")
    links = [file for file in matching("*/*") if named_role(file.stem) in LINKS and file.is_table]
    return files + [replace(file, aside=True) for file in links]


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
    # Windows writes names in the computer's own encoding, and macOS in UTF-8, without saying which.
    unmarked = {
        entry: entry.filename.encode("cp437") for entry in entries if not entry.flag_bits & _UTF_8_NAME
    }
    encoding = _encoding_of(b"\n".join(name for name in unmarked.values() if not name.isascii()))
    files = []
    for entry in entries:
        spelled = unmarked[entry].decode(encoding, "replace") if entry in unmarked else entry.filename
        name = PurePosixPath(spelled.replace("\\", "/"))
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
    """A table that comes twice, as when two archives both hold it, is read once."""
    count = sum(file.is_table for file in files)
    limits.within(count, limits.MAX_TABLES, "tables", "The data", "Name only the files that are needed.")
    first: dict[str, File] = {}
    distinct = []
    for file in files:
        earlier = first.setdefault(file.name, file)
        if earlier is file or not file.is_table:
            distinct.append(file)
        elif earlier.size != file.size or earlier.read() != file.read():
            raise DataError(f"Two different files are called {file.name}. Load one dataset at a time.")
    return distinct
