"""Every slide, worked out from only what the lesson has shown, in plain NumPy and without the models' code.

`shown` reads a table as a student does: by the digits that are printed. What follows from them must round
to the digits of the next table exactly. The last tests tie those digits to what the models compute.
"""

import math
import re

import networkx as nx
import numpy as np
import pytest

import socialrec_core as sr
from socialrec_core.graphs.communities import overlapping_modularity
from socialrec_core.graphs.places import place_similarity, sorgenfrei
from socialrec_core.models.imf.start import community_start
from socialrec_core.models.method import method
from socialrec_core.models.params import PRESETS
from socialrec_core.models.parts.rating import ratings_of, usual_start
from socialrec_core.papers import EXERCISES, LESSONS
from socialrec_core.papers.classroom import classroom
from socialrec_core.papers.mrnmf.lesson import visits
from socialrec_core.papers.slide import Chart

both_forms = pytest.mark.parametrize("form", PRESETS)
EVERYONE = np.arange(12, dtype=np.int32)
OTHERS = np.where(np.eye(12), np.nan, 1)


def read(text):
    return float(text.replace("−", "-"))


def shown(slide, title, columns=None):
    table = slide.tables[title]
    cells = [
        [table.cells.get((row, column)) for column in columns or table.columns[1]] for row in table.rows[1]
    ]
    return np.array([[read(cell.text) if cell else np.nan for cell in row] for row in cells])


def follows(slide, title, by_hand, columns=None, rows=slice(None)):
    """The printed numbers are the hand's, rounded, and the same cells are blank."""
    table = slide.tables[title]
    example = next(cell for (_, column), cell in table.cells.items() if not columns or column in columns)
    half = 0.5 * 10.0 ** -len(example.text.partition(".")[2])
    printed = shown(slide, title, columns)[rows]
    np.testing.assert_allclose(printed, np.reshape(by_hand, printed.shape), atol=half + 1e-9, rtol=0)


def filled(values):
    return np.nan_to_num(values)


def shares(values):
    with np.errstate(invalid="ignore"):
        return values / np.nansum(values, axis=1, keepdims=True)


def cosines(rows):
    unit = filled(rows) / np.linalg.norm(filled(rows), axis=1, keepdims=True)
    return OTHERS * (unit @ unit.T)


def blank_zeros(values):
    return np.where(values > 0, values, np.nan)


def shrunk_pearson(rows):
    def pair(x, y):
        both = ~np.isnan(x + y)
        return both.sum() / (both.sum() + 10) * np.corrcoef(x[both], y[both])[0, 1]

    return OTHERS * np.array([[pair(x, y) for y in rows] for x in rows])


def check_tags(slide):
    weights = shown(slide, "Tag weights")
    follows(slide, "Tag weights", weights / weights * np.log(12 / (weights > 0).sum(axis=0)))
    follows(slide, "Tag similarity", blank_zeros(cosines(weights)))


def communities(slides, side):
    """Each node's community, from the names in the rows of step 4's table."""
    names, parts = (
        slides[3].tables[f"Edge weights w of {side}"].rows[1],
        slides[4].tables[f"Q of {side}"].rows[1],
    )
    return np.array([next(at for at, part in enumerate(parts) if name in part.split(", ")) for name in names])


def cores(slides, side):
    """Each node's core, from the names in step 5's text."""
    names, labels = slides[3].tables[f"Edge weights w of {side}"].rows[1], communities(slides, side)
    named = [
        at for at, name in enumerate(names) if re.search(rf"\*\*[^*]*\b{name}\b[^*]*\*\*", slides[5].text)
    ]
    return np.array([next(core for core in named if labels[core] == label) for label in labels])


@both_forms
def test_imf_ratings_similarities_and_networks(form):
    slides = LESSONS["imf"].slides(form)
    ratings, trust = shown(slides[1], "Ratings R"), filled(shown(slides[1], "Trust links"))
    assert (
        f"{(ratings > 0).sum()} ratings" in slides[1].text
        and f"{np.isnan(ratings).sum()} blank" in slides[1].text
    )
    follows(slides[2], "Similarity of users", shrunk_pearson(ratings))
    follows(slides[2], "Similarity of places", shrunk_pearson(ratings.T))
    check_tags(slides[2])
    alike = shown(slides[2], "Similarity of users")
    edges = np.where(trust + trust.T > 0, np.maximum(alike, 0.1), np.where(alike >= 0.15, alike, np.nan))
    follows(slides[3], "Edge weights w of users", edges)
    assert f"**{(edges > 0).sum() // 2} edges**" in slides[3].text
    larger = np.fmax(shown(slides[2], "Similarity of places"), shown(slides[2], "Tag similarity"))
    follows(slides[3], "Edge weights w of places", np.where(larger >= 0.15, larger, np.nan))


