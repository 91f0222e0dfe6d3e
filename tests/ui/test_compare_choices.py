from streamlit.testing.v1 import AppTest

from socialrec_core.paths import APP_FOLDER


def opened(**query):
    app = AppTest.from_file(APP_FOLDER / "app.py", default_timeout=90)
    app.query_params.update(dataset="classroom", **query)
    return app.switch_page("pages/compare.py").run()


def planned(app):
    assert not app.exception
    return app.info[0].value.replace("\\", "")


def test_sliders_are_scored_only_on_the_split_where_they_were_set():
    app = opened()
    tab = app.session_state["tab"]
    tab.set_parameter("pmf", "factors", 3)
    assert "PMF k=3" in planned(app.run())
    tab.seed = 1
    assert "PMF k=3" not in planned(app.run())
    app.button(key="split_of:pmf").click()
    assert "PMF k=3" in planned(app.run())
    assert tab.seed == 0
    tab.remember("folds", 5)
    assert "PMF k=3" not in planned(app.run())


def test_a_links_metric_decides_the_goal_and_the_models():
    assert "Social EASE" in planned(opened(metric="recall@20"))
    assert "Bayes social" in planned(opened())
    assert "Symmetric NMF" in planned(opened(metric="modularity"))
