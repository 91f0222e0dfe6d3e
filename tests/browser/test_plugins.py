import re

from playwright.sync_api import expect

from benchmarks.browser import nudge, run_ended, settle

MODELS = """import numpy as np
import socialrec_core as sr
from socialrec_core.models.params import choice


@sr.scorer(title="My *own* <b>model</b>")
def mine(data, weight=0.5, metric=choice("sum", "metric", "How to count.", ("sum", "root"))):
    return (data.friends @ data.liked).toarray() + weight * data.liked.sum(axis=0)


@sr.scorer
def faulty(data):
    return lambda users: {}["age"]
"""


def test_a_plugin_is_on_every_page_and_its_faults_stay_its_own(visit, start_server, tmp_path):
    (tmp_path / "mine.py").write_text(MODELS)
    (tmp_path / "broken.py").write_text("import numpy\n1 / 0\n")
    server = start_server("--plugin", tmp_path / "mine.py", "--plugin", tmp_path / "broken.py")
    page = visit("train?dataset=classroom&model=mine&weight=2", server)

    def go(path):
        page.goto(f"{server.url}{path}&dataset=classroom")
        settle(page)

    run_ended(page)
    expect(page.get_by_text(re.compile(r"broken\.py, line 2: ZeroDivisionError"))).to_be_visible()
    nudge(page, "Weight")
    expect(page).to_have_url(re.compile(r"[?&]weight=3(&|$)"))

    go("recommend?model=mine")
    expect(page.get_by_test_id("stMain")).to_contain_text("My *own* <b>model</b>")

    go("tune?model=mine&sweep=weight&points=3&repeats=1&metric=recall@10&mine.metric=root")
    page.get_by_role("button", name="Run sweep").click()
    expect(page.get_by_text("Best: ")).to_be_visible()
    expect(page).to_have_url(re.compile(r"(?=.*&metric=recall)(?=.*mine\.metric=root)"))

    fault = re.compile(r"mine\.py, line 13: KeyError: 'age'")
    go("compare?goal=lists&models_top-n=mine,faulty,ease")
    page.get_by_role("button", name="Compare", exact=True).click()
    expect(page.get_by_role("row", name="My *own* <b>model</b>").first).to_be_visible()
    expect(page.get_by_text(fault).first).to_be_visible()

    for name in ("train", "recommend"):
        go(f"{name}?model=faulty")
        expect(page.get_by_text(fault).first).to_be_visible()
