"""Values that stand apart from the rating scale: a mark for "not rated", a typo, or counts."""

from dataclasses import replace

import numpy as np
import pandas as pd

from socialrec_core.data.checks import counted, row_problem
from socialrec_core.data.reading.mapping import Entry
from socialrec_core.data.reading.questions import Question, answer

_USUAL_TOPS = (5, 10, 100)
# In fewer rows, a gap between ratings of up to 10 is no surprise.
_TELLING_ROWS = 20
# Typos are at most this share of the rows, and one just past the end of a scale at most the second.
_TYPOS, _NEAR_TYPOS = 0.1, 0.01
# A few zeros at the end of a scale are ratings. As a mark for "not rated" they are at least this share.
_ZEROS = 0.03


def strays(values: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Those of the sorted distinct `values` that lie at one end, apart from the scale of the rest."""
    # An infinite rating is refused later, with the number of its row.
    if len(values) < 3 or not np.isfinite(values).all():
        return values[:0]
    for found in (_far_above(values, counts), -_far_above(-values[::-1], counts[::-1])[::-1]):
        if len(found):
            return found
    for top in _USUAL_TOPS:
        if _ends_at(top, values, counts):
            return values[values > top]
    lowest, highest = values[0], values[-1]
    if lowest < 0 <= values[1] and (highest >= -3 * lowest or (highest > -lowest and len(values) > 4)):
        return values[:1]
    return values[:1] if lowest == 0 and _zero_stands_out(values, counts) else values[:0]


def _ends_at(top: float, values: np.ndarray, counts: np.ndarray) -> bool:
    """Whether the scale ends at this usual top, although some values lie a little past it."""
    inside = values <= top
    if (
        top not in values
        or inside.sum() < 4
        or inside.all()
        or values[0] < -1
        or counts.sum() < _TELLING_ROWS
    ):
        return False
    beyond, last, gap = counts[~inside].sum(), counts[inside][-1], values[~inside][0] - top
    rare = beyond <= _NEAR_TYPOS * counts.sum() and last >= 10 * beyond
    # Surveys mark "no answer" on a five-point scale with an 8 or a 9, so one such value may be frequent.
    lone = values[-2] == top and (gap >= 3 or (gap >= 2 and beyond == 1))
    return bool(rare or lone)


def _far_above(values: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The values above the first gap that is wider than the whole scale below it."""
    tops, nexts, spans = values[:-1], values[1:], values[:-1] - values[0]
    above = counts.sum() - np.cumsum(counts)[:-1]
    # The largest value may be a mark for "not rated", and then be frequent.
    few = above - counts[-1] <= _TYPOS * counts.sum()
    # A few marks out of 100 can lie far from each other.
    unusual = (nexts > 100) | ((nexts > 10) & (tops <= 10))
    # Two values make a scale, as thumbs do, but one that says little about its own width.
    widths = np.where(np.arange(len(tops)) == 1, 5 * spans, spans)
    gaps = np.flatnonzero((spans > 0) & (nexts - tops > widths) & few & unusual)
    return values[gaps[0] + 1 :] if len(gaps) else values[:0]


def _zero_stands_out(values: np.ndarray, counts: np.ndarray) -> bool:
    """Whether zeros stand beside five stars, or outnumber the ratings just above them beyond chance."""
    # Five stars usually start at one, so a zero beside them is in doubt however often it comes.
    if values[-1] == 5 and values[1] >= 1 and counts.sum() >= _TELLING_ROWS:
        return True
    step = max(np.diff(values).min(), values[-1] / 10, 1 if values[-1] >= 4 else 0)
    near = counts[1:][values[1:] <= step].sum()
    spike = counts[0] > 2 * near + 3 * np.sqrt(near + 1) and counts[0] >= _ZEROS * counts.sum()
    return bool(spike and len(values) > 3 and counts[1:].sum() > 3 * near)


def _look_like_counts(values: np.ndarray, counts: np.ndarray) -> bool:
    """Whole numbers with a long tail far past any usual scale."""
    median = values[np.searchsorted(np.cumsum(counts), counts.sum() / 2)]
    whole = values[0] >= 0 and (values == np.floor(values)).all()
    return bool(whole and (values > 100).sum() > 3 and median < values[-1] / 5)


def _written(values: np.ndarray) -> tuple[float, ...]:
    return tuple(int(value) if value.is_integer() else value for value in values.tolist())


def checked_ratings(
    tables: list[tuple[Entry, pd.DataFrame]], column: int | str | None, notes: list[str]
) -> list[pd.DataFrame]:
    """The tables of ratings without the values declared unrated. Any other stray value raises a `Question`.

    The parts of a split share one scale, so what one of them declares holds for all.
    """
    unrated = [value for entry, _ in tables for value in entry.unrated if not isinstance(value, str)]
    rated = [*entry.rated for entry, _ in tables]
    frames = []
    for _, frame in tables:
        if unrated and (marked := frame["rating"].isin(unrated)).any():
            notes.append(
                f"{frame.attrs['file']}: {counted(int(marked.sum()), 'row')} marked as not rated: left out."
            )
            frame = frame[~marked]
        frames.append(frame)
    tally = pd.concat([frame["rating"].value_counts(sort=False) for frame in frames]).groupby(level=0).sum()
    values, counts = tally.index.to_numpy(np.float64), tally.to_numpy()
    if column and len(values) and _look_like_counts(values, counts):
        if values[-1] not in rated:
            _ask_about_counts([entry for entry, _ in tables], frames[0], column, values)
        return frames
    while len(found := strays(values, counts)):
        rest = ~np.isin(values, found)
        values, counts = values[rest], counts[rest]
        if len(open_ := found[~np.isin(found, rated)]):
            holder = next(n for n, frame in enumerate(frames) if frame["rating"].isin(open_).any())
            _ask_about_strays(tables[holder][0], frames[holder], open_, values)
    return frames


def _ask_about_strays(entry: Entry, frame: pd.DataFrame, found: np.ndarray, others: np.ndarray) -> None:
    values = _written(found)
    listed = " or ".join(map(str, values[:5])) + " and the like" * (len(values) > 5)
    problem = f"the rating {{}} stands apart from the others, which run from {others[0]:g} to {others[-1]:g}."
    kept = answer(f"{listed} is a real rating", replace(entry, rated=entry.rated + values))
    raise Question(
        row_problem(frame, frame["rating"].isin(found), "rating", problem)
        + ' Does it mean "not rated", or is it a typo?',
        answer(
            f"{listed} is no rating, and such rows are to be left out",
            replace(entry, unrated=entry.unrated + values),
        ),
        kept,
        former=kept,
    )


def _ask_about_counts(
    entries: list[Entry], frame: pd.DataFrame, column: int | str, values: np.ndarray
) -> None:
    as_counts = [entry.holding("checkins").choosing(visits=column) for entry in entries]
    kept = answer("they are ratings", replace(entries[0], rated=entries[0].rated + _written(values[-1:])))
    raise Question(
        f"{frame.attrs['file']}: the ratings run from {values[0]:g} to {values[-1]:,.0f}, "
        "and most are small. Are they counts, such as plays or visits?",
        answer("they are counts", *as_counts),
        kept,
        former=kept,
    )
