"""What the playground in the browser is told, as plain values: the scene, runs, baselines and a person."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from socialrec_core.compute.top import NOTHING
from socialrec_core.data.spec import Spec
from socialrec_core.evaluation.protocols import Scores, liked_note, metric
from socialrec_core.evaluation.runs import Run
from socialrec_core.plots.style import GREY, PALETTE
from socialrec_core.plots.taste_map import names_of
from socialrec_core.ui.train.lineup import Lineup, what_differs
from socialrec_core.ui.train.recording import Order, Recording
from socialrec_core.ui.train.responses import Response, noise_of, setting_text, short_name

Plain = dict[str, Any]

_FRIENDS_NAMED = 12
_MEANINGS = {
    "error": "The typical miss on validation ratings, in rating points.",
    "order": "How well validation items are put in order, where 1 is perfect.",
    "top-n": "How well the lists find liked validation items.",
    "friends": "How well the suggested people find the hidden friends.",
    "communities": "How many more friendships lie inside communities than by chance.",
    "clusters": "How much more alike the places in a cluster are than by chance.",
}
_LOSS = {"label": "Training loss", "higher": False, "meaning": "What training minimises. Lower is better."}


def _number(value: float | None) -> float | None:
    """JSON has no NaN, and seven digits are more than the page shows."""
    return float(f"{value:.7g}") if value is not None and math.isfinite(value) else None


def _scores(scores: Scores, measures: Sequence[str]) -> Plain:
    return {name: _number(scores[name]) for name in measures if name in scores}


def ending_text(run: Run) -> str:
    took = f"{run.seconds:.2f} s" if run.seconds >= 0.1 else f"{1000 * run.seconds:.0f} ms"
    if run.ending == "converged" and not run.iterations:
        return f"Fitted in {took}"
    endings = {"converged": "Converged at", "diverged": "Diverged after"}
    return f"{endings.get(run.ending, 'Reached its limit at')} iteration {run.iterations} in {took}"


def run_letter(order: Order, recording: Recording, measures: Sequence[str], whole: bool) -> Plain:
    """A run's curves and the last frame of its map, or with `whole` all its frames."""
    # Read first, because another thread may finish the run while this letter is written.
    done, run = recording.done, recording.run
    points = [point for point in recording.curve if point.held]
    curves = {name: [_number(point.held.get(name)) for point in points] for name in measures}
    final = _scores(run.scores, measures) if run else {}
    if points and points[-1].terms:
        curves["loss"], final["loss"] = [_number(point.loss) for point in points], _number(points[-1].loss)
    kept = " The last finite model is shown." if run and run.ending == "diverged" else ""
    sampled = f"The curve is of {recording.sample or 0:,} sampled users, and the final score of all."
    return {
        "key": order.key,
        "done": done,
        "whole": whole,
        "error": bool(recording.error),
        "diverged": bool(run and run.problem),
        "ending": ending_text(run) if run else "",
        "notice": recording.error or (run.notice + kept if run else ""),
        "at": [point.iteration for point in points],
        "curves": curves,
        "final": final,
        "sampled": sampled if recording.sample else "",
        "frames": recording.frames if whole else recording.frames[-1:],
        "hasMap": recording.has_map,
        "cast": order.mapped.fingerprint if recording.frames else "",
        "marks": recording.marks,
        "recovery": recording.recovery,
    }


def baselines_letter(recording: Recording, measures: Sequence[str]) -> list[Plain]:
    final = recording.final_baselines
    return [
        {"label": label, "live": _scores(scores, measures), "final": _scores(final.get(label, {}), measures)}
        for label, scores in recording.live_baselines.items()
    ]


def person_letter(order: Order, recording: Recording, user: int | None) -> Plain | None:
    """The friends and best items of the user at this position; None if they are not on the map."""
    data = order.data
    drawn = order.layout.users.tolist() if recording.frames else []
    if user not in drawn:
        return None
    at, friends, found = drawn.index(user), data.friends[[user]].indices, recording.favourites
    others = f" and {len(friends) - _FRIENDS_NAMED:,} more" if len(friends) > _FRIENDS_NAMED else ""
    nobody = "None that the data knows of." if data.has("links") else "This dataset has no links."
    best = []
    if found:
        items, scores = found.top.positions[at], found.top.scores[at]
        rows = zip(items, names_of(data, "items", items), scores, found.places[at].tolist(), strict=True)
        best = [
            {"name": name, "score": f"{score:.1f}" * found.are_ratings, "place": place}
            for item, name, score, place in rows
            if item != NOTHING
        ]
    return {
        "key": order.key,
        "at": at,
        "name": names_of(data, "users", drawn[at : at + 1])[0],
        "friendsTitle": f"Friends ({len(friends):,})",
        "friends": ", ".join(names_of(data, "users", friends[:_FRIENDS_NAMED])) + others or nobody,
        "best": best,
        "done": recording.done,
    }


