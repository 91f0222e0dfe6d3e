"""How soon the dashboard answers: from a slider to its score and curve, and from launch to the first chart.

python -m benchmarks.pages [--models NAME ...] [--repeats N] [--no-launch]
"""

import argparse
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, Page

import socialrec_core as sr
from benchmarks.browser import PATIENCE, chromium, hold, open_tab, response_drawn, run_ended, serve, settle
from benchmarks.measure import duration, header, real, row
from socialrec_core.data.spec import Spec
from socialrec_core.models.method import Method, methods
from socialrec_core.paths import APP_FOLDER
from socialrec_core.ui.widgets.model_controls import main_sliders

EMPTY_PAGE = """import streamlit as st
st.text(st.select_slider("Empty", range(21)))
"""
SOURCES = ("filmtrust", "foursquare-nyc")
CURVE = ".line.main"
# One model of each family: filling in a response curve takes twenty runs or more.
USUAL = ("imf", "mf", "stlistrank-mf", "mrnmf")

# The seconds from the next `event` to the first frame in which `shown` gives something new.
_CLOCK = """(root, [event, shown]) => {
    const look = eval(shown), before = look(root);
    window.seconds = new Promise(resolve => addEventListener(event, ({ timeStamp }) => {
        const frame = () => look(root) && look(root) !== before
            ? resolve((performance.now() - timeStamp) / 1000) : requestAnimationFrame(frame);
        requestAnimationFrame(frame);
    }, { once: true, capture: true }));
}"""
_TEXT = """root => root.querySelector('[data-testid="stText"]')?.textContent"""
_CURVE_NAME = f"root => root.querySelector('{CURVE}')?.dataset.label"
_ENDED_RUN = "root => root.dataset.state === 'ended' && root.board.scene.main.key"


def _timed(page: Page, root: str, event: str, shown: str, action: Callable[[], None]) -> float:
    page.locator(root).evaluate(_CLOCK, [event, shown])
    action()
    return page.evaluate("window.seconds")


def _empty_round_trip(browser: Browser, url: str, repeats: int) -> float:
    tab = open_tab(browser, url)
    page, times = tab.page, []
    for step in range(1, repeats + 1):
        settle(page)
        box = page.get_by_role("slider").locator("../..").bounding_box()
        assert box is not None
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        page.mouse.move(x, y)
        page.mouse.down()
        page.mouse.move(x + 70, y + step % 2, steps=4)
        # Let the page finish drawing the drag itself, so that only the answer to the release is timed.
        page.wait_for_timeout(300)
        times.append(_timed(page, "body", "pointerup", _TEXT, page.mouse.up))
    tab.close()
    return median(times)


def _slider_times(page: Page, spec: Spec, repeats: int) -> list[float]:
    """Median seconds from a drag, and from a key, to the preview; from a typed value to its finished run."""
    response_drawn(page, spec.name)
    run_ended(page)
    slider, timed = page.get_by_role("slider", name=spec.label).first, partial(_timed, page, ".playground")
    box = slider.bounding_box()
    assert box is not None
    hold(page, spec.label, 0.05)
    moves = [partial(page.mouse.move, box["x"] + box["width"] * share, box["y"] + 20) for share in (0.9, 0.2)]
    drags = [timed("pointermove", _CURVE_NAME, move) for move in moves * repeats]
    page.mouse.up()
    keys = []
    for key in ("ArrowRight", "ArrowLeft") * repeats:
        settle(page)
        keys.append(timed("keydown", _CURVE_NAME, partial(slider.press, key)))
    # These values lie between the stops, so no cache holds their runs.
    field, fresh = page.locator(f".slider[data-name={spec.name}] .value"), []
    for number in range(1, repeats + 1):
        settle(page)
        field.fill(str(20 + number if spec.kind == "integer" else float(spec.default) * (1 + number / 100)))
        fresh.append(timed("keydown", _ENDED_RUN, partial(field.press, "Enter")))
    return [median(drags), median(keys), median(fresh)]


def _empty_page(browser: Browser, repeats: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder) / "empty.py"
        script.write_text(EMPTY_PAGE)
        # The dashboard's own settings: the same theme, loopback only and no statistics.
        shutil.copytree(APP_FOLDER / ".streamlit", Path(folder) / ".streamlit")
        command = (sys.executable, "-m", "streamlit", "run", str(script), "--server.port={port}")
        with serve("--server.headless=true", command=command) as server:
            return _empty_round_trip(browser, server.url, 2 * repeats + 1)


def _sliders(browser: Browser, source: Path, chosen: list[Method], empty: float, repeats: int) -> None:
    data = sr.load(source)
    with serve(source) as server:
        for method in chosen:
            suits = data.has("ratings") or method.task == "top-n" or method.name == "bpr"
            params = method.params.of()
            specs = [spec for spec in main_sliders(params, data) if spec.kind in ("number", "integer")]
            if not specs or method.lacks(data) or not suits:
                continue
            tab = open_tab(browser, f"{server.url}train?model={method.name}")
            drag, key, fresh = _slider_times(tab.page, specs[0], repeats)
            if problems := tab.close():
                raise RuntimeError(problems)
            times = duration(drag), f"{drag / empty:.1f}×", duration(key), duration(fresh)
            row(data.name, f"`{method.name}`", specs[0].name, *times)


def _launch(browser: Browser, source: Path | str, kernels: str) -> float:
    started = time.perf_counter()
    with serve(source, env={"NUMBA_CACHE_DIR": kernels}) as server:
        tab = open_tab(browser, server.url)
        # Playwright's own wait looks only twice a second.
        while not tab.page.locator(CURVE).count():
            if time.perf_counter() - started > PATIENCE:
                raise RuntimeError(f"No chart appeared:\n{server.log()}")
            tab.page.wait_for_timeout(40)
        seconds = time.perf_counter() - started
        settle(tab.page)
        tab.close()
    return seconds


def main(argv: Sequence[str] = ()) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", nargs="*", default=USUAL, choices=list(methods()))
    parser.add_argument("--repeats", type=int, default=3, choices=range(1, 6))
    parser.add_argument("--no-launch", action="store_true")
    arguments = parser.parse_args(argv)
    with chromium() as browser:
        empty = _empty_page(browser, arguments.repeats)
        print(f"\nAn empty Streamlit page answers a slider in {duration(empty)}.")
        header("data", "model", "slider", "drag to preview", "against empty (≤ 2×)", "key", "a new run")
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
        header("launch to first chart", "very first (≤ 6 s)", "later (≤ 3 s)")
        for name, source in {"films, synthetic": "films", **{each: real(each) for each in SOURCES}}.items():
            with tempfile.TemporaryDirectory() as kernels:
                first, *later = (_launch(browser, source, kernels) for _ in range(1 + arguments.repeats))
            row(name, duration(first), duration(median(later)))


if __name__ == "__main__":
    main(sys.argv[1:])
