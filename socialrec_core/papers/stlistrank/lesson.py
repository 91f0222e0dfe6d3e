"""STListRank-MF's lesson: lists, top-one chances, trust, tags, training and ranking."""

from collections.abc import Callable, Iterator

import plotly.graph_objects as go

from socialrec_core.models.method import Step, method
from socialrec_core.models.parts.factors import FactorModel
from socialrec_core.models.ranking.stlistrank_mf import STListParams
from socialrec_core.models.ranking.training import ListLoss
from socialrec_core.models.training import train
from socialrec_core.papers import classroom
from socialrec_core.papers.charts import blank_chart, loss_terms, ring
from socialrec_core.papers.classroom import factor_names, listed, shares_of, vector_table
from socialrec_core.papers.exercises import Exercise, OnSlide, OnTrainPage
from socialrec_core.papers.slide import Chart, Lesson, Slide, Table, VectorMap
from socialrec_core.papers.sums import (
    ONE,
    Number,
    Sum,
    constant,
    dot,
    exp,
    given,
    learned,
    length,
    sqrt,
    total,
    two_to_the,
)

# With two factors, the map of taste shows exactly the vectors in the tables.
FACTORS = factor_names(2)
_MEAN, _SPREAD, _SHARPNESS, _ANCHOR = (
    (name, "Value") for name in ("Mean gain m", "Spread s", "Sharpness τ", "Imaginary places a")
)


def _gains() -> Table:
    return classroom.ratings().mapped(
        "Gains", lambda user, place, rating: (two_to_the(rating) - ONE).shown(0, "2 to the rating, less 1.")
    )


def _constants(params: STListParams) -> Table:
    loss = ListLoss.of(classroom.classroom(), params)
    values = {
        _MEAN: classroom.mean_of(_gains()).shown(2, "The mean of all the gains."),
        _SPREAD: learned(loss.unit, "How far the gains lie from what a mean and biases predict."),
        _SHARPNESS: given(params.sharpness, "A setting. A low one flattens the list.", 1),
        _ANCHOR: learned(loss.anchor, "The less users differ in generosity, the more of them there are.", 1),
    }
    return Table.of_rows("Constants", "", {name: {column: value} for (name, column), value in values.items()})


def _chances(title: str, exponent: Callable[[str, str], Sum], constants: Table | None) -> Table:
    """Each user's softmax over the places that they rated."""
    ratings, imaginary = classroom.ratings(), [constants[_ANCHOR]] if constants else []

    def chance(user: str, place: str, rating: Number) -> Number:
        whole = total([*imaginary, *(exp(exponent(user, other)) for other in ratings.row(user))])
        note = f"The {place}'s part of all that {user} rated" + ", with a for the imaginary places" * bool(
            constants
        )
        return (exp(exponent(user, place)) / whole).shown(4 if constants else 3, f"{note}.")

    return ratings.mapped(title, chance)


def _bars(series: dict[str, Table]) -> Chart:
    """The first user's chances, the best rated place first."""
    user = classroom.users()[1][0]

    def draw() -> go.Figure:
        rated = sorted(classroom.ratings().row(user).items(), key=lambda each: -each[1].value)
        chart = blank_chart("Place (rating)", "Chance of coming first", showlegend=True)
        for name, chances in series.items():
            heights = [chances[user, place].value for place, _ in rated]
            chart.add_bar(x=[f"{place} ({rating})" for place, rating in rated], y=heights, name=name)
        return chart

    return Chart(f"{user}'s list", draw)


