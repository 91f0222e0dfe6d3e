"""Each row's best columns under a weighted sum of several kinds of path."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.compute.csr import Arrays, arrays
from socialrec_core.compute.threads import kernel, over_rows
from socialrec_core.compute.top import Top, best_places
from socialrec_core.data.sparse import from_entries
from socialrec_core.solvers.paths import Paths

# Scores of a block of rows. They stay in the processor's cache while one kind of path after another adds.
_BLOCK_CELLS = 2**17
# Columns are searched in runs of this many, and most runs are ruled out by their maximum alone.
_RUN = 32


@kernel
def _add(rows: np.ndarray, first: Arrays, second: Arrays, weight: float, block: np.ndarray) -> None:
    for place in range(len(rows)):
        row, sums = rows[place], block[place]
        if row >= 0:
            for step in range(first[0][row], first[0][row + 1]):
                middle, amount = first[1][step], weight * first[2][step]
                for cell in range(second[0][middle], second[0][middle + 1]):
                    sums[second[1][cell]] += np.float32(amount * second[2][cell])


@kernel
def _choose(first: int, block: np.ndarray, excluded: Arrays, out: np.ndarray, scores: np.ndarray) -> None:
    """The n best cells of a row lie in the n runs with the highest maxima."""
    runs, n = block.shape[1] // _RUN, out.shape[1]
    maxima, best_runs = np.empty(runs, np.float32), np.empty(runs, np.uint32)
    room = max(runs, n * _RUN)
    keys, spare = np.empty(room), np.empty(room)
    columns, places = np.empty(room, np.uint32), np.empty(room, np.uint32)
    for place in range(len(block)):
        row, sums = first + place, block[place]
        for cell in range(excluded[0][row], excluded[0][row + 1]):
            sums[excluded[1][cell]] = -np.inf
        # Run r holds columns r, r + runs, r + 2·runs and so on, so that this loop reads straight through.
        maxima[:] = -np.inf
        for part in range(_RUN):
            stretch = sums[part * runs : (part + 1) * runs]
            for run in range(runs):
                maxima[run] = stretch[run] if stretch[run] > maxima[run] else maxima[run]
        keys[:runs] = maxima
        chosen = best_runs[: best_places(keys[:runs], n, spare, best_runs)]
        lowest, count = maxima[chosen].min() if len(chosen) == n else np.float32(-np.inf), 0
        for part in range(_RUN):
            for run in chosen:
                columns[count], keys[count] = part * runs + run, sums[part * runs + run]
                count += (keys[count] >= lowest) & (keys[count] > -np.inf)
        for slot in range(best_places(keys[:count], n, spare, places)):
            out[row, slot], scores[row, slot] = columns[places[slot]], keys[places[slot]]


def nominees(
    weighted: Sequence[tuple[float, Paths]], rows: np.ndarray, excluded: csr_array, prior: np.ndarray, n: int
) -> Top:
    """The `n` columns with the highest ``prior + Σ weight · paths``, in rising order of position.

    Row r of `excluded` holds the columns that ``rows[r]`` may not have. A short list ends in `NOTHING`.
    """
    start_scores = np.pad(prior.astype(np.float32), (0, -len(prior) % _RUN), constant_values=-np.inf)
    walks = [(arrays(paths.first), arrays(paths.second), float(weight)) for weight, paths in weighted]
    rows, left_out = np.asarray(rows, np.int32), arrays(excluded)
    out, height = Top.empty(len(rows), n), max(1, _BLOCK_CELLS // len(start_scores))

    def run(start: int, stop: int) -> None:
        scores = np.empty((min(height, stop - start), len(start_scores)), np.float32)
        for first in range(start, stop, height):
            block = scores[: stop - first]
            block[:] = start_scores
            for walk in walks:
                _add(rows[first : first + len(block)], *walk, block)
            _choose(first, block, left_out, *out)

    over_rows(run, len(rows), cost=len(prior) / 4 + 1000 * len(walks))
    return out


def strongest_cells(paths: Paths, n: int) -> csr_array:
    """As `Paths.strongest`. It reads every column of each row, but takes each step several times as fast."""
    shape = paths.first.shape[0], paths.second.shape[1]
    top = nominees([(1, paths)], np.arange(shape[0]), csr_array(shape), np.zeros(shape[1]), n)
    kept = top.scores > 0
    return from_entries(np.nonzero(kept)[0], top.positions[kept], top.scores[kept], shape)
