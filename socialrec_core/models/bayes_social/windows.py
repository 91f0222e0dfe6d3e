"""The average over Gibbs samples, kept as a few windows and scored as one factor model."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, diags_array

from socialrec_core.compute.blas import serial_blas
from socialrec_core.solvers.als import OTHER
from socialrec_core.solvers.objective import Blocks

_FEWEST_WINDOWS = 6
# Small data, whose axes turn fastest, keeps more windows, up to this many numbers.
_SPARE_NUMBERS = 1_000_000
# Above this many user–item pairs, the width of the model decides how long everyone's lists take.
_MANY_PAIRS = 10**8
# The windows mostly repeat each other, so half as many axes again as one has hold nearly all of their mean.
_AXES_PER_FACTOR = 1.5


@dataclass(frozen=True, eq=False)
class Window:
    """The mean of consecutive samples. Their axes turn slowly, so only near samples can be averaged."""

    weight: float
    means: Blocks
    """The rows of "users" and of "items"; the users' prior as feature "weights" and "variances"."""


def add_window(windows: tuple[Window, ...], new: Window) -> tuple[Window, ...]:
    """Memory stays bounded, because the two lightest neighbours merge."""
    windows = (*windows, new)
    if len(windows) <= max(_FEWEST_WINDOWS, _SPARE_NUMBERS // sum(new.means[side].size for side in OTHER)):
        return windows
    at = min(range(len(windows) - 1), key=lambda at: windows[at].weight + windows[at + 1].weight)
    first, second = windows[at : at + 2]
    weight = first.weight + second.weight
    means = {
        name: (first.weight * first.means[name] + second.weight * second.means[name]) / weight
        for name in new.means
    }
    return (*windows[:at], Window(weight, means), *windows[at + 2 :])


@dataclass(frozen=True, eq=False)
class Average:
    """One factor model whose score is the windows' weighted mean. Each row ends with its bias."""

    users: np.ndarray
    items: np.ndarray
    mean: float
    weights: np.ndarray
    deviations: np.ndarray | csr_array
    """The prior of a user's row is ``features @ weights + standard normals @ deviations``."""


def _side_by_side(windows: tuple[Window, ...]) -> Average:
    """Rows are centred, and what that removes goes to the biases, so an unseen id's zeros mean "average"."""
    total, mean, bias_variance = sum(each.weight for each in windows), 0.0, 0.0
    columns: dict[str, list[np.ndarray]] = {name: [] for name in (*OTHER, "weights")}
    biases = {name: np.zeros(len(windows[0].means[name]), np.float32) for name in columns}
    variances = []
    for window in windows:
        share = window.weight / total
        centres = {side: window.means[side].mean(axis=0) for side in OTHER}
        centred = {side: window.means[side] - centres[side] for side in OTHER}
        # The first feature is the constant, which carries the centre of the prior.
        centred["weights"] = window.means["weights"].copy()
        centred["weights"][0] -= centres["users"]
        typical: dict[str, np.ndarray] = {
            side: np.append(centres[side][:-1], np.float32(1)) for side in OTHER
        }
        for name, rows in centred.items():
            columns[name].append(share**0.5 * rows[:, :-1])
            biases[name] += share * np.einsum("ij,j->i", rows, typical[OTHER.get(name, "items")])
        mean += share * float((centres["users"] * typical["items"]).sum() + centres["items"][-1])
        variances.append(window.means["variances"][:-1])
        bias_variance += share * float((window.means["variances"] * typical["items"] ** 2).sum())
    users, items, weights = (np.column_stack([*columns[name], biases[name]]) for name in columns)
    deviations = diags_array(np.sqrt(np.append(variances, bias_variance)), format="csr")
    return Average(users, items, mean, weights, deviations)


def _root(rows: np.ndarray) -> np.ndarray:
    """R such that ``RᵀR`` is the Gram matrix of the factors in `rows`."""
    values, axes = np.linalg.eigh((rows.T @ rows)[:-1, :-1].astype(float))
    return (axes * np.sqrt(np.maximum(values, 0))).T


@serial_blas()
def _narrowed(wide: Average, rank: int) -> Average:
    """The closest model with `rank` factors: a truncated SVD of the product, which is never formed."""
    user_root, item_root = _root(wide.users), _root(wide.items)
    left, values, right = np.linalg.svd(user_root @ item_root.T)
    scale = 1 / np.sqrt(np.maximum(values[:rank], 1e-12))

    def keeping_the_bias(change: np.ndarray) -> np.ndarray:
        whole = np.pad(change, (0, 1)).astype(np.float32)
        whole[-1, -1] = 1
        return whole

    for_users = keeping_the_bias(item_root.T @ right[:rank].T * scale)
    for_items = keeping_the_bias(user_root.T @ left[:, :rank] * scale)
    users, weights, deviations = (each @ for_users for each in (wide.users, wide.weights, wide.deviations))
    return Average(users, wide.items @ for_items, wide.mean, weights, deviations)


def average(windows: tuple[Window, ...]) -> Average:
    wide = _side_by_side(windows)
    rank = int(np.ceil(_AXES_PER_FACTOR * (windows[0].means["users"].shape[1] - 1)))
    large = len(wide.users) * len(wide.items) > _MANY_PAIRS
    return _narrowed(wide, rank) if large and rank < wide.users.shape[1] - 1 else wide
