import io
import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import socialrec_core as sr
from socialrec_core.cli import main, working
from socialrec_core.compute.threads import thread_count, threads
from socialrec_core.data.splits import Holdout
from socialrec_core.evaluation import executors
from socialrec_core.evaluation.executors import Local, complete, completed
from socialrec_core.evaluation.runs import Recipe, finish
from socialrec_core.evaluation.search import Search
from socialrec_core.evaluation.sweeps import Sweep, grid
from socialrec_core.models.method import method, methods

FILMS = sr.load("films")
MF = Recipe.of(FILMS, "mf", values={"factors": 3})
SPECS = [spec for each in methods().values() for spec in each.params.specs().values()]


@given(st.sampled_from(SPECS), st.integers(2, 21))
def test_a_grid_is_made_of_slider_stops_and_spans_them(spec, points):
    values, stops = grid(spec, points), spec.stops()
    assert [stop for stop in stops if stop in values] == values
    assert (values[0], values[-1]) == (stops[0], stops[-1])


def test_omega_gets_tenths():
    assert grid(method("imf").params.specs()["omega"], 11) == [step / 10 for step in range(11)]


def test_a_point_is_the_mean_of_its_folds_validation_runs():
    sweep = Sweep.of(FILMS, replace(MF, holdout=Holdout()), {"ridge": [0.1, 1], "factors": [2, 3]}, "mae", 2)
    results = completed(FILMS, sweep.jobs)
    table = sweep.table(results).set_index(["ridge", "factors"])
    point = MF.having({"ridge": 0.1, "factors": 2})
    alone = [finish(FILMS, replace(point, holdout=Holdout().validation(fold))) for fold in (0, 1)]
    assert table.mae[0.1, 2] == np.mean([run.scores["mae"] for run in alone])
    assert sweep.best(results) == table.mae.idxmin()


@pytest.mark.parametrize("allowed", [1, 3])
def test_a_sweep_uses_no_more_threads_than_allowed(monkeypatch, allowed):
    pools, pool = [], executors.ThreadPoolExecutor
    monkeypatch.setattr(
        executors, "ThreadPoolExecutor", lambda size, **more: pools.append(size) or pool(size, **more)
    )
    monkeypatch.setattr(executors, "perform", lambda data, job: thread_count())
    with threads(allowed):
        each = set(completed(FILMS, Sweep.of(FILMS, MF, {"ridge": [0.1, 1]}).jobs).values())
    assert (pools, each) == ([allowed], {1})


def test_the_command_ends_with_one_that_scores_its_best_point_on_the_test_part(capsys):
    line = "sweep films --model mf --set factors=3 --vary ridge=0.5,50 --folds 2 --seed 1"
    assert main(line.split()) == 0
    command = capsys.readouterr().out.splitlines()[-1].split()
    assert main([*command[1:], "--json"]) == 0
    expected = sr.evaluate("mf", FILMS, folds=1, seed=1, factors=3, ridge=0.5)
    assert json.loads(capsys.readouterr().out)["mean"]["rmse"] == expected.rmse[0]


def test_a_diverged_point_is_a_gap():
    recipe = Recipe.of(FILMS, "mf", "paper", {"guarded": False, "iterations": 10})
    sweep = Sweep.of(FILMS, recipe, {"learning_rate": [0.0001, 10]}, repeats=2)
    results = completed(FILMS, sweep.jobs)
    table = sweep.table(results)
    assert table.rmse.isna().tolist() == [False, True]
    assert "diverged" in table.problem[1]
    assert sweep.best(results) == (0.0001,)


def test_interrupting_keeps_finished_points_and_resuming_does_the_rest():
    sweep, results, asked = Sweep.of(FILMS, MF, {"ridge": np.linspace(0.5, 2, 12)}, repeats=1), {}, []
    progress = complete(FILMS, sweep.jobs, results)
    while sweep.best(results) is None:
        next(progress)
    progress.close()
    kept = dict(results)

    class Spy(Local):
        def run(self, data, jobs):
            asked.extend(jobs)
            return super().run(data, jobs)

    list(complete(FILMS, sweep.jobs, results, Spy()))
    assert set(asked) == set(sweep.jobs) - set(kept)
    assert all(results[job] is outcome for job, outcome in kept.items())
    assert sweep.table(results).rmse.notna().all()


@pytest.mark.parametrize(
    ("vary", "message"),
    [
        (["rige"], "Did you mean ridge"),
        (["ridge=1,-5"], "ridge must be a number"),
        (["ridge=1:2"], "LOW:HIGH:COUNT"),
        (["learning_rate"], "unless “Solver” is descent"),
        (["ridge", "ridge"], "varied twice"),
        (["ridge", "factors", "iterations"], "one or two"),
        (["ridge=1:2:9000"], "runs, not 45,000"),
    ],
)
def test_the_command_names_what_is_wrong(capsys, vary, message):
    assert main(["sweep", "classroom", "--model", "mf", *(f"--vary={each}" for each in vary)]) == 2
    assert message in capsys.readouterr().err


def test_ctrl_c_still_writes_the_finished_points(tmp_path, monkeypatch):
    def interrupted(data, jobs, results, executor):
        yield from complete(data, jobs[:4], results, executor)
        raise KeyboardInterrupt

    monkeypatch.setattr(working, "complete", interrupted)
    words = "sweep films --model mf --set factors=3 --vary ridge=0.1:10:3 --folds 2 --csv"
    assert main([*words.split(), str(tmp_path / "out.csv")]) == 130
    table = pd.read_csv(io.BytesIO((tmp_path / "out.csv").read_bytes()))
    assert table.ridge.tolist() == [0.1, 1, 10]
    assert table.rmse.notna().tolist() == [True, False, False]


def test_a_search_starts_at_the_sliders_improves_on_them_and_can_go_on():
    start = MF.having({"ridge": 0.0123, "iterations": 8})
    search = Search(FILMS, replace(start, holdout=Holdout()), ["ridge", "biases"], folds=1)
    for wanted in (4, 12):
        next(share for share in search.run(600) if len(search.trials) >= wanted)
    first = next(iter(search.trials))
    assert first.params == start.params
    assert search.trials[search.best] < search.trials[first]
    assert search.trials[search.best] == finish(FILMS, search.best).scores["rmse"]
    assert {recipe.holdout.part for recipe in search.trials} == {"validation"}


def test_a_search_ends_with_its_budget_or_when_nothing_is_left():
    assert list(Search(FILMS, MF, ["ridge"]).run(1e-9)) == []
    search = Search(FILMS, MF, ["biases"], folds=1)
    assert max(search.run(600)) < 1
    assert len(search.trials) == 2