@both_forms
@pytest.mark.parametrize("side", ["users", "places"])
def test_imf_communities_and_cores(form, side):
    slides = LESSONS["imf"].slides(form)
    edges, labels = filled(shown(slides[3], f"Edge weights w of {side}")), communities(slides, side)
    members = labels == np.arange(3)[:, None]
    inside, total = np.diag(members @ edges @ members.T), members @ edges.sum(axis=1)
    follows(slides[4], f"Q of {side}", np.column_stack([inside, total]), ["Inside", "Total"], slice(3))
    follows(slides[4], f"Q of {side}", inside / total.sum() - (total / total.sum()) ** 2, ["Q"], slice(3))
    *parts, quality = shown(slides[4], f"Q of {side}", ["Q"]).ravel()
    assert quality == pytest.approx(sum(parts)) and f"Q = {quality:.3f}" in slides[4].text
    by_networkx = nx.community.modularity(nx.Graph(edges), map(np.flatnonzero, members))
    assert quality == pytest.approx(by_networkx, abs=0.002)

    ratings, own = shown(slides[1], "Ratings R"), (edges > 0) & (labels == labels[:, None])
    exact = shrunk_pearson(ratings) if side == "users" else shrunk_pearson(ratings.T)
    exact = np.fmax(exact, shown(slides[2], "Tag similarity")) if side == "places" else exact
    title, columns = f"Edges inside: {side}", ["Edge 1", "Edge 2", "Edge 3"]
    follows(slides[5], title, exact[own], columns)
    weights = shown(slides[5], title, columns).sum(axis=1)
    follows(slides[5], title, own.sum(axis=1), ["Edges"])
    follows(slides[5], title, weights, ["Weight"])
    for node, core in enumerate(cores(slides, side)):
        assert node == core or (own[core].sum(), weights[core]) > (own[node].sum(), weights[node])


@both_forms
def test_imf_filled_rows(form):
    slides = LESSONS["imf"].slides(form)
    values = shown(slides[1], "Ratings R")
    if form == "recommended":
        mean, *biases = shown(slides[6], "Mean and biases").ravel()
        assert mean == round(np.nanmean(values), 2)
        follows(slides[6], "Residuals", values - mean - np.add.outer(biases[:12], biases[12:]))
        values = shown(slides[6], "Residuals")
    for side, rows in (("users", values), ("places", values.T)):
        labels, chosen = communities(slides, side), np.unique(cores(slides, side))
        weights = (filled(shown(slides[3], f"Edge weights w of {side}")) * (labels == labels[:, None]))[
            chosen
        ]
        by_hand = weights @ filled(rows) / (weights @ ~np.isnan(rows))
        by_hand = np.where(np.isnan(rows[chosen]), by_hand, rows[chosen])
        np.testing.assert_allclose(shown(slides[6], f"Core {side}' rows"), by_hand, atol=0.005 + 1e-9, rtol=0)


@both_forms
@pytest.mark.parametrize("omega", [0.15, 0.6])
@pytest.mark.parametrize(("side", "title"), [("users", "U*"), ("places", "V*")])
def test_imf_starting_vectors(form, omega, side, title):
    slides = LESSONS["imf"].slides(form, omega)
    slide, core, labels = slides[7], cores(slides, side), communities(slides, side)
    edges, is_core = filled(shown(slides[3], f"Edge weights w of {side}")), (core == np.arange(12))[:, None]
    columns = {part: [f"{part}{factor}" for factor in "₁₂₃"] for part in ("P", "N", title)}
    near, around, mixed = (shown(slide, title, each) for each in columns.values())
    if form == "paper":
        alike = filled(shown(slides[2], f"Similarity of {side}"))[np.arange(12), core]
        outside = edges * (labels != labels[:, None])
        stretch = 1 + outside.sum(axis=1) / np.maximum((outside > 0).sum(axis=1), 1)
        by_hand = near[core] * (1 + alike)[:, None], near * stretch[:, None]
    else:
        by_hand = near[core], shares(edges) @ near
    follows(slide, title, by_hand[0], columns["P"])
    follows(slide, title, np.where(is_core, np.nan, by_hand[1]), columns["N"])
    follows(slide, title, np.where(is_core, near, omega * near + (1 - omega) * around), columns[title])
    follows(slide, title, np.linalg.norm(mixed, axis=1), ["Length"])


