from pathlib import Path

import pytest

import socialrec_core as sr
from socialrec_core.cli import main
from socialrec_core.data.samples import SAMPLE_FOLDER
from socialrec_core.evaluation import executors
from socialrec_core.evaluation.jobs import Job
from socialrec_core.evaluation.runs import Recipe, Watch
from socialrec_core.papers import PAPERS, results_page
from socialrec_core.papers.checkpoint import Resuming
from socialrec_core.papers.report import read_reports, recorded
from socialrec_core.papers.summary import own_reports

CLASSROOM = sr.load("classroom")
DOCUMENT = "# Results\n\n<!-- results: error -->\nstale\n<!-- end: error -->\n\nProse | kept.\n"


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("SOCIALREC_HOME", str(tmp_path / "home"))


@pytest.fixture
def performed(monkeypatch):
    """The jobs that are really trained."""
    jobs, perform = [], executors.perform
    monkeypatch.setattr(executors, "perform", lambda data, job: jobs.append(job) or perform(data, job))
    return jobs


def test_reproduce_fills_the_document_piece_by_piece(tmp_path):
    document = tmp_path / "results.md"
    document.write_text(DOCUMENT)

    def reproduce(dataset, *models):
        words = ["--write", str(document), "--dataset", dataset, "--model", *models]
        assert main(["reproduce", str(SAMPLE_FOLDER), *words]) == 0
        return document.read_text(encoding="utf-8")

    reproduce("classroom", "mf", "bias")
    text = reproduce("films", "bias")
    means = sr.evaluate("mf", CLASSROOM, preset="paper").mean()
    assert "| model | preset | classroom (synthetic) | films (synthetic) |" in text
    assert f"| `mf` | paper | {means.rmse:.4f} / {means.mae:.4f} | – |" in text
    assert text.count("`bias`") == 1
    assert "stale" not in text
    assert text.endswith("<!-- end: error -->\n\nProse | kept.\n")
    assert reproduce("films", "bias") == text


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--table", "order"], "<!-- results: order -->"),
        (["--record", "nowhere/trial.json"], "no folder nowhere"),
    ],
)
def test_what_cannot_be_written_is_named_before_any_work(words, message, tmp_path, capsys, performed):
    document = tmp_path / "results.md"
    document.write_text(DOCUMENT)
    assert main(["reproduce", "classroom", "--write", str(document), *words]) == 2
    assert message in capsys.readouterr().err
    assert document.read_text() == DOCUMENT and not performed


def test_a_trial_is_written_recorded_and_not_run_twice(tmp_path, capsys, performed):
    document, record = tmp_path / "papers.md", tmp_path / "trial.json"
    document.write_text(DOCUMENT.replace("error", "stlistrank-mf").replace("stale", "### Elsewhere\n\nKept."))
    command = ["reproduce", "classroom", "--write", str(document), "--record", str(record)]
    assert main(command) == 0
    printed, text, count = capsys.readouterr().out, document.read_text(encoding="utf-8"), len(performed)
    assert "planted" in printed and "Tuned" in printed
    assert "### Elsewhere\n\nKept.\n\n### STListRank-MF on classroom (synthetic)" in text
    assert [report.dataset for report in read_reports(record)] == ["classroom"]
    assert main(command) == 0
    assert (capsys.readouterr().out, document.read_text(encoding="utf-8"), len(performed)) == (
        printed,
        text,
        count,
    )


def test_a_damaged_run_and_one_of_other_data_are_done_again(performed):
    jobs = [Job(Recipe.of(CLASSROOM, "mf", values={"factors": k}), Watch(by_user=True)) for k in (1, 2)]
    executor = Resuming(executors.Local())
    first = executors.completed(CLASSROOM, jobs, executor)
    next(executor.folder.iterdir()).write_bytes(b"PK")
    again = executors.completed(CLASSROOM, jobs, executor)
    assert len(performed) == 3
    for job in jobs:
        assert again[job].scores == first[job].scores
        assert again[job].by_user["rmse"].value == first[job].by_user["rmse"].value
    executors.completed(CLASSROOM.with_liked("any"), jobs, executor)
    assert len(performed) == 5


def test_reproduce_says_what_a_dataset_lacks(capsys):
    assert main(["reproduce", "city", "--table", "imf"]) == 0
    assert "need ratings" in capsys.readouterr().out


@pytest.mark.parametrize("paper", PAPERS.values(), ids=PAPERS)
def test_the_docs_say_what_the_record_says(paper):
    text = (Path(__file__).parents[2] / "docs" / "papers.md").read_text(encoding="utf-8")
    reports = {paper.source(report.dataset).title: report for report in own_reports(paper, recorded())}
    assert reports and results_page.with_trials(text, paper, reports) == text
