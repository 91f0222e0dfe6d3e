"""Social recommendation: load data, build its networks, train and evaluate models."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from socialrec_core.errors import DataError, DivergenceError, ParameterError, PluginError, SocialrecError

if TYPE_CHECKING:
    from socialrec_core.charting import charts
    from socialrec_core.comparing import compare
    from socialrec_core.data.dataset import Dataset
    from socialrec_core.data.loading import load
    from socialrec_core.data.splits.export import export_split
    from socialrec_core.data.world import world
    from socialrec_core.evaluation.crossval import evaluate
    from socialrec_core.graphs.networks import network
    from socialrec_core.models.plugins import register
    from socialrec_core.models.saving import load_model
    from socialrec_core.models.scorer import scorer
    from socialrec_core.models.training import fit, train

__all__ = [
    "DataError",
    "Dataset",
    "DivergenceError",
    "ParameterError",
    "PluginError",
    "SocialrecError",
    "charts",
    "compare",
    "evaluate",
    "export_split",
    "fit",
    "load",
    "load_model",
    "network",
    "register",
    "scorer",
    "train",
    "world",
]

# Imported on first use, so that `socialrec --help` and the launcher do not wait for numba and pandas.
_MODULES = {
    "Dataset": "data.dataset",
    "charts": "charting",
    "compare": "comparing",
    "evaluate": "evaluation.crossval",
    "export_split": "data.splits.export",
    "fit": "models.training",
    "load": "data.loading",
    "load_model": "models.saving",
    "network": "graphs.networks",
    "register": "models.plugins",
    "scorer": "models.scorer",
    "train": "models.training",
    "world": "data.world",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