@both_forms
def test_imf_predictions(form):
    slides = LESSONS["imf"].slides(form)
    users, places, ratings = shown(slides[8], "U"), shown(slides[8], "V"), shown(slides[1], "Ratings R")
    by_hand = users[:, :3] @ places[:, :3].T
    if form == "recommended":
        by_hand += shown(slides[6], "Mean and biases")[0, 0] + np.add.outer(users[:, 3], places[:, 3])
    follows(slides[8], "Predicted ratings", np.clip(by_hand, 1, 5))
    squares = np.nansum((ratings - shown(slides[8], "Predicted ratings")) ** 2, axis=1)
    follows(slides[8], "RMSE", squares, ["Squared error"], slice(12))
    whole = shown(slides[8], "RMSE")[:12, 0].sum()
    assert f"**{math.sqrt(whole / (ratings > 0).sum()):.2f}**" in slides[8].text


def constants(slides):
    """The mean gain, the spread, the sharpness and the number of imaginary places."""
    return shown(slides[2], "Constants").ravel()


@both_forms
def test_stlistrank_targets_trust_and_tags(form):
    slides = LESSONS["stlistrank-mf"].slides(form)
    targets, imaginary = shown(slides[1], "Ratings R"), 0
    if form == "recommended":
        gains, (mean, spread, sharpness, imaginary) = 2**targets - 1, constants(slides)
        follows(slides[2], "Gains", gains)
        assert mean == round(np.nanmean(gains), 2)
        follows(slides[2], "Targets t", sharpness * (gains - mean) / spread)
        targets = shown(slides[2], "Targets t")
        assert r"\operatorname{softmax}(t_u)" in slides[5].formula
    follows(
        slides[2], "Chances", np.exp(targets) / (imaginary + np.nansum(np.exp(targets), 1, keepdims=True))
    )
    assert f"**{np.nanmax(shown(slides[2], 'Chances')[0]):g}" in slides[2].text
    links = shown(slides[1], "Trust links")
    into, out = np.nansum(links, axis=0), np.nansum(links, axis=1, keepdims=True)
    follows(slides[3], "Trust weights", links * np.sqrt(into / (out + into)))
    follows(slides[3], "T", shares(shown(slides[3], "Trust weights")))
    check_tags(slides[4])
    follows(slides[4], "S", shares(shown(slides[4], "Tag similarity")))


@both_forms
def test_stlistrank_training_and_ranking(form):
    slides = LESSONS["stlistrank-mf"].slides(form)
    users, places, rated = shown(slides[5], "U"), shown(slides[5], "V"), shown(slides[1], "Ratings R") * 0
    np.testing.assert_array_equal(slides[5].pictures["Map of taste"].users, users)
    title, means = "Gaps to the trusted", ["(T·U)₁", "(T·U)₂"]
    follows(slides[5], title, filled(shown(slides[3], "T")) @ users, means, slice(12))
    gaps = np.linalg.norm(users - shown(slides[5], title, means)[:12], axis=1)
    follows(slides[5], title, np.append(gaps, shown(slides[5], title, ["Gap"])[:12].sum()), ["Gap"])
    follows(slides[6], "Scores", users @ places[:, :2].T + places[:, 2:].sum(axis=1))
    scores = shown(slides[6], "Scores")
    if form == "paper":
        title, by_hand, imaginary = "g(score)", 5 / (1 + np.exp(-scores)), 0
    else:
        title, by_hand, imaginary = "τ × score", constants(slides)[2] * scores, constants(slides)[3]
    follows(slides[6], title, by_hand + rated)
    powers = np.exp(shown(slides[6], title))
    follows(slides[6], "The model's chances", powers / (imaginary + np.nansum(powers, axis=1, keepdims=True)))
    best = np.where(np.isnan(rated[0]), scores[0], -np.inf).argmax()
    assert f"**{slides[6].tables['Scores'].columns[1][best]}**" in slides[6].text


