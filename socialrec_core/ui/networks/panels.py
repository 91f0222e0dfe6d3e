"""What the Networks page shows around its picture."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from socialrec_core.compute.cache import cached
from socialrec_core.data.dataset import Dataset, Side
from socialrec_core.data.export import to_csv
from socialrec_core.explain.recovery import recovery
from socialrec_core.graphs.communities import ISOLATED
from socialrec_core.graphs.describe import favourites, neighbour_table
from socialrec_core.graphs.networks import Network, network
from socialrec_core.plots.network_files import to_graphml, to_html
from socialrec_core.plots.network_scene import community_name
from socialrec_core.plots.networks import threshold_chart
from socialrec_core.plots.style import GREY
from socialrec_core.ui.networks.explorer import Focus, Picture
from socialrec_core.ui.tab.state import current_tab
from socialrec_core.ui.tasks.progress import follow
from socialrec_core.ui.tasks.task import Report
from socialrec_core.ui.widgets import controls
from socialrec_core.ui.widgets.display import chart
from socialrec_core.ui.widgets.text import plain

THRESHOLDS = (0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1)
# Up to this many nodes, the whole curve takes about a second.
_MOST_NODES_UNASKED = 6000
_MOST_ROWS = 500


def show_recovery(data: Dataset, side: Side, labels: np.ndarray, row: Any = st) -> None:
    """On synthetic data, how well these communities match the planted ones."""
    if found := recovery(data, side, labels):
        row.metric(
            f"{side.title()} recovered",
            f"{found.share:.0%}",
            help=found.sentence,
            width="content",
        )


def show_figures(data: Dataset, net: Network, row: Any) -> None:
    isolated = int((net.degree == 0).sum())
    row.metric(
        "Modularity",
        f"{net.modularity:.3f}",
        help="How much more edge weight lies inside communities than chance would put there. "
        "Higher is better: 0 is chance, and 1 the limit.",
    )
    row.metric("Communities", f"{len(net.sizes):,}", help="Groups with more edges inside than between them.")
    show_recovery(data, net.side, net.community, row)
    row.metric(net.side.title(), f"{len(net.ids):,}", help="Every node, isolated or not.")
    row.metric(
        "Isolated", f"{isolated:,}", help="Nodes with no edge. They have no community and are not drawn."
    )
    edges = net.graph.declared.nnz if net.directed else net.adjacency.nnz // 2
    row.metric("Links" if net.directed else "Edges", f"{edges:,}", help="In the whole network, drawn or not.")


def short_table(table: pd.DataFrame, rows: int = 5) -> None:
    """A narrow table of users' text, which scrolls after a few rows."""
    columns: dict[str, Any] = {
        name: st.column_config.NumberColumn(format="%.2f" if name == "Weight" else None, width=52)
        for name in table.select_dtypes("number")
    }
    height = 36 + 28 * min(len(table), rows) + 2
    st.dataframe(table.head(_MOST_ROWS), hide_index=True, height=height, row_height=28, column_config=columns)


def node_title(net: Network, node: int) -> str:
    """As Markdown. A bare number is told what it is."""
    name = net.ids.names[node]
    return plain(f"{net.side[:-1].title()} {name}" if name.isdigit() else name)


def show_node(data: Dataset, net: Network, node: int) -> None:
    number = int(net.community[node])
    st.subheader(node_title(net, node), anchor=False)
    if number == ISOLATED:
        st.markdown("Isolated: it has no edge, so it has no community and is not drawn.")
    else:
        leader = plain(net.ids.names[net.leaders[number]])
        role = "a **core** of" if net.core[node] else "in"
        core = "" if net.rank[node] == 0 else f" Its leading core is **{leader}**."
        st.markdown(f"Degree {net.degree[node]:,}, {role} **{community_name(number)}**.{core}")
    neighbours, about = st.tabs(["Neighbours", "Top items" if net.side == "users" else "About"])
    with neighbours:
        short_table(neighbour_table(net, node), rows=7)
    with about:
        if net.side == "items":
            grades = data.matrix.data[data.matrix.indices == node]
            mean = f", {grades.mean():.2f} on average" if len(grades) else ""
            st.markdown(f"{len(grades):,} {data.kind}{mean}.")
            tags = data.tags[[node]]
            names = [data.tag_names[tag] for tag in tags.indices[(-tags.data).argsort(kind="stable")[:15]]]
            st.markdown(plain(f"Tags: {', '.join(names)}" if names else "No tags."))
        elif len(top := favourites(data, node)):
            short_table(top, rows=7)
        else:
            st.caption("This user is known from links only.")


