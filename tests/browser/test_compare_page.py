import re
from zipfile import ZipFile

import pandas as pd
from playwright.sync_api import expect

from benchmarks.browser import open_tab, settle


def button(page, name):
    return page.get_by_role("button", name=re.compile(f"{name}$")).locator("visible=true").first


def downloaded(page, control, folder):
    settle(page)
    with page.expect_download() as download:
        control.click()
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


def test_one_press_gives_an_answer_with_its_files(visit, browser, tmp_path):
    page = visit("compare?dataset=classroom&models_error=sr2,mf")
    button(page, "Compare").click()
    expect(page.get_by_role("heading", name=re.compile("with RMSE .* the network .*SR2"))).to_be_visible()
    table = pd.read_csv(downloaded(page, button(page, "CSV"), tmp_path))
    assert set(table.model) == {"SR2", "MF", "Mean + biases"}
    assert table.rmse.is_monotonic_increasing
    assert downloaded(page, page.locator('[data-title^="Download plot"]'), tmp_path).name == "comparison.svg"
    expect(page.locator('[data-title^="Share"]')).to_have_count(0)

    page.get_by_role("radio", name="Does the network help?").click()
    expect(page.get_by_test_id("stTable").first).to_contain_text("Shuffled network")
    assert downloaded(page, button(page, "LaTeX"), tmp_path).name == "network-test.tex"
    page.reload()
    expect(page.get_by_test_id("stTable").first).to_contain_text("Shuffled network")

    report = open_tab(browser, downloaded(page, button(page, "Report"), tmp_path).as_uri())
    expect(report.page.locator(".js-plotly-plot .modebar")).to_have_count(6)
    expect(report.page.get_by_text("Does the network help SR2?")).to_be_visible()
    expect(report.page.locator('[data-title^="Share"]')).to_have_count(0)
    assert report.close() == []


def test_predictions_for_the_downloaded_split_become_a_row_and_others_are_refused(visit, tmp_path):
    page = visit("compare?dataset=classroom&models_error=mf")
    page.get_by_text("Results made elsewhere").click()
    with ZipFile(downloaded(page, button(page, "Split as CSV"), tmp_path)) as archive:
        test = pd.read_csv(archive.open("test.csv")).assign(prediction=3)
    test.to_csv(tmp_path / "always three.csv", index=False)
    test[2:].to_csv(tmp_path / "short.csv", index=False)
    page.locator("input[type=file]").set_input_files([tmp_path / "always three.csv", tmp_path / "short.csv"])
    expect(page.get_by_text(re.compile("short was refused.*lacks 2 of the"))).to_be_visible()
    rmse = ((test.rating - 3) ** 2).mean() ** 0.5
    expect(page.get_by_role("row", name=f"always three {rmse:.4f}")).to_be_visible()
    button(page, "Remove short").click()
    expect(page.get_by_text("was refused")).to_have_count(0)
