"""The experiments of the MRNMF paper."""

from dataclasses import replace

import numpy as np

from socialrec_core.data.dataset import Dataset
from socialrec_core.data.filters import restricted
from socialrec_core.data.sparse import column_sizes, row_sizes
from socialrec_core.errors import DataError
from socialrec_core.evaluation.metrics import ByUser
from socialrec_core.evaluation.statistics import estimate
from socialrec_core.papers.evidence import Evidence, Plan, methods_at_each_point, methods_by_length, one_curve
from socialrec_core.papers.experiment import Claim, Experiment, Paper, Rules, Setup, Source
from socialrec_core.papers.report import Finding
from socialrec_core.papers.verdicts import (
    Judge,
    all_of,
    beats,
    clear_of_zero,
    decided,
    listing,
    peaks,
    peaks_on_our_grid,
    titles,
)

RIVALS = ("nmtf", "nmf", "fcm")
MODELS = ("mrnmf", *RIVALS)
LENGTHS = (5, 10, 15, 20)
PLACES = ("precision@10", "recall@10")
FRIENDS = ("friend_precision@10", "friend_recall@10")

_COMMUNITIES = (12, 18, 24, 30)
# Modularity is one number for the whole network, so its noise is taken from several random starts.
_REPEATS = 3
_UNITS = " The paper's grid is lost, so this one is ours. The repaired loss has other units, and is scaled."


def _kept(data: Dataset, users: np.ndarray, places: np.ndarray) -> Dataset:
    """The paper filters once: its Gowalla users have more than 50 friends before that, and 14 after."""
    if not data.matrix[users][:, places].nnz:
        raise DataError(f"The MRNMF paper's filters leave nothing of {data.name}.")
    return restricted(data, np.flatnonzero(users), np.flatnonzero(places))


def _foursquare(data: Dataset) -> Dataset:
    return _kept(data, data.matrix.sum(axis=1) > 5, column_sizes(data.matrix) > 2)


def _gowalla(data: Dataset) -> Dataset:
    return _kept(
        data, (row_sizes(data.friends) > 50) & (data.matrix.sum(axis=1) > 50), data.matrix.sum(axis=0) > 50
    )


def _places(setup: Setup) -> Plan:
    return setup.table([*MODELS, "popular"], {"clusters": 30})


def _friends(setup: Setup) -> Plan:
    return setup.table([*MODELS, "adamic-adar"])


def _modularity(setup: Setup) -> Plan:
    tables = {c: setup.table(MODELS, {"communities": c}, seeds=_REPEATS) for c in _COMMUNITIES}
    rows = {(label, c): jobs for c, table in tables.items() for (label, _), jobs in table.rows.items()}
    return Plan(dict(rows.items()), "c", setup.values["communities"])


def _communities(setup: Setup) -> Plan:
    return setup.curve(setup.recipe("mrnmf"), "communities", (*_COMMUNITIES, 36), setup.values["communities"])


def _clusters(setup: Setup) -> Plan:
    return setup.curve(setup.recipe("mrnmf"), "clusters", (15, 25, 30, 35, 45), setup.values["clusters"])


def _alpha(setup: Setup) -> Plan:
    return setup.curve(setup.recipe("mrnmf"), "alpha", (0, 0.25, 0.5, 1, 2), 0.5)


def _beta(setup: Setup) -> Plan:
    return setup.curve(setup.recipe("mrnmf"), "beta", (0, 0.05, 0.1, 0.3, 1), 0.1)


def _useless_for_places(found: Evidence) -> Finding:
    scores = (estimate(found.sample(label, PLACES[0])) for label in titles("nmf", "fcm"))
    verdict = all_of(clear_of_zero(0.01 - score.mean, score.margin) for score in scores)
    return Finding(verdict, listing(found, titles("nmf", "fcm"), PLACES[0]))


def _above_nmtf(name: str, lead: float) -> Judge:
    def judge(found: Evidence) -> Finding:
        own, rival = (found.sample(label, name) for label in ("MRNMF", "NMTF"))
        bar = replace(rival, totals=(1 + lead) * rival.totals) if isinstance(rival, ByUser) else rival
        gain = found.gap(own, rival).share
        evidence = listing(found, ("MRNMF", "NMTF"), name) + f" That is {gain:+z.0%}." * bool(
            np.isfinite(gain)
        )
        return Finding(decided(found, [(own, bar)]), evidence)

    return judge


def _highest_modularity(found: Evidence) -> Finding:
    wins = [
        (found.sample("MRNMF", "modularity", c), found.sample(rival, "modularity", c))
        for c in found.plan.points
        for rival in titles(*RIVALS)
    ]
    scores = listing(found, titles(*MODELS), "modularity", found.plan.claimed)
    return Finding(decided(found, wins), f"At c = {found.plan.claimed:g}. {scores}")


