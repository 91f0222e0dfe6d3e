"""Social recommendation: load data, build its networks, train and evaluate models."""

from socialrec_core.errors import DataError, DivergenceError, ParameterError, PluginError, SocialrecError

# Lazy, so that `socialrec --help` and the launcher do not wait for numba and pandas.
lazy from socialrec_core.charting import charts
lazy from socialrec_core.comparing import compare
lazy from socialrec_core.data.dataset import Dataset
lazy from socialrec_core.data.loading import load
lazy from socialrec_core.data.splits.export import export_split
lazy from socialrec_core.data.world import world
lazy from socialrec_core.evaluation.crossval import evaluate
lazy from socialrec_core.graphs.networks import network
lazy from socialrec_core.models.plugins import register
lazy from socialrec_core.models.saving import load_model
lazy from socialrec_core.models.scorer import scorer
lazy from socialrec_core.models.training import fit, train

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
