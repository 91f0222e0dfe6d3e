"""The ways a model is scored, each with its metrics and its trivial baseline."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.compute.cache import cached
from socialrec_core.compute.top import Top
from socialrec_core.data.dataset import Dataset
from socialrec_core.data.sparse import column_sizes, entry_rows, row_sizes, select_entries, with_values
from socialrec_core.data.splits import Holdout, Split, split
from socialrec_core.errors import ParameterError
from socialrec_core.evaluation import metrics
from socialrec_core.graphs.communities import overlapping_modularity
from socialrec_core.models.method import Method
from socialrec_core.models.params import unknown
from socialrec_core.models.scoring import Model
from socialrec_core.models.training import fit
from socialrec_core.solvers.losses import gains

Scores = dict[str, float]


def rating_error(model: Model, ratings: csr_array) -> Scores:
    """RMSE and MAE on any ratings, such as the training ones."""
    predicted = model.clip(model.score(entry_rows(ratings), ratings.indices))
    return metrics.rating_errors(predicted, ratings.data)


def _error(model: Model, parts: Split, ks: Sequence[int]) -> Scores:
    held, seen = parts.held, parts.train.matrix
    users = entry_rows(held)
    unseen = (row_sizes(seen)[users] == 0) | (column_sizes(seen)[held.indices] == 0)
    return rating_error(model, held) | {"unseen": int(unseen.sum())}


def _order_by(scores: np.ndarray, parts: Split, ks: Sequence[int]) -> Scores:
    gain = with_values(parts.held, gains(parts.held.data, parts.train.scale))
    return metrics.ordering_ndcg(gain, scores, ks)


def _order(model: Model, parts: Split, ks: Sequence[int]) -> Scores:
    return _order_by(model.score(entry_rows(parts.held), parts.held.indices), parts, ks)


def _lists(top: Callable[[np.ndarray, int], Top], held: csr_array, ks: Sequence[int]) -> Scores:
    users = np.flatnonzero(row_sizes(held)).astype(np.int32)
    return metrics.list_quality(top(users, max(ks)).positions, held[users], ks)


def _top_n(model: Model, parts: Split, ks: Sequence[int]) -> Scores:
    return _lists(model.top_items, parts.held, ks)


def _friends(model: Model, parts: Split, ks: Sequence[int]) -> Scores:
    scores = _lists(model.top_friends, parts.held_friends, ks)
    return {
        f"friend_{name}": value for name, value in scores.items() if name.startswith(("precision", "recall"))
    }


def _communities(model: Model, parts: Split, ks: Sequence[int]) -> Scores:
    shares = model.shares()
    return {"modularity": 0.0 if shares is None else overlapping_modularity(parts.train.friends, shares)}


@dataclass(frozen=True)
class Protocol:
    name: str
    title: str
    """Shown beside every number."""
    help: str
    labels: dict[str, str]
    """Its metrics, without any ``@k``, and how each is written."""
    headline: str
    baseline: str | None
    """The trivial model to beat."""
    measure: Callable[[Model, Split, Sequence[int]], Scores]
    ks: tuple[int, ...] = ()


PROTOCOLS = {
    protocol.name: protocol
    for protocol in (
        Protocol(
            "error",
            "Rating error",
            "How far predictions are from held-out ratings. Unseen users and items are included.",
            {"rmse": "RMSE", "mae": "MAE", "unseen": "Ratings of unseen users or items"},
            "rmse",
            "bias",
            _error,
        ),
        Protocol(
            "order",
            "Ordering held-out ratings",
            "Each user's held-out rated items are put in order. Even a random order scores well above zero.",
            {"ndcg": "NDCG"},
            "ndcg@1",
            "bias",
            _order,
            (1, 3, 5, 10),
        ),
        Protocol(
            "top-n",
            "Top-N from the whole catalogue",
            "Every item that the user has not seen is ranked, and any held-out item counts as a hit.",
            {"precision": "Precision", "recall": "Recall", "topn_ndcg": "Top-N NDCG", "coverage": "Coverage"},
            "precision@10",
            "popular",
            _top_n,
            (10,),
        ),
        Protocol(
            "friends",
            "Friend suggestions",
            "Everyone who is not yet a friend is ranked, and a held-out friendship counts as a hit.",
            {"friend_precision": "Friend precision", "friend_recall": "Friend recall"},
            "friend_precision@10",
            "adamic-adar",
            _friends,
            (10,),
        ),
        Protocol(
            "communities",
            "Communities of the friend network",
            "How much more of the training friendships lie inside communities than chance would put there.",
            {"modularity": "Overlapping modularity"},
            "modularity",
            None,
            _communities,
        ),
    )
}


@dataclass(frozen=True)
class Metric:
    name: str
    label: str
    protocol: Protocol
    higher_is_better: bool


def metric(name: str) -> Metric:
    """What a result column such as ``ndcg@5`` means."""
    base, at, k = name.partition("@")
    for protocol in PROTOCOLS.values():
        if base in protocol.labels and (k.isdecimal() and int(k) > 0 if protocol.ks else not at):
            return Metric(name, protocol.labels[base] + at + k, protocol, protocol.name != "error")
    known = [base + "@10" * bool(each.ks) for each in PROTOCOLS.values() for base in each.labels]
    raise unknown("metric", name, known)


def possible_protocols(method: Method, data: Dataset) -> tuple[str, ...]:
    """Every way this model can be scored on this data, the one it is made for first."""
    rated, linked = data.has("ratings"), data.has("links")
    applies = {
        "error": rated and method.task == "ratings",
        "order": rated,
        "top-n": True,
        "friends": linked and method.suggests_friends,
        "communities": linked and method.finds_communities,
    }
    names = [name for name in PROTOCOLS if applies[name]]
    ignores_order = method.task == "top-n" or not method.reads_values
    return tuple(sorted(names, key=lambda name: ignores_order and name == "order"))


def default_protocols(method: Method, data: Dataset) -> tuple[str, ...]:
    """The possible protocols, less the one that is furthest from the model's aim."""
    aside = {"ratings": "top-n" if data.has("ratings") else "", "ranking": "", "top-n": "order"}[method.task]
    return tuple(name for name in possible_protocols(method, data) if name != aside)


