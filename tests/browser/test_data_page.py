"""Uploading, correcting and filtering, as a user does."""

import re
import threading
import tomllib
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

import socialrec_core as sr
from benchmarks.browser import choose, settle

expect = pytest.importorskip("playwright.sync_api").expect

RATINGS = "user,item,rating\nann,x,4\nann,y,2\nbob,x,3\n"


def upload(page, **tables):
    page.get_by_role("tab", name="Upload your own").click()
    files = [
        {"name": f"{name}.csv", "mimeType": "text/csv", "buffer": text.encode()}
        for name, text in tables.items()
    ]
    page.locator("input[type=file]").set_input_files(files)
    expect(page.get_by_role("combobox", name="Holds")).to_have_count(len(tables))
    settle(page)


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def count(page, label):
    metric = page.get_by_test_id("stMetric").filter(has_text=label).first
    return metric.get_by_test_id("stMetricValue")


def saved_mapping(page):
    with page.expect_download() as download:
        press(page, "Save dataset.toml")
    assert download.value.suggested_filename == "dataset.toml"
    return tomllib.loads(download.value.path().read_text())


def test_an_unclear_upload_is_corrected_kept_across_pages_saved_and_private(visit):
    page = visit("data")
    upload(page, survey="1,10,7,4,2\n2,10,7,3,5\n2,11,8,1,5\n")
    expect(page.get_by_text("5 columns and no header")).to_be_visible()
    choose(page, "Rating", "column 5")
    expect(page.get_by_text("5 columns and no header")).to_have_count(0)
    page.get_by_role("link", name="Networks").first.click()
    page.wait_for_url(re.compile("networks"))
    page.go_back()
    page.wait_for_url(re.compile("data"))
    page.reload()
    settle(page)
    page.get_by_role("tab", name="Upload your own").click()
    expect(page.get_by_role("combobox", name="Holds")).to_have_count(1)
    settle(page)
    page.get_by_role("textbox", name="Name").fill("Class of May")
    saved = saved_mapping(page)
    assert saved["name"] == "Class of May"
    assert saved["ratings"] == {"file": "survey.csv", "user": 1, "item": 2, "rating": 5}
    press(page, "Load dataset")
    expect(page.get_by_text("rating from column 5")).to_be_visible()
    expect(count(page, "Ratings")).to_have_text("3")
    expect(count(visit("data?dataset=Class+of+May"), "Users")).to_have_text("1,500")


def test_each_question_has_its_likely_answer_selected(visit):
    page = visit("data")
    upload(page, club="Member,Book,Score,Stars\na,x,80,4\nb,x,35,2\nb,y,10,1\nc,y,0,99\n")
    expect(page.get_by_text("'Score' and 'Stars' could each be the rating")).to_be_visible()
    expect(page.get_by_role("radio", name="'Stars' is the rating")).to_be_checked()
    press(page, "Load dataset")
    expect(page.get_by_role("radio", name="99 is no rating")).to_be_checked()
    settle(page)
    press(page, "Load dataset")
    expect(count(page, "Ratings")).to_have_text("3")
    # New ratings after a load begin another dataset, in whatever encoding Excel saved them.
    page.get_by_role("tab", name="Upload your own").click()
    content = "Survey\r\nUSER\tITEM\tRATING\r\n007\tCafé\t3,5\r\n7\tCafé\t1\r\n".encode("utf-16")
    page.locator("input[type=file]").set_input_files(
        {"name": "Book1.txt", "mimeType": "text/plain", "buffer": content}
    )
    expect(page.get_by_role("textbox", name="Name")).to_have_value("Book1")
    settle(page)
    press(page, "Load dataset")
    expect(count(page, "Users")).to_have_text("2")


def test_a_given_split_is_shown_and_exported(visit, tmp_path):
    page = visit("data")
    upload(page, train=RATINGS, test="user,item,rating\nbob,y,1\n")
    press(page, "Load dataset")
    expect(count(page, "Test ratings")).to_have_text("1")
    page.get_by_role("tab", name="Export a split").click()
    expect(page.get_by_role("combobox", name="Split")).to_be_visible()
    expect(page.get_by_role("button", name="Download the split")).to_be_visible()
    settle(page)
    with page.expect_download() as download:
        press(page, "Download the split")
    download.value.save_as(tmp_path / "split.zip")
    again = sr.load(tmp_path / "split.zip")
    assert (again.matrix.nnz, again.test.to_numpy().tolist()) == (3, [["bob", "y", 1]])


def test_a_failed_load_names_the_line_and_changes_nothing(visit):
    page = visit("data?dataset=classroom")
    upload(page, ratings=RATINGS + "cy,x,good\n")
    press(page, "Load dataset")
    expect(page.get_by_text("ratings.csv, line 5")).to_be_visible()
    expect(page.get_by_test_id("stSidebar")).to_contain_text("12 users")


def test_markup_and_formulas_in_names_stay_text(visit):
    page, markup = visit("data"), "<img src=x class=injected> **bold** [link](x)"
    upload(page, **{"ratings **x**": f"user,item,rating,{markup}\n=1+1,{markup},4,a\nbob,x,3,b\n"})
    page.get_by_role("textbox", name="Name").fill(markup)
    page.keyboard.press("Enter")
    settle(page)
    press(page, "Load dataset")
    expect(page.get_by_role("heading", name=markup)).to_be_visible()
    expect(page.get_by_text(f"not used: {markup}")).to_be_visible()
    expect(page.locator("img.injected, a[href='x'], strong:text-is('bold')")).to_have_count(0)
    settle(page)
    page.get_by_test_id("stDataFrame").first.hover()
    expect(page.get_by_role("button", name="Search").first).to_be_visible()
    # Streamlit's own export would write =1+1 as a live formula.
    expect(page.get_by_role("button", name="Download as CSV")).to_have_count(0)


def test_filters_make_a_dataset_that_can_be_undone(visit):
    page = visit("data?dataset=city")
    friends = page.get_by_role("spinbutton", name="Minimum friends")
    friends.fill("5")
    friends.press("Enter")
    expect(page.get_by_role("heading", name="city (filtered)")).to_be_visible()
    expect(count(page, "Users")).not_to_have_text("600")
    friends.fill("500")
    friends.press("Enter")
    expect(page.get_by_text("Lower one of them")).to_be_visible()
    expect(friends).to_have_value("5")
    press(page, "Remove filters")
    expect(count(page, "Users")).to_have_text("600")


def test_a_public_dataset_is_one_click_away_or_says_where_to_get_it(visit, start_server, datasets, tmp_path):
    handler = partial(SimpleHTTPRequestHandler, directory=datasets / "archives")
    with HTTPServer(("127.0.0.1", 0), handler) as mirror:
        threading.Thread(target=mirror.serve_forever, daemon=True).start()
        env = {"SOCIALREC_MIRROR": f"http://127.0.0.1:{mirror.server_port}", "SOCIALREC_CACHE": str(tmp_path)}
        page = visit("data", start_server(env=env))
        page.get_by_role("tab", name="Public datasets").click()
        settle(page)
        page.locator(".st-key-fetch_lastfm button").first.click()
        expect(page.get_by_text("Last.fm could not be downloaded")).to_be_visible()
        page.locator(".st-key-fetch_filmtrust button").first.click()
        expect(count(page, "Ratings")).to_have_text("35,494")
        mirror.shutdown()
