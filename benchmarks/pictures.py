"""Makes the README's pictures of the Train page, on the synthetic `films` sample.

python -m benchmarks.pictures [FOLDER]
"""

import io
import sys
from collections.abc import Sequence
from pathlib import Path

from PIL import Image, ImageDraw
from playwright.sync_api import Page

from benchmarks.browser import chromium, open_tab, response_drawn, run_ended, serve

SLIDERS = ("pull", "omega", "user_communities", "item_communities")
# The stops of λ that the moving picture visits, as steps from the recommended one.
_WALK = (*range(0, -9, -1), *range(-7, 9), *range(7, 0, -1))
_FRAME_MS, _REST_MS = 140, 900
_WIDTH, _COLOURS = 840, 200
_THUMB = 9


def _still(page: Page) -> None:
    page.evaluate("() => new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    page.locator(".map canvas[data-still=true]").wait_for()


def _frame(page: Page, pointer: tuple[float, float]) -> Image.Image:
    """The playground, with a drawn pointer: a screenshot has none."""
    _still(page)
    box = page.locator(".playground").bounding_box()
    assert box is not None
    picture = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    x, y = pointer
    arrow = [(x + dx, y + dy) for dx, dy in ((0, 0), (0, 21), (5, 16), (9, 24), (12, 23), (9, 15), (15, 15))]
    ImageDraw.Draw(picture).polygon(arrow, fill="black", outline="white")
    left, top = box["x"] - 8, box["y"] + 34
    picture = picture.crop((left, top, left + box["width"] + 16, box["y"] + box["height"] + 8))
    return picture.resize((_WIDTH, round(picture.height * _WIDTH / picture.width)), Image.Resampling.LANCZOS)


def _drag(page: Page) -> list[Image.Image]:
    slider = page.get_by_role("slider", name="λ")
    box, start, last = slider.bounding_box(), int(slider.input_value()), int(slider.get_attribute("max") or 1)
    assert box is not None
    frames: list[Image.Image] = []
    for step in _WALK:
        x = box["x"] + _THUMB + (box["width"] - 2 * _THUMB) * (start + step) / last
        pointer = x, box["y"] + box["height"] - _THUMB
        page.mouse.move(*pointer)
        if not frames:
            page.mouse.down()
        frames.append(_frame(page, pointer))
    return frames


def _save_moving(frames: list[Image.Image], path: Path) -> None:
    # One palette for all frames, so that what stays the same need not be stored again.
    palette = frames[0].quantize(_COLOURS, Image.Quantize.MAXCOVERAGE)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    times = [_REST_MS if step in (0, min(_WALK), max(_WALK)) else _FRAME_MS for step in _WALK]
    first.save(path, save_all=True, append_images=rest, duration=times, loop=0, optimize=True)


def main(argv: Sequence[str] = ()) -> None:
    folder = Path(argv[0]) if argv else Path(__file__).parents[1] / "docs"
    with serve() as server, chromium() as browser:
        page = open_tab(browser, f"{server.url}train?dataset=films&model=imf&overlay=mf").page
        page.set_default_timeout(600_000)
        run_ended(page)
        for name in SLIDERS:
            response_drawn(page, name)
        page.locator(".playground :focus").blur()
        _still(page)
        page.screenshot(path=folder / "screenshot.png")
        # Friendship lines move everywhere at once, which would double the moving picture's size.
        page.get_by_label("friendships").uncheck()
        _save_moving(_drag(page), folder / "slider.gif")


if __name__ == "__main__":
    main(sys.argv[1:])
