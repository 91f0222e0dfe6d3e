"""A comparison as files: tables in CSV and LaTeX, charts in SVG, and one HTML page that needs no network."""

from collections.abc import Mapping
from html import escape
from pathlib import Path

import plotly.graph_objects as go
from plotly.offline import get_plotlyjs
lazy import kaleido
lazy from kaleido import errors

from socialrec_core.errors import SocialrecError
from socialrec_core.evaluation.contest import Contest
from socialrec_core.evaluation.jobs import Results
from socialrec_core.evaluation.tables import Table, tables_of
from socialrec_core.plots import comparing
from socialrec_core.plots.style import Chart

_STYLE = """body { font: 16px/1.5 system-ui, sans-serif; color: #16202c; max-width: 64rem; margin: auto; }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; }
th, td { border-bottom: 1px solid #d3dae3; padding: .35rem .6rem; text-align: left; }"""

TITLES = {"time": "Accuracy against training time", "convergence": "Convergence"}
"""Of the charts that belong to no table."""

# In pixels. Scaled to the width of a paper's text, a chart this wide has letters of about 8 points.
_SVG_WIDTH = 800


def chart_of(contest: Contest, results: Results, name: str) -> go.Figure | None:
    """One of `CHARTS`; None if there is nothing for it to show."""
    # Rows keep their first order, so that a model's colour does not change with its rank.
    plan = contest.comparison.against(contest.reference(results))
    if name.startswith("network-test"):
        if not ((test := contest.network_test(results)) and contest.finished(results)):
            return None
        plan = test
    if name.endswith("groups") and not (plan.groups(results, contest.metric) and len(plan.rows) > 1):
        return None
    return CHARTS[name](plan, results, contest.metric)


CHARTS = {
    "comparison": comparing.differences,
    "groups": comparing.by_group,
    "network-test": comparing.differences,
    "network-test-groups": comparing.by_group,
    "time": comparing.accuracy_against_time,
    "convergence": comparing.convergence,
}
"""By the name of its file. A chart that shows a table has that table's name."""


def charts_of(contest: Contest, results: Results) -> dict[str, go.Figure]:
    return {name: chart for name in CHARTS if (chart := chart_of(contest, results, name)) is not None}


def _on_white(chart: go.Figure) -> go.Figure:
    return Chart(chart).update_layout(template="plotly_white")


def save_svgs(charts: Mapping[str, go.Figure], folder: Path) -> None:
    """Write each chart to NAME.svg. Plotly draws in a browser, so this needs Chrome, Chromium or Edge."""
    files = [
        {
            "fig": _on_white(chart),
            "path": folder / f"{name}.svg",
            "opts": {"format": "svg", "width": _SVG_WIDTH, "height": chart.layout.height},
        }
        for name, chart in charts.items()
    ]
    try:
        # MathJax would be fetched from the internet, and no chart has a formula.
        kaleido.write_fig_from_object_sync(files, kopts={"mathjax": False}, cancel_on_error=True)
    except (errors.ChromeNotFoundError, errors.BrowserFailedError, errors.BrowserClosedError) as error:
        raise SocialrecError(
            f"The tables are in {folder}, but the charts are not: drawing them needs Chrome, Chromium or "
            "Edge, and none could be started. Install one, or open report.html in any browser and press "
            "each chart's camera."
        ) from error


def html_table(table: Table) -> str:
    """The table with its best cells in bold, and its caption."""
    head = "".join(f"<th>{escape(name)}</th>" for name in table.text.columns)
    rows = (
        "".join(
            f"<td><b>{escape(cell)}</b></td>" if (row, column) in table.bold else f"<td>{escape(cell)}</td>"
            for column, cell in enumerate(cells)
        )
        for row, cells in enumerate(table.text.itertuples(index=False))
    )
    body = "".join(f"<tr>{cells}</tr>" for cells in rows)
    return f"<table><tr>{head}</tr>{body}</table><p><small>{escape(table.caption)}</small></p>"


def html_report(contest: Contest, results: Results) -> bytes:
    """The answer, with every table and chart."""
    data, tables = contest.data, tables_of(contest, results)
    charts = {
        name: _on_white(chart).to_html(full_html=False, include_plotlyjs=False)
        for name, chart in charts_of(contest, results).items()
    }
    about = (
        f"{len(data.users):,} users, {len(data.items):,} items and {data.matrix.nnz:,} interactions."
        f" Fingerprint {data.fingerprint}. {data.credit}"
    )
    body = ""
    for name, table in tables.items():
        heading = "h1" if name == "comparison" else "h2"
        body += f"<{heading}>{escape(table.title)}</{heading}>"
        body += f"<p>{escape(table.answer)}</p>" * (name in ("comparison", "network-test"))
        body += html_table(table) + charts.get(name, "")
    body += "".join(f"<h2>{title}</h2>{charts[name]}" for name, title in TITLES.items())
    body += f"<h2>Data</h2><p>{escape(about)}</p>"
    title = escape(tables["comparison"].title)
    head = (
        f'<meta charset="utf-8"><title>{title}</title><link rel="icon" href="data:,"><style>{_STYLE}</style>'
    )
    page = f"<head>{head}<script>{get_plotlyjs()}</script></head><body>{body}</body>"
    return f'<!doctype html><html lang="en">{page}</html>'.encode()


def files_of(contest: Contest, results: Results) -> dict[str, bytes]:
    """Every table as CSV and as LaTeX, and the report, by file name."""
    tables = tables_of(contest, results).values()
    files = {name: content for table in tables for name, content in table.files().items()}
    return files | {"report.html": html_report(contest, results)}
