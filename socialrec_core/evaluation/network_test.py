"""Does the network help? One model is trained with the real links, with shuffled ones and with none."""

from dataclasses import replace

import numpy as np

from socialrec_core.evaluation.comparisons import Comparison
from socialrec_core.evaluation.jobs import Results
from socialrec_core.evaluation.protocols import metric
from socialrec_core.evaluation.relinking import Links
from socialrec_core.evaluation.runs import Recipe
from socialrec_core.evaluation.statistics import NEGLIGIBLE, written_p, written_share
from socialrec_core.models.method import Method

NETWORKS: dict[Links, str] = {"real": "Real network", "shuffled": "Shuffled network", "none": "No network"}
NETWORK_TEST_PROTOCOLS = ("error", "order", "top-n")
"""Under the others the network is itself what is predicted."""

# IMF's network of users has an edge for each trust link, and no parameter switches that off.
_ALWAYS_SOCIAL = ("imf",)


def can_drop_network(chosen: Method) -> bool:
    """False for a model that learns from the network alone."""
    return chosen.task != "top-n" or "links" not in chosen.needs or not chosen.built_in


def may_read_network(recipe: Recipe) -> bool:
    """Whether the links can change this recipe's scores. A plug-in need not declare that it reads them."""
    chosen, params = recipe.method, recipe.params
    social = (getattr(params, name) for name, spec in params.specs().items() if "links" in spec.needs)
    return not chosen.built_in or "links" in chosen.needs or chosen.name in _ALWAYS_SOCIAL or any(social)


def network_test(comparison: Comparison, label: str) -> Comparison:
    """A row of `comparison` with each of the three networks, tested against the real one."""
    jobs = comparison.rows[label]
    rows = {title: tuple(replace(job, links=links) for job in jobs) for links, title in NETWORKS.items()}
    return replace(comparison, rows=rows, imported={}).against(NETWORKS["real"])


def network_finding(test: Comparison, results: Results, name: str) -> tuple[str, str]:
    """What a finished `network_test` says: an answer in a word or two, and a clause that gives the reason."""
    model, better = test.jobs[0].recipe.label, 1 if metric(name).higher_is_better else -1
    shuffled, none = (
        test.difference(results, NETWORKS["real"], NETWORKS[links], name, test.tests(name))
        for links in ("shuffled", "none")
    )
    if np.isnan(shuffled.p) or np.isnan(none.p):
        return "No answer", f"the network's effect on {model} could not be tested"
    if shuffled.mean == none.mean == 0:
        return "No", f"the network does not change {model}'s score"
    p = f"(p {written_p(none.p)})"
    if not none.significant:
        return "No", f"the network did not measurably help {model} {p}"
    if not none.sign:
        return "Hardly", f"the network changed {model}'s score by under {NEGLIGIBLE:.1%} {p}"
    size = written_share(none.share)
    if none.sign != better:
        return "No", f"the network made {model} {size} worse {p}"
    helped = f"the network helped {model} by {size} {p}"
    if shuffled.significant and shuffled.mean * better > 0:
        return "Yes", helped
    return "Partly", f"{helped}, but not measurably more than a shuffled network did"


def network_answer(test: Comparison, results: Results, name: str) -> str:
    """`network_finding` as a sentence."""
    return "{}: {}.".format(*network_finding(test, results, name))
