"""The address is the state: Back, a reload and a copied link all show what it says."""

import re

from playwright.sync_api import expect

from benchmarks.browser import choose, nudge, settle

expect.set_options(timeout=60_000)


def go_to(page, name):
    page.get_by_role("link", name=name, exact=True).click()
    expect(page).to_have_url(re.compile(rf"/{name.lower()}\?dataset="))
    settle(page)


def entries(page):
    return page.evaluate("history.length")


def test_each_action_is_one_step_back_and_the_first_screen_lets_go(visit):
    page = visit("?dataset=classroom&omega=0.3")
    model = page.get_by_role("combobox", name="Model")
    expect(model).to_have_value(re.compile("^IMF"))
    settle(page)
    link, before = page.url, entries(page)
    assert link.endswith("/train?dataset=classroom&model=imf&omega=0.3")
    choose(page, "Model", "MF · ratings")
    expect(page).to_have_url(re.compile(r"model=mf&imf\.omega=0\.3"))
    settle(page)
    go_to(page, "Networks")
    nudge(page, "threshold")
    expect(page).to_have_url(re.compile("net_threshold=0.2"))
    settle(page)
    assert entries(page) == before + 3
    page.go_back()
    expect(page.get_by_test_id("stSlider").filter(has_text="threshold")).to_contain_text("0.15")
    page.go_back()
    expect(model).to_have_value(re.compile("^MF"))
    page.go_back()
    expect(model).to_have_value(re.compile("^IMF"))
    settle(page)
    assert (page.url, entries(page)) == (link, before + 3)
    page.go_forward()
    expect(model).to_have_value(re.compile("^MF"))
    page.evaluate("history.go(-2)")
    expect(page).to_have_url("about:blank")
