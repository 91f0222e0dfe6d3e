import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import socialrec_core as sr
from socialrec_core.data.splits import Holdout, split

DATA = sr.load("classroom")


@given(st.integers(2, 10), st.integers(0, 1000))
def test_folds_test_every_rating_once(folds, seed):
    splits = [split(DATA, holdout) for holdout in Holdout(seed=seed).folds(folds)]
    np.testing.assert_array_equal(sum(parts.held.toarray() for parts in splits), DATA.matrix.toarray())
    for parts in splits:
        np.testing.assert_array_equal((parts.held + parts.train.matrix).toarray(), DATA.matrix.toarray())


@given(st.floats(0.2, 0.9), st.integers(0, 1000))
def test_validation_is_cut_from_training_and_never_touches_the_test_part(share, seed):
    test, validation = (split(DATA, Holdout(share, 0, seed, part, True)) for part in ("test", "validation"))
    assert (validation.held + validation.train.matrix != test.train.matrix).nnz == 0
    assert (validation.held_friends + validation.train.friends != test.train.friends).nnz == 0


@given(st.integers(0, 1000))
def test_a_held_out_friendship_is_gone_in_both_directions(seed):
    parts = split(DATA, Holdout(seed=seed, hide_links=True))
    held = parts.held_friends.toarray()
    assert held.any()
    assert (held == held.T).all()
    assert not (held * parts.train.links.toarray()).any()


def test_impossible_splits_are_explained():
    with pytest.raises(sr.DataError, match="too few"):
        sr.evaluate("bias", DATA, folds=500)
    with pytest.raises(sr.ParameterError, match="folds"):
        sr.evaluate("bias", DATA, folds=0)
