from dataclasses import replace

import igraph
import numpy as np
import pytest

import socialrec_core as sr
from socialrec_core.explain.recovery import recovery


def planted(truth):
    return replace(sr.load("classroom"), planted={"users": np.array(truth)})


def test_a_hand_worked_case_with_a_split_community_and_an_isolated_user():
    found = recovery(planted([0, 0, 0, 1, 1, 1]), "users", np.array([2, 2, 2, 0, 1, -1]))
    assert (found.planted, found.share) == (2, pytest.approx(4 / 6))
    assert recovery(planted([0, 1]), "items", np.array([0, 1])) is None


@pytest.mark.parametrize("seed", range(5))
def test_the_score_is_igraphs_adjusted_rand_index(seed):
    random = np.random.default_rng(seed)
    truth = random.integers(4, size=60)
    labels = np.where(random.random(60) < 0.6, truth, random.integers(-1, 6, 60))
    alone = np.where(labels < 0, 6 + np.arange(60), labels)
    expected = igraph.compare_communities(
        truth.tolist(), np.unique(alone, return_inverse=True)[1].tolist(), "adjusted_rand"
    )
    assert recovery(planted(truth), "users", labels).score == pytest.approx(expected)
