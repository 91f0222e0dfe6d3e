"""The ways a model is scored, each with its metrics and its trivial baseline."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.compute.cache import cached
from socialrec_core.data.dataset import Dataset
from socialrec_core.data.sparse import (
    entry_rows,
    pattern,
    row_sizes,
    select_entries,
)
from socialrec_core.data.spec import unknown
from socialrec_core.data.splits import Split, Splitter, split
from socialrec_core.errors import ParameterError
from socialrec_core.evaluation import metrics, scorers
from socialrec_core.evaluation.groups import GROUPS, item_groups, user_groups
from socialrec_core.evaluation.metrics import ByUser
from socialrec_core.evaluation.scorers import Scorer, Values
from socialrec_core.models.clustering.coclustering import CoClusterParams
from socialrec_core.models.method import Method
from socialrec_core.models.scoring import Model
from socialrec_core.models.training import fit

Scores = dict[str, float]


def _plain(values: Values) -> Scores:
    return {name: each.value if isinstance(each, ByUser) else each for name, each in values.items()}


def rating_error(model: Model, ratings: csr_array) -> Scores:
    """RMSE and MAE on any ratings, such as the training ones."""
    return _plain(metrics.rating_errors(model.clip(scorers.predictions(model, ratings).data), ratings))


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
    scorer: Callable[[Model, Split, Sequence[int]], Scorer]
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
            scorers.error,
        ),
        Protocol(
            "order",
            "Ordering held-out ratings",
            "Each user's held-out rated items are put in order. Even a random order scores well above zero.",
            {"ndcg": "NDCG"},
            "ndcg@1",
            "bias",
            scorers.order,
            (1, 3, 5, 10),
        ),
        Protocol(
            "top-n",
            "Top-N from the whole catalogue",
            "Every item that the user has not seen is ranked, and a held-out item that they liked is a hit.",
            {
                "precision": "Precision",
                "recall": "Recall",
                "topn_ndcg": "Top-N NDCG",
                "hit_rate": "Hit rate",
                "mrr": "MRR",
                "map": "MAP",
                "coverage": "Coverage",
                "novelty": "Novelty",
                "popularity_bias": "Popularity bias",
            },
            "precision@10",
            "popular",
            scorers.top_n,
            (10,),
        ),
        Protocol(
            "friends",
            "Friend suggestions",
            "Everyone who is not yet a friend is ranked, and a held-out friendship counts as a hit.",
            {"friend_precision": "Friend precision", "friend_recall": "Friend recall"},
            "friend_precision@10",
            "adamic-adar",
            scorers.friends,
            (10,),
        ),
        Protocol(
            "communities",
            "Communities of the friend network",
            "How much more of the training friendships lie inside communities than chance would put there.",
            {"modularity": "Overlapping modularity"},
            "modularity",
            None,
            scorers.communities,
        ),
        Protocol(
            "clusters",
            "Clusters of places",
            "How much more of the similarity of places lies inside clusters than chance would put there.",
            {"compactness": "Cluster compactness"},
            "compactness",
            None,
            scorers.clusters,
        ),
    )
}


_LOWER_IS_BETTER = ("rmse", "mae", "unseen", "popularity_bias")
_OF_ALL_USERS_TOGETHER = ("unseen", "coverage", "modularity", "compactness")
_NOT_ACCURACY = ("unseen", "coverage", "novelty", "popularity_bias")


@dataclass(frozen=True)
class Metric:
    name: str
    label: str
    protocol: Protocol
    higher_is_better: bool
    k: int | None = None
    group: str = ""
    """One of `GROUPS`, or empty for everyone."""
    by_user: bool = True
    """False for a metric that no single user has a share of, so that users cannot be resampled."""
    is_accuracy: bool = True


def metric(name: str) -> Metric:
    """What a result column such as ``ndcg@5`` or ``rmse:cold_users`` means."""
    whole, colon, group = name.partition(":")
    base, at, k = whole.partition("@")
    for protocol in PROTOCOLS.values():
        if base in protocol.labels and (k.isdecimal() and int(k) > 0 if protocol.ks else not at):
            by_user = base not in _OF_ALL_USERS_TOGETHER
            if colon and group not in GROUPS:
                raise unknown("group", group, GROUPS)
            of_items = base not in _NOT_ACCURACY and protocol.name != "friends"
            if group and not (by_user and (of_items or not group.endswith("items"))):
                raise ParameterError(f"{whole} has no value for {GROUPS[group].lower()} alone.")
            label = protocol.labels[base] + at + k + (f", {GROUPS[group].lower()}" if group else "")
            higher, length = base not in _LOWER_IS_BETTER, int(k) if k else None
            return Metric(name, label, protocol, higher, length, group, by_user, base not in _NOT_ACCURACY)
    known = [base + "@10" * bool(each.ks) for each in PROTOCOLS.values() for base in each.labels]
    raise unknown("metric", name, known)


def liked_note(data: Dataset, measure: Metric) -> str:
    """What counts as a hit, where the metric's value depends on that; otherwise empty."""
    return data.liked_sentence if measure.protocol.name == "top-n" and data.has("ratings") else ""


