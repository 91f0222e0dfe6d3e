"""The network canvas, on the Networks and Clusters pages."""

import re

import pandas as pd
from playwright.sync_api import expect

from benchmarks.browser import nudge, settle
from socialrec_core.data.synthetic import long_tailed

HOSTILE = '<img src=x onerror="window.hacked=1"> <a href=x>**bold**</a></script>'


def drawn(page):
    """The canvas, once it has come to rest."""
    settle(page)
    page.wait_for_function(
        "root => root.dataset.drawn === root.view.scene.digest", arg=page.locator(".network").element_handle()
    )
    return page.locator(".network")


def nodes(page):
    return pd.DataFrame(drawn(page).evaluate("root => root.view.scene.nodes")).set_index("name")


def point_at(page, name):
    canvas = drawn(page)
    x, y = canvas.evaluate("({view}, name) => view.points[view.scene.nodes.name.indexOf(name)]", name)
    canvas.locator(".focus").hover(position={"x": x, "y": y})


def click(page, name):
    point_at(page, name)
    page.mouse.down()
    page.mouse.up()
    settle(page)


def test_click_slide_zoom_and_search(visit):
    page = visit("networks?dataset=classroom")
    before = nodes(page)
    click(page, before.index[4])
    expect(page.get_by_role("heading", name=before.index[4])).to_be_visible()

    nudge(page, "Cores per community")
    after = nodes(page)
    assert after.marked.sum() == 2 * before.marked.sum()
    pd.testing.assert_frame_equal(after[["x", "y", "colour"]], before[["x", "y", "colour"]])
    assert "net_cores=2" in page.url

    table = page.get_by_test_id("stDataFrame").last
    table.hover(position={"x": 200, "y": 85})
    table.click(position={"x": 200, "y": 85}, delay=100)
    page.get_by_role("button", name="All communities").click()

    drawn(page).get_by_role("button", name="Zoom in").click()
    nudge(page, "Communities")
    assert nodes(page).colour.nunique() == 1
    assert drawn(page).evaluate("root => root.view.zoom") > 1

    page.get_by_role("textbox", name="Find a user").fill(before.index[7].upper())
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name=before.index[7])).to_be_visible()


def test_a_large_network_opens_as_a_map_and_hostile_names_stay_text(visit, start_server, tmp_path):
    large, hostile = tmp_path / "large", tmp_path / "hostile"
    for folder in (large, hostile):
        folder.mkdir()
    long_tailed(150_000, 0).interactions.to_csv(
        large / "ratings.csv", index=False, header=["user", "item", "rating"]
    )
    users = [HOSTILE, "=1+1", "plain"]
    ratings = [(user, f"{HOSTILE}{item}", item) for user in users for item in range(1, 6)]
    pd.DataFrame(ratings, columns=["user", "item", "rating"]).to_csv(hostile / "ratings.csv", index=False)
    server = start_server(large, hostile)

    page = visit("networks", server)
    click(page, "Community 1")
    members = nodes(page)
    assert members.note.str.startswith("Community 1\n").all()
    user = members.radius.idxmin()
    page.get_by_role("textbox", name="Find a user").fill(user)
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile("net_user="))
    page.reload()
    expect(page.get_by_role("heading", name=user)).to_be_visible()
    degree = int(re.search(r"Degree (\d+)", members.note[user])[1])
    own_edges = """({view: {scene: {edges}, selected}}) =>
        [...edges.source, ...edges.target].filter(end => end === selected).length"""
    assert drawn(page).evaluate(own_edges) == degree
    page.get_by_role("button", name="All communities").click()
    assert "Community 0" in nodes(page).index

    drawn(page).get_by_role("button", name="Edge weight between two").click()
    expect(page).to_have_url(re.compile("network_hide=declared"))
    settle(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="HTML").click()
    download.value.save_as(tmp_path / "map.html")
    page.goto((tmp_path / "map.html").as_uri())
    assert page.evaluate("graph.edges") == []
    assert page.evaluate("graph.nodes[0].label").startswith("Community 0\n")
    page.wait_for_function("graph.nodes.every(node => node.font.size * network.getScale() > 10)")

    page = visit("clusters?dataset=hostile", server)
    expect(page.get_by_text("no trust or friend links, so there is no network to draw")).to_be_visible()
    page = visit("networks?dataset=hostile", server, locale="de-DE")
    point_at(page, HOSTILE)
    expect(page.locator(".tip b")).to_have_text(HOSTILE)
    click(page, HOSTILE)
    expect(page.get_by_role("heading", name="**bold**</a></script>")).to_be_visible()
    assert page.locator("img[src=x], a[href=x]").count() == 0

    page.get_by_test_id("stDataFrame").last.hover()
    tools = page.get_by_test_id("stDataFrame").last.locator("button:visible")
    expect(tools).to_have_count(2)
    # Streamlit's own export would write =1+1 as a live formula.
    assert [tool.get_attribute("aria-label") for tool in tools.all()] == ["Search", "Fullscreen"]

    for label, name in (("Nodes CSV", "nodes.csv"), ("HTML", "network.html")):
        with page.expect_download() as download:
            page.get_by_role("button", name=label).click()
        download.value.save_as(tmp_path / name)
    assert "'=1+1" in pd.read_csv(tmp_path / "nodes.csv").id.tolist()
    page.goto((tmp_path / "network.html").as_uri())
    page.wait_for_timeout(300)
    at = page.evaluate("name => network.canvasToDOM(graph.nodes.find(node => node.label === name))", HOSTILE)
    page.locator("canvas").hover(position=at)
    expect(page.locator(".vis-tooltip")).to_contain_text(HOSTILE)
    assert page.evaluate("window.hacked") is None


def test_clusters_follow_a_click_on_a_user_or_on_h(visit):
    page = visit("clusters?dataset=city")
    users = nodes(page)
    name = users.radius.idxmax()
    click(page, name)
    community = users.note[name].splitlines()[0].lower()
    expect(page.get_by_text(f"% in {community}.")).to_be_visible()
    expect(page.get_by_text(f"of {community}'s visits.")).to_be_visible()

    other = (int(community.split()[1]) + 1) % users.colour.nunique()
    cells = page.locator(".st-key-core_heat_map .point")
    cells.nth(other * cells.count() // users.colour.nunique()).click(force=True)
    expect(page.get_by_text(f"of community {other}'s visits.")).to_be_visible()

    expect(page.get_by_text("from the recommended preset, is trained anew on all the data")).to_be_visible()
    lit = page.get_by_role("combobox", name="Light up")
    # An open list closes when the page scrolls, so the scrolling must be over first.
    lit.scroll_into_view_if_needed()
    settle(page)
    lit.click()
    page.get_by_role("option", name="Community 0 ·").click()
    settle(page)
    before = lit.input_value()
    nudge(page, "c · ")
    expect(lit).not_to_have_value(before)
    size = re.fullmatch(r"Community 0 · (\d+) users", lit.input_value())[1]
    page.reload()
    expect(lit).to_have_value(f"Community 0 · {size} users")
