import socket
import sys

import pytest

import socialrec_core as sr
from socialrec_core.evaluation import executors
from socialrec_core.evaluation.executors import complete, completed, connect
from socialrec_core.evaluation.runs import Recipe
from socialrec_core.evaluation.sweeps import Sweep

distributed = pytest.importorskip("distributed")


def numbers(results):
    return {job: (each.scores, [point.terms for point in each.curve]) for job, each in results.items()}


def test_a_cluster_gives_the_local_numbers_though_a_worker_is_killed(tmp_path):
    data = sr.load("films")
    sweep = Sweep.of(data, Recipe.of(data, "imf"), {"omega": [step / 10 for step in range(11)]}, repeats=2)
    expected, results, killed_at = completed(data, sweep.jobs), {}, None
    loopback = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, local_directory=tmp_path, **loopback
        ) as cluster,
        connect(cluster.scheduler_address) as executor,
    ):
        for finished in complete(data, sweep.jobs, results, executor):
            if finished >= 3 and killed_at is None:
                # The one that was first given the dataset, so the cluster has to cope without it.
                holders = next(at for key, at in executor.client.who_has().items() if "_same" in key)
                nanny = next(each for each in cluster.workers.values() if each.worker_address == holders[0])
                nanny.process.process._process.kill()
                killed_at = finished
        there = sr.compare(data, "ratings", ["bias", "sr2"], scheduler=cluster.scheduler_address)
    assert there.answer == sr.compare(data, "ratings", ["bias", "sr2"]).answer
    assert killed_at < len(sweep.jobs)
    assert numbers(results) == numbers(expected)


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    monkeypatch.setattr(executors, "_CONNECT_SECONDS", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        with (
            pytest.raises(sr.SocialrecError, match=f"No Dask scheduler answers at {address}"),
            connect(address),
        ):
            pass


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(sr.SocialrecError, match=r"\[cluster\]"), connect("unused"):
        pass
