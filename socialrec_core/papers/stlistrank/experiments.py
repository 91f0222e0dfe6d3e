"""The experiments of the STListRank-MF paper."""

from socialrec_core.papers.evidence import Plan, methods_at_each_point, one_curve
from socialrec_core.papers.experiment import Claim, Experiment, Paper, Rules, Setup, Source
from socialrec_core.papers.verdicts import beats, in_pairs, peaks

MODEL = "stlistrank-mf"
POINT_WISE = ("pmf", "socialmf")
PAIR_WISE = ("ranknet-mf", "bradley-terry-mf", "bpr")
RIVALS = ("listrank-mf", *POINT_WISE, *PAIR_WISE)
NDCG = "ndcg@1"
UNTAGGED = "STListRank-MF without tags"

_NO_TAGS = {"tags": 0}
_UNITS = " The repaired loss has other units, so there the paper's values are scaled to match."


def _table(setup: Setup) -> Plan:
    plan = setup.table([MODEL, *RIVALS, "bias"])
    return Plan(plan.rows | {(UNTAGGED, None): setup.jobs(setup.recipe(MODEL, _NO_TAGS))})


def _ridge(setup: Setup) -> Plan:
    recipe = setup.recipe(MODEL, _NO_TAGS).having({"social": 0.1 * setup.scale(MODEL, "social")})
    return setup.curve(recipe, "ridge", (0.1, 0.3, 0.5, 0.7, 0.9), 0.3)


def _social(setup: Setup) -> Plan:
    return setup.curve(setup.recipe(MODEL, _NO_TAGS), "social", (0, 0.05, 0.1, 0.15, 0.2), 0.15)


PAPER = Paper(
    model=MODEL,
    citation="Lian, Lin, Xu and Lin, Journal of Frontiers of Computer Science and Technology 11(3), 2017",
    idea=(
        "People see a list, not a predicted rating, so learn the order. STListRank-MF turns a user's"
        " ratings into each item's chance of coming first, does the same with the model's scores, and pulls"
        " the two together. Two penalties add what ratings lack: a user's vector should lie near those of"
        " the people they trust, and an item's near those of the items that share its tags."
    ),
    caveat=(
        "Our copy of this paper has lost its equations and tables. Every formula here is reconstructed from"
        " its prose and the works it cites, so a verdict is about our reading, not about the authors' code."
    ),
    unknown=(
        "whether our formulas are the authors', because our copy has lost its equations, or what tags do on"
        " the Baidu film data, which we could not get"
    ),
    needs=("ratings", "links"),
    sample="films",
    sources=(Source("epinions", "Epinions"), Source("yelp", "Yelp", only=("table",))),
    rules=Rules(
        protocols=("order",),
        aims=(NDCG,),
        ranges={"ridge": (0.1, 3), "learning_rate": (0.5, 3), "social": (0.2, 20), "tags": (0.1, 10)},
        # BPR's sampled loss never comes to rest, so it keeps its fixed number of passes.
        shared=lambda model: {} if model == "bpr" else {"iterations": 1000},
        ks=(1,),
    ),
    experiments=(
        Experiment(
            "table",
            "The NDCG table",
            "Seven models put each user's held-out ratings in order. The paper says that it tuned each to its"
            " best, so the tuned reading is the nearest to it. Claims are judged by NDCG@1.",
            _table,
            methods_at_each_point("", NDCG),
            (
                Claim("STListRank-MF beats all six rivals", beats([MODEL], RIVALS, NDCG)),
                Claim("trust helps ListRank-MF", in_pairs([(UNTAGGED, "ListRank-MF")], NDCG)),
                Claim("tags help STListRank-MF", in_pairs([("STListRank-MF", UNTAGGED)], NDCG), needs="tags"),
                Claim("trust helps PMF", beats(["socialmf"], ["pmf"], NDCG)),
                Claim("list-wise ListRank-MF beats point-wise PMF", beats(["listrank-mf"], ["pmf"], NDCG)),
                Claim("point-wise models beat pair-wise ones", beats(POINT_WISE, PAIR_WISE, NDCG)),
                Claim.against("STListRank-MF", "ordering by item bias", beats([MODEL], ["bias"], NDCG)),
            ),
        ),
        Experiment(
            "ridge",
            "The λ curve",
            "The ridge weight from 0.1 to 0.9, at λu = 0.1 and without tags, as in the paper." + _UNITS,
            _ridge,
            one_curve("λ", NDCG),
            (
                Claim("NDCG@1 rises and then falls as λ grows", peaks(NDCG, anywhere=True)),
                Claim("NDCG@1 is best at λ = 0.3", peaks(NDCG)),
            ),
        ),
        Experiment(
            "social",
            "The λu curve",
            "The trust weight from 0 to 0.2, without tags, as in the paper." + _UNITS,
            _social,
            one_curve("λu", NDCG),
            (
                Claim("NDCG@1 rises and then falls as λu grows", peaks(NDCG, anywhere=True)),
                Claim("NDCG@1 is best at λu = 0.15", peaks(NDCG)),
            ),
        ),
    ),
)
