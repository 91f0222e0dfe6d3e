"""Lists of suggestions with their reasons, each one block of HTML in which users' text is escaped."""

import math
from collections.abc import Collection, Sequence
from html import escape

import pandas as pd
import streamlit as st

from socialrec_core.data.dataset import Dataset
from socialrec_core.explain.reasons import INTERVAL_LEVEL, FriendSuggestion, ItemSuggestion
from socialrec_core.plots.style import BLUE, GREY, faded

_NAMES_SHOWN = 3

_CSS = f"""<style>
.suggestions {{ list-style: none; margin: 0 !important; padding: 0 !important; overflow-wrap: anywhere; }}
.suggestions li {{ margin: 0; padding: 0.45rem 0 0.5rem; border-top: 1px solid {faded(GREY, 0.35)}; }}
.suggestions .head {{ display: flex; gap: 0.5rem; align-items: baseline; }}
.suggestions .score {{ margin-left: auto; white-space: nowrap; font-variant-numeric: tabular-nums; }}
.suggestions .rank {{ flex: 0 0 1.2rem; opacity: 0.7; }}
.suggestions .why {{ margin-left: 1.7rem; font-size: 0.875rem; line-height: 1.35; }}
.suggestions .why span, .suggestions small {{ opacity: 0.72; }}
.suggestions .both {{
    padding: 0 0.4rem; border-radius: 0.4rem; font-size: 0.8rem; white-space: nowrap;
    background: {faded(BLUE, 0.2)};
}}
</style>"""


def _number(value: float, largest: float = 0) -> str:
    """Three digits of the value, or of the `largest` one that it stands beside."""
    size = max(abs(value), largest)
    return f"{value:,.{0 if value % 1 == 0 else max(0, 2 - math.floor(math.log10(size)))}f}"


def _names(names: pd.Index | Sequence[str], positions: Sequence[int]) -> str:
    more = len(positions) - _NAMES_SHOWN
    shown = " · ".join(escape(names[position]) for position in positions[:_NAMES_SHOWN])
    return shown + (f" and {more:,} more" if more > 0 else "")


def _sum(parts: dict[str, float]) -> str:
    """Such as ``mean 3.00 + item bias 0.52 − factors 0.03``."""
    largest = max(map(abs, parts.values()), default=0)
    terms = (
        f"{'−' if value < 0 else '+'} {_number(abs(value), largest)} <span>{escape(name)}</span>"
        for name, value in parts.items()
        if abs(value) > 0.005 * largest
    )
    return " ".join(terms).removeprefix("+ ")


def _entry(rank: int, name: str, score: str, in_both: bool, reasons: dict[str, str]) -> str:
    badge = '<span class="both">in both</span>' * in_both
    head = f'<span class="rank">{rank}</span><b>{escape(name)}</b>{badge}<span class="score">{score}</span>'
    lines = (f'<div class="why"><span>{label}</span> {text}</div>' for label, text in reasons.items() if text)
    return f'<li><div class="head">{head}</div>{"".join(lines)}</li>'


def _show(entries: list[str], otherwise: str) -> None:
    if entries:
        st.html(f'{_CSS}<ol class="suggestions">{"".join(entries)}</ol>')
    else:
        st.info(otherwise)


def show_items(data: Dataset, suggestions: Sequence[ItemSuggestion], in_both: Collection[int]) -> None:
    names, entries = data.items.names, []
    for rank, each in enumerate(suggestions, 1):
        score = f"<b>{_number(each.score)}</b>"
        if each.interval:
            score += f" <small>{INTERVAL_LEVEL:.0%}: {each.interval[0]:.1f} to {each.interval[1]:.1f}</small>"
        reasons = {
            "Score:": _sum(each.parts),
            "Friends who liked it:": _names(data.users.names, each.friends),
            "Nearest of their own:": _names(names, each.near[:2]),
            "Shared tags:": _names(data.tag_names, each.tags[:_NAMES_SHOWN]),
        }
        entries.append(_entry(rank, names[each.item], score, each.item in in_both, reasons))
    _show(entries, "This user has already seen everything. Pick another.")


def show_friends(data: Dataset, suggestions: Sequence[FriendSuggestion], in_both: Collection[int]) -> None:
    names, entries = data.users.names, []
    for rank, each in enumerate(suggestions, 1):
        reasons = {
            "Score:": _sum(each.parts),
            "Friends in common:": _names(names, each.friends),
            "Both liked:": _names(data.items.names, each.items),
        }
        score = f"<b>{_number(each.score)}</b>"
        entries.append(_entry(rank, names[each.user], score, each.user in in_both, reasons))
    _show(entries, "This user is already friends with everyone. Pick another.")
