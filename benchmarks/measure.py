"""What the benchmarks share: data, clocks, memory and Markdown tables."""

import os
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any


def real(name: str) -> Path:
    """The folder of a real dataset."""
    if not os.environ.get("SOCIALREC_DATASETS"):
        raise SystemExit(f"Set SOCIALREC_DATASETS to a folder that holds {name}.")
    return Path(os.environ["SOCIALREC_DATASETS"]).resolve() / name


def timed(work: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[float, Any]:
    """Seconds, and the result."""
    start = time.perf_counter()
    result = work(*arguments, **options)
    return time.perf_counter() - start, result


def fastest(work: Callable[..., Any], *arguments: Any, repeats: int = 5, **options: Any) -> float:
    """Seconds, after a pause in which another library's threads stop spinning."""
    time.sleep(0.3)
    return min(timed(work, *arguments, **options)[0] for _ in range(repeats))


def peak_gb() -> float:
    """The most memory that this process has held."""
    return (
        resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
    )


def in_fresh_process(function: Callable[..., Any], *arguments: Any) -> Any:
    """So that it starts with an empty cache and has a peak of its own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds >= 1 else f"{1000 * seconds:.{int(seconds < 0.01)}f} ms"


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def header(*titles: object) -> None:
    print()
    row(*titles)
    print("|---" * len(titles) + "|")
