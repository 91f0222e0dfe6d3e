"""From a key press on a Networks slider to the redrawn network, on FilmTrust in Chromium.

Run ``python -m benchmarks.network_slider`` with SOCIALREC_DATASETS set. Every position is new to the cache.
"""

import time
from statistics import median

from benchmarks.browser import chromium, nudge, open_tab, serve, settle
from benchmarks.measure import duration, header, real, row

SLIDERS = ("Similarity threshold", "Neighbours per node", "Communities", "Cores per community")
_UNTIL = """async (root, [old, path]) => {
    while (path.reduce((at, key) => at[key], root) === old) await new Promise(requestAnimationFrame);
}"""


def main() -> None:
    header("Networks slider", "first frame, median", "at rest, median (≤ 1 s)", "at rest, slowest")
    with serve(real("filmtrust")) as server, chromium() as browser:
        page = open_tab(browser, server.url + "networks").page
        canvas = page.locator(".network[data-drawn]")
        for slider in SLIDERS:
            first, rest = [], []
            for _ in range(5):
                settle(page)
                old, start = canvas.get_attribute("data-drawn"), time.perf_counter()
                nudge(page, slider)
                for times, path in ((first, ["view", "scene", "digest"]), (rest, ["dataset", "drawn"])):
                    canvas.evaluate(_UNTIL, [old, path])
                    times.append(time.perf_counter() - start)
            row(slider, *map(duration, (median(first), median(rest), max(rest))))
            for _ in range(5):
                settle(page)
                nudge(page, slider, "ArrowLeft")


if __name__ == "__main__":
    main()
