"""The disk cache rests on numba's internals, so these tests also fail on a numba that changes them."""

import errno
import runpy

import pytest
from numba.core import caching

SOURCE = """
from socialrec_core.compute.threads import kernel

@kernel
def double(value):
    return 2 * value
"""


@pytest.fixture
def fresh(tmp_path, monkeypatch):
    """Gives the kernel as a new process would see it."""
    monkeypatch.setattr(caching.config, "CACHE_DIR", str(tmp_path / "cache"))
    (tmp_path / "doubling.py").write_text(SOURCE)
    return lambda: runpy.run_path(str(tmp_path / "doubling.py"), run_name="__main__")["double"]


def test_a_kernel_is_compiled_once(fresh):
    first, second = fresh(), fresh()
    assert first(2) == second(2) == 4
    assert (len(first.stats.cache_hits), len(second.stats.cache_hits)) == (0, 1)


def test_a_full_disk_stops_nothing(fresh, monkeypatch):
    def full(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(caching.IndexDataCacheFile, "_open_for_write", full)
    assert fresh()(2) == 4


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_damaged_cache_mends_itself(fresh, tmp_path, suffix):
    fresh()(2)
    next(tmp_path.rglob(f"*.{suffix}")).write_bytes(b"")
    kernels = [fresh() for _ in range(3)]
    assert [each(2) for each in kernels] == [4, 4, 4]
    assert kernels[-1].stats.cache_hits
