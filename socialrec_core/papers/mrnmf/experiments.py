"""The experiments of the MRNMF paper."""

from collections.abc import Callable

import numpy as np

from socialrec_core.evaluation.comparisons import Comparison
from socialrec_core.evaluation.jobs import Results
from socialrec_core.evaluation.sweeps import Sweep
from socialrec_core.models.method import method
from socialrec_core.papers.experiment import Claim, Experiment, Paper, Series, Setup
from socialrec_core.papers.verdicts import (
    Finding,
    all_of,
    beats,
    exceeds,
    listing,
    outscores,
    peaks,
)

RIVALS = ("nmtf", "nmf", "fcm")
MODELS = ("mrnmf", *RIVALS)
PLACES = ("precision@10", "recall@10")
FRIENDS = ("friend_precision@10", "friend_recall@10")
BEST_COMMUNITIES = (18, 30)


def _lists(setup: Setup) -> Comparison:
    return setup.comparison(MODELS, ["top-n", "friends"], ks=(5, 10, 15, 20))


def _by_communities(setup: Setup) -> Series:
    comparisons = {
        c: setup.comparison(MODELS, ["communities"], {"communities": c}) for c in (12.0, 18.0, 24.0, 30.0)
    }
    return Series("c · user communities", comparisons)


def _communities(setup: Setup) -> Sweep:
    return setup.sweep("mrnmf", "communities", (6, 12, 18, 24, 30, 42), FRIENDS[0])


def _clusters(setup: Setup) -> Sweep:
    return setup.sweep("mrnmf", "clusters", (10, 20, 30, 35, 40, 50), PLACES[0])


def _alpha(setup: Setup) -> Sweep:
    return setup.sweep("mrnmf", "alpha", setup.rescaled("mrnmf", "alpha", (0, 0.1, 0.5, 1, 2.5)), FRIENDS[0])


def _beta(setup: Setup) -> Sweep:
    return setup.sweep("mrnmf", "beta", setup.rescaled("mrnmf", "beta", (0, 0.02, 0.1, 0.3, 1)), PLACES[0])


def _useless_for_places(plan: Comparison, results: Results) -> Finding:
    scores = (plan.scores(results, method(model).title, PLACES[0]) for model in ("nmf", "fcm"))
    verdict = all_of(exceeds(-each, -0.01, plan.holdouts[0]) for each in scores)
    return Finding(verdict, listing(plan, results, ("nmf", "fcm"), PLACES[0]))


def _above_nmtf(name: str, lead: float) -> Callable[[Comparison, Results], Finding]:
    def judge(plan: Comparison, results: Results) -> Finding:
        own, rival = (plan.scores(results, method(model).title, name) for model in ("mrnmf", "nmtf"))
        gain = f" That is {own.mean() / rival.mean() - 1:+z.0%}." if rival.mean() > 0 else ""
        evidence = listing(plan, results, ("mrnmf", "nmtf"), name) + gain
        return Finding(exceeds(own, (1 + lead) * rival, plan.holdouts[0]), evidence)

    return judge


def _highest_modularity(plan: Series, results: Results) -> Finding:
    comparisons, shown = plan.comparisons.values(), BEST_COMMUNITIES[0]
    parts = (
        outscores(each, results, "mrnmf", rival, "modularity") for each in comparisons for rival in RIVALS
    )
    return Finding(
        all_of(parts), f"At c = {shown}. " + listing(plan.comparisons[shown], results, MODELS, "modularity")
    )


def _modularity_peaks(plan: Series, results: Results) -> Finding:
    title = method("mrnmf").title
    scores = {c: each.scores(results, title, "modularity") for c, each in plan.comparisons.items()}
    peak = max(BEST_COMMUNITIES, key=lambda c: np.mean(scores[c]))
    holdout = plan.comparisons[peak].holdouts[0]
    parts = (
        exceeds(scores[peak], other, holdout) for c, other in scores.items() if c not in BEST_COMMUNITIES
    )
    return Finding(
        all_of(parts),
        "Q: " + ", ".join(f"{each.mean():.3f} at c = {c:g}" for c, each in scores.items()) + ".",
    )


