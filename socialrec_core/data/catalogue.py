"""Public datasets: where they are published, how a download is checked, and whom to credit."""

import os
import re
import tempfile
import time
from dataclasses import dataclass, replace
from pathlib import Path

from platformdirs import user_cache_path
lazy import pooch
lazy from requests import HTTPError, RequestException, exceptions

from socialrec_core.data.dataset import Dataset, Origin
from socialrec_core.data.reading import limits
from socialrec_core.data.reading.asking import read_files
from socialrec_core.data.reading.assemble import Progress, quiet
from socialrec_core.data.reading.files import from_paths
from socialrec_core.errors import DataError

_TIMEOUT_SECONDS = 15
# The pause before each further try, after a fault that may pass.
_PAUSES_SECONDS = (0.5, 2.0)


@dataclass(frozen=True)
class Published:
    title: str
    holds: str
    credit: str
    terms: str
    addresses: tuple[str, ...]
    interactions: int
    """How many a sound download holds."""
    sha256: str | None = None


CATALOGUE = {
    "filmtrust": Published(
        "FilmTrust",
        "35,494 film ratings from 0.5 to 4, with directed trust. The IMF paper's data.",
        "Guo, Zhang and Yorke-Smith, IJCAI 2013",
        "The authors ask that research which uses it cite their paper.",
        ("https://guoguibing.github.io/librec/datasets/filmtrust.zip",),
        35_494,
        "de4a55cb4ae26f663d88e9ad1ba1fae2d0d6d7a7499e37dc5245bab470c2d13c",
    ),
    "epinions": Published(
        "Epinions",
        "664,824 product ratings from 1 to 5, with directed trust. The STListRank-MF paper's data.",
        "Massa and Avesani, RecSys 2007",
        "The files carry no licence. Cite the paper, and ask its authors about any use beyond research.",
        (
            "https://static.preferred.ai/cornac/datasets/epinions/ratings_data.zip",
            "https://static.preferred.ai/cornac/datasets/epinions/trust_data.zip",
        ),
        664_824,
    ),
    "lastfm": Published(
        "Last.fm",
        "92,834 play counts, with friends, tags and artists' names.",
        "Cantador, Brusilovsky and Kuflik, HetRec 2011, and Last.fm",
        "For non-commercial use. The full terms are in the archive's readme.",
        ("https://files.grouplens.org/datasets/hetrec2011/hetrec2011-lastfm-2k.zip",),
        92_834,
    ),
    "movielens-1m": Published(
        "MovieLens 1M",
        "A million film ratings from 1 to 5, with titles and genres. No social network.",
        "Harper and Konstan, 2015, and GroupLens",
        "For research, with credit. Commercial use and passing it on need permission. See its README.",
        ("https://files.grouplens.org/datasets/movielens/ml-1m.zip",),
        1_000_209,
    ),
}


def _cached_files(name: str) -> list[Path]:
    folder = Path(os.environ.get("SOCIALREC_CACHE") or user_cache_path("socialrec"))
    return [folder / f"{name}-{address.rsplit('/', 1)[1]}" for address in CATALOGUE[name].addresses]


def is_cached(name: str) -> bool:
    return all(path.is_file() for path in _cached_files(name))


def fetch(name: str, progress: Progress = quiet) -> Dataset:
    """Load a catalogue entry, downloading it unless it is cached. Only a checked download is kept."""
    entry, cached = CATALOGUE[name], _cached_files(name)
    if is_cached(name):
        try:
            return _checked(name, cached, progress)
        except DataError:
            for path in cached:
                path.unlink(missing_ok=True)
    try:
        cached[0].parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cached[0].parent) as scratch:
            fresh = [Path(scratch, path.name) for path in cached]
            for address, path in zip(entry.addresses, fresh, strict=True):
                _download(entry, address, path, progress)
            data = _checked(name, fresh, progress)
            for path, home in zip(fresh, cached, strict=True):
                path.replace(home)
    except (OSError, ValueError) as error:
        raise DataError(
            f"{entry.title} could not be downloaded: {_cause(error)}. "
            f"Get it from {' and '.join(entry.addresses)} and upload it on the Data page, "
            "or name it on the command line."
        ) from error
    return data


def _checked(name: str, paths: list[Path], progress: Progress) -> Dataset:
    entry = CATALOGUE[name]
    data = read_files(from_paths(paths), name, progress)
    if data.matrix.nnz != entry.interactions:
        raise DataError(f"{entry.title} has {entry.interactions:,} interactions, not {data.matrix.nnz:,}.")
    return replace(data, credit=f"{entry.credit}. {entry.terms}", origin=Origin((name,)))


@dataclass
class _Bar:
    """The progress bar that pooch drives."""

    title: str
    progress: Progress
    total: int = 0
    done: int = 0

    def update(self, size: int) -> None:
        self.done += size
        limits.within_size(0, max(self.done, self.total), self.title)
        self.progress(min(self.done / self.total, 1) if self.total else 0, f"Downloading {self.title}")

    def reset(self) -> None:
        self.done = 0

    def close(self) -> None:
        """Part of pooch's protocol; there is nothing to release."""


def _download(entry: Published, address: str, path: Path, progress: Progress) -> None:
    if mirror := os.environ.get("SOCIALREC_MIRROR"):
        address = f"{mirror.rstrip('/')}/{address.rsplit('/', 1)[1]}"
    pooch.get_logger().setLevel("WARNING")
    for pause in (*_PAUSES_SECONDS, None):
        progress(0, f"Downloading {entry.title}")
        bar = _Bar(entry.title, progress)
        downloader = pooch.HTTPDownloader(progressbar=bar, chunk_size=2**16, timeout=_TIMEOUT_SECONDS)
        try:
            pooch.retrieve(address, entry.sha256, path.name, path.parent, downloader=downloader)
            return
        except OSError as error:
            if pause is None or not _is_passing(error):
                raise
            progress(0, f"Trying {entry.title} again: {_cause(error)}")
            time.sleep(pause)


def _is_passing(error: OSError) -> bool:
    """Whether another try may succeed. A missing file or a bad certificate would be the same again."""
    if isinstance(error, HTTPError) and error.response is not None:
        return error.response.status_code >= 500 or error.response.status_code in (408, 429)
    return isinstance(error, RequestException) and "CERTIFICATE_VERIFY_FAILED" not in str(error)


def _cause(error: Exception) -> str:
    if isinstance(error, exceptions.HTTPError) and error.response is not None:
        status = error.response.status_code
        if status in (404, 410):
            return f"the server no longer has {error.response.url} (HTTP {status})"
        return f"the server answered with HTTP {status} {error.response.reason}".strip()
    if isinstance(error, exceptions.SSLError):
        if reason := re.search(r"certificate verify failed: ([^(]+)", str(error)):
            return (
                f"the server's certificate is not valid ({reason[1].strip()}), which its publisher must mend"
            )
        return "no secure connection to the server could be set up"
    if isinstance(error, exceptions.Timeout) or "timed out" in str(error):
        return f"the server did not answer within {_TIMEOUT_SECONDS} seconds"
    if isinstance(error, exceptions.ChunkedEncodingError) or "Connection aborted" in str(error):
        return "the transfer broke off"
    if isinstance(error, exceptions.ConnectionError):
        return "there is no connection to the server"
    return str(error) if isinstance(error, OSError) else "what arrived is not the published file"
