"""The address is the state: Back, a reload and a copied link all show what it says."""

import re

from playwright.sync_api import expect

import socialrec_core as sr
from benchmarks.browser import choose, nudge, settle
from socialrec_core.data.filters import filtered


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
    expect(page.get_by_test_id("stSlider").filter(has_text="threshold", visible=True)).to_contain_text("0.15")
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


def reloaded(page):
    settle(page)
    page.reload()
    settle(page)
    return page


def test_back_steps_through_a_lessons_slides(visit):
    page = visit("papers?dataset=classroom")
    for step in (1, 2):
        page.get_by_role("button", name="Next").click()
        expect(page).to_have_url(re.compile(f"step_imf={step}"))
        settle(page)
    page.go_back()
    expect(page.get_by_role("radio", name=re.compile(r"^1\b"))).to_be_checked()


def test_filters_and_the_liked_setting_survive_a_reload_and_travel_in_the_link(visit):
    page = visit("data")
    minimum = page.get_by_role("spinbutton", name="Minimum ratings per user")
    minimum.fill("60")
    minimum.press("Enter")
    expect(page).to_have_url(re.compile("min_per_user=60"))
    settle(page)
    choose(page, "Liked", "4 or more")
    expect(page).to_have_url(re.compile("liked=4"))
    data = filtered(sr.load("films"), min_per_user=60)
    for shown in (reloaded(page), visit("data?" + page.url.split("?")[1])):
        expect(shown.get_by_text(f"{len(data.users):,} users · {data.matrix.nnz:,} ratings")).to_be_visible()
        expect(shown.get_by_role("combobox", name="Liked")).to_have_value("4 or more")


def test_each_model_keeps_its_own_preset_and_sliders_across_pages_and_reloads(visit):
    page = visit("tune?dataset=classroom&model=imf&preset=paper&ridge=5")
    choose(page, "Model", "MF · ratings")
    for preset, address in (("Paper", r"[?&]preset=paper"), ("Recommended", r"^(?!.*[?&]preset=)")):
        settle(page)
        page.get_by_role("radio", name=preset).click()
        expect(page).to_have_url(re.compile(address))
    settle(page)
    nudge(page, "factors", "Home")
    expect(page).to_have_url(re.compile(r"[?&]factors=1(&|$)"))
    go_to(page, "Recommend")
    choose(page, "Model", "IMF · ratings")
    expect(page).to_have_url(re.compile(r"mf\.factors=1"))
    settle(page)
    choose(page, "Beside it", "MF")
    expect(page).to_have_url(re.compile("beside=mf"))
    expect(reloaded(page).get_by_role("heading", name="MF k=1")).to_be_visible()
    go_to(page, "Compare")
    page.goto(page.url + "&models_error=imf&versions=sliders")
    expect(page.get_by_text("IMF (paper) β=5").first).to_be_visible()


def test_an_overlay_that_names_the_model_itself_keeps_the_other_rivals(visit):
    page = visit("train?dataset=classroom&model=imf&overlay=mf,imf,sr2")
    expect(page).to_have_url(re.compile("overlay=mf%2Csr2"))
    settle(page)
    expect(page.get_by_test_id("stMultiSelect").filter(has_text="SR2")).to_contain_text("MF")
    expect(page.get_by_test_id("stToast")).to_have_count(0)


def test_the_worlds_dials_are_in_the_address_and_its_communities_are_scored(visit):
    page = visit("networks?dataset=world&world_users=150&world_communities=3&network=trust")
    recovered = page.get_by_test_id("stMetric").filter(has_text="recovered")
    expect(recovered).to_contain_text(re.compile(r"\d+%"))
    settle(page)
    nudge(page, "Noise")
    expect(page).to_have_url(re.compile("world_noise=0.6"))
    go_to(page, "Clusters")
    expect(reloaded(page).get_by_text("150 users ·")).to_be_visible()
    expect(recovered).to_have_count(2)
