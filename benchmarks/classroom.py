"""A class on one server: many tabs move sliders at once, on loopback.

python -m benchmarks.classroom [--tabs N] [--rounds N] [--minutes N]
"""

import argparse
import re
import sys
import time
from collections.abc import Sequence
from urllib.parse import parse_qsl, urlsplit

import psutil
from playwright.sync_api import FilePayload, Page

import socialrec_core as sr
from benchmarks.browser import chromium, nudge, open_tab, serve, settle
from benchmarks.measure import header, real, row
from socialrec_core.data.splits import Holdout
from socialrec_core.evaluation.runs import Recipe, finish

_UPLOAD = "private"
_FINISHED = re.compile("Converged|Reached its limit")


def _upload(page: Page) -> None:
    table = sr.load("classroom").interactions.to_csv(index=False, header=["user", "item", "rating"])
    page.get_by_role("tab", name="Upload").click()
    file: FilePayload = {"name": f"{_UPLOAD}.csv", "mimeType": "text/csv", "buffer": table.encode()}
    page.locator("input[type=file]").set_input_files([file])
    page.get_by_role("button", name="Load dataset").click()
    page.wait_for_url(re.compile(f"dataset={_UPLOAD}"))


def _sees_upload(page: Page) -> bool:
    picker = page.get_by_role("combobox", name="Dataset")
    # A scroll closes the list, so it must be over before the click.
    picker.scroll_into_view_if_needed()
    settle(page)
    picker.click()
    page.get_by_role("option", name="classroom").wait_for()
    return page.get_by_role("option", name=_UPLOAD).count() > 0


def _move(page: Page, turn: int) -> None:
    """A new seed means a new split and new networks, which fills the server's cache."""
    nudge(page, "ω", "ArrowRight" if turn % 8 < 4 else "ArrowLeft")
    page.get_by_role("spinbutton", name="Seed").press("ArrowUp")


def _result(page: Page, seed: int) -> tuple[dict[str, str], str]:
    """The tab's settings, and the RMSE that it shows for them."""
    page.wait_for_url(re.compile(rf"seed={seed}\b"))
    settle(page)
    status = page.locator(".st-key-status", has_text=_FINISHED).inner_text()
    return dict(parse_qsl(urlsplit(page.url).query)), re.findall(r"RMSE (\S+)", status)[0]


def _alone(data: sr.Dataset, query: dict[str, str]) -> str:
    seed, values = int(query["seed"]), {name: query[name] for name in query.keys() & {"omega"}}
    recipe = Recipe.of(
        data, "imf", "recommended", values, seed, Holdout(seed=seed, part="validation"), ["error"]
    )
    return f"{finish(data, recipe).scores['rmse']:.4f}"


def main(argv: Sequence[str] = ()) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tabs", type=int, default=20, choices=range(1, 21), metavar="1-20")
    parser.add_argument("--rounds", type=int, default=16, choices=range(1, 51), metavar="1-50")
    parser.add_argument("--minutes", type=float, default=8, help="no round starts after this long")
    arguments = parser.parse_args(argv)
    source, deadline, results = real("filmtrust"), time.monotonic() + 60 * arguments.minutes, []
    with serve(source, "--host=127.0.0.1") as server, chromium() as browser:
        process, uploader, tabs = psutil.Process(server.pid), open_tab(browser, server.url + "data"), []
        _upload(uploader.page)
        for number in range(arguments.tabs):
            tabs.append(open_tab(browser, f"{server.url}train?model=imf&seed={100 * number}"))
            settle(tabs[-1].page)
            tabs[-1].page.get_by_text("More settings").click()
        header("round", "server CPU time for each tab", "server memory")
        for turn in range(1, arguments.rounds + 1):
            before = sum(process.cpu_times()[:2])
            for tab in tabs:
                _move(tab.page, turn)
            results += [_result(tab.page, 100 * number + turn) for number, tab in enumerate(tabs)]
            used = (sum(process.cpu_times()[:2]) - before) / len(tabs)
            row(turn, f"{used:.2f} s", f"{process.memory_info().rss / 1e9:.2f} GB")
            if time.monotonic() > deadline:
                break
        if not _sees_upload(uploader.page):
            raise RuntimeError("The upload is missing from its own tab.")
        leaks = sum(_sees_upload(tab.page) for tab in tabs)
        problems = [problem for tab in (uploader, *tabs) for problem in tab.close()]
        failures, log = len(problems) + server.log().count("Traceback"), server.log()
    data = sr.load(source)
    different = [(query, shown) for query, shown in results if shown != _alone(data, query)]
    header("tabs", "runs", "unlike the same run alone", "failures", "saw another's upload")
    row(len(tabs), len(results), len(different), failures, leaks)
    if different or failures or leaks:
        raise SystemExit("\n".join(map(str, [*different, *problems, log])))


if __name__ == "__main__":
    main(sys.argv[1:])
