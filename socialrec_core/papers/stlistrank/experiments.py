"""The experiments of the STListRank-MF paper."""

from socialrec_core.evaluation.comparisons import Comparison
from socialrec_core.evaluation.sweeps import Sweep
from socialrec_core.papers.experiment import Claim, Experiment, Paper, Setup
from socialrec_core.papers.verdicts import beats, peaks

MODEL = "stlistrank-mf"
POINT_WISE = ("pmf", "socialmf")
PAIR_WISE = ("ranknet-mf", "bradley-terry-mf", "bpr")
RIVALS = ("listrank-mf", *POINT_WISE, *PAIR_WISE)


def _table(setup: Setup) -> Comparison:
    return setup.comparison([MODEL, *RIVALS], ["order"], {"factors": 5} if setup.preset == "paper" else None)


def _ridge(setup: Setup) -> Sweep:
    fixed = {"tags": 0} | ({"social": 0.1} if setup.preset == "paper" else {})
    return setup.sweep(
        MODEL, "ridge", setup.rescaled(MODEL, "ridge", (0.1, 0.3, 0.5, 0.7, 0.9)), "ndcg@1", fixed
    )


def _social(setup: Setup) -> Sweep:
    stops = setup.rescaled(MODEL, "social", (0, 0.05, 0.1, 0.15, 0.2))
    return setup.sweep(MODEL, "social", stops, "ndcg@1", {"tags": 0})


_UNITS = " The repaired loss has other units, so its values are scaled to match."

PAPER = Paper(
    model=MODEL,
    citation="Lian, Lin, Xu and Lin, Journal of Frontiers of Computer Science and Technology 11(3), 2017",
    idea=(
        "People see a list, not a predicted rating, so learn the order. STListRank-MF turns a user's"
        " ratings into each item's chance of coming first, does the same with the model's scores, and pulls"
        " the two together. Two penalties add what ratings lack: a user's vector should lie near those of"
        " the people they trust, and an item's near those of the items that share its tags."
    ),
    reading=(
        "Our copy of this paper has lost its equations and tables. Every formula here is reconstructed from"
        " its prose and the works it cites, so a verdict is about our reading, not about the authors' code."
    ),
    needs=("ratings", "links"),
    sample="films",
    experiments=(
        Experiment(
            "table",
            "The NDCG table",
            "Seven models put each user's held-out ratings in order. The paper tuned each on its own data;"
            " here none is tuned. Claims are judged by NDCG@1.",
            _table,
            "table",
            ("ndcg@1",),
            (
                Claim("STListRank-MF beats all six rivals.", beats([MODEL], RIVALS, "ndcg@1")),
                Claim(
                    "List-wise beats point-wise: ListRank-MF beats PMF.",
                    beats(["listrank-mf"], ["pmf"], "ndcg@1"),
                ),
                Claim("Point-wise models beat pair-wise ones.", beats(POINT_WISE, PAIR_WISE, "ndcg@1")),
                Claim("Trust helps: SocialMF beats PMF.", beats(["socialmf"], ["pmf"], "ndcg@1")),
                Claim(
                    "Trust and tags help: STListRank-MF beats ListRank-MF.",
                    beats([MODEL], ["listrank-mf"], "ndcg@1"),
                ),
                Claim(
                    "STListRank-MF beats ordering by item bias.",
                    beats([MODEL], ["bias"], "ndcg@1"),
                    ours=True,
                ),
            ),
        ),
        Experiment(
            "ridge",
            "The λ curve",
            "The ridge weight from 0.1 to 0.9, without tags, as in the paper." + _UNITS,
            _ridge,
            "sweep",
            ("ndcg@1",),
            (
                Claim("NDCG@1 rises, then falls, as λ grows.", peaks()),
                Claim("NDCG@1 is best at λ = 0.3.", peaks(0.3)),
            ),
        ),
        Experiment(
            "social",
            "The λu curve",
            "The trust weight from 0, which is ListRank-MF, to 0.2, without tags." + _UNITS,
            _social,
            "sweep",
            ("ndcg@1",),
            (
                Claim("NDCG@1 rises, then falls, as λu grows.", peaks()),
                Claim("NDCG@1 is best at λu = 0.15.", peaks(0.15)),
            ),
        ),
    ),
)
