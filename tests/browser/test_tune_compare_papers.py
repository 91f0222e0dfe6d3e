import re
import sys

import pandas as pd
import pytest
from playwright.sync_api import expect

import socialrec_core as sr
from benchmarks.browser import choose, nudge, run_ended, settle
from socialrec_core.data.splits import ByTime
from socialrec_core.evaluation.executors import completed
from socialrec_core.evaluation.runs import Recipe
from socialrec_core.evaluation.sweeps import Sweep
from socialrec_core.paths import APP_FOLDER


def button(page, name):
    return (
        page.get_by_test_id("stMainBlockContainer").get_by_role("button", name=name).locator("visible=true")
    )


def run(page, name):
    button(page, name).click()
    expect(button(page, name)).to_be_disabled()
    settle(page)


def downloaded(page, name, folder):
    with page.expect_download() as download:
        button(page, name).click()
    path = folder / download.value.suggested_filename
    download.value.save_as(path)
    return path


def test_a_stopped_sweep_keeps_its_points_and_a_click_moves_the_slider(visit):
    page = visit("tune?model=mf&preset=paper&iterations=300&sweep=factors&points=21&repeats=2")
    button(page, "Run sweep").click()
    expect(page.get_by_text("Best: k")).to_be_visible()
    button(page, "Stop").click()
    expect(page.get_by_text(re.compile(r"\d+ of 44 runs are done"))).to_be_visible()
    settle(page)
    page.locator(".scatterlayer .point").first.click(force=True)
    expect(page).to_have_url(re.compile(r"factors=1(&|$)"))


def test_a_heat_maps_star_and_cells_move_two_sliders_on_a_wide_screen(visit):
    page = visit(
        "tune?dataset=classroom&model=mf&sweep=ridge&against=factors&side=2&repeats=1", size=(2200, 900)
    )
    run(page, "Run sweep")
    ridge, factors = re.findall(r"[\d.]+", button(page, "Use β").inner_text())
    page.locator(".scatterlayer .point").last.click(force=True)
    expect(page).to_have_url(re.compile(rf"(?=.*&ridge={ridge}(&|$))(?=.*&factors={factors}(&|$))"))
    settle(page)
    page.locator(".scatterlayer .point").nth(3).click(force=True)
    expect(page).to_have_url(re.compile(r"(?=.*&ridge=10)(?=.*&factors=64)"))


def test_a_stopped_search_names_the_figure_that_train_then_shows(visit):
    page = visit(
        "tune?tool=suggest&model=mf&ridge=0.01&iterations=5&budget=600&search_folds=2&search_mf=ridge,factors"
    )
    button(page, "Suggest settings").click()
    expect(page.get_by_text(re.compile(r"^([5-9]|\d\d+) settings tried"))).to_be_visible()
    button(page, "Stop").click()
    expect(button(page, "Search on")).to_be_visible()
    settle(page)
    mean, on_train = (
        page.get_by_role("row", name=name).inner_text().split()[-1] for name in ("mean of 2", "as on Train")
    )
    assert mean != on_train
    button(page, "Use these settings").click()
    expect(page).not_to_have_url(re.compile(r"ridge=0.01(&|$)"))
    page.get_by_role("link", name="Train").click()
    expect(page.locator(".playground")).to_contain_text(on_train)


def test_a_sweep_follows_the_split_and_the_address_holds_its_range(visit, start_server, tmp_path):
    table = sr.load("classroom").interactions.rename(columns={"value": "rating"})
    table.assign(timestamp=1_600_000_000 + table.index * 7919 % 1000).to_csv(
        tmp_path / "ratings.csv", index=False
    )
    page = visit("tune?model=mf&points=3&repeats=2", start_server(tmp_path))
    choose(page, "Split", "Time")
    expect(page).to_have_url(re.compile("split=time"))
    page.get_by_text("Range, points and repeats").click()
    nudge(page, "Highest β", "ArrowLeft")
    expect(page).to_have_url(re.compile("highest_mf_ridge=7"))
    page.reload()
    run(page, "Run sweep")
    expect(page.get_by_text("split by time, 80% to train")).to_be_visible()
    data = sr.load(tmp_path)
    sweep = Sweep.of(data, Recipe.of(data, "mf", holdout=ByTime()), {"ridge": [0.1, 0.7, 7]}, repeats=2)
    shown = pd.read_csv(downloaded(page, "CSV", tmp_path))
    assert shown.rmse[[0, 2]].tolist() == pytest.approx(
        sweep.table(completed(data, sweep.jobs)).rmse[[0, 2]].tolist()
    )


def test_runs_are_saved_for_a_local_user_and_private_otherwise(visit, start_server, tmp_path):
    # The shared server's history holds other tests' runs.
    server = start_server()
    home, name = {"SOCIALREC_HOME": str(server.folder)}, "<b>*mine*</b>"
    page = visit("train?dataset=classroom&model=mf&factors=3", server)
    run_ended(page)
    settle(page)
    page.get_by_role("link", name="Tune").click()
    page.get_by_role("radio", name="Run history").click()
    page.get_by_role("textbox", name="Name").fill(name)
    page.keyboard.press("Enter")
    expect(page.get_by_test_id("stTable")).to_contain_text(name)
    button(page, "Pin").click()
    expect(button(page, "Unpin")).to_be_visible()
    exported = downloaded(page, "Export", tmp_path)

    page = visit("tune?tool=history&dataset=classroom", server)
    expect(page.get_by_test_id("stTable")).to_contain_text(name)
    button(page, "Restore").click()
    expect(page).to_have_url(re.compile(r"train\?.*factors=3"))

    plain = (sys.executable, "-m", "streamlit", "run", str(APP_FOLDER / "app.py"), "--server.port={port}")
    shared = start_server("--server.headless=true", "--server.address=127.0.0.1", command=plain, env=home)
    page = visit("tune?tool=history&dataset=classroom", shared)
    expect(page.get_by_text("No runs yet")).to_be_visible()
    button(page, "Import").click()
    page.locator("input[type=file]").set_input_files(exported)
    expect(page.get_by_test_id("stTable")).to_contain_text(name)
    expect(visit("tune?tool=history&dataset=classroom", shared).get_by_text("No runs yet")).to_be_visible()
    button(page, "Delete").click()
    page.get_by_role("button", name="Delete 1 run for good").locator("visible=true").click()
    expect(page.get_by_text("No runs yet")).to_be_visible()
    assert sum(name in file.read_text() for file in (server.folder / "runs").glob("*.json")) == 1
