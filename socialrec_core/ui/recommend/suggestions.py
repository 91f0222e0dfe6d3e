"""Lists of suggestions, each one block of HTML in which users' text is escaped.

An entry is a name and one line of reason. It opens to show the parts of its score, and the evidence.
"""

import math
from collections.abc import Collection, Sequence
from html import escape

import streamlit as st

from socialrec_core.data.dataset import Dataset
from socialrec_core.explain import sentences
from socialrec_core.explain.reasons import INTERVAL_LEVEL, FriendSuggestion, ItemSuggestion
from socialrec_core.explain.sentences import display_name, named
from socialrec_core.plots.style import BLUE, GREY, ORANGE, faded

_NAMES_SHOWN = 3
# A part smaller than this share of the largest would be written as zero.
_NEGLIGIBLE_SHARE = 0.005

_CSS = f"""<style>
.suggestions {{ list-style: none; margin: 0 !important; padding: 0 !important; overflow-wrap: anywhere; }}
.suggestions > li {{ margin: 0; padding: 0; border-top: 1px solid {faded(GREY, 0.3)}; }}
.suggestions summary {{
    display: flex; gap: 0.6rem; align-items: center; padding: 0.3rem 0.4rem;
    cursor: pointer; line-height: 1.25;
}}
.suggestions summary:hover {{ background: {faded(GREY, 0.12)}; }}
.suggestions summary::-webkit-details-marker {{ display: none; }}
.suggestions summary::after {{
    content: ""; flex: none; width: 0.4rem; height: 0.4rem; margin: 0 0.2rem; opacity: 0.6;
    border: solid; border-width: 0 2px 2px 0; rotate: 45deg;
}}
.suggestions [open] summary::after {{ rotate: 225deg; }}
.suggestions .rank {{ flex: 0 0 1.3rem; text-align: right; color: {BLUE}; font-weight: 600; }}
.suggestions .what {{ flex: 1; min-width: 0; }}
.suggestions .why {{ display: block; font-size: 0.875rem; opacity: 0.8; }}
.suggestions .score {{ white-space: nowrap; font-variant-numeric: tabular-nums; }}
.suggestions .both {{
    padding: 0 0.4rem; border-radius: 0.4rem; font-size: 0.8rem; white-space: nowrap;
    background: {faded(BLUE, 0.2)};
}}
.suggestions .detail {{ margin: 0.1rem 0.4rem 0.6rem min(2.3rem, 8%); font-size: 0.875rem; }}
.suggestions .parts {{
    display: grid; grid-template-columns: minmax(0, max-content) max-content min(9rem, 24%);
    gap: 0 0.5rem; overflow-wrap: normal;
    align-items: center; margin-bottom: 0.3rem;
}}
.suggestions .parts .score {{ text-align: right; }}
.suggestions .parts i {{ height: 0.5rem; border-radius: 0.15rem; }}
.suggestions .total {{ font-weight: 600; }}
</style>"""


def _number(value: float, largest: float) -> str:
    """Three digits of the value, or of the `largest` one that it stands beside."""
    size = max(abs(value), largest)
    digits = 0 if value % 1 == 0 else max(0, 2 - math.floor(math.log10(size)))
    return f"{value:,.{digits}f}".replace("-", "−")


def _parts(parts: dict[str, float], score: float) -> str:
    """A row and a bar for each part, then their sum."""
    largest, rows = max(map(abs, parts.values()), default=0), []
    for name, value in parts.items():
        if abs(value) > _NEGLIGIBLE_SHARE * largest:
            bar = f"width: {abs(value) / largest:.0%}; background: {BLUE if value > 0 else ORANGE}"
            amount = f'<span class="score">{_number(value, largest)}</span>'
            rows.append(f'<span>{escape(name)}</span>{amount}<i style="{bar}"></i>')
    total = f'<span class="total">score</span><span class="score total">{_number(score, largest)}</span>'
    return f'<div class="parts">{"".join(rows)}{total}</div>'


def _entry(rank: int, name: str, reason: str, marks: str, parts: str, evidence: dict[str, str]) -> str:
    what = f'<span class="what"><b>{escape(name)}</b><span class="why">{escape(reason)}</span></span>'
    facts = "".join(f"<div>{label}: {escape(text)}</div>" for label, text in evidence.items() if text)
    summary = f'<summary><span class="rank">{rank}</span>{what}{marks}</summary>'
    return f'<li><details>{summary}<div class="detail">{parts}{facts}</div></details></li>'


def _badge(in_both: bool) -> str:
    return '<span class="both">in both</span>' * in_both


def _show(entries: list[str], otherwise: str) -> None:
    if entries:
        st.html(f'{_CSS}<ol class="suggestions">{"".join(entries)}</ol>')
    else:
        st.info(otherwise)


def _evidence(data: Dataset, found: ItemSuggestion) -> dict[str, str]:
    verb, place, interval = sentences.liking(data).capitalize(), found.nearest_place, found.interval
    return {
        f"Likely rating, {INTERVAL_LEVEL:.0%} sure": f"{interval[0]:.1f} to {interval[1]:.1f}"
        if interval
        else "",
        f"{verb} by": sentences.people(found.fans),
        "Friends among them": named(data, "users", found.friends, _NAMES_SHOWN),
        "Goes with": named(data, "items", found.near[:_NAMES_SHOWN], _NAMES_SHOWN),
        "Shared tags": ", ".join(data.tag_names[tag] for tag in found.tags[:_NAMES_SHOWN]),
        "Distance": f"{sentences.distance(place[1])} from {display_name(data, 'items', place[0])}"
        if place
        else "",
    }


def show_items(
    data: Dataset, suggestions: Sequence[ItemSuggestion], in_both: Collection[int], ratings: bool
) -> None:
    """With `ratings`, each score is a predicted rating. Other scores mean little alone, and stay folded."""
    entries = []
    for rank, each in enumerate(suggestions, 1):
        score = f'<span class="score" title="Predicted rating">★ {each.score:.1f}</span>' * ratings
        name, reason = display_name(data, "items", each.item), sentences.item_reason(data, each)
        marks, parts = _badge(each.item in in_both) + score, _parts(each.parts, each.score)
        entries.append(_entry(rank, name, reason, marks, parts, _evidence(data, each)))
    _show(entries, "There is nothing left to suggest: every item is already in this history.")


def show_friends(data: Dataset, suggestions: Sequence[FriendSuggestion], in_both: Collection[int]) -> None:
    entries = []
    for rank, each in enumerate(suggestions, 1):
        evidence = {
            "Friends in common": named(data, "users", each.friends, _NAMES_SHOWN),
            "Items in common": named(data, "items", each.items, _NAMES_SHOWN),
        }
        name, reason = display_name(data, "users", each.user), sentences.friend_reason(data, each)
        marks, parts = _badge(each.user in in_both), _parts(each.parts, each.score)
        entries.append(_entry(rank, name, reason, marks, parts, evidence))
    _show(entries, "This model has nobody to suggest to this user.")
