import os
from dataclasses import replace

import pytest

import socialrec_core as sr
from socialrec_core.evaluation.runs import Recipe, Watch, finish
from socialrec_core.history import store as stores
from socialrec_core.history.differences import differences
from socialrec_core.history.saved import SavedRun
from socialrec_core.history.store import FolderStore, MemoryStore, add, runs_folder


@pytest.fixture(scope="module")
def runs():
    data = sr.load("films")
    recipes = [Recipe.of(data, "mf", values={"factors": factors, "iterations": 2}) for factors in (2, 3, 4)]
    return [SavedRun(finish(data, recipe, Watch(training=True))) for recipe in recipes]


def test_runs_survive_a_restart_and_a_damaged_file_costs_only_itself(tmp_path, runs):
    add(FolderStore(tmp_path), runs)
    damaged = tmp_path / f"{runs[0].id}.json"
    damaged.write_bytes(damaged.read_bytes()[:100])
    restarted = FolderStore(tmp_path)
    assert restarted.all() == {saved.id: saved for saved in runs[1:]}
    assert list(restarted.damaged) == [damaged.name]


def test_a_newer_releases_file_is_named_and_never_overwritten(tmp_path, runs):
    newer, store = tmp_path / f"{runs[0].id}.json", FolderStore(tmp_path)
    newer.write_text('{"format": 3}')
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
def test_importing_again_keeps_the_name(tmp_path, runs, on_disk):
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
