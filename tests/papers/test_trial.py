from dataclasses import replace

import numpy as np
import pytest

import socialrec_core as sr
from socialrec_core.data.splits import split
from socialrec_core.evaluation.executors import completed
from socialrec_core.evaluation.metrics import ByUser
from socialrec_core.evaluation.runs import Run
from socialrec_core.papers import PAPERS
from socialrec_core.papers.charts import panel_chart
from socialrec_core.papers.evidence import Evidence
from socialrec_core.papers.experiment import Setup
from socialrec_core.papers.report import Finding, Outcome, Reading, Report, Verdict, recorded
from socialrec_core.papers.summary import own_reports, three_sentences
from socialrec_core.papers.trial import Trial
from socialrec_core.papers.tuning import BUDGET
from socialrec_core.papers.verdicts import beats, peaks

CLASSROOM = sr.load("classroom")
FILMS = sr.load("films")


def setup(model, reading, data=CLASSROOM, results=None):
    paper = PAPERS[model]
    return Setup(data, paper.rules, paper.source(data.name).values, reading, results or {})


def invented_run(job, errors):
    """A run in which every metric is the mean of these users' `errors`."""
    score = ByUser(np.arange(len(errors)), errors, np.ones(len(errors)))
    names = ["rmse", "ndcg@1", "precision@10", "friend_precision@10"]
    ending = "diverged" if np.isnan(score.value) else "converged"
    return Run(
        job.recipe, "", "", (), dict.fromkeys(names, score.value), ending, by_user=dict.fromkeys(names, score)
    )


def invented(plan, means):
    """Each row has its mean, plus a level for each user, plus noise."""
    rng, results = np.random.default_rng(0), {}
    for (job,), mean in zip(plan.rows.values(), means, strict=True):
        noise = rng.normal(0, 0.05, 100)
        results[job] = invented_run(job, mean + np.linspace(-0.3, 0.3, 100) + noise - noise.mean())
    return Evidence(plan, results)


def all_jobs(trial):
    """Every job of a trial, found without training: each gets a score that depends on its place in line."""
    results = {}
    while jobs := trial.pending(results):
        results |= {
            job: invented_run(job, np.full(2, np.sin(len(results) + at))) for at, job in enumerate(jobs)
        }
    return results


@pytest.mark.parametrize(
    ("means", "verdict"),
    [
        ((0.7, 0.8, 0.8), Verdict.HOLDS),
        ((0.7, 0.8, 0.701), Verdict.NOISE),
        ((0.7, 0.8, 0.6), Verdict.FAILS),
        ((0.7, 0.8, np.nan), Verdict.UNDECIDED),
    ],
)
def test_a_claim_to_beat_others_is_as_good_as_its_weakest_part(means, verdict):
    plan = setup("imf", Reading.REPAIRED).table(["imf", "sr2", "mf"])
    finding = beats(["imf"], ["sr2", "mf"], "rmse")(invented(plan, means))
    assert finding.verdict is verdict
    assert "IMF 0.7000" in finding.evidence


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
    maker = setup("imf", Reading.REPAIRED)
    found = invented(maker.curve(maker.recipe("imf"), "omega", [0, 0.3, 0.6, 1], 0.6), means)
    assert peaks("rmse")(found).verdict is at_claimed_value
    assert peaks("rmse", anywhere=True)(found).verdict is anywhere_inside


@pytest.mark.parametrize(
    ("model", "name", "published", "repaired"),
    [
        ("stlistrank-mf", "ridge", 0.3, 1),
        ("stlistrank-mf", "social", 0.15, 0.5),
        ("mrnmf", "alpha", 0.5, 10),
        ("mrnmf", "beta", 0.1, 2),
    ],
)
def test_a_claimed_best_is_judged_in_each_readings_own_units_on_a_true_axis(model, name, published, repaired):
    experiment = next(each for each in PAPERS[model].experiments if each.name == name)
    own, scaled = (experiment.plan(setup(model, each)) for each in (Reading.PUBLISHED, Reading.REPAIRED))
    assert (own.claimed, scaled.claimed) == (published, repaired)
    assert scaled.points == pytest.approx(np.array(own.points) * repaired / published, rel=0.005)
    found = invented(scaled, [0.5 + 0.2 * (x == repaired) for x in scaled.points])
    assert experiment.claims[-1].judge(found).verdict is Verdict.HOLDS
    chart = panel_chart(experiment.drawing(found)[0])
    assert (chart.layout.xaxis.type, list(chart.data[0].x)) == ("linear", scaled.points)


