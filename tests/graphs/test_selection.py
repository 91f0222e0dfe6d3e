import numpy as np
import pytest

from socialrec_core.graphs.selection import keep_best


@pytest.mark.parametrize("levels", [1, 3, 10**6])
@pytest.mark.parametrize("count", [0, 1, 7, 8, 71, 1000])
@pytest.mark.parametrize("k", [1, 7, 50])
def test_the_best_are_kept_whatever_the_ties_and_the_order(levels, count, k):
    rng = np.random.default_rng(count)
    truth, kept = rng.integers(1, levels + 1, count) / levels, []
    for order in (rng.permutation(count), np.argsort(truth)):
        others, scores = order.astype(np.uint32), truth[order]
        size = keep_best(3, others, scores, k, np.empty(2 * count, np.int64))
        assert sorted(scores[:size]) == sorted(truth)[-k:]
        assert (truth[others[:size]] == scores[:size]).all()
        kept.append(set(others[:size]))
        assert len(kept[-1]) == size
    assert kept[0] == kept[1]
