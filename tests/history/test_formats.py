"""The fixtures were written by the release whose format they name. Never edit or regenerate them."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import socialrec_core as sr
from socialrec_core.data.filters import filtered
from socialrec_core.data.splits import ByTime, Holdout, LastOut
from socialrec_core.evaluation.runs import Recipe, Watch, finish
from socialrec_core.history.added import BEFORE_IT_WAS_ADDED
from socialrec_core.history.differences import differences
from socialrec_core.history.saved import SavedRun, belongs_to, dumps, loads, obstacle
from socialrec_core.history.store import FolderStore, add, record
from socialrec_core.models.method import method, methods

FIXTURES = Path(__file__).parent / "fixtures"
FORMAT_1 = (FIXTURES / "runs-format-1.json").read_bytes()
EVERY_MODEL = (FIXTURES / "every-model-format-1.json").read_bytes()
STORED = {run["name"]: run for run in json.loads(EVERY_MODEL)["runs"]}
FORMAT_2 = (FIXTURES / "every-model-format-2.json").read_bytes()
CLASSROOM = sr.load("classroom")


@pytest.fixture(scope="module")
def opened():
    return {saved.name: saved for saved in loads(EVERY_MODEL)}


@pytest.fixture(scope="module")
def runs():
    data = filtered(CLASSROOM.with_liked(4), min_per_user=2)
    data = replace(data, times=np.arange(data.matrix.nnz, dtype=float))
    holdouts = Holdout(0.6, 1, 2, "validation", True, 3), ByTime(0.7), LastOut(seed=1)
    recipes = [
        Recipe.of(data, "bias", holdout=each, protocols=["error", "top-n"], ks=[3]) for each in holdouts
    ]
    return [SavedRun(finish(data, recipe, Watch(training=True))) for recipe in recipes]


@pytest.mark.parametrize("name", STORED)
def test_a_format_1_run_opens_whole_under_its_dataset_and_can_be_restored(opened, name):
    saved, stored = opened[name], STORED[name]
    run, recipe = saved.run, saved.run.recipe
    assert (saved.pinned, saved.time.isoformat()) == (stored["pinned"], stored["time"])
    assert (run.scores, run.ending, run.notice) == (stored["scores"], stored["ending"], stored["notice"])
    assert [vars(point) for point in run.curve] == stored["curve"]
    assert recipe.holdout == Holdout(**stored["recipe"]["holdout"])
    assert (list(recipe.protocols), run.origin.liked) == (stored["recipe"]["protocols"], "any")
    assert belongs_to(saved, CLASSROOM) and not obstacle(recipe)
    added = BEFORE_IT_WAS_ADDED.get(recipe.model, {}).items()
    in_play = {name: value for name, value in added if not recipe.params.idle_reason(name)}
    assert vars(recipe.params).items() >= (in_play | stored["recipe"]["parameters"]).items()
    assert loads(dumps([saved])) == [saved]


@pytest.mark.parametrize("name", STORED)
def test_every_new_parameter_has_a_value_for_old_runs(name):
    recipe = STORED[name]["recipe"]
    added = method(recipe["model"]).params.specs().keys() - recipe["parameters"].keys()
    assert added == BEFORE_IT_WAS_ADDED.get(recipe["model"], {}).keys(), "See history/added.py."


def test_format_2_runs_of_every_model_open_whole_and_can_be_restored():
    stored, opened = json.loads(FORMAT_2)["runs"], loads(FORMAT_2)
    assert {run["recipe"]["model"] for run in stored} == {n for n, m in methods().items() if m.built_in}
    for old, saved in zip(stored, opened, strict=True):
        recipe, values = saved.run.recipe, old["recipe"]["parameters"]
        assert (saved.run.scores, [vars(point) for point in saved.run.curve]) == (old["scores"], old["curve"])
        assert vars(recipe.params).items() >= values.items()
        assert recipe.holdout.kind == old["recipe"]["split"]["kind"]
        assert belongs_to(saved, CLASSROOM) and not obstacle(recipe)
        added = recipe.params.specs().keys() - values.keys()
        assert added <= BEFORE_IT_WAS_ADDED.get(recipe.model, {}).keys(), "See history/added.py."


def test_an_imf_run_from_before_the_pull_is_restored_without_it_and_gives_its_scores(opened):
    old = opened["imf, recommended"].run
    assert old.recipe.params.pull == 0 < Recipe.of(CLASSROOM, "imf").params.pull
    assert finish(CLASSROOM, old.recipe).scores["rmse"] == pytest.approx(old.scores["rmse"], abs=1e-3)


def test_a_new_parameter_that_does_nothing_leaves_an_old_run_the_same_run(opened):
    old = opened["mf, recommended"].run.recipe
    assert old == Recipe.of(CLASSROOM, "mf", values={"iterations": old.params.iterations})


def test_a_repeated_run_gets_its_new_scores_and_keeps_its_name(tmp_path):
    earlier = STORED["bias, paper"] | {"scores": {"rmse": 0.5}}
    (tmp_path / "old.json").write_text(json.dumps({"format": 1, "runs": [earlier]}))
    store = FolderStore(tmp_path)
    (old,) = store.all().values()
    record(store, again := finish(CLASSROOM, old.run.recipe), CLASSROOM)
    (new,) = store.all().values()
    assert (new.name, new.pinned, new.run.scores) == ("bias, paper", True, again.scores)
    assert add(store, [old]) == 0
    record(store, finish(CLASSROOM, old.run.recipe), CLASSROOM)
    assert list(store.all().values()) == [new]
    assert len(list(tmp_path.iterdir())) == 1


def test_a_run_stays_with_files_that_are_now_read_otherwise(tmp_path):
    """The club rated one book twice. Format 1's release took the last row, and not the newest."""
    club, store = sr.load(FIXTURES / "club"), FolderStore(tmp_path)
    shutil.copy(FIXTURES / "club-format-1.json", tmp_path)
    (old,) = store.all().values()
    assert old.run.identity != club.identity
    assert belongs_to(old, club)
    assert not belongs_to(old, replace(club, name="another club"))
    record(store, finish(club, old.run.recipe), club)
    (new,) = store.all().values()
    assert (new.name, new.run.identity) == ("Our club", club.identity)
    assert not belongs_to(new, replace(CLASSROOM, name="club", synthetic=False))
    assert b"fixtures" not in dumps([new])


