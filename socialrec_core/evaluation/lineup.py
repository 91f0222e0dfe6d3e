"""Which models a comparison runs when the user says only what they want."""

from socialrec_core.data.dataset import Dataset
from socialrec_core.data.spec import unknown
from socialrec_core.errors import DataError
from socialrec_core.evaluation.protocols import PROTOCOLS, checked_ks, metric, possible_protocols
from socialrec_core.models.method import methods

GOALS = {"lists": "top-n", "ratings": "error"}
"""The protocol that judges each goal."""

LINEUPS = {
    "top-n": ("social-ease", "lightgcn", "ease", "ials", "bpr", "mrnmf", "stlistrank-mf"),
    "error": ("bayes-social", "item-knn", "mf", "imf", "trustsvd", "socialmf"),
    "order": ("bayes-social", "stlistrank-mf", "listrank-mf", "socialmf"),
    "friends": ("social-ease", "mrnmf", "nmtf"),
    "communities": ("mrnmf", "nmtf", "nmf", "fcm"),
    "clusters": ("mrnmf", "nmtf"),
}
"""By protocol: the strong models and the papers' models. The one that usually wins comes first."""


def goal_metric(data: Dataset, goal: str, ks: tuple[int, ...] | None = None) -> str:
    """The metric that decides a goal: RMSE, or NDCG at k = 10 or else at the shortest of `ks`."""
    if not isinstance(goal, str) or goal not in GOALS:
        raise unknown("goal", str(goal), GOALS)
    if goal == "lists":
        lengths = checked_ks(ks) or PROTOCOLS["top-n"].ks
        return f"topn_ndcg@{10 if 10 in lengths else lengths[0]}"
    if not data.has("ratings"):
        raise DataError("This dataset holds counts, so it has no ratings to predict. Choose the goal lists.")
    return "rmse"


def goal_of(name: str) -> str:
    """The goal that a metric is nearest to."""
    return "ratings" if metric(name).protocol.name in ("error", "order") else "lists"


def scorable(data: Dataset, protocol: str) -> list[str]:
    """The models that can train on `data` and be scored by this protocol."""
    return [
        name
        for name, each in methods().items()
        if not each.lacks(data) and protocol in possible_protocols(each, data)
    ]


def _suits(name: str, data: Dataset) -> bool:
    """Two of the papers' models can train on any data, but were made for certain kinds."""
    made_for = {"stlistrank-mf": data.has("ratings"), "mrnmf": data.has("links") or data.has("places")}
    return made_for.get(name, True)


def lineup(data: Dataset, protocol: str) -> list[str]:
    """The usual models that suit `data`, the trivial baseline, and every plug-in that can be scored."""
    able = scorable(data, protocol)
    usual = [name for name in (*LINEUPS[protocol], PROTOCOLS[protocol].baseline) if name in able]
    plugins = [name for name in able if not methods()[name].built_in]
    return [name for name in usual if name and _suits(name, data)] + plugins
