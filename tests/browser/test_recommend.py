import re

import pandas as pd
from playwright.sync_api import expect

import socialrec_core as sr
from benchmarks.browser import choose, settle


def test_your_list_follows_each_click_and_survives_back_and_reload(visit):
    model = sr.fit("social-ease", sr.load("classroom"))
    page = visit("recommend?dataset=classroom")
    names = page.locator(".suggestions b")

    def shows(**person):
        expect(names).to_have_text(model.recommend(**person)["item"].tolist())

    expect(page.locator(".suggestions .detail").first).to_be_hidden()
    names.first.click()
    expect(page.locator(".suggestions .detail").first).to_contain_text("score")

    page.get_by_role("radio", name="For you").click()
    shows(history={})
    group = page.get_by_role("radiogroup").filter(has=page.get_by_role("radio", name="5", exact=True)).first
    item = group.get_attribute("aria-label")
    group.get_by_role("radio", name="5").click()
    shows(history={item: 5})
    settle(page)
    choose(page, "Your friends", "Bear")
    page.keyboard.press("Escape")
    shows(history={item: 5}, friends=["Bear"])
    expect(page).to_have_url(re.compile("your_friends=Bear"))
    page.reload()
    shows(history={item: 5}, friends=["Bear"])

    with page.expect_download() as download:
        page.get_by_role("button", name="Save the model").first.click()
    pd.testing.assert_frame_equal(sr.load_model(download.value.path()).recommend_all(), model.recommend_all())

    page.get_by_role("button", name="Start again").click()
    shows(history={})
    settle(page)
    page.go_back()
    shows(history={item: 5}, friends=["Bear"])


def test_the_user_and_the_rivals_settings_stay_put(visit):
    page = visit("recommend?dataset=classroom&model=imf&beside=mf&mf.factors=1")
    user, search = page.get_by_role("heading", level=2), page.get_by_role("textbox", name="Search users")
    for text in ("crow", ""):
        search.fill(text)
        search.press("Enter")
        settle(page)
        expect(user).to_have_text("Crow")
    page.reload()
    expect(user).to_have_text("Crow")
    expect(page.get_by_role("heading", level=3).last).to_contain_text("MF k=1")
