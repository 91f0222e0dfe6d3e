"""Runs a user's own model so that each of its faults becomes a `PluginError` with a file and a line."""

import inspect
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial, wraps
from typing import Any

import numpy as np

from socialrec_core.data.dataset import Dataset
from socialrec_core.errors import DivergenceError, PluginError
from socialrec_core.models.scoring import Model

Place = tuple[str, int]
"""A file and a line in it."""


def place_of(function: Callable[..., Any]) -> Place:
    """Where a function is defined."""
    while isinstance(function, partial):
        function = function.func
    code = getattr(inspect.unwrap(function), "__code__", None)
    return (code.co_filename, code.co_firstlineno) if code else (repr(function), 1)


@contextmanager
def blamed_on(place: Place) -> Iterator[None]:
    """Report an error inside the block at the last line of `place`'s file that it passed through.

    An error that passed through no line of that file is reported at `place` itself.
    """
    file, line = place
    try:
        yield
    except PluginError, DivergenceError:
        raise
    except (Exception, SystemExit) as error:
        for frame, number in traceback.walk_tb(error.__traceback__):
            line = number if frame.f_code.co_filename == file else line
        text = str(error)
        if isinstance(error, SyntaxError) and error.filename == file:
            line, text = error.lineno or 1, error.msg
        raise PluginError(
            f"{file}, line {line}: {type(error).__name__}{f': {text}' if text else ''}"
        ) from error


def own_copy(data: Dataset) -> Dataset:
    """A dataset that a plug-in may change in place. Every other model reads the original."""
    copied = {name: getattr(data, name).copy() for name in ("matrix", "links", "tags", "coordinates")}
    return replace(data, **copied)


def checked_scores(scores: Any, shape: tuple[int, ...]) -> np.ndarray:
    """A new float array of `shape`. Kernels trust that shape, and a metric would hide a NaN."""
    checked = np.array(scores, dtype=float)
    if checked.shape != shape:
        raise ValueError(f"the scores have shape {checked.shape}, but {shape} is needed")
    if np.isnan(checked).any():
        raise ValueError("some of the scores are NaN")
    return checked


def _guarded(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def call(model: Model, *args: Any, **kwargs: Any) -> Any:
        with blamed_on(place_of(function)):
            result = function(model, *args, **kwargs)
            if name not in ("item_rows", "parts"):
                return result
            count = len([*args, *kwargs.values()][0])
            if name == "item_rows":
                return checked_scores(result, (count, len(model.known.items)))
            return {part: checked_scores(scores, (count,)) for part, scores in result.items()}

    call.guarded = True  # type: ignore[attr-defined]
    return call


def guard_class(kind: type[Model]) -> None:
    """Guard the methods of `Model` that a user's class overrides."""
    for name in (name for name in dir(Model) if not name.startswith("_")):
        member = inspect.getattr_static(kind, name)
        foreign = inspect.isfunction(member) and not str(member.__module__).startswith("socialrec_core.")
        if foreign and not hasattr(member, "guarded"):
            setattr(kind, name, _guarded(name, member))


def guard_model(model: Model, data: Dataset) -> None:
    """Check a plug-in's trained model, and guard its class."""
    if not isinstance(model, Model):
        raise TypeError(f"a Step needs a Model, not {type(model).__name__}")
    if not hasattr(model, "known"):
        raise TypeError(f"{type(model).__name__}.__init__ must call super().__init__(data)")
    guard_class(type(model))
    if not hasattr(model.item_rows, "guarded"):
        # One of the library's classes, filled by the plug-in. Arrays of the wrong size show up here.
        last_user = np.array([len(data.users) - 1], np.int32)
        if (width := model.item_rows(last_user).shape[1]) != len(data.items):
            raise ValueError(f"the model scores {width} items, but the dataset has {len(data.items)}")
