"""Starts the dashboard on loopback and drives it in Chromium, for the benchmarks and the browser tests."""

import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Page, Request, WebSocket, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
SOCIALREC = (sys.executable, "-m", "socialrec_core.cli", "--no-browser", "--port={port}")
PROXY_NAME = "proxy.test"
"""A name that the browser takes for loopback, to reach a reverse proxy by."""
PATIENCE = 90
"""Seconds. A first run compiles kernels, perhaps on a busy machine."""


@dataclass(frozen=True)
class Server:
    url: str
    pid: int
    folder: Path
    """Its working directory, which also holds its user data."""

    def log(self) -> str:
        return (self.folder / "server.log").read_text(errors="replace") if self.folder.exists() else ""


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def serve(
    *arguments: object, command: Sequence[str] = SOCIALREC, env: dict[str, str] | None = None
) -> Iterator[Server]:
    """Run `command` on a free port, in an empty folder, away from the user's own saved runs."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder, (Path(folder) / "server.log").open("w") as log:
        process = subprocess.Popen(
            [*(part.replace("{port}", str(port)) for part in command), *map(str, arguments)],
            cwd=folder,
            env=os.environ | {"SOCIALREC_HOME": folder} | (env or {}),
            stdout=log,
            stderr=log,
        )
        server, deadline = (
            Server(f"http://127.0.0.1:{port}/", process.pid, Path(folder)),
            time.time() + PATIENCE,
        )
        try:
            while not _listens(port):
                if process.poll() is not None or time.time() > deadline:
                    raise RuntimeError(f"The server did not start:\n{server.log()}")
                time.sleep(0.02)
            yield server
        finally:
            process.kill()
            process.wait()


@contextmanager
def chromium() -> Iterator[Browser]:
    # Nothing but loopback resolves, so a request that would leave it fails.
    offline = [f"--host-resolver-rules=MAP {PROXY_NAME} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=CHROMIUM, args=offline) as browser,
    ):
        yield browser


@dataclass(frozen=True)
class Tab:
    page: Page
    outside: list[str] = field(default_factory=list)
    """Addresses beyond loopback that the page asked for. The requests are blocked."""

    def close(self) -> list[str]:
        """Close it, and list what went wrong in it."""
        shown = [] if self.page.is_closed() else self.page.get_by_test_id("stException").all_inner_texts()
        self.page.context.close()
        return [*(f"request to {address}" for address in self.outside), *shown]


def open_tab(browser: Browser, url: str, size: tuple[int, int] = (1366, 768), **options: Any) -> Tab:
    """`options` are those of a Playwright context, such as ``color_scheme="dark"``."""
    context = browser.new_context(viewport={"width": size[0], "height": size[1]}, **options)
    context.set_default_timeout(PATIENCE * 1000)
    tab = Tab(context.new_page())

    def note(request: Request | WebSocket) -> None:
        if re.match(rf"(http|ws)s?://(?!(127\.0\.0\.1|{re.escape(PROXY_NAME)})[:/])", request.url):
            tab.outside.append(request.url)

    context.on("request", note)
    tab.page.on("websocket", note)
    tab.page.goto(url, wait_until="commit")
    return tab


def settle(page: Page) -> None:
    """Wait until the page's script has run to its end, and no other run has followed for a moment."""
    page.wait_for_function(
        """since => {
            const idle = document.querySelector('[data-test-script-state="notRunning"] .stElementContainer')
                && !document.querySelector('[data-testid*="Skeleton"]');
            if (!idle || window.settling?.since !== since) window.settling = {since, from: performance.now()};
            return performance.now() - window.settling.from > 600;
        }""",
        arg=time.time(),
        polling=25,
    )


def nudge(page: Page, label: str, key: str = "ArrowRight") -> None:
    """Move the slider whose label contains `label` by one stop."""
    page.get_by_role("slider", name=label).first.press(key)


def hold(page: Page, label: str, share: float) -> None:
    """Press the mouse on a Train slider, this share of the way along it, and leave it down."""
    slider = page.get_by_role("slider", name=label).first
    slider.scroll_into_view_if_needed()
    box = slider.bounding_box()
    assert box is not None
    page.mouse.move(box["x"] + 2 + share * (box["width"] - 4), box["y"] + box["height"] / 2)
    page.mouse.down()


def run_ended(page: Page) -> None:
    """Wait until Train shows the end of the run that its sliders stand on."""
    page.locator(".playground[data-state=ended]").wait_for()


def response_drawn(page: Page, name: str) -> None:
    """Wait until every stop of a Train slider has its run. Touching the slider puts those runs first."""
    slider = page.locator(f".slider[data-name={name}]")
    slider.get_by_role("slider").focus()
    slider.and_(page.locator("[data-missing='0']")).wait_for()


def choose(page: Page, label: str, option: str) -> None:
    """Choose from the list whose label contains `label`."""
    box = page.get_by_role("combobox", name=label).first
    box.click()
    box.fill(option)
    page.get_by_role("option", name=option, exact=True).click()
