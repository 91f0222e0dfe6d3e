"""A saved run, and the way to and from its file. Files of every earlier format must keep opening."""

import codecs
import hashlib
import json
import math
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, fields
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

import msgspec

from socialrec_core.data.dataset import Dataset, Origin
from socialrec_core.data.filters import FILTERS
from socialrec_core.data.liked import Liked
from socialrec_core.data.spec import Value, unknown
from socialrec_core.data.splits import SPLITS, Holdout, Splitter
from socialrec_core.errors import DataError, ParameterError
from socialrec_core.evaluation.groups import checked_cold
from socialrec_core.evaluation.protocols import PROTOCOLS, Scores, checked_ks, metric
from socialrec_core.evaluation.runs import Point, Recipe, Run
from socialrec_core.history import formats
from socialrec_core.history.added import with_added
from socialrec_core.history.formats import FORMAT

MOST_BYTES = 50 * 2**20


@dataclass(frozen=True)
class SavedRun:
    run: Run
    name: str = ""
    pinned: bool = False
    time: datetime = field(default_factory=lambda: datetime.now(UTC))
    first_format: int = FORMAT

    @cached_property
    def settings(self) -> str:
        """All that decides the scores but the data, as text that is equal for equal settings."""
        return json.dumps(
            [msgspec.to_builtins(_stored_recipe(self.run.recipe)), liked(self.run)], sort_keys=True
        )

    @cached_property
    def id(self) -> str:
        """Equal for the same recipe on the same data."""
        # Only the other splits depend on times and given parts, which a dataset's identity leaves out.
        data = self.run.identity if isinstance(self.run.recipe.holdout, Holdout) else self.run.fingerprint
        return hashlib.sha256(f"{data} {self.settings}".encode()).hexdigest()[:16]

    @property
    def title(self) -> str:
        recipe = self.run.recipe
        return self.name or (recipe.model if obstacle(recipe) else recipe.label)


def belongs_to(saved: SavedRun, data: Dataset) -> bool:
    """Whether the run was made on this dataset, under whichever liked setting.

    A dataset is known by its content. But the release that wrote format 1 read some files otherwise,
    such as repeated ratings or a zip that holds its tags twice, so its runs are known by name too.
    Uploads often share a name, so for them that counts only if they hold what that release ignored.
    """
    if saved.run.identity == data.identity:
        return True
    once_ignored = data.times is not None or len(data.taggings) or data.given
    reread = saved.first_format == 1 and not data.synthetic and bool(data.origin.source or once_ignored)
    return reread and saved.run.dataset == data.name


def liked(run: Run) -> Liked | None:
    """The liked setting under which the run was made; None if its scores do not depend on that."""
    recipe = run.recipe
    of_ratings = not obstacle(recipe) and recipe.method.task == "ratings" and "top-n" not in recipe.protocols
    return None if of_ratings else run.origin.liked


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


def _stored_recipe(recipe: Recipe) -> formats.Recipe:
    split = formats.Split(recipe.holdout.kind, **asdict(recipe.holdout))
    scoring = list(recipe.protocols), list(recipe.ks) if recipe.ks else None
    return formats.Recipe(
        recipe.model, recipe.preset, parameters(recipe), recipe.seed, *scoring, split, recipe.cold
    )


def _finite(scores: Scores) -> formats.Numbers:
    return {name: float(value) if math.isfinite(value) else None for name, value in scores.items()}


def same_scores(first: Run, second: Run) -> bool:
    return _finite(first.scores) == _finite(second.scores)


def _stored(saved: SavedRun) -> formats.Run:
    run, origin = saved.run, saved.run.origin
    # Runs are passed around, so the paths of the user's own files stay out of them.
    source = [each for each in origin.source if not Path(each).is_absolute()]
    return formats.Run(
        name=saved.name,
        pinned=saved.pinned,
        time=saved.time,
        first_format=saved.first_format,
        dataset=formats.Dataset(
            run.dataset, run.identity, run.fingerprint, source, dict(origin.filters), origin.liked
        ),
        recipe=_stored_recipe(run.recipe),
        ending=run.ending,
        notice=run.notice,
        scores=_finite(run.scores),
        sample=run.sample,
        curve=[
            formats.Point(each.iteration, each.seconds, *map(_finite, (each.terms, each.held, each.training)))
            for each in run.curve
        ],
    )


def dumps(runs: Iterable[SavedRun]) -> bytes:
    """One run or many, in the same format."""
    return json.dumps(msgspec.to_builtins({"format": FORMAT, "runs": list(map(_stored, runs))})).encode()


def _numbers(stored: formats.Numbers) -> Scores:
    return {name: math.nan if value is None else value for name, value in stored.items()}


def _scores(stored: formats.Numbers) -> Scores:
    return {metric(name).name: value for name, value in _numbers(stored).items()}


def _check_names(noun: str, names: Iterable[str], known: Mapping[str, object]) -> None:
    for name in names:
        if name not in known:
            raise unknown(noun, name, known)


def _splitter(stored: formats.Split) -> Splitter:
    _check_names("split", [stored.kind], SPLITS)
    kind = SPLITS[stored.kind]
    values = {each.name: getattr(stored, each.name) for each in fields(kind)}
    return kind(**{name: value for name, value in values.items() if value is not None})


def _recipe(stored: formats.Recipe) -> Recipe:
    _check_names("protocol", stored.protocols, PROTOCOLS)
    values = tuple(with_added(stored.model, stored.preset, stored.parameters).items())
    scoring = tuple(stored.protocols), checked_ks(stored.ks), checked_cold(stored.cold)
    recipe = Recipe(stored.model, stored.preset, values, stored.seed, _splitter(stored.split), *scoring)
    return recipe if obstacle(recipe) else recipe.having({})


def _saved(stored: formats.Run) -> SavedRun:
    data = stored.dataset
    _check_names("filter", data.filters, FILTERS)
    curve = tuple(
        Point(each.iteration, each.seconds, _numbers(each.terms), _scores(each.held), _scores(each.training))
        for each in stored.curve
    )
    result = curve, _scores(stored.scores), stored.ending, stored.notice, stored.sample
    origin = Origin(tuple(data.source), dict(data.filters), data.liked)
    run = Run(_recipe(stored.recipe), data.name, data.fingerprint, *result, data.identity, origin)
    return SavedRun(run, stored.name, stored.pinned, stored.time.astimezone(UTC), stored.first_format)


def loads(content: bytes) -> list[SavedRun]:
    """The runs in a file of any format. Raises `DataError` with the cause if it cannot be read."""
    if len(content) > MOST_BYTES:
        raise DataError(f"A file of runs may hold {MOST_BYTES >> 20} MB at most. Export fewer at a time.")
    content, runs = content.removeprefix(codecs.BOM_UTF8), []
    damaged = "This is not a readable file of saved runs"
    try:
        if (version := msgspec.json.decode(content, type=formats.Version).format) <= FORMAT:
            for number, text in enumerate(msgspec.json.decode(content, type=formats.File).runs, 1):
                damaged = f"Run {number} of this file is damaged"
                if version == 1:
                    runs.append(_saved(msgspec.json.decode(text, type=formats.Run1).migrated()))
                else:
                    runs.append(_saved(msgspec.json.decode(text, type=formats.Run)))
            return runs
    except (msgspec.DecodeError, ValueError, OverflowError, RecursionError) as error:
        raise DataError(f"{damaged}: {str(error)[:300].rstrip('.')}.") from None
    raise DataError(f"These runs are in format {version}, from a newer socialrec. Upgrade to open them.")
