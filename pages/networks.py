"""Networks: who is like whom, their communities, and the cores from which IMF starts."""

import streamlit as st

from socialrec_core.graphs.communities import ISOLATED
from socialrec_core.graphs.describe import community_table
from socialrec_core.graphs.networks import network
from socialrec_core.plots.network_scene import is_large
from socialrec_core.ui.frame.page import start_page
from socialrec_core.ui.networks import panels
from socialrec_core.ui.networks.explorer import Focus, choose_view, network_settings, show_picture
from socialrec_core.ui.tasks.progress import wait_for
from socialrec_core.ui.widgets.network_view import search_box

tab = start_page()
data = tab.data
top = st.container(horizontal=True)
with top:
    view = choose_view(data)
with st.sidebar:
    settings = network_settings(view)

key = (data.fingerprint, *settings.values())
net = wait_for("Finding neighbours and communities", key, lambda: network(data, **settings))
table = wait_for("Describing the communities", key, lambda: community_table(data, net))
focus = Focus(tab, net)
panels.show_figures(data, net, top)

if len(net.sizes):
    canvas, details = st.columns([5, 2])
    with canvas:
        picture = show_picture(net, table, focus)
        if picture.scene.omitted:
            st.caption(f"Not drawn: {picture.scene.omitted}. GraphML and CSV exports hold everything.")
    with details:
        if focus.opened != ISOLATED:
            st.button("All communities", icon=":material/arrow_back:", on_click=focus.open, args=(None,))
        search_box(net, f"find:{focus.subject}", focus.select)
        if focus.node is not None:
            panels.show_node(data, net, focus.node)
        elif focus.opened != ISOLATED:
            panels.show_community(table, focus.opened, net.side)
        elif is_large(net):
            st.markdown("This network is too large to draw whole. **Click a community** to open it.")
        else:
            st.markdown(
                "**Click a node** to see its neighbours. **Drag a slider** to watch the communities re-form."
            )
            st.caption("Each disc is a community. Scroll to zoom in on the names, and drag to pan.")
    with st.sidebar:
        st.caption("Export")
        panels.show_exports(data, net, view, picture)
    st.subheader("Communities", anchor=False, help="Click a row to open that community.")
    panels.show_table(net, table, picture.colours, focus)
else:
    st.info("No two nodes are similar enough to be joined. Lower the threshold, or choose another network.")

if net.source != "links":
    st.subheader("Modularity against threshold", anchor=False)
    panels.show_threshold_curve(data, net, settings)
