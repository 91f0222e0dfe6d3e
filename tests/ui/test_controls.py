"""A control keeps its widget, and so its focus, until something other than the user changes its value."""

import pytest
from streamlit.testing.v1 import AppTest

from socialrec_core.paths import APP_FOLDER
from socialrec_core.ui.frame.page import PAGES
from tests.ui.finding import control


def opened(page, **query):
    app = AppTest.from_file(str(APP_FOLDER / "app.py"), default_timeout=120).switch_page(f"pages/{page}.py")
    app.query_params.update({"dataset": "classroom"} | query)
    return app.run()


def widgets(app):
    return {shown.name for key, shown in app.session_state.items() if key.startswith("shown:")}


@pytest.mark.parametrize("page", PAGES)
def test_a_rerun_replaces_no_widget(page):
    app = opened(page)
    before = widgets(app)
    assert before and widgets(app.run()) == before


def test_only_the_control_that_the_user_did_not_touch_is_replaced():
    app = opened("train", model="mf", **{"imf.preset": "paper"})
    before = widgets(app)
    control(app.selectbox, "model").set_value("imf").run()
    (new,) = widgets(app) - before
    assert new.startswith("widget:preset:") and app.session_state[new] == "paper"