def show_community(table: pd.DataFrame, number: int, side: str) -> None:
    row = table.iloc[number]
    st.subheader(community_name(number), anchor=False)
    st.markdown(f"{row['Size']:,} {side}. {row['Weight inside']:.0%} of their edge weight stays inside.")
    for name in ("Cores", table.columns[-1]):
        st.markdown(f"**{name}:** {plain(row[name] or 'none')}")


def coloured_table(table: pd.DataFrame, colours: dict[int, str], heading: str, **options: Any) -> None:
    """A row for each group, whose number lies on its colour in the pictures."""
    shown = table.head(_MOST_ROWS).rename_axis(heading).reset_index()
    styled = shown.style.map(
        lambda number: f"background-color: {colours.get(number, GREY)}; color: black; font-weight: 700",
        subset=[heading],
    )
    height = 36 + 35 * min(len(shown), 8) + 2
    st.dataframe(styled, hide_index=True, height=height, **options)
    if len(table) > len(shown):
        st.caption(f"The first {len(shown):,} of {len(table):,}.")


def show_table(net: Network, table: pd.DataFrame, colours: dict[int, str], focus: Focus) -> None:
    # A new key whenever another community is open, so that a stale tick does not linger.
    key = f"communities:{focus.subject}:{focus.inside}"

    def open_chosen() -> None:
        for row, _ in st.session_state[key].selection.cells:
            focus.open(row)

    inside = st.column_config.NumberColumn(
        format="percent", step=0.01, help="The share of its members' edge weight that stays in the community."
    )
    columns = {"Weight inside": inside, "Size": st.column_config.NumberColumn(format="localized")}
    selection = {"key": key, "on_select": open_chosen, "selection_mode": "single-cell"}
    coloured_table(table, colours, "Community", column_config=columns, **selection)


@cached
def _threshold_point(data: Dataset, settings: tuple[tuple[str, Any], ...]) -> tuple[float, float]:
    net = network(data, **dict(settings))
    return net.modularity, float((net.degree == 0).mean())


def show_threshold_curve(data: Dataset, net: Network, settings: dict[str, Any]) -> None:
    help = "Finds the communities again at each threshold."
    if len(net.ids) > _MOST_NODES_UNASKED and not controls.toggle("Compute the curve", "net_curve", help):
        st.caption("This network is large, so its curve is computed when you ask.")
        return
    thresholds = sorted({*THRESHOLDS, settings["threshold"]})

    def work(report: Report) -> dict[float, tuple[float, float]]:
        points = {}
        for done, threshold in enumerate(thresholds):
            report(done / len(thresholds), f"Finding communities at threshold {threshold}")
            changed = settings | {"threshold": threshold, "cores": 1}
            points[threshold] = _threshold_point(data, tuple(changed.items()))
        return points

    task = current_tab().task(("threshold curve", data.fingerprint, *settings.values()), work)
    if not follow(task):
        return
    chart(threshold_chart(task.result, settings["threshold"]))
    st.caption(
        "A sparser network splits more cleanly, but leaves more nodes out. Read the two lines together."
    )


def show_exports(data: Dataset, net: Network, view: str, picture: Picture) -> None:
    """Each file is made when its button is pressed."""
    title = f"{data.name}{' (synthetic)' * data.synthetic}: the {view} network"
    files = {
        "HTML": (
            ".html",
            lambda: to_html(picture.scene, title, picture.hidden, picture.selected),
            "The picture as it is now, as one offline pyvis page.",
        ),
        "GraphML": (".graphml", lambda: to_graphml(net), "Every node and edge, for Gephi or networkx."),
        "Nodes CSV": (
            "-nodes.csv",
            lambda: to_csv(net.nodes.assign(name=net.ids.names)),
            "Every node: id, community, core, degree, name.",
        ),
        "Edges CSV": ("-edges.csv", lambda: to_csv(net.edges), "Every edge: source, target, weight, kind."),
    }
    row = st.container(horizontal=True, gap="xsmall")
    for label, (ending, make, help) in files.items():
        row.download_button(
            label, make, f"{view}{ending}", help=help, on_click="ignore", icon=":material/download:"
        )
