"""A saved run, and its JSON format. Files of every earlier format must keep opening."""

import hashlib
import json
import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, get_args

from socialrec_core.data.splits import Holdout
from socialrec_core.errors import DataError, ParameterError
from socialrec_core.evaluation.protocols import PROTOCOLS, Scores, metric
from socialrec_core.evaluation.runs import Ending, Point, Recipe, Run
from socialrec_core.models.params import Value

FORMAT = 1
MOST_BYTES = 50 * 2**20


@dataclass(frozen=True)
class SavedRun:
    run: Run
    name: str = ""
    pinned: bool = False
    time: datetime = field(default_factory=lambda: datetime.now(UTC))

    @cached_property
    def id(self) -> str:
        """Equal for the same recipe on the same data."""
        identity = json.dumps([self.run.fingerprint, _recipe_json(self.run.recipe)], sort_keys=True)
        return hashlib.sha256(identity.encode()).hexdigest()[:16]

    @property
    def title(self) -> str:
        recipe = self.run.recipe
        return self.name or (recipe.model if obstacle(recipe) else recipe.label)


def obstacle(recipe: Recipe) -> str:
    """Why this release cannot run a saved recipe again; empty if it can."""
    try:
        recipe.having({})
    except ParameterError as error:
        return str(error)
    return ""


def parameters(recipe: Recipe) -> dict[str, Value]:
    """Every value. A recipe that this release cannot run holds them all, as they were saved."""
    return dict(recipe.values) if obstacle(recipe) else vars(recipe.params)


def _recipe_json(recipe: Recipe) -> dict[str, Any]:
    # Every value is stored, not just the changes, so a later release's defaults cannot alter a saved run.
    return {
        "model": recipe.model,
        "preset": recipe.preset,
        "parameters": parameters(recipe),
        "seed": recipe.seed,
        "holdout": {name: value for name, value in asdict(recipe.holdout).items() if name != "draw"},
        "protocols": recipe.protocols,
        "ks": recipe.ks,
    }


def _finite(scores: Scores) -> dict[str, float | None]:
    return {name: float(value) if math.isfinite(value) else None for name, value in scores.items()}


def _run_json(saved: SavedRun) -> dict[str, Any]:
    run = saved.run
    return {
        "name": saved.name,
        "pinned": saved.pinned,
        "time": saved.time.isoformat(),
        "dataset": {"name": run.dataset, "fingerprint": run.fingerprint},
        "recipe": _recipe_json(run.recipe),
        "ending": run.ending,
        "notice": run.notice,
        "scores": _finite(run.scores),
        "sample": run.sample,
        "curve": [
            {"iteration": point.iteration, "seconds": point.seconds}
            | {part: _finite(getattr(point, part)) for part in ("terms", "held", "training")}
            for point in run.curve
        ],
    }


def dumps(runs: Iterable[SavedRun]) -> bytes:
    """One run or many, in the same format."""
    return json.dumps(
        {"format": FORMAT, "runs": [_run_json(saved) for saved in runs]}, allow_nan=False
    ).encode()


def _typed(value: Any, *kinds: type) -> Any:
    if type(value) not in kinds:
        raise TypeError(f"expected {kinds[0].__name__}, found {type(value).__name__}")
    return value.encode().decode() if isinstance(value, str) else value


def _among(value: Any, options: Iterable[str]) -> Any:
    if value not in options:
        raise ValueError(f"{value!r} is none of {', '.join(options)}")
    return value


def _count(value: Any) -> int:
    if not 0 <= _typed(value, int) < 2**63:
        raise ValueError(f"{value} is out of range")
    return value


def _amount(value: Any) -> float:
    if not math.isfinite(_typed(value, float, int)):
        raise ValueError(f"{value} is not a finite number")
    return float(value)


def _value(value: Any) -> Value:
    if not isinstance(_typed(value, float, int, bool, str), bool | str):
        _amount(value)
    return value


def _numbers(stored: Any) -> Scores:
    return {
        _typed(name, str): math.nan if value is None else _amount(value) for name, value in stored.items()
    }


def _scores(stored: Any) -> Scores:
    return {metric(name).name: value for name, value in _numbers(stored).items()}


def _recipe(stored: Any) -> Recipe:
    split = stored["holdout"]
    holdout = Holdout(
        _amount(split["train_share"]),
        _count(split["fold"]),
        _count(split["seed"]),
        _among(split["part"], ("validation", "test")),
        _typed(split["hide_links"], bool),
    )
    protocols = tuple(_among(name, PROTOCOLS) for name in stored["protocols"])
    if not protocols:
        raise ValueError("a run has no protocol")
    ks = tuple(map(_count, stored["ks"] or ())) or None
    values = tuple((_typed(name, str), _value(value)) for name, value in stored["parameters"].items())
    model, preset = _typed(stored["model"], str), _typed(stored["preset"], str)
    recipe = Recipe(model, preset, values, _count(stored["seed"]), holdout, protocols, ks)
    return recipe if obstacle(recipe) else recipe.having({})


def _saved(stored: Any) -> SavedRun:
    curve = tuple(
        Point(
            _count(point["iteration"]),
            _amount(point["seconds"]),
            _numbers(point["terms"]),
            _scores(point["held"]),
            _scores(point["training"]),
        )
        for point in stored["curve"]
    )
    if not curve:
        raise ValueError("a run has no curve")
    run = Run(
        _recipe(stored["recipe"]),
        _typed(stored["dataset"]["name"], str),
        _typed(stored["dataset"]["fingerprint"], str),
        curve,
        _scores(stored["scores"]),
        _among(stored["ending"], get_args(Ending)),
        _typed(stored["notice"], str),
        None if stored["sample"] is None else _count(stored["sample"]),
    )
    time = datetime.fromisoformat(stored["time"]).astimezone(UTC)
    return SavedRun(run, _typed(stored["name"], str), _typed(stored["pinned"], bool), time)


def loads(content: bytes) -> list[SavedRun]:
    """The runs in a file. Raises `DataError` with the cause if it cannot be read."""
    if len(content) > MOST_BYTES:
        raise DataError(f"A file of runs may hold {MOST_BYTES >> 20} MB at most. Export fewer at a time.")
    runs: list[SavedRun] = []
    damaged = "This is not a readable file of saved runs"
    try:
        document = _typed(json.loads(content), dict)
        if _count(document["format"]) <= FORMAT:
            for number, stored in enumerate(_typed(document["runs"], list), 1):
                damaged = f"Run {number} of this file is damaged"
                runs.append(_saved(stored))
            return runs
    except KeyError as error:
        raise DataError(f"{damaged}: it lacks the field {error}.") from None
    except (ValueError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise DataError(f"{damaged}: {str(error)[:300].rstrip('.')}.") from None
    raise DataError(
        f"These runs are in format {document['format']}, from a newer socialrec. Upgrade to open them."
    )