def checked_protocols(method: Method, data: Dataset, names: Iterable[str] | None) -> tuple[str, ...]:
    if names is None:
        return default_protocols(method, data)
    names, possible = (names,) if isinstance(names, str) else tuple(names), possible_protocols(method, data)
    for name in names:
        if name not in possible:
            raise ParameterError(
                f"{method.title} cannot be scored by {name!r} here. Choose from: {', '.join(possible)}."
            )
    return names


def score(model: Model, parts: Split, protocols: Iterable[str], ks: Sequence[int] | None = None) -> Scores:
    """Every metric of these protocols on the held-out part, at each protocol's usual `ks` unless given."""
    chosen = [PROTOCOLS[name] for name in protocols]
    return {
        name: value for each in chosen for name, value in each.measure(model, parts, ks or each.ks).items()
    }


def only_users(parts: Split, chosen: np.ndarray) -> Split:
    """The same split, scored only on the users where the mask `chosen` is true."""
    held, friends = (
        select_entries(each, chosen[entry_rows(each)]) for each in (parts.held, parts.held_friends)
    )
    return replace(parts, held=held, held_friends=friends)


def sample_users(parts: Split, most: int | None) -> Split:
    """The same split, scored on a fixed sample of users; `parts` itself if it has no more than `most`."""
    scored = np.flatnonzero(row_sizes(parts.held) + row_sizes(parts.held_friends))
    if most is None or len(scored) <= most:
        return parts
    chosen = np.zeros(parts.held.shape[0], dtype=bool)
    chosen[np.random.default_rng(0).choice(scored, most, replace=False)] = True
    return only_users(parts, chosen)


@cached
def baselines(
    data: Dataset,
    holdout: Holdout,
    protocol: str,
    ks: tuple[int, ...] | None = None,
    sample: int | None = None,
) -> dict[str, Scores]:
    """The scores to beat under one protocol, by the label of their line."""
    parts, chosen = sample_users(split(data, holdout), sample), PROTOCOLS[protocol]
    if chosen.baseline is None:
        return {"No communities": {"modularity": 0.0}}
    label = {
        "error": "Mean + biases",
        "order": "Item bias",
        "top-n": "Most popular",
        "friends": "Adamic–Adar",
    }
    lines = {label[protocol]: score(fit(chosen.baseline, parts.train), parts, [protocol], ks)}
    if protocol == "order":
        lines["Random order"] = _order_by(np.zeros(parts.held.nnz), parts, ks or chosen.ks)
    return lines
