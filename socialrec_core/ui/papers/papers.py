"""The Papers page's two parts: a method step by step, and its experiments with their verdicts."""

from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from socialrec_core.data.dataset import Dataset
from socialrec_core.evaluation.comparisons import Comparison
from socialrec_core.evaluation.jobs import Results
from socialrec_core.evaluation.sweeps import Sweep
from socialrec_core.evaluation.tables import caption, readable
from socialrec_core.models.method import method
from socialrec_core.papers import LESSONS
from socialrec_core.papers.experiment import PLANTED, Experiment, Paper, Plan, Series
from socialrec_core.papers.verdicts import Finding, Verdict
from socialrec_core.plots import comparing
from socialrec_core.plots.tuning import sweep_curve
from socialrec_core.ui.tab.address import PRESET
from socialrec_core.ui.tab.state import current_tab
from socialrec_core.ui.tasks.jobs import results_of, run_jobs
from socialrec_core.ui.widgets import controls
from socialrec_core.ui.widgets.display import chart, hint, show_table
from socialrec_core.ui.widgets.model_controls import FOLDS
from socialrec_core.ui.widgets.text import plain

_PRESETS = {"paper": "As published", "recommended": "Repaired"}
_COLUMNS = {"paper": "As published (paper preset)", "recommended": "Repaired (recommended preset)"}
_BADGES = {
    Verdict.HOLDS: ":green-badge[:material/check: holds]",
    Verdict.FAILS: ":red-badge[:material/close: does not hold]",
    Verdict.NOISE: ":gray-badge[≈ within noise]",
    Verdict.UNDECIDED: ":orange-badge[no verdict]",
}
_HOW_JUDGED = (
    "A claim **holds** if a paired test over the folds supports every part of it at the 5% level. It **does"
    " not hold** if the test supports the opposite of any part. Otherwise it is **within noise**, as is any"
    " difference below 0.1%. Few folds leave more within noise."
)
_ALL = "all"
# A slide grows with the window, so that it fills a projector and still fits a laptop.
_SLIDE_CSS = """<style>
.st-key-slide_text p { font-size: clamp(1rem, 1.25vw, 1.6rem); }
.st-key-pictures [data-testid="stColumn"] { height: max(400px, 100vh - 400px); }
.st-key-pictures .heatmap-label text { font-size: clamp(13px, 1vw, 20px) !important; }
.st-key-pictures :is(.textpoint text, .gtitle) { font-size: clamp(15px, 1.1vw, 21px) !important; }
</style>"""

Plans = dict[str, dict[str, Plan]]
"""By experiment, then by preset."""


def _back_and_next(key: str, at: int, titles: dict[str, str]) -> None:
    """After the last step, Next goes on to the experiments."""
    before, after = str(at - 1), str(at + 1)
    st.button(
        "Back",
        help=titles.get(before, "This is the first step."),
        icon=":material/arrow_back:",
        disabled=not at,
        on_click=current_tab().remember,
        args=(key, before),
    )
    st.button(
        "Next",
        help=titles.get(after, "The paper's experiments."),
        icon=":material/arrow_forward:",
        type="primary",
        on_click=current_tab().remember,
        args=(key, after) if after in titles else ("part", "experiments"),
    )


def _show_picture(figure: go.Figure, column: Any, key: str) -> None:
    chart(figure, column, key=key, height="stretch", config={"displayModeBar": False})


def show_method(paper: Paper, toolbar: Any) -> None:
    lesson, chosen = LESSONS[paper.model], method(paper.model)
    with st.sidebar:
        preset = controls.pick("Form", _PRESETS, "form", PRESET.help, buttons=True)
        dial = chosen.params.specs()[lesson.dial]
        value = controls.parameter(replace(dial, default=dial.preset(preset)), f"{preset}_{dial.name}")
        st.caption(
            "The steps always use the synthetic classroom sample, whose three communities were planted.\n\n"
            + paper.reading
        )
    slides = dict(enumerate(lesson.slides(preset, value), start=1))
    titles = {"0": "The idea"} | {str(number): f"{number}. {slide.title}" for number, slide in slides.items()}
    key = f"step_{paper.model}"
    at = int(
        controls.pick("Step", titles, key, "Go to any step.", buttons=True, label_visibility="collapsed")
    )
    with toolbar:
        _back_and_next(key, at, titles)
    st.html(_SLIDE_CSS)
    if not at:
        words, picture = st.container(key="pictures").columns(2, gap="medium")
        words.header(paper.title, anchor=False)
        words.caption(plain(paper.citation))
        words.container(key="slide_text").markdown(paper.idea)
        title, place = lesson.cover
        cover = next(slide for slide in slides.values() if slide.title == title)
        _show_picture(cover.pictures()[place], picture, "cover")
        st.latex(chosen.formula(chosen.params.of(preset)))
        return
    slide = slides[at]
    st.container(key="slide_text").markdown(slide.text)
    if slide.formula:
        st.latex(slide.formula)
    columns = st.container(key="pictures").columns(2, gap="medium")
    for place, figure in enumerate(slide.pictures()):
        _show_picture(figure, columns[place], f"picture_{place}")


