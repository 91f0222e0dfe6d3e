"""The Train page's playground, driven as a user would."""

import re
from itertools import combinations

import pandas as pd
import pytest
from playwright.sync_api import expect

import socialrec_core as sr
from benchmarks.browser import hold, nudge, response_drawn, run_ended
from socialrec_core.evaluation.runs import Recipe, finish

_TEXT_BOXES = """root => {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT), boxes = [];
    while (walker.nextNode()) {
        const text = walker.currentNode, range = new Range(), holder = text.parentElement;
        if (!text.data.trim() || holder.closest("option, title") || !holder.checkVisibility()) continue;
        range.selectNode(text);
        const cut = getComputedStyle(holder).overflow === "hidden";
        const limit = cut ? holder.getBoundingClientRect().right : Infinity;
        for (const { left, top, right, bottom } of [...range.getClientRects()].slice(0, cut ? 1 : 99))
            boxes.push([text.data, left, top, Math.min(right, limit), bottom]);
    }
    return boxes;
}"""


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def status(page):
    return page.locator(".playground .status")


def rmse(**values):
    data = sr.load("classroom")
    return f"{finish(data, Recipe.of(data, 'imf', values=values)).scores['rmse']:.4f}"


def picture(page):
    return page.locator(".map canvas[data-still=true]").evaluate("canvas => canvas.toDataURL()")


