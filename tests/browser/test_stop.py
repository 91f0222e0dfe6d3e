"""There is one Stop, and after it nothing claims to run."""

import re

from playwright.sync_api import expect

from benchmarks.browser import choose, settle
from socialrec_core.models.method import method


def training(visit):
    longest = [
        f"{model}.{name}={method(model).params.specs()[name].high}"
        for model in ("bayes-social", "bpr")
        for name in ("iterations", "factors")
    ]
    page = visit("recommend?model=bayes-social&beside=bpr&" + "&".join(longest))
    expect(page.get_by_text(re.compile(r"Training .*iteration [1-9]"))).to_be_visible()
    return page


def test_a_control_that_back_has_reset_shows_once_while_training_goes_on(visit):
    page = training(visit)
    liked = page.get_by_role("combobox", name="Liked")
    choose(page, "Liked", "Any rating")
    expect(page).to_have_url(re.compile("liked=any"))
    page.go_back()
    expect(liked).to_have_value("Top half")
    page.get_by_role("button", name="Stop").first.click()


def test_one_stop_ends_both_models_training_and_continue_goes_on(visit):
    page = training(visit)
    stop = page.get_by_role("button", name="Stop")
    expect(stop).to_have_count(1)
    stop.click()
    settle(page)
    expect(page.get_by_role("progressbar")).to_have_count(0)
    expect(stop).to_have_count(0)
    note = page.get_by_text(re.compile(r"Stopped: Training")).first
    reached = int(re.search(r"iteration (\d+)", note.inner_text())[1])
    note.locator("xpath=following::button[1]").click()
    going_on = page.get_by_text(re.compile(r"Training .*iteration \d+ ·")).first
    assert int(re.search(r"iteration (\d+)", going_on.inner_text())[1]) >= reached
