"""How things look in a notebook: a card for a dataset, a network or a model, and progress for long work."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from html import escape

import pandas as pd
from tqdm import tqdm

from socialrec_core.compute.stopping import stop_when

# Work that ends sooner than this shows no bar.
_QUIET_SECONDS = 1.0
_showing = ContextVar("showing", default=False)


def in_notebook() -> bool:
    return "ipykernel" in sys.modules


def card(
    title: str,
    facts: Mapping[str, object],
    remarks: Iterable[str] = (),
    table: pd.DataFrame | None = None,
    notes: Iterable[str] = (),
) -> str:
    """HTML in which every piece of text is escaped. It takes its colours from the notebook's theme."""
    written = {name: f"{value:,}" if isinstance(value, int) else str(value) for name, value in facts.items()}
    figures = "".join(
        f'<div><div style="opacity:.7;font-size:.85em">{escape(name)}</div>'
        f'<div style="font-size:1.3em">{escape(value)}</div></div>'
        for name, value in written.items()
    )
    parts = [
        f'<div style="font-size:1.2em;font-weight:600">{escape(title)}</div>',
        f'<div style="display:flex;flex-wrap:wrap;gap:.4em 2em;margin:.6em 0">{figures}</div>',
        *(f'<p style="margin:.3em 0">{escape(remark)}</p>' for remark in remarks if remark),
    ]
    if table is not None:
        parts.append(table.to_html(index=False, border=0, na_rep=""))
    if listed := "".join(f"<li>{escape(note)}</li>" for note in notes):
        parts.append(f"<details><summary>What loading did</summary><ul>{listed}</ul></details>")
    # Without these classes, a notebook would typeset what stands between two dollar signs as a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


@contextmanager
def progress(title: str) -> Iterator[Callable[[float, str], None]]:
    """In a notebook, a bar while the block runs. It yields a function that takes the share done and a text.

    Of blocks inside each other, the outermost has the bar.
    """
    if not in_notebook() or _showing.get():
        yield lambda share, text: None
        return
    form = "{desc} {bar:20} {elapsed}"
    bar = tqdm(
        desc=title, total=1, file=sys.stdout, leave=False, delay=_QUIET_SECONDS, miniters=0, bar_format=form
    )

    def report(share: float, text: str) -> None:
        bar.set_description_str(text, refresh=False)
        bar.update(min(share, 1) - bar.n)

    def tick() -> None:
        bar.update(0)

    token = _showing.set(True)
    try:
        # Long loops ask whether to stop, which keeps the clock going between two reports.
        with bar, stop_when(tick):
            yield report
    finally:
        _showing.reset(token)
