"""`sr.compare` and `socialrec compare`."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest

import socialrec_core as sr
from socialrec_core.cli import main
from socialrec_core.data.sparse import contains, entry_rows
from socialrec_core.data.splits import Holdout, split
from socialrec_core.evaluation.lineup import LINEUPS, lineup
from socialrec_core.evaluation.runs import Recipe
from socialrec_core.evaluation.sweeps import Sweep
from socialrec_core.models.method import methods

FILMS = sr.load("films")


@pytest.fixture(scope="module")
def ratings():
    return sr.compare(FILMS, "ratings", ["bias", "mf", "socialmf"], rival="bias")


def test_models_are_sorted_and_score_what_evaluate_gives(ratings):
    assert ratings.index[-1] == "bias"
    assert ratings.rmse.is_monotonic_increasing
    for name in ratings.index:
        assert ratings.rmse[name] == sr.evaluate(name, FILMS, folds=1).rmse[0]
    assert ratings.difference["mf"] == pytest.approx(ratings.rmse["mf"] - ratings.rmse["bias"])
    assert ratings.verdict.tolist() == ["better", "better", ""]


def test_the_answer_names_the_winner_its_lead_its_certainty_and_the_network(ratings):
    best, second = (methods()[name].title for name in ratings.index[:2])
    lead = 100 * (1 - ratings.rmse.iloc[0] / ratings.rmse.iloc[1])
    assert ratings.answer.startswith(best)
    assert f"RMSE {ratings.rmse.iloc[0]:.4f}, {lead:.2g}% better than {second} (a " in ratings.answer
    assert ", and the network " in ratings.answer
    assert ratings.answer in repr(ratings)
    assert pickle.loads(pickle.dumps(ratings)).answer == ratings.answer
    assert type(ratings[["rmse"]]) is pd.DataFrame


def test_p_is_corrected_for_the_number_of_rows():
    two = sr.compare(FILMS, "ratings", ["mf", "pmf"], rival="mf")
    three = sr.compare(FILMS, "ratings", ["mf", "pmf", "bias"], rival="mf")
    assert three.p["pmf"] == pytest.approx(min(1, 2 * two.p["pmf"]))
    assert three["difference margin"]["pmf"] > two["difference margin"]["pmf"]


def test_the_usual_models_suit_the_data():
    assert {name for names in LINEUPS.values() for name in names} <= set(methods())
    city = sr.load("city")
    assert {"social-ease", "mrnmf", "popular"} <= set(lineup(city, "top-n"))
    assert "stlistrank-mf" not in lineup(city, "top-n")
    assert {"bayes-social", "imf", "bias"} <= set(lineup(FILMS, "error"))
    with pytest.raises(sr.DataError, match="no ratings to predict"):
        sr.compare(city, "ratings")


@pytest.mark.parametrize("goal", ["lists", "ratings"])
def test_the_goal_alone_is_enough_even_on_tiny_data(goal):
    table = sr.compare(sr.load("classroom"), goal)
    assert not any(table.problem)
    assert table.iloc[:, 0].notna().all()


def test_a_failing_model_comes_last_and_the_others_go_on():
    @sr.scorer
    def broken(data):
        raise RuntimeError("no luck")

    table = sr.compare(FILMS, "lists", [broken, "popular"], ks=[20])
    assert table.index.tolist() == ["popular", "broken"]
    assert "no luck" in table.problem["broken"]
    assert table.columns[0] == "topn_ndcg@20"


def test_tuned_values_are_scored_only_on_cells_that_tuning_never_read():
    recipe = Recipe.of(FILMS, "mf", values={"factors": 3})
    test = split(FILMS, Holdout()).held
    for job in Sweep.of(FILMS, recipe, {"ridge": [1]}).jobs:
        parts = split(FILMS, job.recipe.holdout)
        for read in (parts.train.matrix, parts.held):
            assert not contains(read, entry_rows(test), test.indices).any()
    score = sr.compare(FILMS, "ratings", [recipe]).rmse["mf factors=3"]
    assert score == sr.evaluate("mf", FILMS, split=Holdout(), factors=3).rmse[0]
    for elsewhere in ({"folds": 5}, {"seed": 1}):
        with pytest.raises(sr.ParameterError, match="tuning"):
            sr.compare(FILMS, "ratings", [recipe], **elsewhere)


def test_a_given_validation_item_takes_no_place_in_a_test_list(tmp_path):
    sr.export_split(FILMS, tmp_path, validation=True)
    data = sr.load(tmp_path)
    lists = sr.fit("popular", data).recommend_all(300)
    lists = lists.merge(data.table(data.given["validation"]), how="left_anti", on=["user", "item"])
    liked = data.table(data.only_liked(data.given["test"]))
    hits = liked.merge(lists.groupby("user").head(10), on=["user", "item"])
    expected = len(hits) / 10 / liked.user.nunique()
    assert sr.compare(data, models=["popular"])["precision@10"]["popular"] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"goal": "list"}, "Did you mean lists"),
        ({"models": ["mf"], "rival": "mff"}, "no rival"),
        ({"models": []}, "at least one"),
        ({"cold": -1}, "cut-off"),
        ({"folds": 0}, "folds"),
        ({"goal": "ratings", "models": ["popular"]}, "cannot be scored"),
    ],
)
def test_a_bad_request_is_explained(arguments, message):
    with pytest.raises(sr.ParameterError, match=message):
        sr.compare(FILMS, **arguments)


def test_the_command_reports_as_it_goes_and_ends_with_the_answer(capsys):
    words = ["compare", "films", "--models", "popular,bias", "--set", "mf.factors=3", "--liked", "any"]
    assert main([*words, "--ks", "5", "--json"]) == 0
    out, err = capsys.readouterr()
    report = json.loads(out)
    assert "Most popular: Top-N NDCG@5 0." in err
    expected = sr.evaluate("popular", FILMS.with_liked("any"), folds=1, ks=[5])["recall@5"][0]
    assert report["comparison"][0]["recall@5"] == pytest.approx(expected)
    assert np.isfinite([row["p"] for row in report["comparison"][1:]]).all()
    assert main([*words, "--all"]) == 0
    out = capsys.readouterr().out
    assert "Any rating counts as liked." in " ".join(out.split())
    assert out.splitlines()[-1].startswith("Most popular wins")