def _target_slide(constants: Table | None) -> Slide:
    targets, more = classroom.ratings(), [classroom.ratings()]
    words = "A softmax turns each user's ratings r into the chance that a place comes first in their list."
    formula = r"P_u(i)=e^{r_{ui}}\Big/\sum_{j\text{ rated}}e^{r_{uj}}"
    if constants:
        mean, spread, sharpness, anchor = (constants[cell] for cell in (_MEAN, _SPREAD, _SHARPNESS, _ANCHOR))
        targets = _gains().mapped(
            "Targets t",
            lambda user, place, gain: (sharpness * (gain - mean) / spread).shown(3, "τ × (gain − m) / s."),
        )
        more = [targets, _gains(), constants]
        words = (
            "A rating's gain, less the mean gain and scaled down, is its target t. A softmax turns the"
            f" targets into chances of coming first. Each list also holds a = {anchor} imaginary places with"
            " t = 0."
        )
        formula = (
            rf"t_{{ui}}={sharpness}\,\frac{{(2^{{r_{{ui}}}}-1)-{mean}}}{{{spread}}},\qquad"
            rf" P_u(i)=e^{{t_{{ui}}}}\Big/\Bigl({anchor}+\sum_{{j\text{{ rated}}}}e^{{t_{{uj}}}}\Bigr)"
        )
    wanted, user = _chances("Chances", lambda *cell: targets[cell], constants), targets.rows[1][0]
    least, *_, most = sorted(wanted.row(user).values(), key=lambda each: each.value)
    return Slide(
        "Top-one chances",
        f"{words} {user}'s favourites get **{most}** each, and the least liked {least}.",
        [wanted],
        [*more, _bars({"From the ratings": wanted})]
        if constants
        else [_bars({"From the ratings": wanted}), *more],
        formula,
    )


def _trust_slide() -> Slide:
    links = classroom.trust()

    def weight(user: str, trusted: str, link: Number) -> Number:
        out, into = len(links.row(user)), len(links.column(trusted))
        note = f"{user} trusts {out}, and {trusted} is trusted by {into}."
        return sqrt(constant(into) / (constant(out) + constant(into))).shown(2, note)

    weights = links.mapped("Trust weights", weight)
    user = max(links.rows[1], key=lambda name: len(links.row(name)))
    trusted, example = next(iter(weights.row(user).items()))
    return Slide(
        "Trust",
        f"Trust counts for more if it goes to someone widely trusted. {example.note} So the link from {user}"
        f" to {trusted} weighs **{example}**. Each row is then scaled to sum to one, which gives T.",
        [ring("Who trusts whom", weights, directed=True), weights],
        [shares_of("T", weights)],
        r"w_{uk}=\sqrt{\mathrm{in}(k)\big/(\mathrm{out}(u)+\mathrm{in}(k))}",
    )


def _tag_slide() -> Slide:
    return Slide(
        "Tags",
        "A rare tag says more than a common one. Its weight is how often the place has it (tf), times the"
        " log of all N places over the number that have it (df). Places are compared by the cosine of their"
        " tag weights. Each keeps its K most similar, here all, and S scales them to sum to one.",
        [classroom.tag_weights()],
        [classroom.tag_similarity(), shares_of("S", classroom.tag_similarity())],
        r"w_{it}=\mathrm{tf}_{it}\,\ln(N/\mathrm{df}_t)",
    )


def _trust_gaps(users: Table, trust: Table) -> Table:
    rows: dict[str, dict[str, Number]] = {}
    for user in users.rows[1]:
        trusted = trust.row(user)
        note = f"The factors of {listed(list(trusted))}, each weighed by T."
        means = [
            dot(trusted.values(), (users[name, factor] for name in trusted)).shown(3, note)
            for factor in FACTORS
        ]
        gap = length(own - mean for own, mean in zip(users.pick(user, FACTORS), means, strict=True))
        rows[user] = {"(T·U)₁": means[0], "(T·U)₂": means[1]}
        rows[user]["Gap"] = gap.shown(3, f"The distance from {user}'s own vector to that mean.")
    whole = total(row["Gap"] for row in rows.values()).shown(3, "All the users' gaps.")
    return Table.of_rows("Gaps to the trusted", "User", rows | {"All": {"Gap": whole}})


def _training_slide(steps: list[Step], params: STListParams, trust: Table) -> Slide:
    model, planted = steps[-1].model, classroom.classroom().planted
    assert isinstance(model, FactorModel)
    users = vector_table("U", model.users, classroom.users(), False, digits=3)
    places = vector_table("V", model.items, classroom.places(), params.biases, digits=3)
    return Slide(
        "Training",
        "Move the vectors until the model's chances match those of step 2. λu pulls each user toward the mean"
        " T·U of those they trust, and λv each place toward S·V. Turn λu up, and watch each circle of trust"
        f" draw together. {steps[-1].notice}",
        [VectorMap(users.array(FACTORS), places.array(FACTORS), planted["users"])],
        [loss_terms(steps), users, places, _trust_gaps(users, trust)],
        method("stlistrank-mf").formula(params),
    )


