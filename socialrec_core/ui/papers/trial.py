"""The Papers page's second part: the recorded trial on the paper's own data, or a fresh one on any."""

from collections.abc import Sequence
from contextlib import closing
from typing import Any

import pandas as pd
import streamlit as st

from socialrec_core.data.dataset import Dataset
from socialrec_core.evaluation.executors import complete
from socialrec_core.models.method import method
from socialrec_core.papers.charts import panel_chart
from socialrec_core.papers.experiment import PLANTED, Claim, Experiment, Paper
from socialrec_core.papers.report import Reading, Report, Verdict, recorded
from socialrec_core.papers.summary import limits_note, own_reports, three_sentences
from socialrec_core.papers.trial import Trial
from socialrec_core.papers.tuning import BUDGET
from socialrec_core.ui.tab.state import current_tab
from socialrec_core.ui.tasks.jobs import Finished, on_request, results_of
from socialrec_core.ui.tasks.task import Report as Progress
from socialrec_core.ui.widgets import controls
from socialrec_core.ui.widgets.display import chart, hint, show_table
from socialrec_core.ui.widgets.text import plain

_BADGES = {
    Verdict.HOLDS: ":green-badge[:material/check: holds]",
    Verdict.FAILS: ":red-badge[:material/close: does not hold]",
    Verdict.NOISE: ":gray-badge[≈ within noise]",
    Verdict.UNDECIDED: ":orange-badge[no verdict]",
}
_HOW_JUDGED = (
    "**As published** uses the paper's values, and ours where it gives none. **Tuned** is the same form, with"
    f" the best of {BUDGET} settings for every method, chosen on validation data. **Repaired** is the"
    " recommended preset.\n\nA claim **holds** if a paired test on the test part supports all of it at the"
    " 5% level. It **does not hold** if the test supports the opposite of any part. Otherwise it is"
    " **within noise**. As in the papers, any rating or visit counts as liked."
)
_ALL = "all"
_CURRENT = "current"


def show_summary(paper: Paper) -> None:
    if sentences := three_sentences(paper, recorded()):
        with st.container(border=True, key="summary", gap="xsmall"):
            for topic, text in sentences.items():
                st.markdown(f"**{topic}.** {plain(text)}")


def _claim_row(claim: Claim, report: Report, evidence: bool) -> dict[str, str]:
    row = {"Claim": f"*{plain(claim.label)}*" if claim.ours else plain(claim.label)}
    for reading in Reading:
        if finding := report.finding(claim.label, reading):
            row[reading] = _BADGES[finding.verdict] + f" :small[{plain(finding.evidence)}]" * evidence
        else:
            row[reading] = ":gray[not run yet]"
    return row


def _show_experiment(experiment: Experiment, report: Report, live: str) -> None:
    st.markdown(experiment.description)
    rows = [_claim_row(claim, report, evidence=True) for claim in experiment.claims]
    st.table(pd.DataFrame(rows), hide_index=True, border="horizontal")
    if outcomes := report.outcomes[experiment.name]:
        for column, reading in zip(st.columns(len(Reading), gap="medium"), Reading, strict=True):
            column.markdown(f"**{reading}**")
            for place, panel in enumerate(outcomes[reading].panels if reading in outcomes else ()):
                chart(panel_chart(panel), column, key=f"{reading}:{place}:{live}")
        st.caption(
            "An error bar is the 95% interval of the difference from the first method, or from the claimed"
            " best."
        )


def _show_report(shown: Sequence[Experiment], report: Report, whole: bool, live: str = "") -> None:
    shown = [experiment for experiment in shown if experiment.name in report.outcomes]
    if not shown:
        hint("The paper does not do this experiment on this dataset. Choose its other one.")
        return
    if whole:
        rows = [
            {"Experiment": "" if place else f"**{experiment.title}**"}
            | _claim_row(claim, report, evidence=False)
            for experiment in shown
            for place, claim in enumerate(experiment.claims)
        ]
        st.table(pd.DataFrame(rows), hide_index=True, border="horizontal")
    else:
        _show_experiment(shown[0], report, live)
    st.caption(plain(f"{report.description}."))
    if report.tuned:
        with st.expander("What tuning chose"):
            show_table(pd.DataFrame(report.tuned.items(), columns=["Method", "Values"]))
            st.caption(limits_note(report))


def _offer_run(trial: Trial, whole: bool, key: str, toolbar: Any, finished: bool) -> None:
    """The button. Once it is pressed, the page turns to the current dataset and fills in as runs finish."""
    tab, data = current_tab(), trial.data
    kept = tab.shelf.keep(Finished).results

    def work(progress: Progress) -> None:
        mine, stage = dict(kept.get(data.fingerprint, {})), 0
        while jobs := trial.pending(mine):
            stage += 1
            with closing(complete(data, jobs, mine)) as counts:
                for count in counts:
                    # The page is drawn on another thread, so it gets a copy that nothing changes.
                    kept[data.fingerprint] = dict(mine)
                    progress(count / len(jobs), f"Round {stage}: {count} of {len(jobs)} runs", stage)

    def draw(live: str) -> None:
        tab.remember(key, _CURRENT)
        _show_report(trial.experiments, trial.report(results_of(data)), whole, live)

    task = data.fingerprint, trial.paper.model, tuple(each.name for each in trial.experiments)
    help = f"Test these claims on {plain(data.name)}. Tuning goes in rounds, and Stop keeps what is finished."
    on_request(task, work, "Run all" if whole else "Run", help, draw, toolbar, disabled=finished)


def show_trial(data: Dataset, paper: Paper, toolbar: Any) -> None:
    records, key = {each.dataset: each for each in own_reports(paper, recorded())}, f"trial_{paper.model}"
    experiments = {each.name: each for each in paper.experiments}
    with st.sidebar:
        options = {name: f"{paper.source(name).title}, as recorded" for name in records}
        options[_CURRENT] = "The current dataset"
        source = controls.pick("Results on", options, key, "The paper's own data was run beforehand.")
        st.caption(f"{_HOW_JUDGED}\n\n{paper.caveat}")
    titles = {_ALL: "All verdicts"} | {name: each.title for name, each in experiments.items()}
    help = "Each is judged under three readings."
    name = controls.pick(
        "Experiment", titles, f"experiment_{paper.model}", help, buttons=True, label_visibility="collapsed"
    )
    whole = name == _ALL
    if source != _CURRENT:
        st.caption(f":blue-badge[Recorded] These are the results on {paper.source(source).title}.")
    elif reason := paper.lacks(data):
        st.info(f"{reason} Choose another in the sidebar, such as the synthetic sample {paper.sample}.")
        return
    elif data.synthetic:
        st.caption(f":violet-badge[Synthetic] {PLANTED}")
    if whole and source != _CURRENT:
        show_summary(paper)
    elif method(paper.model).provenance == "reconstructed":
        st.caption(
            ":orange-badge[Reconstructed] The formulas are our reading of the paper, and so is what is"
            " judged."
        )
    if paper.lacks(data):
        _show_report(paper.experiments if whole else [experiments[name]], records[source], whole)
        return
    trial = Trial.of(paper, data, only=() if whole else [name])
    results = results_of(trial.data) if source == _CURRENT else None
    _offer_run(trial, whole, key, toolbar, finished=bool(results) and not trial.pending(results or {}))
    with st.empty().container():
        report = records[source] if results is None else trial.report(results)
        _show_report(paper.experiments if whole else [experiments[name]], report, whole)
        if not any(report.outcomes.values()):
            hint(f"Press **Run{' all' * whole}** to test these claims on the current dataset.")