def metrics_of(protocol: str, ks: Sequence[int] | None = None) -> list[Metric]:
    """A protocol's measures of quality, at its usual list lengths unless given."""
    chosen = PROTOCOLS[protocol]
    lengths = [f"@{k}" for k in ks or chosen.ks] if chosen.ks else [""]
    return [metric(base + length) for base in chosen.labels if base != "unseen" for length in lengths]


def checked_ks(ks: Iterable[int] | int | None) -> tuple[int, ...] | None:
    """List lengths, each once and in order; None for each protocol's usual ones."""
    lengths = [] if ks is None else list(ks) if isinstance(ks, Iterable) else [ks]
    for k in lengths:
        if not isinstance(k, int | np.integer) or isinstance(k, bool) or not 0 < k < 2**31:
            raise ParameterError(f"A list length k is a whole number, 1 or more, not {k!r}.")
    return tuple(sorted(set(map(int, lengths)))) or None


def possible_protocols(method: Method, data: Dataset) -> tuple[str, ...]:
    """Every way this model can be scored on this data, the one it is made for first."""
    rated, linked = data.has("ratings"), data.has("links")
    applies = {
        "error": rated and method.task == "ratings",
        "order": rated,
        "top-n": True,
        "friends": linked and method.suggests_friends,
        "communities": linked and method.finds_communities,
        "clusters": issubclass(method.params, CoClusterParams) and (data.has("places") or data.has("tags")),
    }
    names = [name for name in PROTOCOLS if applies[name]]
    ignores_order = method.task == "top-n" or not method.reads_values
    return tuple(sorted(names, key=lambda name: ignores_order and name == "order"))


def default_protocols(method: Method, data: Dataset) -> tuple[str, ...]:
    """The possible protocols, less those that are furthest from the model's aim."""
    aside = {"ratings": "top-n" if data.has("ratings") else "", "ranking": "", "top-n": "order"}[method.task]
    return tuple(name for name in possible_protocols(method, data) if name not in (aside, "clusters"))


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


@dataclass(frozen=True, eq=False)
class Measured:
    scores: Scores
    by_user: dict[str, ByUser]
    """Each user's share of those scores that have one."""


def measure(
    model: Model,
    parts: Split,
    protocols: Iterable[str],
    ks: Sequence[int] | None = None,
    cold: int | None = None,
) -> Measured:
    """Every metric of these protocols on the held-out part, at each protocol's usual `ks` unless given.

    With a cut-off `cold`, each group of users and of items is also scored apart, from the same
    predictions, under names such as ``rmse:cold_users``.
    """
    values: dict[str, ByUser | float] = {}
    for protocol in (PROTOCOLS[name] for name in protocols):
        scorer = protocol.scorer(model, parts, ks or protocol.ks)
        values |= (whole := scorer(None))
        if cold is None:
            continue
        for group, users in user_groups(parts.train, cold).items():
            values |= {f"{name}:{group}": each.among(users) for name, each in _by_user(whole).items()}
        for group, items in item_groups(parts.train, cold).items():
            values |= {f"{name}:{group}": each for name, each in _by_user(scorer(items)).items()}
    return Measured(_plain(values), _by_user(values))


def _by_user(values: Values) -> dict[str, ByUser]:
    return {name: each for name, each in values.items() if isinstance(each, ByUser)}


def score(
    model: Model,
    parts: Split,
    protocols: Iterable[str],
    ks: Sequence[int] | None = None,
    cold: int | None = None,
) -> Scores:
    """The scores of `measure`."""
    return measure(model, parts, protocols, ks, cold).scores


def sample_users(parts: Split, most: int | None) -> Split:
    """The same split, scored on a fixed sample of users; `parts` itself if it has no more than `most`."""
    scored = np.flatnonzero(row_sizes(parts.held) + row_sizes(parts.held_friends))
    if most is None or len(scored) <= most:
        return parts
    chosen = np.zeros(parts.held.shape[0], dtype=bool)
    chosen[np.random.default_rng(0).choice(scored, most, replace=False)] = True
    held, friends = (
        select_entries(each, chosen[entry_rows(each)]) for each in (parts.held, parts.held_friends)
    )
    return replace(parts, held=held, held_friends=friends)


def chance_order(parts: Split, ks: Sequence[int]) -> Scores:
    """What a random order of each user's held-out ratings scores on average."""
    return _plain(scorers.order_by(pattern(parts.held), parts, ks)(None))


@cached
def baselines(
    data: Dataset,
    holdout: Splitter,
    protocol: str,
    ks: tuple[int, ...] | None = None,
    sample: int | None = None,
    cold: int | None = None,
) -> dict[str, Scores]:
    """The scores to beat under one protocol, by the label of their line."""
    parts, chosen = sample_users(split(data, holdout), sample), PROTOCOLS[protocol]
    if chosen.baseline is None:
        return {f"No {protocol}": {chosen.headline: 0.0}}
    label = {
        "error": "Mean + biases",
        "order": "Item bias",
        "top-n": "Most popular",
        "friends": "Adamic–Adar",
    }
    lines = {label[protocol]: score(fit(chosen.baseline, parts.train), parts, [protocol], ks, cold)}
    if protocol == "order":
        lines["Random order"] = chance_order(parts, ks or chosen.ks)
    return lines
