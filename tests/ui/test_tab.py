"""A tab's address, its shelf and its tasks, without a browser."""

import random
import threading
from dataclasses import replace

import pytest

import socialrec_core as sr
from socialrec_core.compute.cache import size_in_bytes
from socialrec_core.compute.stopping import checkpoint
from socialrec_core.models.method import methods
from socialrec_core.models.params import PRESETS
from socialrec_core.ui.tab import address, shelf
from socialrec_core.ui.tab.datasets import Source
from socialrec_core.ui.tab.state import Tab
from socialrec_core.ui.tasks.task import Task, any_running


@pytest.fixture
def complaints(monkeypatch):
    found = []
    monkeypatch.setattr(address, "ignored", lambda problem: found.append(str(problem)))
    return found


def decoded(query):
    tab = Tab()
    address.decode(tab, query)
    return tab


@pytest.mark.parametrize("seed", range(10))
def test_any_tab_comes_back_from_its_address(seed, complaints):
    rng, tab = random.Random(seed), Tab(train_share=0.55, seed=seed)
    tab.use(rng.choice([Source("classroom", {"min_per_user": 9}, 4.0), Source("world", dials={"users": 40})]))
    for name in rng.sample(list(methods()), 8):
        values = {key: rng.choice(spec.stops()) for key, spec in methods()[name].params.specs().items()}
        tab.set_sliders(name, rng.choice(PRESETS), values)
    query = address.encode(tab)
    again = decoded(query)
    assert (again.source, again.model, again.holdout) == (tab.source, tab.model, tab.holdout)
    assert all(again.sliders_of(name) == tab.sliders_of(name) for name in methods())
    assert not complaints and not again.location.unread and "embed" not in query


def test_a_link_loses_only_the_parts_that_make_no_sense(complaints):
    query = {"dataset": "classroom", "min_per_user": "999", "liked": "4", "split": "time", "seed": "-1"}
    tab = decoded(query | {"model": "mf", "factors": "3", "imf.omega": "7"})
    assert address.encode(tab) == {"dataset": "classroom", "liked": "4", "model": "mf", "factors": "3"}
    assert len(complaints) == 4


def test_a_full_shelf_refuses_a_dataset_and_drops_none(monkeypatch):
    data, own = sr.load("classroom"), shelf.Shelf()
    assert own.add(data, ["classroom"]) == own.add(data, ["classroom", *own.datasets]) == "classroom (2)"
    monkeypatch.setattr(shelf, "MOST_BYTES", 2 * size_in_bytes(data))
    with pytest.raises(sr.DataError, match="remove it"):
        own.add(replace(sr.load("city"), name="classroom"), ["classroom", *own.datasets])
    assert list(own.datasets) == ["classroom (2)"]


def test_idle_shelves_are_kept_within_their_time_and_memory(monkeypatch):
    monkeypatch.setattr(shelf, "_shelves", {})
    shelves = {hours: shelf.Shelf({"mine": sr.load("city")}) for hours in (0, 1, 2, 3, 13)}
    for hours, each in shelves.items():
        shelf.touch(str(hours), each)
        each.last_used -= 3600 * hours
    assert shelf.claim("3") is shelves[3] and not shelf.claim("13").datasets
    monkeypatch.setattr(shelf, "MOST_BYTES", 2.5 * shelves[1].weight)
    assert [hours for hours in shelves if shelf.claim(str(hours)) is shelves[hours]] == [0, 1, 2]


@pytest.mark.parametrize("end", [Task.stop, Task.leave])
def test_a_task_that_is_stopped_or_left_frees_its_thread_and_can_go_on(end):
    started, release, threads = threading.Event(), threading.Event(), []

    def work(report):
        threads.append(threading.current_thread())
        started.set()
        while not release.wait(0.001):
            checkpoint()
        return "done"

    task = Task(work)
    assert not task.attend(0) and started.wait(30) and any_running()
    end(task)
    threads[0].join(30)
    assert not threads[0].is_alive() and not task.finished
    release.set()
    task.resume()
    assert task.attend(30) and task.result == "done"
