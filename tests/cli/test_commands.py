import json
import shutil
import socket
import subprocess
import sys

import pandas as pd
import pytest

import socialrec_core as sr
from socialrec_core.cli import main
from socialrec_core.cli.dashboard import load_all
from socialrec_core.data.samples import SAMPLE_FOLDER
from socialrec_core.data.splits import Holdout
from socialrec_core.evaluation.runs import Recipe, finish


def report(capsys, line):
    assert main(["evaluate", *line.split(), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_evaluate_gives_the_numbers_of_the_python_interface(capsys):
    result = report(capsys, "films --model mf --folds 2 --seed 3 --set factors=4 --set iterations=3")
    expected = sr.evaluate("mf", sr.load("films"), folds=2, seed=3, factors=4, iterations=3)
    assert pd.DataFrame(result["folds"]).to_dict("list") == expected.to_dict("list")
    assert result["mean"]["rmse"] == expected["rmse"].mean()


def test_evaluate_scores_one_split(capsys):
    result = report(
        capsys, "city --model popular --train-share 0.6 --fold 1 --part validation --protocols top-n"
    )
    data = sr.load("city")
    recipe = Recipe.of(data, "popular", holdout=Holdout(0.6, 1, part="validation"), protocols=["top-n"])
    assert result["folds"] == [finish(data, recipe).scores]


def test_tables_name_the_protocol_and_synthetic_data(capsys):
    assert main(["evaluate", "classroom", "--model", "bias"]) == 0
    printed = capsys.readouterr().out
    assert all(
        words in printed for words in ("(synthetic)", "Rating error (lower is better)", "fold 4", "mean")
    )


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("evaluate films --model imff", "Did you mean imf?"),
        ("evaluate films --model imf --set omgea=1", "Did you mean omega?"),
        ("evaluate films --model imf --set omega=7", "omega must be a number from 0 to 1"),
        ("evaluate films --model imf --set omega", "NAME=VALUE"),
        ("evaluate films --model imf --set seed=1", "no parameter 'seed'"),
        ("evaluate films --model imf --folds 0", "1 or more"),
        ("evaluate films --model imf --fold 2", "--train-share"),
        ("evaluate city --model popular --protocols error", "cannot be scored"),
        ("evaluate films --model imf --train-share 0.8 --fold -1", "0 or more"),
        ("evalute films --model imf", "Did you mean evaluate?"),
        ("evaluate nowhere --model imf", "nowhere is not a file"),
        ("nowhere --no-browser --port 0", "nowhere is not a file"),
        ("--port 70000", "Cannot listen"),
    ],
)
def test_a_mistake_is_named_without_a_traceback(capsys, line, message):
    assert main(line.split()) == 2
    assert message in capsys.readouterr().err


def test_a_file_that_was_not_used_is_named(tmp_path, capsys):
    shutil.copy(SAMPLE_FOLDER / "classroom" / "ratings.csv", tmp_path)
    (tmp_path / "weather.csv").write_text("day,sky\nMonday,grey\n")
    assert main(["evaluate", str(tmp_path), "--model", "bias", "--json"]) == 0
    printed = capsys.readouterr()
    assert "weather.csv: not used" in printed.err
    assert json.loads(printed.out, parse_constant=pytest.fail)["mean"]["rmse"] > 0
    # Leaving out links would change the numbers, so that is a question.
    (tmp_path / "trust.json").write_text("[]")
    assert main(["evaluate", str(tmp_path), "--model", "bias"]) == 2
    assert 'ignore = ["trust.json"]' in capsys.readouterr().err


def test_a_closed_pipe_gives_no_traceback():
    command = [sys.executable, "-m", "socialrec_core.cli", "evaluate", "classroom", "--model", "bias"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_a_sweep_on_a_cluster_prints_the_local_table(tmp_path, capsys):
    distributed = pytest.importorskip("distributed")
    words = ["sweep", "classroom", "--model", "mf", "--vary", "factors=2,3", "--folds", "2"]
    assert main(words) == 0
    local = capsys.readouterr().out
    with distributed.LocalCluster(
        n_workers=1,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        local_directory=tmp_path,
    ) as cluster:
        assert main([*words, "--scheduler", cluster.scheduler_address]) == 0
        assert cluster.scheduler.n_tasks >= 4
    assert capsys.readouterr().out == local


def test_a_port_in_use_is_named(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["--port", str(taken.getsockname()[1])]) == 2
    assert "another --port" in capsys.readouterr().err


def test_loose_tables_make_one_dataset_and_namesakes_stay_apart(tmp_path):
    copy = shutil.copytree(SAMPLE_FOLDER / "classroom", tmp_path / "classroom")
    datasets = load_all([str(copy / "ratings.csv"), "city", str(copy / "trust.csv"), str(copy)])
    assert list(datasets) == ["classroom", "city", "classroom (3)"]
    assert datasets["classroom"].has("links") and not datasets["classroom"].has("tags")