def test_the_first_screen_has_the_map_the_curve_and_the_sliders(visit):
    page = visit()
    expect(status(page)).to_contain_text("Converged")
    expect(page.get_by_text("Synthetic", exact=True)).to_be_visible()
    for part in (".map canvas", ".curve", ".slider[data-name=pull]", ".slider[data-name=omega]"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    expect(page.locator(".map canvas")).to_have_attribute("aria-label", re.compile("Named on it: The "))
    expect(page.get_by_text("A sample: the 800 most active")).to_be_visible()


def test_a_held_slider_shows_its_stop_without_the_server_and_release_keeps_it(visit):
    page = visit("train?dataset=classroom&model=imf")
    response_drawn(page, "pull")
    run_ended(page)
    address, before = page.url, picture(page)
    hold(page, "λ", 1)
    expect(page.locator(".score")).to_have_text(rmse(pull=100))
    expect(page.locator(".line.main")).to_have_attribute("data-label", "λ = 100")
    page.wait_for_function(
        "([canvas, old]) => canvas.toDataURL() !== old",
        arg=[page.locator(".map canvas").element_handle(), before],
    )
    assert page.url == address
    page.mouse.up()
    expect(page).to_have_url(re.compile("pull=100"))
    expect(page.locator(".legend")).to_contain_text(f"earlier: λ = 1 ({rmse()})")
    for _ in range(2):
        nudge(page, "λ", "ArrowLeft")
    expect(page).to_have_url(re.compile("pull=50"))
    expect(page.get_by_role("slider", name="λ")).to_have_attribute(
        "aria-valuetext", f"50, RMSE {rmse(pull=50)}"
    )
    page.get_by_label("Exact value of ω").fill("7")
    page.keyboard.press("Enter")
    expect(page.locator(".notices")).to_contain_text("from 0 to 1")
    page.get_by_label("Exact value of ω").fill("0.33")
    page.keyboard.press("Enter")
    expect(page.locator(".score")).to_have_text(rmse(pull=50, omega=0.33))
    page.go_back()
    expect(page.locator(".score")).to_have_text(rmse(pull=50))


def test_pause_step_and_reset_do_what_they_say(visit):
    page = visit("train?dataset=classroom&model=pmf&preset=paper&slow=true&deck=sliders")
    expect(status(page)).to_contain_text(re.compile(r"[Ii]teration [1-9]"))
    button(page, "Pause").click()
    reached = int(re.fullmatch(r"Paused at iteration (\d+)", status(page).inner_text())[1])
    button(page, "Step").click()
    button(page, "Show its rivals").click()
    expect(page.locator(".line.rival").first).to_be_attached()
    expect(status(page)).to_have_text(f"Paused at iteration {reached + 1}")
    page.get_by_role("slider", name="Iteration").press("End")
    expect(status(page)).to_contain_text(re.compile("Converged|Reached its limit"))
    expect(button(page, "Step")).to_be_disabled()
    whole = page.locator(".line.main polyline").get_attribute("points").count(",")
    button(page, "Reset").click()
    expect(status(page)).to_have_text("Paused at iteration 0")
    nudge(page, "factors")
    expect(page.locator(".line.earlier")).to_have_attribute("data-label", re.compile(r"earlier: k = \d+$"))
    assert page.locator(".line.earlier polyline").get_attribute("points").count(",") == whole > 2


def test_stop_ends_a_long_run_and_continue_goes_on(visit):
    page = visit("train?dataset=films&model=bayes-social&iterations=1000&factors=64")
    expect(status(page)).to_contain_text("Training, at iteration")
    button(page, "Stop").click()
    expect(status(page)).to_contain_text("Stopped at iteration")
    button(page, "Continue").click()
    expect(status(page)).to_contain_text("Training, at iteration")
    button(page, "Stop").click()
    expect(button(page, "Continue")).to_be_visible()


def test_the_ladder_climbs_from_the_paper_to_the_recommended_score(visit):
    page = visit("train?dataset=classroom&model=imf&preset=paper")
    expect(page.locator(".rung").last).to_contain_text(rmse())
    expect(page.locator(".rung", has_text="…")).to_have_count(0)
    for rung in page.locator(".rung").all()[1:]:
        rung.click()
        expect(page.locator(".score")).to_have_text(rung.locator("b").inner_text())
    expect(page).to_have_url(re.compile(r"model=imf&deck=repairs$"))


def test_a_click_on_a_person_shows_friends_and_best_items_as_text(visit, start_server, tmp_path):
    names = [f"<img src=x onerror=alert({number})>" for number in range(8)]
    rows = [(names[u], f"<b>{i}</b>", 1 + u * i % 5) for u in range(8) for i in range(9) if i != u]
    pd.DataFrame(rows, columns=["user", "item", "rating"]).to_csv(tmp_path / "ratings.csv", index=False)
    pd.DataFrame([names[:2], names[1:3]], columns=["user", "friend"]).to_csv(
        tmp_path / "friends.csv", index=False
    )
    page = visit("train?model=mf&ridge=0.1", start_server(tmp_path))
    run_ended(page)
    canvas = page.locator(".map canvas[data-still=true]")
    x, y = canvas.evaluate("canvas => canvas.closest('.playground').board.mapPanel.map.screen.slice(2, 4)")
    canvas.click(position={"x": x, "y": y})
    for _ in range(2):
        expect(page.locator(".card h3")).to_have_text(names[1])
        expect(page.locator(".card")).to_contain_text(f"Friends (2){names[0]}, {names[2]}")
        expect(page.locator(".card ol")).to_contain_text("<b>1</b>")
        expect(page).to_have_url(re.compile("person="))
        page.reload()


@pytest.mark.parametrize("size", [(1024, 768), (390, 844)])
def test_no_text_overprints_or_leaves_the_window(visit, size):
    page = visit("train?dataset=classroom&model=imf&overlay=mf,sr2,socialmf,bias", size=size)
    run_ended(page)
    expect(page.locator(".line.rival")).to_have_count(4)
    for deck in ("Sliders", "Repairs"):
        button(page, deck).click()
        boxes = page.locator(".playground").evaluate(_TEXT_BOXES)
        assert [box for box in boxes if box[1] < 0 or box[3] > size[0]] == []
        # A line of text is taller than its letters, so neighbouring lines may share a few pixels.
        assert not [
            (a[0], b[0])
            for a, b in combinations(boxes, 2)
            if min(a[3], b[3]) - max(a[1], b[1]) > 1 and min(a[4], b[4]) - max(a[2], b[2]) > 5
        ]


def test_what_if_edits_a_rating_and_a_friendship(visit):
    page = visit("train?model=imf")
    button(page, "What if…").click()
    page.get_by_label("Ant's rating of Bakery").select_option("1")
    expect(page.locator("td.edited")).to_have_text(re.compile("^51"))
    expect(page.locator("td.down").first).to_be_visible()
    button(page, "Ant").click()
    button(page, "Lynx").click()
    expect(page.locator("path.new.friend")).to_have_count(1)
    page.reload()
    expect(page.get_by_text("The predictions that moved most")).to_be_visible()
    button(page, "Before").click()
    expect(page.locator("td.edited, path.new")).to_have_count(0)
    button(page, "Undo all").click()
    expect(page).not_to_have_url(re.compile("edits="))