@pytest.mark.parametrize("paper", PAPERS.values(), ids=PAPERS)
def test_tuning_is_equal_unrepaired_and_blind_to_the_cells_that_are_reported(paper):
    trial = Trial.of(paper, FILMS)
    results = all_jobs(trial)
    assert trial.data.lowest_liked == -np.inf
    for experiment in paper.experiments:
        maker = setup(paper.model, Reading.TUNED, trial.data, results)
        plan, shares = experiment.plan(maker), {}
        for tuning in maker.tunings:
            tries = tuning.tries(results)
            assert len(set(tries)) == BUDGET and set(tries) <= set(results)
            (holdout,) = {job.recipe.holdout for job in tries}
            shares[holdout.train_share] = split(trial.data, holdout)
            best = max if paper.rules.aims != ("rmse",) else min
            winner = best(tries, key=lambda job: results[job].scores["rmse"])
            assert tuning.start.having(tuning.chosen(results)) == winner.recipe
        for holdout in {job.recipe.holdout for job in plan.jobs}:
            tuned_on, reported = shares[holdout.train_share], split(trial.data, holdout)
            assert holdout.part == "test"
            assert not ((tuned_on.train.matrix + tuned_on.held) * reported.held).nnz
            assert not ((tuned_on.train.friends + tuned_on.held_friends) * reported.held_friends).nnz
        for params in (job.recipe.params for job in plan.jobs):
            repairs = {spec.name for spec in params.repairs() if params.is_repaired(spec.name)}
            assert repairs <= ({"solver"} if paper.model == "imf" else set())


@pytest.mark.parametrize(
    ("model", "only"),
    [("imf", ["omega", "convergence"]), ("stlistrank-mf", ["table"]), ("mrnmf", ["friends"])],
)
def test_claims_get_a_verdict_under_every_reading_but_none_on_tags_without_tags(model, only):
    untagged = replace(CLASSROOM, tags=CLASSROOM.tags[:, :0], tag_names=())
    paper = PAPERS[model]
    quick = replace(paper, rules=replace(paper.rules, shared=lambda model: {"iterations": 10}))
    trial, results = Trial.of(quick, untagged, only=only), {}
    assert not any(trial.report(results).outcomes.values())
    while jobs := trial.pending(results):
        results |= completed(trial.data, jobs)
    report = trial.report(results)
    for claim in (claim for experiment in trial.experiments for claim in experiment.claims):
        for reading in Reading:
            assert (report.finding(claim.label, reading).verdict is Verdict.UNDECIDED) == (
                claim.needs == "tags"
            )
    assert paper.title in report.tuned


def test_mrnmf_gets_each_datasets_own_filters_and_sizes():
    city = sr.load("city")
    trial = Trial.of(PAPERS["mrnmf"], replace(city, name="foursquare-nyc"))
    kept = (city.matrix.sum(axis=1) > 5).sum(), ((city.matrix > 0).sum(axis=0) > 2).sum()
    assert trial.data.matrix.shape == kept != city.matrix.shape
    params = setup("mrnmf", Reading.PUBLISHED, replace(city, name="gowalla")).recipe("mrnmf").params
    assert (params.communities, params.clusters) == (30, 30)
    with pytest.raises(sr.DataError, match="filters leave nothing"):
        Trial.of(PAPERS["mrnmf"], replace(CLASSROOM, name="gowalla"))


def test_the_three_sentences_follow_the_verdicts():
    paper = PAPERS["stlistrank-mf"]

    def report(dataset, *verdicts):
        findings = {
            claim.label: Finding(each, "") for claim, each in zip(paper.claims, verdicts, strict=False)
        }
        return Report(paper.model, dataset, "", {"table": {Reading.TUNED: Outcome(findings, [], 0, 0)}}, {})

    yes, no, noise, none = Verdict
    reports = [
        report("epinions", no, yes, none, yes, no, noise, no),
        report("yelp", no, yes, yes, no, noise, noise, yes),
    ]
    holds, fails, unknown = three_sentences(paper, reports).values()
    assert holds.endswith("10 claims 2 hold: that trust helps ListRank-MF and that tags help STListRank-MF.")
    assert "2 fail: that STListRank-MF beats all six rivals and that list-wise" in fails
    assert "loses to ordering by item bias on Epinions and beats it on Yelp" in fails
    assert "6 are within noise or differ" in unknown


@pytest.mark.parametrize("paper", PAPERS.values(), ids=PAPERS)
def test_the_record_judges_todays_claims_on_the_papers_own_data(paper):
    reports = own_reports(paper, recorded())
    assert [report.dataset for report in reports] == [source.name for source in paper.sources]
    for reading in Reading:
        assert all(reports[0].finding(claim.label, reading) for claim in paper.claims)
    assert len(three_sentences(paper, reports)) == 3
