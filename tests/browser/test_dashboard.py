import re
from urllib.parse import quote

import pandas as pd
from playwright.sync_api import expect

from benchmarks.browser import choose, nudge, settle


def test_nonsense_in_the_url_falls_back_with_a_message(visit):
    page = visit("train?dataset=/etc&model=imf&omega=**huge**&factors=3&omgea=1")
    for words in ("no dataset '/etc'", "not '**huge**'", "Did you mean omega?"):
        expect(page.get_by_test_id("stToast").filter(has_text=words)).to_be_attached()
    expect(page).to_have_url(re.compile(r"\?dataset=films&model=imf&factors=3$"))


def test_settings_survive_a_page_switch(visit):
    page = visit("train?dataset=classroom")
    choose(page, "Model", "MF · ratings")
    expect(page).to_have_url(re.compile("model=mf"))
    settle(page)
    nudge(page, "factors")
    expect(page).to_have_url(re.compile("factors="))
    before = set(page.url.split("?")[1].split("&"))
    for name in ("Data", "Train"):
        page.get_by_role("link", name=name, exact=True).click()
        expect(page).to_have_url(re.compile(f"/{name.lower()}"))
        settle(page)
    assert set(page.url.split("?")[1].split("&")) == before
    expect(page.get_by_label("Exact value of k")).to_have_value("20")


def test_controls_that_pages_share_show_their_values_after_a_switch(visit):
    page = visit("train?dataset=classroom&model=imf&omega=0.3")
    settle(page)
    page.get_by_role("link", name="Tune", exact=True).click()
    expect(page.get_by_role("button", name="Run sweep")).to_be_visible()
    settle(page)
    expect(page.get_by_role("combobox", name="Model")).to_have_value("IMF · ratings")
    expect(page.get_by_test_id("stSlider").filter(has_text="ω").first).to_contain_text("0.3")


def test_a_deep_link_on_a_fresh_server_shows_users_text_as_text(visit, start_server, tmp_path):
    names = ["<img src=x onerror=alert(1)>", "**bold** :smile: :red[x]", "=1+1", "www.example.com $a$"]
    rows = [(names[user], names[item], 1 + item) for user in range(4) for item in range(4) if item != user]
    pd.DataFrame(rows, columns=["user", "item", "rating"]).to_csv(tmp_path / "ratings.csv", index=False)
    page = visit("recommend?model=popular&user=" + quote(names[1]), start_server(tmp_path))
    expect(page.get_by_role("link", name="Train", exact=True)).to_be_visible()
    expect(page.locator(".suggestions b").first).to_have_text(names[1])
    for name in names:
        choose(page, "User", name)
        heading = page.get_by_role("heading", level=2)
        expect(heading).to_have_text(re.compile("\u2060?".join(map(re.escape, name))))
        expect(page.locator(".suggestions b").first).to_have_text(name)
        assert not heading.locator("a, img, strong").count()
    with page.expect_download() as download:
        page.get_by_role("button", name="top 10 as CSV").first.click()
    table = pd.read_csv(download.value.path())
    assert list(table) == ["user", "rank", "item", "name", "score"] and "'=1+1" in set(table["item"])
