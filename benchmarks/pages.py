"""How soon the dashboard answers: from a slider to a new curve, and from launch to the first chart.

python -m benchmarks.pages [--models NAME ...] [--repeats N] [--no-launch]
"""

import argparse
import shutil
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, Page

import socialrec_core as sr
from benchmarks.browser import chromium, open_tab, serve, settle
from benchmarks.measure import duration, header, real, row
from socialrec_core.models.method import Method, methods
from socialrec_core.paths import APP_FOLDER
from socialrec_core.ui.widgets.model_controls import leading_slider

EMPTY_PAGE = """import streamlit as st
st.text(st.select_slider("Empty", range(21)))
"""
SOURCES = ("filmtrust", "foursquare-nyc")
CURVE = ".live-chart .scatterlayer .trace"

# What the page shows: the name of the leading curve once it is drawn, or the empty page's text.
_SHOWN = f"""() => {{
    const plot = document.querySelector("{CURVE}")?.closest(".js-plotly-plot");
    return plot?.data.find(trace => trace.legendrank === 0)?.name
        ?? document.querySelector('[data-testid="stText"]')?.textContent;
}}"""
_START_CLOCK = f"""() => {{
    const shown = {_SHOWN}, before = shown();
    window.times = new Promise(resolve => addEventListener("pointerup", event => {{
        let first;
        const look = () => {{
            const seconds = (performance.now() - event.timeStamp) / 1000, now = shown();
            if (now && now !== before) first ??= seconds;
            const idle = document.querySelector('[data-test-script-state="notRunning"]');
            first && idle ? resolve([first, seconds]) : requestAnimationFrame(look);
        }};
        look();
    }}, {{once: true, capture: true}}));
}}"""


def drag(page: Page, label: str, direction: int) -> tuple[float, float]:
    """Drag a slider to its next stop. Seconds from release to the first new point, and to the run's end."""
    settle(page)
    slider = page.get_by_role("slider", name=label).first
    slider.scroll_into_view_if_needed()
    box, before = slider.locator("../..").bounding_box(), slider.get_attribute("aria-valuetext")
    assert box is not None
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    for pixels in range(3, 150, 3):
        page.mouse.move(x + direction * pixels, y)
        if slider.get_attribute("aria-valuetext") != before:
            break
    else:
        raise RuntimeError(f"“{label}” did not move.")
    # Let the page finish drawing the drag itself, so that only the answer to the release is timed.
    page.wait_for_timeout(300)
    page.evaluate(_START_CLOCK)
    page.mouse.up()
    return tuple(page.evaluate("window.times"))


def _median_times(browser: Browser, url: str, label: str, direction: int, repeats: int) -> list[float]:
    """Each drag is to a value not seen before, so no cache holds its answer."""
    tab = open_tab(browser, url)
    tab.page.get_by_role("slider", name=label).first.wait_for(state="attached")
    times = [drag(tab.page, label, direction) for _ in range(repeats)]
    if problems := tab.close():
        raise RuntimeError(problems)
    return [median(column) for column in zip(*times, strict=True)]


def _empty_page(browser: Browser, repeats: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder) / "empty.py"
        script.write_text(EMPTY_PAGE)
        # The dashboard's own settings: the same theme, loopback only and no statistics.
        shutil.copytree(APP_FOLDER / ".streamlit", Path(folder) / ".streamlit")
        command = (sys.executable, "-m", "streamlit", "run", str(script), "--server.port={port}")
        with serve("--server.headless=true", command=command) as server:
            return _median_times(browser, server.url, "Empty", 1, 2 * repeats + 1)[0]


def _sliders(browser: Browser, source: Path, chosen: list[Method], empty: float, repeats: int) -> None:
    data = sr.load(source)
    with serve(source) as server:
        for method in chosen:
            suits = data.has("ratings") or method.task == "top-n" or method.name == "bpr"
            spec = leading_slider(method.params.of(), data)
            if spec is None or method.lacks(data) or not suits:
                continue
            direction = 1 if spec.stops().index(spec.default) < len(spec.stops()) / 2 else -1
            url = f"{server.url}train?model={method.name}"
            first, end = _median_times(browser, url, spec.label, direction, repeats)
            row(
                data.name,
                f"`{method.name}`",
                spec.name,
                duration(first),
                f"{first / empty:.1f}×",
                duration(end),
            )


def _launch(browser: Browser, source: Path, kernels: str) -> float:
    started = time.perf_counter()
    with serve(source, env={"NUMBA_CACHE_DIR": kernels}) as server:
        tab = open_tab(browser, server.url)
        tab.page.locator(CURVE).first.wait_for(state="attached")
        seconds = time.perf_counter() - started
        settle(tab.page)
        tab.close()
    return seconds


def main(argv: Sequence[str] = ()) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", nargs="*", default=list(methods()), choices=list(methods()))
    parser.add_argument("--repeats", type=int, default=3, choices=range(1, 6))
    parser.add_argument("--no-launch", action="store_true")
    arguments = parser.parse_args(argv)
    with chromium() as browser:
        empty = _empty_page(browser, arguments.repeats)
        print(f"\nAn empty Streamlit page answers a slider in {duration(empty)}.")
        header("data", "model", "slider", "first new point", "against empty (≤ 2×)", "run finished")
        for source in SOURCES:
            _sliders(
                browser,
                real(source),
                [methods()[name] for name in arguments.models],
                empty,
                arguments.repeats,
            )
        if arguments.no_launch:
            return
        header("launch to first chart", "very first (≤ 20 s)", "later (≤ 5 s)")
        for source in SOURCES:
            with tempfile.TemporaryDirectory() as kernels:
                first, later = (_launch(browser, real(source), kernels) for _ in range(2))
            row(source, duration(first), duration(later))


if __name__ == "__main__":
    main(sys.argv[1:])
