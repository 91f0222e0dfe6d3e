"""Models from a user's own file or program."""

import copyreg
import os
import sys
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from socialrec_core.errors import ParameterError, PluginError
from socialrec_core.models.guard import blamed_on, guard_class
from socialrec_core.models.method import Method, Source, add_method, method, methods
from socialrec_core.models.scoring import Model

problems: list[str] = []
"""Why each ``--plugin`` file that failed did so. The dashboard shows these."""


def register[T: (Method, str, Path)](model: T) -> T:
    """Make a model of your own known by its name, to every function of this library.

    Parameters
    ----------
    model : Method, or the path of a Python file
        A file is run, as ``--plugin FILE.py`` runs it, and each `Method` that it defines is registered.
        Registering a name again replaces the earlier model. A built-in model's name is refused.

    Returns
    -------
    The argument, so that this also works as a decorator.

    Examples
    --------
    >>> import socialrec_core as sr
    >>> @sr.register
    ... @sr.scorer
    ... def total_rating(data):
    ...     return data.matrix.sum(axis=0)
    >>> len(sr.fit("total-rating", sr.load("classroom")).recommend("Bear", n=2))
    2
    """
    if isinstance(model, Method):
        add_method(model)
    elif isinstance(model, str | os.PathLike):
        _register_file(Path(model))
    else:
        raise ParameterError(
            f"register takes a Method or a file's path, not {type(model).__name__}. "
            "sr.scorer makes a Method from a function."
        )
    return model


def _register_file(path: Path) -> None:
    try:
        source = Source(str(path.resolve()), path.read_bytes())
    except OSError as error:
        raise ParameterError(f"Cannot read the plug-in {path}: {error.strerror}.") from None
    found = _run(source)
    if not found:
        raise PluginError(
            f"{source.path} defines no model. It needs a Method, or a function under @sr.scorer."
        )
    for each in found.values():
        earlier = methods().get(each.name)
        if earlier and (earlier.built_in or earlier.file not in ("", source.path)):
            owner = earlier.file or "a built-in model"
            raise PluginError(f"{source.path}: the name {each.name!r} is taken by {owner}. Choose another.")
    for each in found.values():
        add_method(each)


@cache
def _run(source: Source) -> dict[str, Method]:
    """The models that a file defines. Its module is named after it, as saved models and pickles need."""
    module = ModuleType(f"socialrec_plugin_{Path(source.path).stem.replace('.', '_')}")
    module.__file__, sys.modules[module.__name__] = source.path, module
    # As a script can, a plug-in can import the files beside it.
    if (folder := str(Path(source.path).parent)) not in sys.path:
        sys.path.append(folder)
    before = list(methods().values())
    with blamed_on((source.path, 1)):
        exec(compile(source.code, source.path, "exec"), vars(module))
    defined = [*vars(module).values(), *methods().values()]
    # A saved model is scored without being trained first, so its class is guarded here already.
    for kind in (each for each in defined if isinstance(each, type) and issubclass(each, Model)):
        guard_class(kind)
    found = {each.name: each for each in defined if isinstance(each, Method) and each not in before}
    for each in found.values():
        object.__setattr__(each, "source_file", source)
    return found


def _from_source(source: Source, name: str) -> Method:
    return _run(source)[name]


def _pickled(chosen: Method) -> tuple[Any, ...]:
    """A plug-in travels with the text of its file, so a Dask worker needs no copy of that file."""
    if chosen.source_file:
        return _from_source, (chosen.source_file, chosen.name)
    if chosen.built_in:
        return method, (chosen.name,)
    return object.__new__, (Method,), vars(chosen)


copyreg.pickle(Method, _pickled)
