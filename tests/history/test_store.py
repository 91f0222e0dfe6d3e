import json
import os
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import socialrec_core as sr
from socialrec_core.evaluation.runs import Recipe, Watch, finish
from socialrec_core.history import store as stores
from socialrec_core.history.differences import differences
from socialrec_core.history.saved import SavedRun, dumps, loads, obstacle
from socialrec_core.history.store import FolderStore, MemoryStore, add, runs_folder

FORMAT_1 = (Path(__file__).parent / "fixtures" / "runs-format-1.json").read_bytes()


@pytest.fixture(scope="module")
def runs():
    data = sr.load("films")
    recipes = [Recipe.of(data, "mf", values={"factors": factors, "iterations": 2}) for factors in (2, 3, 4)]
    return [SavedRun(finish(data, recipe, Watch(training=True))) for recipe in recipes]


def test_a_format_1_file_still_opens():
    (saved,) = loads(FORMAT_1)
    stored = json.loads(FORMAT_1)["runs"][0]
    assert (saved.name, saved.pinned, saved.run.fingerprint) == (
        "Ridge 2",
        True,
        stored["dataset"]["fingerprint"],
    )
    assert vars(saved.run.recipe.params).items() >= stored["recipe"]["parameters"].items()
    assert saved.run.scores == stored["scores"]
    assert [point.iteration for point in saved.run.curve] == [0, 1]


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
    assert json.loads(dumps([saved])) == json.loads(content)
    assert "retired" in differences({replace(saved, name="").title: saved.run}).to_numpy()


def test_a_damaged_run_is_named_by_its_place():
    document = json.loads(FORMAT_1)
    document["runs"].append({"name": "typed"})
    with pytest.raises(sr.DataError, match=r"Run 2 .* lacks the field 'curve'"):
        loads(json.dumps(document).encode())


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
def test_any_damaged_field_gives_a_message_or_a_usable_run(junk):
    for *parents, key in list(places(json.loads(FORMAT_1)))[1:]:
        node = document = json.loads(FORMAT_1)
        for parent in parents:
            node = node[parent]
        node[key] = junk
        try:
            read = loads(json.dumps(document).encode())
        except sr.DataError as error:
            assert str(error).encode()
            continue
        assert len(loads(dumps(read))) == len(read)
        assert all(len(differences({saved.title: saved.run})) for saved in read)


def test_runs_survive_a_restart_and_a_damaged_file_costs_only_itself(tmp_path, runs):
    add(FolderStore(tmp_path), runs)
    damaged = tmp_path / f"{runs[0].id}.json"
    damaged.write_bytes(damaged.read_bytes()[:100])
    restarted = FolderStore(tmp_path)
    assert restarted.all() == {saved.id: saved for saved in runs[1:]}
    assert list(restarted.damaged) == [damaged.name]


def test_a_newer_releases_file_is_named_and_never_overwritten(tmp_path, runs):
    newer, store = tmp_path / f"{runs[0].id}.json", FolderStore(tmp_path)
    newer.write_text('{"format": 2}')
    assert add(store, runs[:1]) == 1
    assert list(store.all()) == [runs[0].id]
    assert "newer socialrec" in store.damaged[newer.name]
    store.delete(runs[0].id)
    assert list(tmp_path.iterdir()) == [newer]


def test_a_failed_write_leaves_the_old_file(tmp_path, runs, monkeypatch):
    store = FolderStore(tmp_path)
    store.put(runs[0])

    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(sr.DataError, match="No space left"):
        store.put(replace(runs[0], name="renamed"))
    assert list(store.all().values()) == runs[:1]
    assert len(list(tmp_path.iterdir())) == 1


@pytest.mark.parametrize("on_disk", [False, True])
def test_running_again_keeps_the_name(tmp_path, runs, on_disk):
    store = FolderStore(tmp_path / "new") if on_disk else MemoryStore()
    store.put(replace(runs[0], name="mine"))
    assert add(store, runs) == 2
    store.delete(runs[1].id)
    assert sorted(saved.name for saved in store.all().values()) == ["", "mine"]


def test_a_full_tab_drops_only_unmarked_runs(runs, monkeypatch):
    monkeypatch.setattr(stores, "MOST_IN_MEMORY", 2)
    store = MemoryStore()
    store.put(replace(runs[0], pinned=True), runs[1])
    store.put(replace(runs[2], name="mine"))
    with pytest.raises(sr.DataError, match="2 runs at most"):
        store.put(runs[1])
    assert list(store.all()) == [runs[0].id, runs[2].id]


def test_the_folder_can_be_moved(tmp_path, monkeypatch):
    monkeypatch.setenv("SOCIALREC_HOME", str(tmp_path))
    assert runs_folder() == tmp_path / "runs"


def test_a_diff_shows_only_what_differs(runs):
    table = differences({"a": runs[0].run, "b": runs[1].run}).set_index("What differs")
    assert table.loc["k · factors"].tolist() == ["2", "3"]
    assert "Model" not in table.index