def test_the_liked_setting_tells_runs_apart_only_where_it_matters():
    def ids(model, *datasets):
        return {SavedRun(finish(data, Recipe.of(data, model))).id for data in datasets}

    assert len(ids("popular", CLASSROOM, CLASSROOM.with_liked("any"))) == 2
    assert len(ids("bias", CLASSROOM, CLASSROOM.with_liked("any"))) == 1
    city = sr.load("city")
    assert finish(city, Recipe.of(city, "popular")).origin.liked == "any"


def test_a_saved_run_names_its_split_its_liked_setting_and_its_protocols(runs):
    stored = json.loads(dumps(runs))["runs"]
    assert [run["recipe"]["split"]["kind"] for run in stored] == ["random", "time", "last"]
    assert stored[0]["recipe"]["protocols"] == ["error", "top-n"]
    assert (stored[0]["dataset"]["liked"], stored[0]["dataset"]["filters"]) == (4, {"min_per_user": 2})


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b'"mf"', b'"retired"', "no model 'retired'"),
        (b'"guarded"', b'"retired"', "no parameter 'retired'"),
        (b'"als"', b'"retired"', "solver must be one of"),
    ],
)
def test_a_run_opens_whole_though_this_release_cannot_run_it(tmp_path, old, new, cause):
    content, store = FORMAT_1.replace(old, new), FolderStore(tmp_path)
    add(store, loads(content))
    (saved,) = store.all().values()
    assert cause in obstacle(saved.run.recipe)
    (stored,), (original,) = (json.loads(each)["runs"] for each in (dumps([saved]), content))
    assert stored["recipe"]["parameters"].items() >= original["recipe"]["parameters"].items()
    assert all(stored[key] == original[key] for key in original.keys() - {"recipe", "dataset", "time"})
    assert "retired" in differences({replace(saved, name="").title: saved.run}).to_numpy()


def test_a_damaged_run_is_named_by_its_place():
    document = json.loads(FORMAT_1)
    document["runs"].append({"name": "typed"})
    with pytest.raises(sr.DataError, match=r"Run 2 .* missing required field `pinned`"):
        loads(json.dumps(document).encode())


@settings(max_examples=15)
@given(st.text(), st.booleans())
def test_runs_come_back_exactly(runs, name, pinned):
    named = [replace(saved, name=name, pinned=pinned) for saved in runs]
    assert loads(dumps(named)) == named


def places(node, path=()):
    yield path
    if isinstance(node, dict | list):
        for key in node if isinstance(node, dict) else range(len(node)):
            yield from places(node[key], (*path, key))


@pytest.mark.parametrize(
    "junk", [None, -1, 10**400, float("inf"), "x", "\ud800", [], [[]], {}, {"x": 1}, True]
)
@pytest.mark.parametrize("version", [1, 2])
def test_any_damaged_field_gives_a_message_or_a_usable_run(junk, version):
    content = FORMAT_1 if version == 1 else dumps(loads(FORMAT_1))
    for *parents, key in list(places(json.loads(content)))[1:]:
        node = document = json.loads(content)
        for parent in parents:
            node = node[parent]
        node[key] = junk
        try:
            read = loads(json.dumps(document).encode())
        except sr.DataError as error:
            assert str(error).encode()
            continue
        assert len(loads(dumps(read))) == len(read)
        if parents[2:3] != ["curve"]:
            assert all(len(differences({saved.title: saved.run})) for saved in read)