def _ranking_slide(training: Slide, wanted: Table, constants: Table | None) -> Slide:
    ratings, users, places = classroom.ratings(), training.tables["U"], training.tables["V"]

    def score(user: str, place: str) -> Number:
        product = dot(users.pick(user, FACTORS), places.pick(place, FACTORS))
        if constants:
            return (product + places[place, "Bias"]).shown(
                2, "The two vectors' product, plus the place's bias."
            )
        return product.shown(2, "The two vectors' product.")

    scores = Table.of("Scores", ratings.rows, ratings.columns, score).marking(
        lambda *cell: cell not in ratings
    )
    top = constant(classroom.classroom().scale[1])

    def aimed(user: str, place: str, rating: Number) -> Number:
        if constants:
            return (constants[_SHARPNESS] * scores[user, place]).shown(3, "τ times the score.")
        return (top / (ONE + exp(-scores[user, place]))).shown(
            2, "The score, squashed onto the rating scale."
        )

    exponents = ratings.mapped("τ × score" if constants else "g(score)", aimed)
    chances = _chances("The model's chances", lambda *cell: exponents[cell], constants)
    user = ratings.rows[1][0]
    best = max(
        (cell for cell in sorted(scores.marked) if cell[0] == user), key=lambda cell: scores[cell].value
    )
    left_out = " The full model also lets friends vote on each score." * bool(constants)
    return Slide(
        "Ranking",
        "Only the order of the scores in a row counts. Unrated places are in bold, and"
        f" {user} is offered the **{best[1]}** first. Step 2's softmax, applied to {exponents.title}, gives"
        f" the model's own chances.{left_out}",
        [_bars({"From the ratings": wanted, "From the model": chances}), exponents, chances, users, places],
        [scores],
        r"x_{ui}=U_u\cdot V_i" + ("+b_i" if constants else rf",\qquad g(x)={top.text}\big/(1+e^{{-x}})"),
    )


def slides(params: STListParams) -> Iterator[Slide]:
    constants = _constants(params) if params.learn_gains else None
    targets, trust = _target_slide(constants), _trust_slide()
    steps = list(train("stlistrank-mf", classroom.classroom(), **vars(params)))
    training = _training_slide(steps, params, trust.tables["T"])
    yield Slide(
        "Lists",
        "Read each row as a list: what matters is which places a user puts above which, not the numbers.",
        [classroom.ratings()],
        [classroom.trust()],
    )
    yield from (targets, trust, _tag_slide(), training)
    yield _ranking_slide(training, targets.tables["Chances"], constants)


LESSON = Lesson(
    "stlistrank-mf",
    slides,
    "social",
    (3, "Who trusts whom"),
    {"factors": len(FACTORS), "friends_vote": False},
)

EXERCISES = (
    Exercise(
        "Ant gave the Library one star. Go from the published form to the repaired one. What happens to the"
        " Library's chance of coming first in Ant's list?",
        OnSlide(LESSON, "paper", 2, "Chances", ("Ant", "Library")),
        OnSlide(LESSON, "recommended", 2, "Chances", ("Ant", "Library")),
        "The low sharpness flattens the list, so that every rating has a say and not only the top ones.",
    ),
    Exercise(
        "In the repaired form, raise λu from 0.5 to 20. What happens to the sum of the gaps between the"
        " users and those they trust?",
        OnSlide(LESSON, "recommended", 5, "Gaps to the trusted", ("All", "Gap")),
        OnSlide(LESSON, "recommended", 5, "Gaps to the trusted", ("All", "Gap"), dial=20),
        "λu is the price of exactly these gaps, so a higher price closes them.",
    ),
    Exercise(
        "Train the published STListRank-MF on the synthetic films, and raise the ridge λ from 0.3 to 10. What"
        " happens to NDCG@1 on the validation ratings?",
        OnTrainPage("films", "stlistrank-mf", "paper", "ndcg@1"),
        OnTrainPage("films", "stlistrank-mf", "paper", "ndcg@1", (("ridge", 10),)),
        "Each list's chances sum to one however long it is, so the lists are weak and the ridge soon wins.",
    ),
)
