"""A comparison as one HTML file that needs no network."""

from html import escape

import pandas as pd
import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from socialrec_core.data.dataset import Dataset
from socialrec_core.evaluation.comparisons import Comparison, network_answer
from socialrec_core.evaluation.jobs import Results
from socialrec_core.evaluation.protocols import metric
from socialrec_core.evaluation.tables import caption, readable, readable_groups
from socialrec_core.plots import comparing
from socialrec_core.plots.style import CHART_CONFIG

_STYLE = """body { font: 16px/1.5 system-ui, sans-serif; color: #16202c; max-width: 64rem; margin: auto; }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; }
th, td { border-bottom: 1px solid #d3dae3; padding: .35rem .6rem; text-align: left; }"""


def _part(content: str | pd.DataFrame | go.Figure) -> str:
    if isinstance(content, str):
        return f"<p>{escape(content)}</p>"
    if isinstance(content, pd.DataFrame):
        return content.to_html(index=False, border=0, justify="left")
    themed = go.Figure(content.to_dict()).update_layout(template="plotly_white")
    return themed.to_html(full_html=False, include_plotlyjs=False, config=CHART_CONFIG)


def html_report(
    data: Dataset, comparison: Comparison, results: Results, name: str, network_test: Comparison | None = None
) -> bytes:
    """The tables and charts of the Compare page, for the metric `name`."""
    about = f"{len(data.users):,} users, {len(data.items):,} items and {data.matrix.nnz:,} interactions."
    sections = {
        "Data": [f"{about} Fingerprint {data.fingerprint}.", data.credit],
        metric(name).protocol.title: [caption(data, comparison, name), readable(comparison, results, name)],
        "Accuracy against training time": [comparing.accuracy_against_time(comparison, results, name)],
        "Convergence": [comparing.convergence(comparison, results, name)],
        "By group": [
            readable_groups(comparison, results, name),
            comparing.by_group(comparison, results, name),
        ],
    }
    if network_test:
        sections[f"Does the network help {network_test.jobs[0].recipe.label}?"] = [
            network_answer(network_test, results, name),
            readable(network_test, results, name),
            comparing.by_group(network_test, results, name),
        ]
    title = escape(f"Models compared on {data.name}")
    body = "".join(
        f"<h2>{escape(heading)}</h2>{''.join(map(_part, parts))}" for heading, parts in sections.items()
    )
    head = (
        f'<meta charset="utf-8"><title>{title}</title><link rel="icon" href="data:,"><style>{_STYLE}</style>'
    )
    page = f"<head>{head}<script>{get_plotlyjs()}</script></head><body><h1>{title}</h1>{body}</body>"
    return f'<!doctype html><html lang="en">{page}</html>'.encode()