def _measure(name: str, main: Order) -> Plain:
    found, cold = metric(name), main.base.cold
    short = metric(name.partition(":")[0]).label
    group = f" Only users with at most {cold} in training count." if found.group else ""
    liked = f" {note}" if (note := liked_note(main.data, found)) else ""
    direction = "Higher" if found.higher_is_better else "Lower"
    return {
        "label": f"{short}, users with few ratings" if found.group else short,
        "short": short,
        "higher": found.higher_is_better,
        "noise": noise_of(name),
        "meaning": f"{_MEANINGS.get(found.protocol.name, '')} {direction} is better.{group}{liked}",
    }


def _slider(found: Response, main: Order, waits: bool) -> Plain:
    spec = found.spec
    return {
        "name": spec.name,
        "label": spec.label,
        "short": short_name(spec),
        "help": f"{spec.help} {spec.paper_note}".strip(),
        "numeric": spec.kind in ("number", "integer"),
        "measure": found.measure,
        "values": found.values,
        "stops": found.stops,
        "keys": [order.key for order in found.orders],
        "at": found.values.index(getattr(main.params, spec.name)),
        "idle": found.idle.replace(spec.label, "It", 1),
        "waits": waits,
    }


def _rung(spec: Spec | None, order: Order, is_top: bool) -> Plain:
    if spec is None:
        return {"key": order.key, "label": "Paper", "help": "The published form, with no repair."}
    label = setting_text(spec, spec.default) if spec.kind == "choice" else spec.title
    carried = [setting_text(each, each.default) for each in order.params.carried_by(spec.name)]
    brings = f" It brings along {', '.join(carried)}." if carried else ""
    return {"key": order.key, "label": f"+ {label}" + " = Recommended" * is_top, "help": spec.help + brings}


def _hints(lineup: Lineup, large: bool) -> Plain:
    if not lineup.responses:
        sliders = "This model has nothing to tune. Show its rivals, and see which beats the dashed baseline."
    elif large:
        sliders = "This dataset is large, so a slider's response is drawn only when you ask for it."
    else:
        sliders = "Drag one. Its curve shows the score at every stop, with the other sliders held."
    return {
        "sliders": sliders,
        "repairs": "Click the rungs from left to right. Each adds one repair, and shows the curve's measure.",
    }


def scene_letter(lineup: Lineup, large: bool, waits: Callable[[Sequence[Order]], bool]) -> Plain:
    """Which run belongs to what. `waits` tells whether some background runs wait to be asked for."""
    main, recipe, rungs = lineup.main, lineup.main.base, [order for _, order in lineup.ladder]
    newest = [each for each in lineup.earlier[-1:] if each.base.model == recipe.model]
    label = ", ".join([recipe.method.title, *(what_differs(main, each) for each in newest)])
    return {
        "subject": f"{main.data.fingerprint} {recipe.model} {recipe.seed}",
        "main": {"key": main.key, "label": label},
        "rivals": [{"key": each.key, "label": each.base.label} for each in lineup.rivals],
        "earlier": [
            {"key": each.key, "label": f"earlier: {what_differs(each, main)}"}
            for each in lineup.earlier
            if not waits([each])
        ],
        "headline": lineup.headline,
        "measures": {name: _measure(name, main) for name in lineup.measures} | {"loss": _LOSS},
        "sliders": [_slider(each, main, not each.idle and waits(each.orders)) for each in lineup.responses],
        "ladder": [_rung(spec, order, order is rungs[-1]) for spec, order in lineup.ladder],
        "ladderWaits": waits(rungs),
        "hints": _hints(lineup, large),
        "palette": PALETTE,
        "grey": GREY,
    }