_UNITS = " The paper's grid is lost, so this one is ours, scaled to each preset's units."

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
    reading=(
        "Our copy of this paper has lost its equations, tables and figures. Every formula here is"
        " reconstructed from its prose and the works it cites, so a verdict is about our reading, not about"
        " the authors' code."
    ),
    needs=("links",),
    sample="city",
    experiments=(
        Experiment(
            "places",
            "Place suggestions",
            "Every place that a user has not visited is ranked. Claims are judged at K = 10.",
            _lists,
            "by k",
            PLACES,
            (
                Claim("MRNMF suggests places better than NMTF.", beats(["mrnmf"], ["nmtf"], *PLACES)),
                Claim(
                    "NMF and FCM, which see only friendships, have a precision below 0.01.",
                    _useless_for_places,
                ),
                Claim(
                    "MRNMF beats suggesting the most popular places.",
                    beats(["mrnmf"], ["popular"], *PLACES),
                    ours=True,
                ),
            ),
        ),
        Experiment(
            "friends",
            "Friend suggestions",
            "Some friendships are hidden, and everyone who is not yet a friend is ranked. Claims are judged"
            " at K = 10.",
            _lists,
            "by k",
            FRIENDS,
            (
                Claim(
                    "MRNMF suggests friends better than NMTF, NMF and FCM.",
                    beats(["mrnmf"], RIVALS, *FRIENDS),
                ),
                Claim("Its friend precision is at least 25% above NMTF's.", _above_nmtf(FRIENDS[0], 0.25)),
                Claim("Its friend recall is at least 11% above NMTF's.", _above_nmtf(FRIENDS[1], 0.11)),
                Claim(
                    "MRNMF beats Adamic–Adar's count of shared friends.",
                    beats(["mrnmf"], ["adamic-adar"], *FRIENDS),
                    ours=True,
                ),
            ),
        ),
        Experiment(
            "modularity",
            "Modularity Q",
            "How well each model's overlapping communities fit the friend network, for four numbers of"
            " communities.",
            _by_communities,
            "series",
            ("modularity",),
            (
                Claim("MRNMF has the highest Q at every c.", _highest_modularity),
                Claim("Its Q is highest at c = 18 (Foursquare) or 30 (Gowalla).", _modularity_peaks),
            ),
        ),
        Experiment(
            "communities",
            "The c curve",
            "Friend precision against the number of user communities.",
            _communities,
            "sweep",
            FRIENDS[:1],
            (
                Claim(
                    "Friend precision is best at c = 18 (Foursquare) or 30 (Gowalla).",
                    peaks(*BEST_COMMUNITIES),
                ),
            ),
        ),
        Experiment(
            "clusters",
            "The g curve",
            "Place precision against the number of place clusters.",
            _clusters,
            "sweep",
            PLACES[:1],
            (Claim("Place precision is best at g = 35 (Foursquare) or 30 (Gowalla).", peaks(35, 30)),),
        ),
        Experiment(
            "alpha",
            "The α curve",
            "Friend precision against the weight of the social term." + _UNITS,
            _alpha,
            "sweep",
            FRIENDS[:1],
            (
                Claim("Friend precision rises, then falls, as α grows.", peaks()),
                Claim("Friend precision is best at α = 0.5.", peaks(0.5)),
            ),
        ),
        Experiment(
            "beta",
            "The β curve",
            "Place precision against the weight of the place term." + _UNITS,
            _beta,
            "sweep",
            PLACES[:1],
            (
                Claim("Place precision rises, then falls, as β grows.", peaks()),
                Claim("Place precision is best at β = 0.1.", peaks(0.1)),
            ),
        ),
    ),
)
