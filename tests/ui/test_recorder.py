"""Scheduling is tested with a model that trains only as far as the test lets it."""

import gc
import threading
import time
import weakref
from dataclasses import dataclass, replace

import pytest

import socialrec_core as sr
from socialrec_core.compute.stopping import checkpoint
from socialrec_core.compute.threads import threads
from socialrec_core.evaluation.runs import Recipe, finish
from socialrec_core.models.method import Method, Step
from socialrec_core.models.params import Params, integer
from socialrec_core.ui.train import recorder as recorder_module
from socialrec_core.ui.train.recorder import Recorder
from socialrec_core.ui.train.recording import Order

PATIENCE = 60


@dataclass(frozen=True)
class GatedParams(Params):
    number: int = integer(0, "number", "Tells runs apart.", 0, 99)


class Gates:
    def __init__(self):
        self.data, self.open, self.inside, self.starts = sr.load("classroom"), set(), set(), []
        self.method = Method("gated", "Gated", "ratings", "", "", "", "ours", GatedParams, self.steps)

    def steps(self, data, params, rng):
        self.starts.append(params.number)
        self.inside.add(params.number)
        try:
            while params.number not in self.open:
                checkpoint()
                time.sleep(0.002)
        finally:
            self.inside.discard(params.number)
        yield Step(0, {}, sr.fit("bias", data), converged=True)

    def order(self, number):
        recipe = Recipe.of(self.data, self.method, values={"number": number}, protocols=["error"])
        return Order.of(self.data, recipe)


@pytest.fixture
def gates():
    made = Gates()
    yield made
    made.open.update(range(100))


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


def test_background_work_breaks_off_for_a_real_run_and_goes_on_after_it(gates):
    recorder, real, background = Recorder(), gates.order(1), gates.order(2)
    recorder.want("a", background=[background])
    until(lambda: gates.inside == {2})
    recorder.want("b", [real])
    until(lambda: gates.inside == {1})
    gates.open.add(2)
    assert not recorder.wait([background.key], 0.2)
    gates.open.add(1)
    recorder.want("a", background=[background])
    assert recorder.wait([real.key, background.key], PATIENCE)


def test_background_work_waits_for_other_pages(gates):
    busy = threading.Event()
    busy.set()
    recorder, order = Recorder(busy.is_set), gates.order(1)
    gates.open.add(1)
    recorder.want("a", background=[order])
    assert not recorder.wait([order.key], 0.2) and not gates.starts
    busy.clear()
    assert recorder.wait([order.key], PATIENCE)


@pytest.mark.parametrize("kind", ["real", "background"])
def test_work_stops_when_its_tab_wants_something_else(gates, kind):
    recorder = Recorder()
    for number in (1, 2):
        recorder.want("a", **{kind: [gates.order(number)]})
        until(lambda: gates.inside == {number})  # noqa: B023
    recorder.hold("a")
    until(lambda: not gates.inside)


def test_background_work_stops_when_its_page_has_gone(gates, monkeypatch):
    Recorder().want("a", background=[gates.order(1)])
    until(lambda: gates.inside)
    monkeypatch.setattr(recorder_module, "_BACKGROUND_SECONDS", 0)
    until(lambda: not gates.inside)


def test_a_real_run_stops_when_its_tab_turns_to_another_page(gates):
    watching = [True]
    Recorder().want("a", [gates.order(1)], is_watching=lambda: bool(watching))
    until(lambda: gates.inside)
    watching.clear()
    until(lambda: not gates.inside)


def test_tabs_share_one_run_and_one_tabs_stop_leaves_the_others(gates):
    recorder = Recorder()
    for viewer in "abc":
        recorder.want(viewer, [gates.order(1)])
    until(lambda: gates.inside)
    recorder.hold("a")
    gates.open.add(1)
    assert recorder.wait([gates.order(1).key], PATIENCE)
    recorder.want("d", [gates.order(1)])
    assert gates.starts == [1]


def test_real_runs_wait_for_a_free_core_in_the_order_that_they_came(gates, monkeypatch):
    monkeypatch.setattr(recorder_module, "_TURN_SECONDS", PATIENCE)
    with threads(1):
        recorder = Recorder()
    for number in range(5):
        recorder.want(number, [gates.order(number)])
    for number in range(5):
        until(lambda: gates.inside == {number})  # noqa: B023
        assert recorder.backlog >= 5 - number
        gates.open.add(number)
    assert gates.starts == [0, 1, 2, 3, 4]


def test_a_quick_run_does_not_wait_for_a_long_one_to_end(gates, monkeypatch):
    monkeypatch.setattr(recorder_module, "_TURN_SECONDS", 0.05)
    with threads(1):
        recorder = Recorder()
    recorder.want("long", [gates.order(0)])
    gates.open.add(1)
    recorder.want("quick", [gates.order(1)])
    assert recorder.wait([gates.order(1).key], PATIENCE)
    assert not recorder.is_done(gates.order(0).key)


def recorded(recorder, data, model="mf", **values):
    order = Order.of(data, Recipe.of(data, model, values=values, protocols=["error"]))
    recorder.want("a", [order])
    assert recorder.wait([order.key], PATIENCE)
    return order


def test_a_recording_has_the_numbers_of_a_plain_run_under_the_asking_tabs_names():
    recorder, data = Recorder(), sr.load("classroom")
    recorded(recorder, replace(data, name="another user's upload"), "imf", omega=0.3)
    order = recorded(recorder, data, "imf", omega=0.3)
    run = recorder.get(order.key).run_for(order)
    assert run.scores == finish(data, order.recipe).scores
    assert "another" not in repr(run)


def test_other_data_never_shares_a_run():
    data = sr.load("classroom")
    other = replace(data, matrix=data.matrix * 2)
    assert Order.of(data, Recipe.of(data, "mf")).key != Order.of(other, Recipe.of(other, "mf")).key


def test_finished_runs_are_bounded_in_memory_and_do_not_keep_their_data():
    recorder, data = Recorder(kept_bytes=200_000), replace(sr.load("classroom"))
    keys = [recorded(recorder, data, factors=k).key for k in range(1, 13)]
    assert recorder.is_done(keys[-1]) and not recorder.is_done(keys[0])
    recorder.want("a")
    dataset = weakref.ref(data)
    del data
    until(lambda: gc.collect() >= 0 and dataset() is None)
