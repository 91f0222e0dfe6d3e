import json
import shlex
from dataclasses import replace

import pytest

import socialrec_core as sr
from socialrec_core.cli import main
from socialrec_core.data.filters import filtered
from socialrec_core.data.splits import Holdout
from socialrec_core.evaluation.runs import NOW_AND_THEN, Recipe, Runner, Watch, finish
from socialrec_core.history.snippets import as_command, as_python

FILMS = sr.load("films")
DIVERGING = {"solver": "descent", "guarded": False, "learning_rate": 10}


def test_equal_runs_have_equal_recipes():
    spelt_out = Recipe.of(FILMS, "mf", values={"ridge": "2", "factors": 4.0, "biases": "on"})
    assert {spelt_out} == {Recipe.of(FILMS, "mf", values={"factors": 4}).having({"ridge": 2})}
    assert spelt_out != spelt_out.having({"ridge": 3})


def test_a_run_scores_what_evaluate_scores():
    run = finish(FILMS, Recipe.of(FILMS, "mf", values={"factors": 4}, seed=3, holdout=Holdout(0.5, 1, 3)))
    assert run.scores == sr.evaluate("mf", FILMS, folds=2, seed=3, factors=4).loc[1].to_dict()


def test_watching_changes_no_final_score():
    recipe = Recipe.of(FILMS, "mf", "paper", {"iterations": 11})
    watched = finish(FILMS, recipe, Watch(NOW_AND_THEN, sample=50, training=True))
    assert watched.scores == finish(FILMS, recipe).scores != watched.curve[-1].held
    assert [point.iteration for point in watched.curve if point.held] == [0, 1, 2, 3, 4, 5, 6, 7, 9, 11]
    assert watched.curve[-1].training["rmse"] < watched.curve[0].training["rmse"]
    assert (watched.sample, watched.ending) == (50, "limit")


def test_a_runner_gives_progress_with_each_model_and_then_one_run():
    *earlier, last = Runner(FILMS, Recipe.of(FILMS, "mf", "paper", {"iterations": 2}))
    assert [each.iteration for each in earlier] == [0, 1, 2]
    assert len({id(each.model) for each in earlier}) == 3
    assert last.iterations == 2


def test_divergence_is_an_ending_that_names_the_slider():
    run = finish(FILMS, Recipe.of(FILMS, "mf", "paper", DIVERGING))
    assert run.ending == "diverged"
    assert "learning rate" in run.notice


@pytest.mark.parametrize("hide_links", [False, True])
def test_copied_python_and_command_give_the_same_numbers(capsys, hide_links):
    data = filtered(FILMS, min_per_user=4)
    holdout = replace(Holdout(0.7, 1, 5, "validation"), hide_links=hide_links)
    values = {"social": 1 / 3, "factors": 3, "scaled_ridge": False}
    recipe = Recipe.of(data, "sr2", values=values, seed=5, holdout=holdout, protocols=["error"])
    scores = finish(data, recipe).scores

    exec(as_python(recipe, data.origin), {})
    assert capsys.readouterr().out.strip() == str(scores)
    assert main([*shlex.split(as_command(recipe, data.origin))[1:], "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["folds"] == [scores]
