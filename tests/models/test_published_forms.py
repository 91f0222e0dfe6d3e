"""The `paper` presets against the papers' own equations, worked in dense NumPy."""

import numpy as np
import pytest
from scipy.special import expit, log_softmax, softmax

import socialrec_core as sr
from socialrec_core.data.sparse import column_sizes, entry_rows
from socialrec_core.models.imf.start import community_start
from socialrec_core.models.method import method, methods
from socialrec_core.models.params import PRESETS
from socialrec_core.models.parts.rating import usual_start

CLASSROOM = sr.load("classroom")
RATINGS = CLASSROOM.matrix.toarray()


@pytest.mark.parametrize("name", ["mf", "imf"])
@pytest.mark.parametrize("by_count", [False, True])
def test_als_minimises_equation_3_at_the_papers_beta(name, by_count):
    model = sr.fit(name, CLASSROOM, "paper", solver="als", factors=2, ridge_by_count=by_count)
    users, items = model.users[:, :-1].astype(float), model.items[:, :-1].astype(float)
    errors = (RATINGS - users @ items.T) * (RATINGS > 0)
    beta = 0.02 * ((RATINGS > 0).sum(axis=0)[:, None] if by_count else 1)
    # Σ error² + β/2 ‖V‖² has no slope in V, which the last half-sweep solved for.
    np.testing.assert_allclose(2 * errors.T @ users, beta * items, atol=2e-3)


def test_an_item_that_nobody_rated_is_predicted_as_an_average_one():
    data = CLASSROOM.keeping(CLASSROOM.matrix.indices != 0)
    assert column_sizes(data.matrix)[0] == 0
    model = sr.fit("imf", data, "paper", factors=2)
    predicted = model.score(np.arange(12, dtype=np.int32), np.zeros(12, np.int32))
    assert predicted.mean() == pytest.approx(data.matrix.data.mean(), abs=0.3)


@pytest.mark.parametrize(
    ("reading", "with_outsider", "without"),
    [("outside", 0.6 + 0.4 * 1.1, 1), ("example", 0.6 + 0.4 * 0.1, 1), ("all", 1.118, 1.146)],
)
def test_the_readings_of_equation_7(reading, with_outsider, without):
    """Deer's one neighbour outside has an edge of 0.1. With the same, the paper gets 2.23 from 3.48."""

    def start(**values):
        params = method("imf").params.of("paper", {"factors": 2, "equation_7": reading} | values)
        random = usual_start(CLASSROOM, params, np.random.default_rng(0))
        return community_start(CLASSROOM, params, random)["users"].vectors

    stretch = start() / start(omega=1)
    deer, bear = CLASSROOM.users.positions(["Deer", "Bear"])
    np.testing.assert_allclose(stretch[[deer, bear]], [[with_outsider] * 2, [without] * 2], atol=1e-3)
    if reading == "example":
        assert 3.48 * stretch[deer, 0] == pytest.approx(2.23, abs=0.005)


def test_the_list_loss_squashes_scores_onto_the_rating_scale():
    step = list(sr.train("listrank-mf", CLASSROOM, "paper"))[-1]
    scores, loss = 5 * expit(step.model.users @ step.model.items.T), 0
    for ratings, own in zip(RATINGS, scores, strict=True):
        rated = ratings > 0
        loss += softmax(ratings[rated]) @ (log_softmax(ratings[rated]) - log_softmax(own[rated]))
    assert step.terms["ranking loss"] == pytest.approx(loss, rel=1e-4)


@pytest.mark.parametrize("name", ["listrank-mf", "stlistrank-mf"])
def test_the_published_list_models_rank_well_above_chance(name):
    films = sr.load("films")
    published, biases = (sr.evaluate(each, films, preset="paper", folds=1) for each in (name, "bias"))
    assert published["ndcg@1"].mean() > biases["ndcg@1"].mean() - 0.03


@pytest.mark.parametrize("preset", PRESETS)
def test_socialmf_without_trust_is_pmf(preset):
    cells = entry_rows(CLASSROOM.matrix), CLASSROOM.matrix.indices
    plain, alone, social = (
        sr.fit(name, CLASSROOM, preset, **values).score(*cells)
        for name, values in (("pmf", {}), ("socialmf", {"social": 0}), ("socialmf", {}))
    )
    np.testing.assert_array_equal(alone, plain)
    assert np.abs(social - plain).max() > 1e-3


def test_only_a_papers_own_values_are_credited_to_it():
    def credited(name):
        specs = method(name).params.specs()
        return {key for key, spec in specs.items() if "In the paper" in spec.paper_note}

    assert credited("imf") == {"factors", "ridge", "learning_rate", "omega"}
    assert credited("stlistrank-mf") == {"factors", "ridge", "social"}
    assert credited("mrnmf") == {"communities", "clusters", "alpha", "beta"}
    assert credited("sorec") == credited("nmtf") == set()
    assert "our choice" in method("stlistrank-mf").params.specs()["tags"].paper_note
    for each in methods().values():
        assert set(vars(each.params).get("PUBLISHED", ())) <= set(each.params.specs())


def test_an_adaptive_rate_never_raises_the_loss_and_gets_further():
    def losses(**values):
        return [step.loss for step in sr.train("mrnmf", CLASSROOM, "paper", iterations=30, **values)]

    adaptive = losses(adaptive_rate=True, learning_rate=100)
    assert (np.diff(adaptive) <= 0).all()
    assert adaptive[-1] < losses()[-1]
