"""A real server and a real browser. A test fails on any traceback, or request that leaves loopback."""

import os
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from benchmarks.browser import CHROMIUM, PATIENCE, chromium, open_tab, serve

expect.set_options(timeout=PATIENCE * 1000)


@pytest.fixture(scope="session")
def browser():
    if not CHROMIUM:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="session")
def server(browser):
    """`socialrec` with the samples alone, shared by all tests."""
    with serve() as running:
        yield running


@pytest.fixture
def start_server(browser):
    """Starts a fresh `socialrec` with these arguments."""
    with ExitStack() as stack:
        yield lambda *arguments, **options: stack.enter_context(serve(*arguments, **options))


@pytest.fixture
def visit(browser, request):
    """Opens a path in a new tab, on the shared server unless given another, and returns Playwright's page."""
    opened = []

    def visit(path="", server=None, **options):
        server = server or request.getfixturevalue("server")
        start = len(server.log())
        tab = open_tab(browser, server.url + path, **options)
        opened.append((tab, server, start))
        return tab.page

    yield visit
    problems = [problem for tab, _, _ in opened for problem in tab.close()]
    logs = [server.log()[start:] for _, server, start in opened]
    assert not problems
    assert not any("Traceback" in log for log in logs), "\n".join(logs)
