"""A tab's uploads and runs are neither lost nor swapped, also behind a reverse proxy."""

import re
import select
import socket
import socketserver
import threading
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

import socialrec_core as sr
from benchmarks.browser import PROXY_NAME, run_ended, settle


class Relay(socketserver.BaseRequestHandler):
    def handle(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.server.target)) as upstream:
            other = {self.request: upstream, upstream: self.request}
            while self.server.online:
                for source in select.select(list(other), [], [], 0.1)[0]:
                    if not (data := source.recv(65536)):
                        return
                    other[source].sendall(data)


@pytest.fixture
def behind_proxy(start_server):
    """Starts `socialrec` behind a proxy on loopback, which passes on the browser's host name and path."""
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as proxy:
        proxy.daemon_threads = proxy.online = True

        def start(path, *arguments, **options):
            url = f"http://{PROXY_NAME}:{proxy.server_address[1]}/{path}"
            server = start_server("--url", url, *arguments, **options)
            proxy.target = urlsplit(server.url).port
            return proxy, replace(server, url=url)

        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        yield start
        proxy.shutdown()


def upload(page, users):
    """A file that is always called mine.csv, with the ratings of the classroom's first few users."""
    table = sr.load("classroom").interactions
    table = table[table["user"].isin(table["user"].unique()[:users])]
    text = table.to_csv(index=False, header=["user", "item", "rating"])
    page.get_by_role("tab", name="Upload your own").click()
    file = {"name": "mine.csv", "mimeType": "text/csv", "buffer": text.encode()}
    page.locator("input[type=file]").set_input_files(file)
    settle(page)
    page.get_by_role("button", name="Load dataset").first.click()
    expect(page.get_by_text(f"{users} users ·")).to_be_visible()


def go_to(page, name):
    page.get_by_role("link", name=name, exact=True).click()
    expect(page).to_have_url(re.compile(rf"/{name.lower()}\?"))
    settle(page)


def open_history(page):
    run_ended(page)
    settle(page)
    go_to(page, "Tune")
    page.get_by_role("radio", name="Run history").click()
    expect(page.get_by_role("button", name="Export").first).to_be_visible()


def test_nine_uploads_of_one_name_are_all_kept(visit):
    page = visit("data")
    for users in range(4, 13):
        upload(page, users)
    for name, users in (("mine", 4), ("mine (2)", 5), ("mine (9)", 12)):
        settle(page)
        page.get_by_role("combobox", name="Dataset").click()
        page.get_by_role("option", name=name, exact=True).click()
        expect(page.get_by_text(f"{users} users ·")).to_be_visible()
    page.get_by_role("button", name="Remove this dataset").click()
    expect(page).to_have_url(re.compile("dataset=films"))


def test_a_classs_uploads_and_runs_outlast_a_break_and_a_reload_and_stay_private(visit, behind_proxy):
    forgetful = {"STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "0"}
    proxy, server = behind_proxy("", "--host", "127.0.0.1", env=forgetful)
    page = visit("data", server)
    upload(page, 12)
    go_to(page, "Train")
    open_history(page)

    proxy.online = False
    expect(page.get_by_test_id("stApp")).not_to_have_attribute("data-test-connection-state", "CONNECTED")
    proxy.online = True
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-connection-state", "CONNECTED")
    page.get_by_role("button", name="Pin").first.click()
    expect(page.get_by_role("button", name="Unpin").first).to_be_visible()
    page.reload()
    expect(page.get_by_role("button", name="Unpin").first).to_be_visible()
    expect(page.get_by_role("combobox", name="Dataset")).to_have_value("mine")

    # Even another tab of the same browser gets nothing from the link.
    other = page.context.new_page()
    other.goto(page.url + "&runs_on=all")
    expect(other.get_by_text("no dataset 'mine'")).to_be_visible()
    expect(other.get_by_text("No runs yet")).to_be_visible()
    assert not list(server.folder.glob("runs/*"))


def test_at_a_proxys_sub_path_runs_are_saved_and_restored_whole_or_not_at_all(visit, behind_proxy):
    _, server = behind_proxy("tools/socialrec/")
    settings = "dataset=classroom&min_per_user=9&liked=4&model=mf&factors=3&scored_by=top-n"
    page = visit(f"?{settings}", server)
    expect(page).to_have_url(re.compile(r"/tools/socialrec/train\?"))
    open_history(page)
    assert len(list(server.folder.glob("runs/*.json"))) == 1

    page = visit("tune?dataset=city&tool=history&runs_on=all", server)
    settle(page)
    page.get_by_role("button", name="Restore").first.click()
    expect(page).to_have_url(re.compile(r"/train\?"))
    settle(page)
    assert set(page.url.split("?")[1].split("&")) == set(settings.split("&"))

    go_to(page, "Data")
    upload(page, 11)
    go_to(page, "Train")
    open_history(page)
    page = visit("tune?tool=history&runs_on=all", server)
    expect(page.get_by_text("made on mine, which is not loaded")).to_be_visible()
    expect(page.get_by_role("button", name="Restore").first).to_be_disabled()
