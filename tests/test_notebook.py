"""The shipped notebook runs, and what a notebook shows keeps users' text as text."""

import json
import os
import sys
from pathlib import Path

import nbformat
import pandas as pd
import pytest
from nbclient import NotebookClient

import socialrec_core as sr
from socialrec_core import display

ROOT = Path(__file__).parents[1]
MARKUP = "<img src=x>"


def test_the_tour_runs_and_shows_cards_and_charts(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)
    notebook = nbformat.read(ROOT / "docs" / "tour.ipynb", as_version=4)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    for cell in [cell for cell in notebook.cells if cell.cell_type == "code"][1:]:
        shown = [output["data"] for output in cell.outputs if "data" in output]
        if cell.source.startswith("sr.charts"):
            charts = [data["application/vnd.plotly.v1+json"] for data in shown]
            assert charts and all(
                chart["data"] and not chart["config"]["showSendToCloud"] for chart in charts
            )
        else:
            assert "text/html" in shown[-1]


@pytest.fixture(scope="module")
def marked():
    ratings = sr.load("classroom").interactions.assign(
        user=lambda t: t.user + MARKUP, item=lambda t: t.item + MARKUP
    )
    people = ratings.user.unique()
    trust = pd.DataFrame({"user": people[1:], "friend": people[:-1]})
    return sr.load(ratings=ratings.assign(**{MARKUP: "unused"}), trust=trust, name=MARKUP)


def test_cards_and_charts_escape_names(marked):
    for subject in (marked, sr.network(marked), sr.fit("mf", marked, factors=2, iterations=2)):
        html = subject._repr_html_()
        assert "&lt;img src=x&gt;" in html and MARKUP not in html
        assert MARKUP not in str([json.loads(chart.to_json()) for chart in sr.charts(subject).values()])


def test_a_dataset_with_places_has_a_map():
    assert len(sr.charts(sr.load("classroom"))["Places"].data[-1].x) == 12


@pytest.mark.parametrize(
    "call",
    [
        lambda data: sr.charts("films"),
        lambda data: sr.charts(data, factors=2),
        lambda data: sr.charts(sr.fit("popular", data)),
    ],
)
def test_charts_says_what_it_takes(marked, call):
    with pytest.raises(sr.ParameterError, match="charts"):
        call(marked)


def test_long_work_shows_progress_in_a_notebook_only(marked, monkeypatch, capsys):
    monkeypatch.setattr(display, "_QUIET_SECONDS", 0)
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    sr.fit("mf", marked, iterations=2)
    assert not capsys.readouterr().out
    monkeypatch.setitem(sys.modules, "ipykernel", sys)
    sr.fit("imf", marked, iterations=2)
    shown = capsys.readouterr().out
    assert "Training IMF" in shown and "Finding similar" not in shown
