from dataclasses import replace

import numpy as np
import pytest

import socialrec_core as sr
from socialrec_core.cli import main
from socialrec_core.data.samples import SAMPLE_FOLDER
from socialrec_core.evaluation.executors import completed
from socialrec_core.evaluation.runs import Point, Run
from socialrec_core.models.method import method
from socialrec_core.models.params import PRESETS
from socialrec_core.papers import LESSONS, PAPERS, results_page
from socialrec_core.papers.experiment import Claim, Setup
from socialrec_core.papers.verdicts import Verdict, beats, peaks

CLASSROOM = sr.load("classroom")
SETUP = Setup(CLASSROOM, "recommended")


def invented(rows, means, noise=0.002):
    """Results in which each row's RMSE is its mean, plus a level for each fold, plus noise."""
    rng, results = np.random.default_rng(0), {}
    for jobs, mean in zip(rows, means, strict=True):
        wobble = rng.normal(0, noise, len(jobs))
        for job, score in zip(jobs, mean + 0.1 * np.arange(len(jobs)) + wobble - wobble.mean(), strict=True):
            run = Run(job.recipe, "", "", (Point(0, 0, {}),), {"rmse": score}, "converged")
            results[job] = replace(run, ending="diverged", notice="It diverged.") if np.isnan(mean) else run
    return results


@pytest.mark.parametrize(
    ("means", "verdict"),
    [
        ((0.7, 0.8, 0.8, 1), Verdict.HOLDS),
        ((0.7, 0.8, 0.701, 1), Verdict.NOISE),
        ((0.7, 0.8, 0.6, 1), Verdict.FAILS),
        ((0.7, 0.8, np.nan, 1), Verdict.UNDECIDED),
    ],
)
def test_a_claim_to_beat_others_is_as_good_as_its_weakest_part(means, verdict):
    plan, claim = (
        SETUP.comparison(["imf", "sr2", "mf"], ["error"]),
        Claim("", beats(["imf"], ["sr2", "mf"], "rmse")),
    )
    finding = claim.finding(plan, invented(plan.rows.values(), means))
    assert finding.verdict is verdict
    assert ("diverged" if verdict is Verdict.UNDECIDED else "IMF 0.9000") in finding.evidence
    assert claim.finding(plan, {}) is None


@pytest.mark.parametrize(
    ("means", "at_claimed_value", "anywhere_inside"),
    [
        ((0.9, 0.8, 0.7, 0.9), Verdict.HOLDS, Verdict.HOLDS),
        ((0.9, 0.7, 0.8, 0.9), Verdict.FAILS, Verdict.HOLDS),
        ((0.9, 0.8, 0.7, 0.6), Verdict.FAILS, Verdict.FAILS),
        ((0.8, 0.8, 0.799, 0.8), Verdict.NOISE, Verdict.NOISE),
    ],
)
def test_a_peak_must_beat_both_ends_and_lose_to_nothing(means, at_claimed_value, anywhere_inside):
    plan = SETUP.sweep("imf", "omega", [0, 0.3, 0.6, 1], "rmse")
    results = invented(plan.points.values(), means)
    assert peaks(0.6)(plan, results).verdict is at_claimed_value
    assert peaks()(plan, results).verdict is anywhere_inside


@pytest.mark.parametrize("paper", PAPERS.values(), ids=PAPERS)
def test_every_claim_gets_a_verdict_for_both_presets(paper):
    plans = {each: each.plans(CLASSROOM, folds=2) for each in paper.experiments}
    results = completed(
        CLASSROOM, [job for each in plans.values() for plan in each.values() for job in plan.jobs]
    )
    assert [outcome.problem for outcome in results.values() if outcome.problem] == []
    for experiment, presets in plans.items():
        assert set(presets) == set(PRESETS)
        for claim in experiment.claims:
            for plan in presets.values():
                assert claim.finding(plan, results).verdict is not Verdict.UNDECIDED


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("lesson", LESSONS.values(), ids=LESSONS)
def test_every_slide_draws_at_both_ends_of_its_dial(lesson, preset):
    dial = method(lesson.model).params.specs()[lesson.dial]
    low, high = (
        [each.to_json() for slide in lesson.slides(preset, end) for each in slide.pictures()]
        for end in (dial.low, dial.high)
    )
    assert low[0] == high[0]
    assert low[-1] != high[-1]


def test_the_imf_lessons_numbers_follow_by_hand():
    slides = {slide.title: slide.pictures() for slide in LESSONS["imf"].slides("paper", 0.6)}
    ratings, similar, filled = (
        slides[title][0].data[0] for title in ("Ratings", "Similarities", "Filled rows")
    )
    ant, friends = np.array(ratings.z)[0], np.array(ratings.z)[1:4]
    shared = ~np.isnan(ant + friends[0])
    pearson = np.corrcoef(ant[shared], friends[0][shared])[0, 1]
    assert similar.z[0][1] == pytest.approx(pearson * shared.sum() / (shared.sum() + 10))
    weights = np.array(similar.z)[0, 1:4, None] * ~np.isnan(friends)
    by_eq_2 = np.nansum(weights * friends, axis=0) / weights.sum(axis=0)
    assert filled.y[0] == "Ant"
    np.testing.assert_allclose(filled.z[0], np.where(np.isnan(ant), by_eq_2, ant))


DOCUMENT = "# Results\n\n<!-- results: error -->\nstale\n<!-- end: error -->\n\nProse | kept.\n"


def test_reproduce_fills_the_document_piece_by_piece(tmp_path):
    document = tmp_path / "results.md"
    document.write_text(DOCUMENT)

    def reproduce(dataset, *models):
        words = ["--write", str(document), "--table", "error", "--dataset", dataset, "--model", *models]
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


def test_a_missing_marker_is_named_before_any_work(tmp_path, capsys):
    document = tmp_path / "results.md"
    document.write_text(DOCUMENT)
    assert main(["reproduce", "classroom", "--write", str(document)]) == 2
    assert "<!-- results: order -->" in capsys.readouterr().err
    assert document.read_text() == DOCUMENT


@pytest.mark.parametrize("table", PAPERS)
def test_verdict_rows_survive_a_later_piece(table):
    labels = [claim.label for experiment in PAPERS[table].experiments for claim in experiment.claims]
    text = DOCUMENT.replace("error", table)
    for dataset in ("a", "b"):
        text = results_page.updated(text, table, dataset, {(label, "paper"): dataset for label in labels})
    assert text.count("| paper | a | b |") == len(set(labels)) == len(labels)


def test_reproduce_says_what_is_planted_and_what_a_dataset_lacks(capsys):
    assert main(["reproduce", "city", "--table", "imf"]) == 0
    printed = capsys.readouterr().out
    assert "planted" in printed
    assert "need ratings" in printed