@both_forms
def test_mrnmf_similarities(form):
    slides, repaired = LESSONS["mrnmf"].slides(form), form == "recommended"
    ratings = shown(LESSONS["imf"].slides(form)[1], "Ratings R")
    follows(slides[1], "Check-ins R", blank_zeros(ratings >= 4))
    friends = filled(shown(slides[1], "Friendships"))
    follows(slides[2], "V", blank_zeros(cosines(friends) ** 2 + repaired * friends))
    check_tags(slides[3])
    positions = shown(slides[3], "Positions")
    follows(slides[3], "Distances f", OTHERS * np.linalg.norm(positions[:, None] - positions, axis=2))
    floor = float(re.search(r"s as at least ([\d.]+),", slides[3].text)[1]) if repaired else 0
    alike = np.fmax(shown(slides[3], "Tag similarity"), floor)
    follows(slides[3], "O", blank_zeros(alike / (1 + shown(slides[3], "Distances f"))))


@both_forms
def test_mrnmf_factors_and_suggestions(form):
    slides = LESSONS["mrnmf"].slides(form)
    friends, users = filled(shown(slides[1], "Friendships")), shown(slides[5], "U")
    follows(slides[5], "Memberships", shares(users))
    members = shown(slides[5], "Memberships")
    by_hand = np.column_stack([np.diag(members.T @ friends @ members), friends.sum(axis=0) @ members])
    follows(slides[5], "Modularity", by_hand, ["Inside", "Total"], slice(3))
    inside, total, parts = shown(slides[5], "Modularity")[:3].T
    follows(slides[5], "Modularity", inside / friends.sum() - (total / friends.sum()) ** 2, ["Q"], slice(3))
    assert f"Q = {parts.sum():.3f}" in slides[5].text
    follows(slides[6], "U·H", users @ shown(slides[6], "H"))
    follows(slides[6], "L, as shares", shares(shown(slides[6], "L").T))
    follows(slides[7], "U·H·L", shown(slides[6], "U·H") @ shown(slides[6], "L"))
    fit, visited = shown(slides[7], "U·H·L"), filled(shown(slides[1], "Check-ins R"))
    if form == "recommended":
        follows(slides[7], "Weighed", fit * (visited.sum(axis=0) + 0.2))
        fit = shown(slides[7], "Weighed")
    follows(slides[7], "Place scores", shares(fit))
    follows(slides[7], "Friend scores", cosines(members))
    best = np.where(visited[1], 0, shown(slides[7], "Place scores")[1]).argmax()
    assert slides[7].tables["Place scores"].columns[1][best] in slides[7].text


def calculated(working):
    """What a calculator makes of a sum as it is printed."""
    for printed, typed in {"−": "-", "×": "*", "²": "**2", "^": "**", "√": "sqrt", "ln": "log"}.items():
        working = working.replace(printed, typed)
    return eval(working, vars(math).copy())


@both_forms
@pytest.mark.parametrize("lesson", LESSONS.values(), ids=LESSONS)
def test_every_sum_gives_its_number_from_numbers_that_were_shown(lesson, form):
    seen = set()
    for slide in lesson.slides(form).values():
        numbers = [number for table in slide.tables.values() for number in table.cells.values()]
        seen |= {number.text.lstrip("−") for number in numbers}
        seen |= set(re.findall(r"\d+\.\d+", slide.text + slide.formula))
        for number in numbers:
            assert number.note and bool(number.working) == (number.kind == "summed")
            if number.working:
                half = 0.5 * 10.0 ** -len(number.text.partition(".")[2])
                assert abs(calculated(number.working) - read(number.text)) <= half + 1e-9, number
                assert set(re.findall(r"\d+\.\d+", number.working)) <= seen, number


