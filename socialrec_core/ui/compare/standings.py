"""The Compare page's body: the button, the answer, and the tables and charts behind it."""

from contextlib import closing
from functools import partial
from typing import Any

import streamlit as st

from socialrec_core.compute.cache import size_in_bytes
from socialrec_core.data.export import to_csv
from socialrec_core.evaluation.contest import Contest
from socialrec_core.evaluation.jobs import Results
from socialrec_core.evaluation.network_test import NETWORK_TEST_PROTOCOLS
from socialrec_core.evaluation.tables import Table, table_of
from socialrec_core.plots.report import TITLES, chart_of, html_report
from socialrec_core.ui.tab.state import Tab
from socialrec_core.ui.tasks.jobs import Finished, on_request, results_of
from socialrec_core.ui.tasks.task import Report
from socialrec_core.ui.widgets import controls
from socialrec_core.ui.widgets.display import chart, download, hint
from socialrec_core.ui.widgets.text import plain

_VIEWS = {
    "models": "Ranking",
    "measures": "Every measure",
    "groups": "By group",
    "network": "Does the network help?",
    "training": "Training",
}
_BARS = "Each bar is the 95% interval of the difference that p tests. One that crosses zero is within noise."

# A run that keeps each user's scores is large, so earlier contests' runs give way beyond this.
_EARLIER_RUNS_BYTES = 128 * 2**20


def _show_table(table: Table, live: str) -> None:
    cells = table.text.map(plain)
    for row, column in table.bold:
        cells.iat[row, column] = f"**{cells.iat[row, column]}**"
    st.table(cells.rename(columns=plain), hide_index=True, border="horizontal")
    if live:
        return
    st.caption(plain(table.caption))
    with st.container(horizontal=True, key=f"files:{table.name}"):
        help = f"{table.name}.csv, at full precision."
        download("CSV", partial(to_csv, table.numbers), f"{table.name}.csv", help)
        download("LaTeX", table.latex, f"{table.name}.tex", f"{table.name}.tex, for the booktabs package.")


def _show_chart(contest: Contest, results: Results, name: str, live: str) -> bool:
    if (figure := chart_of(contest, results, name)) is not None:
        camera = {"toImageButtonOptions": {"format": "svg", "filename": name}}
        figure.update_layout(modebar={"orientation": "v"}, margin={"r": 40})
        chart(figure, key=f"{name}:{live}", config=camera | {"displayModeBar": True})
    return figure is not None


def _show_part(contest: Contest, results: Results, name: str, live: str) -> bool:
    """The table of this name and its chart. Tells whether there is such a table."""
    if table := table_of(contest, results, name):
        if name.startswith("network"):
            st.markdown(plain(table.answer) if name == "network-test" else f"**{plain(table.title)}**")
        _show_table(table, live)
        has_rival = name.startswith("network") or len(contest.ranking(results)) > 1
        if name != "measures" and has_rival and _show_chart(contest, results, name, live):
            st.caption(f"{_BARS} The camera saves a chart as SVG.")
    return table is not None


def _why_no_network_test(contest: Contest, results: Results) -> str:
    if not contest.data.has("links"):
        return (
            "This dataset has no trust or friend links. Add them on the Data page, or choose another dataset."
        )
    if contest.comparison.protocols[0] not in NETWORK_TEST_PROTOCOLS:
        return "This measure does not allow the test. Judge by a rating or list measure instead."
    if not contest.finished(results):
        return "The best model that uses the network is tested once every model has a score."
    return (
        "None of these models uses the network as an aid. Add one that does, under **Models and measures**."
    )


def _draw(contest: Contest, view: str, live: str) -> None:
    results = results_of(contest.data)
    if not contest.ranking(results) and not any(job in results for job in contest.comparison.jobs):
        models = plain(", ".join(contest.names))
        tested = " and to test whether the network helps" * bool(contest.network_rows)
        hint(
            f"Training {models}." if live else f"Press **Compare** to run {models} on the same split{tested}."
        )
    elif view == "network":
        if _show_part(contest, results, "network-test", live):
            _show_part(contest, results, "network-test-groups", live)
        else:
            hint(_why_no_network_test(contest, results))
    elif view == "training":
        notes = {
            "time": "Several models train at once, and networks that were built earlier cost nothing.",
            "convergence": "On a sample of users, and for looking only: no model stops by these curves.",
        }
        for name, title in TITLES.items():
            st.markdown(f"**{title}**")
            _show_chart(contest, results, name, live)
            st.caption(notes[name])
    elif not _show_part(contest, results, "comparison" if view == "models" else view, live):
        hint("This measure is of all users together, so it has no value for a group.")


def _work(contest: Contest, kept: Finished, report: Report) -> None:
    fingerprint = contest.data.fingerprint
    results, weight = dict(kept.results.get(fingerprint, {})), 0
    wanted = set(contest.jobs(results))
    for job in [job for job in reversed(results) if job.watch.by_user and job not in wanted]:
        if (weight := weight + size_in_bytes(results[job].by_user)) > _EARLIER_RUNS_BYTES:
            del results[job]
    with closing(contest.play(results)) as counts:
        for finished, total in counts:
            # The page is drawn on another thread, so it gets a copy that nothing changes.
            kept.results[fingerprint] = dict(results)
            report(finished / total, f"{finished} of {total} runs", len(results))


def show(tab: Tab, contest: Contest, toolbar: Any) -> None:
    results = results_of(contest.data)
    finished, jobs = contest.finished(results), contest.jobs(results)
    done = sum(job in results for job in jobs)
    headline = st.empty()
    if finished:
        headline.subheader(plain(contest.answer(results)), anchor=False)
    view = controls.pick("View", _VIEWS, "question", "", buttons=True, label_visibility="collapsed")
    key = contest.data.fingerprint, tuple(contest.comparison.jobs), contest.network_row
    work, draw = partial(_work, contest, tab.shelf.keep(Finished)), partial(_draw, contest, view)
    help = f"{len(jobs)} runs, of which this tab has already done {done}."
    on_request(key, work, "Compare", help, draw, toolbar, disabled=finished)
    with toolbar:
        if finished:
            help = "One HTML file with the answer and every table and chart. It opens without a connection."
            download("Report", partial(html_report, contest, results), "comparison.html", help)
        elif done:
            st.caption(f"{done} of {len(jobs)} runs are done.", width="content")
    with st.empty().container():
        draw("")