PAPER = Paper(
    model="mrnmf",
    citation="Gong, Jin, Pei and Mei, on co-clustering location-based social networks (in Chinese)",
    idea=(
        "People form overlapping communities, places form clusters, and each community favours some"
        " clusters. MRNMF finds all three at once by writing the check-ins as U·H·L: who belongs where,"
        " which community visits which cluster, and which place lies in which cluster. Users with friends"
        " in common are pushed into the same communities, and near, similar places into the same clusters."
        " The one model then suggests both places and friends."
    ),
    caveat=(
        "Our copy of this paper has lost its equations, tables and figures. Every formula here is"
        " reconstructed from its prose and the works it cites, so a verdict is about our reading, not about"
        " the authors' code."
    ),
    unknown=(
        "whether our formulas are the authors', because our copy has lost its equations, or what happens on"
        " their own extracts of the data, which we do not have"
    ),
    needs=("links",),
    sample="city",
    sources=(
        Source("foursquare-nyc", "Foursquare", _foursquare, {"communities": 18, "clusters": 35}),
        Source("gowalla", "Gowalla", _gowalla, {"communities": 30, "clusters": 30}),
    ),
    rules=Rules(
        protocols=("top-n", "friends", "communities"),
        aims=(PLACES[0], FRIENDS[0]),
        ranges={"ridge": (0.1, 10), "alpha": (0.2, 100), "beta": (0.1, 100), "fuzzifier": (0.55, 1.5)},
        # Steps four times as long gain more, so the threshold at which they stop rises with them.
        shared=lambda model: {
            "iterations": 1000,
            "adaptive_rate": True,
            "learning_rate": 3,
            "descent_tolerance": 0.0001,
        },
        ks=LENGTHS,
    ),
    experiments=(
        Experiment(
            "places",
            "Place suggestions",
            "Every place that a user has not visited is ranked. There are 30 clusters, as in the paper's"
            " figures 2 and 3. Claims are judged at K = 10.",
            _places,
            methods_by_length(LENGTHS, "precision", "recall"),
            (
                Claim("MRNMF suggests places better than NMTF", beats(["mrnmf"], ["nmtf"], *PLACES)),
                Claim("NMF and FCM have a place precision below 0.01", _useless_for_places),
                Claim.against(
                    "MRNMF", "a list of the most popular places", beats(["mrnmf"], ["popular"], PLACES[0])
                ),
            ),
        ),
        Experiment(
            "friends",
            "Friend suggestions",
            "Some friendships are hidden, and everyone who is not yet a friend is ranked. Claims are judged"
            " at K = 10.",
            _friends,
            methods_by_length(LENGTHS, "friend_precision", "friend_recall"),
            (
                Claim(
                    "MRNMF suggests friends better than its three rivals", beats(["mrnmf"], RIVALS, *FRIENDS)
                ),
                Claim("its friend precision is at least 25% above NMTF's", _above_nmtf(FRIENDS[0], 0.25)),
                Claim("its friend recall is at least 11% above NMTF's", _above_nmtf(FRIENDS[1], 0.11)),
                Claim.against(
                    "MRNMF",
                    "Adamic–Adar's count of shared friends",
                    beats(["mrnmf"], ["adamic-adar"], FRIENDS[0]),
                ),
            ),
        ),
        Experiment(
            "modularity",
            "Modularity Q",
            "How well each model's overlapping communities fit the friend network, for four numbers of"
            f" communities and {_REPEATS} random starts. The paper's c is 18 on Foursquare and 30 on"
            " Gowalla.",
            _modularity,
            methods_at_each_point("c, the number of communities", "modularity"),
            (
                Claim("MRNMF has the highest modularity at every c", _highest_modularity),
                Claim("its modularity is highest at the paper's c", peaks("modularity")),
            ),
        ),
        Experiment(
            "communities",
            "The c curve",
            "The paper's figure 6: friend precision against the number of user communities, for lists of"
            " several lengths K. The paper's c is 18 on Foursquare and 30 on Gowalla.",
            _communities,
            one_curve("c, the number of communities", *(f"friend_precision@{k}" for k in LENGTHS)),
            (
                Claim(
                    "friend precision is best at the paper's c",
                    peaks(*(f"friend_precision@{k}" for k in LENGTHS)),
                ),
            ),
        ),
        Experiment(
            "clusters",
            "The g curve",
            "The paper's figure 7: place precision against the number of place clusters, for lists of several"
            " lengths K. The paper's g is 35 on Foursquare and 30 on Gowalla.",
            _clusters,
            one_curve("g, the number of clusters", *(f"precision@{k}" for k in LENGTHS)),
            (Claim("place precision is best at the paper's g", peaks(*(f"precision@{k}" for k in LENGTHS))),),
        ),
        Experiment(
            "alpha",
            "The α curve",
            "Friend precision against the weight of the social term." + _UNITS,
            _alpha,
            one_curve("α", FRIENDS[0]),
            (
                Claim("friend precision rises and then falls as α grows", peaks_on_our_grid(FRIENDS[0])),
                Claim("friend precision is best at α = 0.5", peaks(FRIENDS[0])),
            ),
        ),
        Experiment(
            "beta",
            "The β curve",
            "Place precision against the weight of the place term." + _UNITS,
            _beta,
            one_curve("β", PLACES[0]),
            (
                Claim("place precision rises and then falls as β grows", peaks_on_our_grid(PLACES[0])),
                Claim("place precision is best at β = 0.1", peaks(PLACES[0])),
            ),
        ),
    ),
)