@both_forms
def test_imfs_numbers_are_the_models_but_for_rounding(form):
    data, params, slides = classroom(), LESSONS["imf"].params(form, 0.3), LESSONS["imf"].slides(form, 0.3)
    found = community_start(data, params, usual_start(data, params, np.random.default_rng(0)))
    for each, side, title in zip(found.values(), ("users", "places"), ("U*", "V*"), strict=True):
        edges = filled(shown(slides[3], f"Edge weights w of {side}"))
        np.testing.assert_allclose(edges, each.network.adjacency.toarray(), atol=0.01)
        np.testing.assert_allclose(shown(slides[6], f"Core {side}' rows"), each.filled.toarray(), atol=0.03)
        vectors = each.vectors * ratings_of(data, params).unit ** 0.5
        np.testing.assert_allclose(
            shown(slides[7], title, [f"{title}{factor}" for factor in "₁₂₃"]), vectors, atol=0.04
        )
    model = sr.fit("imf", data, **vars(params))
    predicted = model.clip(model.item_rows(EVERYONE))
    np.testing.assert_allclose(shown(slides[8], "Predicted ratings"), predicted, atol=0.06)


@both_forms
def test_stlistranks_numbers_are_the_models_but_for_rounding(form):
    params, slides = LESSONS["stlistrank-mf"].params(form), LESSONS["stlistrank-mf"].slides(form)
    step = list(sr.train("stlistrank-mf", classroom(), **vars(params)))[-1]
    np.testing.assert_allclose(shown(slides[6], "Scores"), step.model.item_rows(EVERYONE), atol=0.01)
    gaps = shown(slides[5], "Gaps to the trusted", ["Gap"])[:12]
    if form == "paper":
        assert params.social / 2 * (gaps**2).sum() == pytest.approx(step.terms["trust"], rel=0.05)
        wanted, learned = shown(slides[2], "Chances"), shown(slides[6], "The model's chances")
        assert np.nansum(wanted * np.log(wanted / learned)) == pytest.approx(
            step.terms["ranking loss"], rel=0.05
        )
    else:
        (_, _, sharpness, imaginary), rated = constants(slides), shown(slides[1], "Ratings R") * 0
        powers = np.exp(shown(slides[2], "Targets t")), np.exp(sharpness * shown(slides[6], "Scores") + rated)
        wanted, learned = (shares(np.column_stack([each, np.full(12, imaginary)])) for each in powers)
        loss = np.nansum(wanted * np.log(wanted / learned), axis=1) @ (imaginary + (rated == 0).sum(axis=1))
        assert loss / sharpness**2 == pytest.approx(step.terms["ranking loss"], rel=0.05)


@both_forms
def test_mrnmfs_numbers_are_the_models_but_for_rounding(form):
    data, params, slides = visits(), LESSONS["mrnmf"].params(form), LESSONS["mrnmf"].slides(form)
    model = sr.fit("mrnmf", data, **vars(params))
    pairs = {
        (2, "V"): (sorgenfrei(data, params.neighbours) + params.friendships * data.friends).toarray(),
        (3, "O"): place_similarity(
            data, params.neighbours, params.distance_scale, params.tag_floor
        ).toarray(),
        (7, "Place scores"): model.item_rows(EVERYONE),
        (7, "Friend scores"): filled(OTHERS * sum(model.friend_parts(EVERYONE).values())),
    }
    for (step, title), exact in pairs.items():
        np.testing.assert_allclose(filled(shown(slides[step], title)), exact, atol=0.015)
    quality = overlapping_modularity(data.friends, model.shares())
    assert shown(slides[5], "Modularity")[-1, -1] == pytest.approx(quality, abs=0.005)
    assert len(set(model.shares().argmax(axis=1))) == 3


@both_forms
@pytest.mark.parametrize("lesson", LESSONS.values(), ids=LESSONS)
def test_every_slide_draws_at_both_ends_of_its_dial(lesson, form):
    dial = method(lesson.model).params.specs()[lesson.dial]
    low, high = (list(lesson.slides(form, end).values()) for end in (dial.low, dial.high))
    assert low[0].tables == high[0].tables
    assert [each.tables for each in low[-2:]] != [each.tables for each in high[-2:]]
    charts = [each for slide in high for each in slide.pictures.values() if isinstance(each, Chart)]
    assert all(chart.draw().data for chart in charts)


def test_each_exercises_reason_fits_the_answer_that_is_computed():
    answers = {
        name: [each.answer().direction.split()[1] for each in three] for name, three in EXERCISES.items()
    }
    assert answers == {
        "imf": ["stays", "falls", "falls"],
        "stlistrank-mf": ["rises", "falls", "falls"],
        "mrnmf": ["stays", "falls", "rises"],
    }
