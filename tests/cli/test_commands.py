import json
import shutil
import socket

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
        ("evaluate nowhere --model imf", "nowhere is not a file"),
        ("nowhere --no-browser --port 0", "nowhere is not a file"),
        ("--port 70000", "Cannot listen"),
    ],
)
def test_a_mistake_is_named_without_a_traceback(capsys, line, message):
    assert main(line.split()) == 2
    assert message in capsys.readouterr().err


def test_a_port_in_use_is_named(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["--port", str(taken.getsockname()[1])]) == 2
    assert "another --port" in capsys.readouterr().err


def test_loose_tables_make_one_dataset_and_namesakes_stay_apart(tmp_path):
    copy = shutil.copytree(SAMPLE_FOLDER / "classroom", tmp_path / "classroom")
    datasets = load_all([str(copy / "ratings.csv"), "city", str(copy / "trust.csv"), str(copy)])
    assert list(datasets) == ["classroom", "city", "classroom (3)"]
    assert datasets["classroom"].has("links") and not datasets["classroom"].has("tags")
