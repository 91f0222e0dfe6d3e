import itertools
import json
import shlex
import shutil
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from numba import njit
from numba.extending import overload

import socialrec_core as sr
from socialrec_core.cli import main
from socialrec_core.compute import clock
from socialrec_core.compute import threads as threads_module
from socialrec_core.compute.stopping import Stopped, stop_when
from socialrec_core.compute.threads import over_rows, threads
from socialrec_core.data.filters import filtered
from socialrec_core.data.samples import SAMPLE_FOLDER
from socialrec_core.data.splits import ALL_DATA, ByTime, Holdout, LastOut
from socialrec_core.evaluation.runs import NOW_AND_THEN, Recipe, Runner, Watch, finish
from socialrec_core.history.snippets import as_command, as_python
from socialrec_core.models.method import method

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


def test_a_diverged_run_keeps_its_last_finite_model_and_never_counts():
    runner = Runner(FILMS, Recipe.of(FILMS, "mf", "paper", DIVERGING))
    assert "diverged" in runner.finish().problem
    assert np.isfinite(runner.model.predict(FILMS.users.labels[0], FILMS.items.labels[0]))
    with pytest.raises(sr.DivergenceError, match="learning rate"):
        sr.evaluate("mf", FILMS, folds=1, preset="paper", **DIVERGING)


def test_on_all_the_data_it_trains_what_fit_does_and_scores_nothing():
    runner = Runner(FILMS, Recipe.of(FILMS, "mf", values={"factors": 3}, seed=2, holdout=ALL_DATA))
    assert runner.finish().scores == {}
    assert runner.model.recommend_all(2).equals(sr.fit("mf", FILMS, seed=2, factors=3).recommend_all(2))


def test_a_run_that_is_stopped_anywhere_goes_on_to_the_same_result():
    data = sr.load("classroom")
    recipe = Recipe.of(data, "mf", values={"iterations": 2}, protocols=["error", "top-n"])
    expected, places = finish(data, recipe, Watch()), itertools.count()
    with stop_when(lambda: next(places) < 0):
        finish(data, recipe, Watch())
    count = next(places)
    assert count > 3 * len(expected.curve)
    for place in range(count):
        runner, asked = Runner(data, recipe, Watch()), (each == place for each in itertools.count())
        with pytest.raises(Stopped), stop_when(asked.__next__):
            runner.finish()
        assert runner.run is None
        assert [(point.terms, point.held) for point in runner.finish().curve] == [
            (point.terms, point.held) for point in expected.curve
        ]


def test_a_long_kernel_stops_between_its_parts_even_on_one_thread():
    done = []
    with pytest.raises(Stopped), threads(1), stop_when(lambda: done):
        over_rows(lambda start, stop: done.append(stop), 100, cost=threads_module._MOST_WORK_PER_PART)
    assert done == [1]


def test_a_runs_time_leaves_out_compiling(monkeypatch):
    now, popular = [0.0], method("popular")
    monkeypatch.setattr(clock, "time", SimpleNamespace(perf_counter=lambda: now[0]))

    def tick():
        now[0] += 100

    @overload(tick)
    def while_compiling():
        tick()
        return lambda: None

    def steps(*arguments):
        njit(lambda: tick())()
        now[0] += 2
        yield from popular.steps(*arguments)

    run = finish(FILMS, Recipe.of(FILMS, replace(popular, name="slow", steps=steps)))
    assert now[0] > 100 and run.seconds == pytest.approx(2)


@pytest.mark.parametrize(
    "holdout",
    [
        Holdout(0.7, 1, 5, "validation", draw=2),
        Holdout(0.7, 1, 5, hide_links=True),
        ByTime(0.7, seed=5, part="validation"),
        LastOut(seed=5),
    ],
)
def test_copied_python_and_command_give_the_same_numbers(capsys, tmp_path, holdout):
    table = sr.load("classroom").interactions.rename(columns={"value": "rating"})
    table.assign(timestamp=1_600_000_000 + table.index * 7919 % 1000).to_csv(
        tmp_path / "ratings.csv", index=False
    )
    shutil.copy(SAMPLE_FOLDER / "classroom" / "trust.csv", tmp_path)
    data = filtered(sr.load(tmp_path, liked=2), min_per_user=4)
    values = {"social": 1 / 3, "factors": 3, "scaled_ridge": False}
    recipe = Recipe.of(data, "sr2", "recommended", values, 5, holdout, ["error", "top-n"], [3])
    scores = finish(data, recipe).scores

    exec(as_python(recipe, data.origin), {})
    assert capsys.readouterr().out.strip() == str(scores)
    assert main([*shlex.split(as_command(recipe, data.origin))[1:], "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["folds"] == [scores]


def test_what_was_copied_from_the_first_release_still_runs(capsys):
    holdout = Holdout(train_share=0.8, fold=0, seed=0, part="validation", hide_links=False)
    scores = finish(FILMS, Recipe.of(FILMS, "mf", "recommended", {}, 0, holdout, protocols=["error"])).scores
    line = "evaluate films --model mf --preset recommended --seed 0 --train-share 0.8 --fold 0"
    assert main(f"{line} --part validation --protocols error --json".split()) == 0
    assert json.loads(capsys.readouterr().out)["folds"] == [scores]
