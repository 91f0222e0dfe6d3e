import re

from playwright.sync_api import expect

from benchmarks.browser import settle


def test_a_number_shows_its_sum_and_back_returns_to_the_slide_before(visit):
    page = visit("papers?step_imf=5")
    expect(page.get_by_text("The core users are")).to_contain_text("Ant")
    page.get_by_role("button", name="Next").click()
    table = page.get_by_role("table", name="Core places' rows")
    diner_by_crow = table.get_by_role("row", name="Diner").get_by_role("cell").nth(2)
    expect(diner_by_crow.locator(".sum")).to_be_hidden()
    settle(page)
    diner_by_crow.click()
    expect(diner_by_crow.locator(".sum")).to_be_in_viewport(ratio=1)
    expect(diner_by_crow).to_contain_text("(0.36 × 5 + 0.37 × 5 + 1.00 × 4) / (0.36 + 0.37 + 1.00) = 4.42")
    page.get_by_role("button", name="Next").click()
    expect(page.locator("canvas").first).to_be_visible()
    settle(page)
    page.go_back()
    expect(page.get_by_text("Keep only the cores' rows")).to_be_visible()
    page.go_back()
    expect(page.get_by_text("The core users are")).to_be_visible()


def test_an_exercise_is_answered_after_a_prediction_and_its_link_shows_the_number(visit):
    page = visit("papers?paper=stlistrank-mf&step_stlistrank-mf=7")
    expect(page.get_by_role("link", name="Open the starting state")).to_have_count(3)
    expect(page.get_by_role("link", name="See it live")).to_have_count(0)
    guesses = page.get_by_role("radio", name="It rises")
    expect(guesses).to_have_count(3)
    guesses.nth(1).click()
    answer = page.get_by_text(re.compile("It falls: from"))
    expect(answer).to_contain_text("Not quite")
    after = re.search(r"to ([\d.]+\d)", answer.inner_text())[1]
    linked = visit(page.get_by_role("link", name="See it live").get_attribute("href"))
    expect(linked.get_by_role("table", name="Gaps to the trusted").locator(".number").last).to_have_text(
        after
    )


def test_the_recorded_trial_opens_at_once_and_an_experiment_reruns_on_the_current_data(visit):
    page = visit("papers?dataset=classroom&experiment_imf=omega")
    for topic in ("What holds.", "What does not.", "What we cannot know."):
        expect(page.get_by_text(topic, exact=True)).to_be_in_viewport()
    page.get_by_role("radio", name="Does it hold?").click()
    verdicts = page.get_by_test_id("stTable").get_by_text(re.compile("holds|does not hold|within noise"))
    expect(page.get_by_text("These are the results on FilmTrust")).to_be_visible()
    expect(verdicts).to_have_count(3)
    run = page.get_by_role("button", name="Run").locator("visible=true")
    run.click()
    expect(run).to_be_disabled()
    expect(page.get_by_text("communities were planted, so")).to_be_visible()
    expect(page.get_by_text("12 users, 12 items")).to_be_visible()
    expect(verdicts).to_have_count(3)
