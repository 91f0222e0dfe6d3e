"""The accuracy that the docs claim on FilmTrust."""

import numpy as np
import pytest

import socialrec_core as sr
from socialrec_core.data.splits import Holdout, split
from socialrec_core.evaluation.protocols import score


@pytest.mark.parametrize(("name", "most"), [("imf", 0.788), ("trustsvd", 0.792), ("bayes-social", 0.775)])
def test_rating_error(real, name, most):
    assert sr.evaluate(name, real("filmtrust")).rmse.mean() <= most


def test_imf_settles_in_three_sweeps_and_a_random_start_does_not(real):
    def gap(start):
        gaps = []
        for holdout in Holdout().folds(5):
            parts = split(real("filmtrust"), holdout)
            errors = [
                score(step.model, parts, ["error"])["rmse"]
                for step in sr.train("imf", parts.train, start=start)
            ]
            gaps.append(abs(errors[3] - errors[-1]))
        return np.mean(gaps)

    assert gap("communities") <= 0.002 < gap("random")


def test_stlistrank_beats_item_bias(real):
    ours, trivial = (
        sr.evaluate(name, real("filmtrust"))["ndcg@1"].mean() for name in ("stlistrank-mf", "bias")
    )
    assert ours >= trivial + 0.015
