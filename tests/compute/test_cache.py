from concurrent.futures import ThreadPoolExecutor

import numpy as np

import socialrec_core as sr
from socialrec_core.compute.cache import CACHE_BYTES, cached


def test_equal_data_shares_one_result_across_threads():
    calls = []

    @cached
    def total(data, factor=1):
        calls.append(factor)
        return data.matrix.sum() * factor

    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(total, [sr.load("classroom") for _ in range(4)]))) == 1
    assert total(sr.load("classroom"), factor=2) == 2 * total(sr.load("classroom"), 1)
    assert calls == [1, 2]


def test_the_cache_is_bounded_in_bytes():
    calls = []

    @cached
    def large(number):
        calls.append(number)
        return np.broadcast_to(np.uint8(0), int(0.4 * CACHE_BYTES))

    for number in (1, 2, 1, 3, 1, 2):
        large(number)
    assert calls == [1, 2, 3, 2]
