"""Which classes may be part of a saved model.

A model file names classes, but a name is only ever looked up in the table here. Nothing is imported or
called because a file says so.
"""

from functools import cached_property
from typing import Any

from socialrec_core.data.dataset import Dataset, Origin
from socialrec_core.solvers.losses import Logistic
from socialrec_core.solvers.ordinal import Bands
from socialrec_core.solvers.paths import Paths
from socialrec_core.solvers.products import Columns

CLASSES: dict[str, type] = {}


def stored_name(cls: type) -> str:
    """This package's classes go without their module, so that moving one leaves saved files readable."""
    own = cls.__module__.startswith("socialrec_core.")
    return cls.__qualname__ if own else f"{cls.__module__}.{cls.__qualname__}"


def storable[C: type](cls: C) -> C:
    """Let instances be part of a saved model. Every subclass of `Model` already may.

    An instance is saved as its attributes and rebuilt without ``__init__``. Attributes may be numbers,
    text, arrays, CSR matrices, ids, other storable objects, and lists, tuples and dicts of those. Their
    names are part of the file format.
    """
    CLASSES[stored_name(cls)] = cls
    return cls


def attributes(value: Any) -> dict[str, Any]:
    """An object's attributes, without those that a `cached_property` can compute again."""
    return {
        name: each
        for name, each in vars(value).items()
        if not isinstance(getattr(type(value), name, None), cached_property)
    }


for _class in (Bands, Columns, Dataset, Logistic, Origin, Paths):
    storable(_class)
