"""The Networks and Clusters pages at the ends of their controls."""

import pytest
from streamlit.testing.v1 import AppTest

from socialrec_core.paths import APP_FOLDER
from tests.ui.finding import control


def opened(page, **query):
    app = AppTest.from_file(str(APP_FOLDER / "app.py"), default_timeout=90).switch_page(f"pages/{page}.py")
    app.query_params.update({key: str(value) for key, value in query.items()})
    app.run()
    assert not app.exception
    assert not app.error
    return app


@pytest.mark.parametrize("network", ["users", "items", "trust", "tags"])
def test_every_network_at_both_ends_of_every_slider(network):
    app = opened("networks", dataset="classroom", network=network)
    ends = {"threshold": (1.0, 0.0), "neighbours": (1, 30), "communities": (1, 40), "cores": (10, 1)}
    for name, values in ends.items():
        for value in values:
            if not (slider := control(app.select_slider, f"net_{name}")).disabled:
                assert not slider.set_value(value).run().exception
    assert app.metric[1].value == "12"


@pytest.mark.parametrize("preset", ["recommended", "paper"])
@pytest.mark.parametrize("model", ["mrnmf", "nmtf", "nmf", "fcm"])
def test_every_clustering_model_is_shown(model, preset):
    app = opened("clusters", dataset="city", model=model, preset=preset, iterations=10)
    assert ("Places by cluster" in [each.value for each in app.subheader]) == (model in ("mrnmf", "nmtf"))
    picker = control(app.selectbox, "community")
    last = picker.options[-1].split()[1] if len(picker.options) > 1 else "all"
    assert not picker.set_value(last).run().exception


def test_a_model_without_clusters_gives_way_to_mrnmf_and_stays_chosen():
    app = opened("clusters", dataset="films", model="imf")
    assert control(app.selectbox, "cluster_model").value == "mrnmf"
    assert "Clusters of items" in [each.value for each in app.subheader]
    assert app.session_state["tab"].model == "imf"
