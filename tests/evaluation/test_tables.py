"""Tables and charts for a paper."""

import os
import shutil
import subprocess
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import socialrec_core as sr
from socialrec_core.evaluation.latex import escape, to_latex
from socialrec_core.evaluation.runs import Recipe
from socialrec_core.models.method import methods
from socialrec_core.plots.report import save_svgs

NAME = r"</script><b>50% of R&D_\input{x} 电影 Ñandú ą #1 [x]"
DATA = replace(sr.load("films"), name=NAME, credit="<img src=x onerror=alert(1)>")


def needs(program):
    return pytest.mark.skipif(
        not shutil.which(program) and not os.environ.get("CI"), reason=f"needs {program}"
    )


@pytest.fixture(scope="module")
def standings():
    return sr.compare(
        DATA, "lists", ["popular", Recipe.of(DATA, "sr2", values={"factors": 3}), "bias", "bpr"], cold=8
    )


@pytest.fixture(scope="module")
def folder(standings, tmp_path_factory):
    standings.save(folder := tmp_path_factory.mktemp("tables"), charts=False)
    return folder


def test_each_table_has_its_own_files_with_the_model_the_answer_and_what_is_liked(standings, folder):
    names = {"comparison", "measures", "groups", "network-test", "network-test-groups"}
    assert (
        {file.stem for file in folder.glob("*.tex")} == {file.stem for file in folder.glob("*.csv")} == names
    )
    for name, table in standings.tables.items():
        rows, latex = (
            pd.read_csv(folder / f"{name}.csv"),
            (folder / f"{name}.tex").read_text(encoding="utf-8"),
        )
        assert set(rows.answer) == {table.answer}
        assert set(rows.liked) == {DATA.liked_sentence}
        assert all(escape(text) in latex for text in (table.answer, DATA.liked_sentence, rows.model[0]))
    assert pd.read_csv(folder / "network-test.csv").model.str.startswith("SR2").all()
    by_friends = pd.read_csv(folder / "network-test-groups.csv").query("group == 'With friends'")
    assert by_friends.users.tolist() == [by_friends.users.iloc[0]] * 3
    assert "Cold items (≤ 8)" in set(pd.read_csv(folder / "groups.csv").group)


def test_the_best_of_each_column_is_bold(standings):
    latex = standings.tables["measures"].latex
    assert rf"\textbf{{{standings['recall@10'].max():.4f}}}" in latex
    assert rf"\textbf{{{standings['popularity_bias@10'].min():.4f}}}" in latex
    assert rf"\textbf{{{standings['recall@10'].min():.4f}}}" not in latex


def test_error_bars_are_the_paired_differences(standings):
    bars = {trace.name: trace for trace in standings.charts["comparison"].data}
    row, bar = standings.loc["popular"], bars["Most popular"]
    assert "Mean + biases" not in bars
    assert "far behind" in standings.charts["comparison"].layout.annotations[0].text
    assert (bar.x[0], bar.error_x.array[0]) == (row.difference, row["difference margin"])
    timed = {trace.name: trace.error_y.array[0] for trace in standings.charts["time"].data}
    assert timed[bar.name] == row["difference margin"]
    assert sum(map(np.isnan, timed.values())) == 1


@needs("pdflatex")
@pytest.mark.parametrize("packages", ["booktabs", "booktabs,graphicx"])
def test_latex_compiles(folder, tmp_path, packages):
    signs = [spec.label for each in methods().values() for spec in each.params.specs().values()]
    signs += [each.title for each in methods().values()] + [chr(code) for code in range(1, 1200)]
    tables = [file.read_text(encoding="utf-8") for file in folder.glob("*.tex")]
    tables.append(to_latex(pd.DataFrame({"[δ]": ["[a]", "*b"]}), " ".join(signs)[:50]))
    body = "\\clearpage\n".join([*tables, escape(" ".join(signs))])
    document = rf"\documentclass{{article}}\usepackage{{{packages}}}\begin{{document}}{body}\end{{document}}"
    (tmp_path / "paper.tex").write_text(document, encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-no-shell-escape", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace", check=False)
    assert done.returncode == 0, done.stdout[-1500:]


def test_users_text_stays_text_and_the_report_offers_no_upload(folder):
    assert r"50\% of R\&D\_\textbackslash{}input\{x\}" in (folder / "comparison.tex").read_text(
        encoding="utf-8"
    )
    assert escape("δ λ₁ é") == r"$\delta$ $\lambda$$_1$ \'{e}"
    body = (folder / "report.html").read_text(encoding="utf-8").partition("<body><h1>")[2]
    assert "&lt;/script&gt;&lt;b&gt;50% of R&amp;D" in body
    assert "<img" not in body
    assert "<b>50%" not in body
    assert body.count('"showSendToCloud": false') == body.count("Plotly.newPlot") == 6


@needs("chromium")
def test_charts_save_as_svg(standings, tmp_path):
    save_svgs({"comparison": standings.charts["comparison"]}, tmp_path)
    assert "Most popular" in "".join(ElementTree.parse(tmp_path / "comparison.svg").getroot().itertext())


def test_a_chart_offers_no_upload_in_a_notebook_or_a_file_of_the_users(standings, tmp_path, monkeypatch):
    chart, shown = standings.charts["comparison"], []
    monkeypatch.setattr("plotly.io.show", lambda figure, **options: shown.append(options["config"]))
    chart.show()
    assert shown[0]["showSendToCloud"] is False
    chart.write_html(tmp_path / "chart.html", include_plotlyjs=False)
    assert '"showSendToCloud": false' in (tmp_path / "chart.html").read_text(encoding="utf-8")
