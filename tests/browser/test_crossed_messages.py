"""Train asks for runs in the background. Such a request must neither swallow nor undo what the user does."""

import re

import pytest
from playwright.sync_api import expect

from benchmarks.browser import run_ended, settle

# Streamlit makes one message of all that happens in one tick.
_CLICK_WITH_A_REQUEST = """target => {
    const post = window.socialrecPost, board = post.board;
    board.wants = () => {
        delete board.wants;
        queueMicrotask(() => target.click());
        return { keys: [], scene: board.scene.number };
    };
    post.ask();
}"""

_REQUEST_JUST_AFTER = """([event, delay]) => {
    const post = window.socialrecPost, board = post.board;
    const request = () => {
        board.wants = () => delete board.wants && { keys: [], scene: board.scene.number };
        post.ask?.();
    };
    addEventListener(event, () => (delay ? setTimeout(request, delay) : request()), { once: true });
}"""

_NO_REQUEST_IS_DUE = "() => !window.socialrecPost.board.wants()"


def at_rest(page):
    run_ended(page)
    page.wait_for_function(_NO_REQUEST_IS_DUE)
    settle(page)
    return page


@pytest.fixture
def page(visit):
    return at_rest(visit("train?dataset=classroom&model=mf&factors=3"))


@pytest.mark.parametrize(
    ("role", "name", "address"),
    [
        ("checkbox", "Slow motion", "slow=true"),
        ("radio", "Paper", "preset=paper"),
        ("button", "Show its rivals", "overlay="),
    ],
)
def test_a_change_that_leaves_with_a_request_reaches_the_address(page, role, name, address):
    page.get_by_role(role, name=name).evaluate(_CLICK_WITH_A_REQUEST)
    expect(page).to_have_url(re.compile(address))


def test_a_fold_and_a_button_that_leave_with_a_request_show_their_content(page):
    page.locator("summary", has_text="All scores").evaluate(_CLICK_WITH_A_REQUEST)
    button = page.get_by_role("button", name="Score on the test part")
    expect(button).to_be_visible()
    at_rest(page)
    button.evaluate(_CLICK_WITH_A_REQUEST)
    expect(page.get_by_text("· test part")).to_be_visible()


def test_a_request_does_not_undo_back(page):
    link = page.url
    page.get_by_role("radio", name="Paper").click()
    expect(page).to_have_url(re.compile("preset=paper"))
    at_rest(page).evaluate(_REQUEST_JUST_AFTER, ["popstate", 0])
    page.go_back()
    expect(page.get_by_label("Exact value of k")).to_have_value("3")
    at_rest(page).get_by_role("checkbox", name="Slow motion").click()
    expect(page).to_have_url(f"{link}&slow=true")


def test_a_request_does_not_undo_a_change_of_page(page):
    page.evaluate(_REQUEST_JUST_AFTER, ["click", 0])
    page.get_by_role("link", name="Tune", exact=True).click()
    settle(page)
    expect(page.get_by_role("button", name="Run sweep")).to_be_visible()
    expect(page).to_have_url(re.compile(r"/tune\?.*factors=3"))


def test_a_request_does_not_pass_a_controls_old_value_off_as_a_choice(visit):
    page = at_rest(visit("train?dataset=classroom&model=mf&imf.preset=paper&imf.ridge=5"))
    box = page.get_by_role("combobox", name="Model")
    box.click()
    box.fill("IMF")
    page.evaluate(_REQUEST_JUST_AFTER, ["pointerup", 25])
    page.get_by_role("option", name="IMF · ratings").click()
    expect(page).to_have_url(re.compile("model=imf"))
    at_rest(page).get_by_role("checkbox", name="Slow motion").click()
    expect(page).to_have_url(re.compile("model=imf&preset=paper&ridge=5&slow=true"))