def _charts(experiment: Experiment, plan: Plan, results: Results) -> list[go.Figure]:
    names = experiment.metrics
    if isinstance(plan, Sweep):
        return [sweep_curve(plan, results, height=380)]
    if isinstance(plan, Series):
        return [comparing.series(plan, results, name) for name in names]
    if experiment.view == "convergence":
        return [comparing.convergence(plan, results, names[0], training) for training in (True, False)]
    return [comparing.by_length(plan, results, name) for name in names]


def _verdict(finding: Finding | None, evidence: bool) -> str:
    if finding is None:
        return ":gray[not run yet]"
    return _BADGES[finding.verdict] + f" :small[{plain(finding.evidence)}]" * evidence


def _claims(
    experiment: Experiment, plans: dict[str, Plan], results: Results, evidence: bool
) -> list[dict[str, str]]:
    return [
        {"Claim": f"*{plain(claim.label)}*" if claim.ours else plain(claim.label)}
        | {
            _COLUMNS[preset]: _verdict(claim.finding(plan, results), evidence)
            for preset, plan in plans.items()
        }
        for claim in experiment.claims
    ]


def _draw_experiment(data: Dataset, experiment: Experiment, plans: dict[str, Plan], live: str) -> None:
    results = results_of(data)
    st.table(pd.DataFrame(_claims(experiment, plans, results, True)), hide_index=True, border="horizontal")
    if not any(job in results for plan in plans.values() for job in plan.jobs):
        hint("Press **Run** to test these claims on the current dataset.")
        return
    for column, (preset, plan) in zip(st.columns(2, gap="medium"), plans.items(), strict=True):
        column.markdown(f"**{_COLUMNS[preset]}**")
        for place, figure in enumerate(_charts(experiment, plan, results)):
            chart(figure, column, key=f"{preset}:{place}:{live}")
    for preset, plan in plans.items():
        if isinstance(plan, Comparison) and experiment.view == "table":
            st.markdown(f"**{_COLUMNS[preset]}**")
            name = experiment.metrics[0]
            shown = [each.name for each in plan.metrics(plan.protocols[0])]
            show_table(readable(plan, results, name, shown))
            st.caption(plain(caption(data, plan, name)))


def _draw_verdicts(data: Dataset, paper: Paper, plans: Plans, live: str) -> None:
    rows = [
        {"Experiment": "" if place else f"**{experiment.title}**"} | row
        for experiment in paper.experiments
        for place, row in enumerate(_claims(experiment, plans[experiment.name], results_of(data), False))
    ]
    st.table(pd.DataFrame(rows), hide_index=True, border="horizontal")


def show_experiments(data: Dataset, paper: Paper, toolbar: Any) -> None:
    if reason := paper.lacks(data):
        st.info(f"{reason} Choose another in the sidebar, such as the synthetic sample {paper.sample}.")
        return
    with st.sidebar:
        folds = controls.parameter(FOLDS)
        st.caption(f"{_HOW_JUDGED}\n\n{paper.reading}")
    experiments = {each.name: each for each in paper.experiments}
    titles = {_ALL: "All verdicts"} | {name: each.title for name, each in experiments.items()}
    help = "Each is rerun on the current dataset, with both presets."
    name = controls.pick(
        "Experiment", titles, f"experiment_{paper.model}", help, buttons=True, label_visibility="collapsed"
    )
    shown = list(experiments.values()) if name == _ALL else [experiments[name]]
    plans: Plans = {each.name: each.plans(data, folds) for each in shown}
    jobs = [job for presets in plans.values() for plan in presets.values() for job in plan.jobs]
    if data.synthetic:
        st.caption(f":violet-badge[Synthetic] {PLANTED}")
    if method(paper.model).provenance == "reconstructed":
        st.caption(
            ":orange-badge[Reconstructed] The formulas are our reading of the paper, and so is what is"
            " judged."
        )
    if name == _ALL:
        run_jobs(data, jobs, "Run all", partial(_draw_verdicts, data, paper, plans), toolbar)
    else:
        st.markdown(shown[0].description)
        run_jobs(data, jobs, "Run", partial(_draw_experiment, data, shown[0], plans[name]), toolbar)
