import zlib
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import socialrec_core as sr
from socialrec_core.cli import main
from socialrec_core.data.build import from_frames
from socialrec_core.data.filters import filtered
from socialrec_core.data.sparse import entry_rows, select_entries, with_values
from socialrec_core.data.splits import (
    SPLITS,
    ByTime,
    Given,
    Holdout,
    LastOut,
    possible_splits,
    split,
    splitter,
)

DATA = sr.load("classroom")
COUNT = DATA.matrix.nnz


@given(st.integers(2, 10), st.integers(0, 1000))
def test_folds_test_every_rating_once(folds, seed):
    splits = [split(DATA, holdout) for holdout in Holdout(seed=seed).folds(folds)]
    np.testing.assert_array_equal(sum(parts.held.toarray() for parts in splits), DATA.matrix.toarray())
    for parts in splits:
        np.testing.assert_array_equal((parts.held + parts.train.matrix).toarray(), DATA.matrix.toarray())


@given(st.floats(0.2, 0.9), st.integers(0, 1000))
def test_validation_is_cut_from_training_and_never_touches_the_test_part(share, seed):
    test, validation = (split(DATA, Holdout(share, 0, seed, part, True)) for part in ("test", "validation"))
    assert (validation.held + validation.train.matrix != test.train.matrix).nnz == 0
    assert (validation.held_friends + validation.train.friends != test.train.friends).nnz == 0


@given(st.integers(0, 1000))
def test_a_held_out_friendship_is_gone_in_both_directions(seed):
    parts = split(DATA, Holdout(seed=seed, hide_links=True))
    held = parts.held_friends.toarray()
    assert held.any()
    assert (held == held.T).all()
    assert not (held * parts.train.links.toarray()).any()


def test_impossible_splits_are_explained():
    with pytest.raises(sr.DataError, match="too few"):
        sr.evaluate("bias", DATA, folds=500)
    with pytest.raises(sr.ParameterError, match="folds"):
        sr.evaluate("bias", DATA, folds=0)


def timed(times=None):
    """The classroom with a time for each rating; by default all differ."""
    return replace(
        DATA, times=np.random.default_rng(0).permutation(COUNT) * 60.0 + 1.6e9 if times is None else times
    )


def cells(matrix):
    return set(zip(entry_rows(matrix).tolist(), matrix.indices.tolist(), strict=True))


def times_in(data, matrix):
    return with_values(data.matrix, data.times)[entry_rows(matrix), matrix.indices]


def with_given(*names):
    """The classroom with a fifth of its ratings given as each named part."""
    fifth = np.arange(COUNT) % 5
    parts = {name: select_entries(DATA.matrix, fifth == at) for at, name in enumerate(names)}
    return replace(DATA, matrix=select_entries(DATA.matrix, fifth >= len(names)), given=parts)


@pytest.mark.parametrize(
    ("holdout", "digest"),
    [
        (Holdout(), 2689907900),
        (Holdout(0.8, 4, 3, "validation", True), 3290586245),
        (Holdout(0.7, 3, 1, "test", True), 4009020772),
        (Holdout(0.1, 0, 0, "validation"), 2797643210),
    ],
)
def test_a_random_split_has_the_cells_that_saved_runs_were_scored_on(holdout, digest):
    parts = split(sr.load("films"), holdout)
    matrices = parts.train.matrix, parts.held, parts.train.links, parts.held_friends
    assert zlib.crc32(repr([sorted(cells(each)) for each in matrices]).encode()) == digest


@pytest.mark.parametrize(("share", "fold"), [(0.8, 5), (0.8, 7), (0.5, 2), (0.8, -1), (2 / 3, 3), (0.8, 1.5)])
def test_a_fold_that_does_not_exist_is_an_error(share, fold):
    with pytest.raises(sr.ParameterError, match=f"no fold {fold}"):
        Holdout(share, fold)


@given(st.sampled_from(list(SPLITS)), st.integers(0, 1000), st.integers(1, 4))
def test_draws_differ_and_stay_inside_the_training_share(kind, seed, count):
    data = with_given("test") if kind == "given" else timed()
    holdout = splitter(data, kind, seed=seed, hide_links=True)
    test, draws = split(data, holdout), [split(data, each) for each in holdout.draws(count, data)]
    assert not cells(test.held) & cells(test.train.matrix)
    assert len(set().union(*(cells(each.held) for each in draws))) == sum(each.held.nnz for each in draws)
    for each in draws:
        assert not cells(each.held) & cells(each.train.matrix)
        assert cells(each.held) | cells(each.train.matrix) <= cells(test.train.matrix)
        assert cells(each.held_friends) | cells(each.train.friends) <= cells(test.train.friends)


def test_random_draws_go_on_after_every_cell_has_had_its_turn():
    held = [frozenset(cells(split(DATA, each).held)) for each in Holdout().draws(20, DATA)]
    assert len(set(held)) == 20
    assert frozenset().union(*held) <= cells(split(DATA, Holdout()).train.matrix)


@given(st.integers(8, 100), st.integers(0, 1000))
def test_a_time_split_trains_only_on_the_past_even_where_times_are_equal(days, seed):
    data = timed(np.random.default_rng(seed).integers(days, size=COUNT).astype(float))
    for holdout in (ByTime(), *ByTime().draws(2, data)):
        parts = split(data, holdout)
        assert parts.train.times.max() < times_in(data, parts.held).min()


def test_a_time_split_holds_out_its_share_and_trains_on_rows_without_a_time():
    data = timed(np.where(np.arange(COUNT) < 10, np.nan, np.arange(COUNT)))
    parts = split(data, ByTime(train_share=0.7))
    assert times_in(data, parts.held).tolist() == list(range(round(0.7 * COUNT), COUNT))
    assert np.isnan(parts.train.times).sum() == 10


def test_each_users_last_is_tested_and_the_one_before_validates():
    history = {"a": "xyzw", "b": "wz", "c": "y"}
    rows = [(user, item, 3, time) for user in history for time, item in enumerate(history[user])]
    data = from_frames(pd.DataFrame(rows, columns=["user", "item", "value", "time"]), kind="ratings")

    def pairs(matrix):
        return {user + item for user, item, _ in data.table(matrix).values}

    test, validation = split(data, LastOut()), split(data, LastOut().validation())
    assert (pairs(test.held), pairs(test.train.matrix)) == ({"aw", "bz"}, {"ax", "ay", "az", "bw", "cy"})
    assert (pairs(validation.held), pairs(validation.train.matrix)) == ({"az"}, {"ax", "ay", "bw", "cy"})


def test_given_parts_are_scored_as_they_are_and_are_the_default():
    data = with_given("test", "validation")
    assert splitter(data) == Given() and splitter(DATA) == Holdout()
    assert Given().draws(5, data) == [Given().validation()]
    for part in ("test", "validation"):
        parts = split(data, Given(part=part))
        assert (cells(parts.held), cells(parts.train.matrix)) == (cells(data.given[part]), cells(data.matrix))
        assert not {part, "test"} & set(parts.train.given)
    errors = sr.fit("bias", data).predict(data.test.user, data.test.item) - data.test.value
    assert sr.evaluate("bias", data).mae.tolist() == [pytest.approx(errors.abs().mean())]


@pytest.mark.parametrize(
    ("kind", "message"),
    [
        ("time", "time of each"),
        ("last", "time of each"),
        ("given", "no test part"),
        ("latest", "Choose from"),
    ],
)
def test_a_split_that_the_data_does_not_allow_is_explained(kind, message):
    assert list(possible_splits(DATA)) == ["random"]
    with pytest.raises(sr.SocialrecError, match=message):
        sr.evaluate("bias", DATA, split=kind)


@pytest.mark.parametrize("format", ["csv", "parquet"])
@pytest.mark.parametrize("kind", SPLITS)
def test_an_exported_split_loads_as_a_given_one_with_the_same_scores(tmp_path, kind, format):
    data = with_given("test", "validation") if kind == "given" else timed()
    sr.export_split(data, tmp_path, kind, seed=2, format=format)
    loaded = sr.load(tmp_path)
    assert (loaded.links != data.links).nnz == 0
    assert (loaded.times is None, "validation" in loaded.given) == (kind == "given",) * 2
    expected = sr.evaluate("bias", data, folds=1, seed=2, split=kind)
    pd.testing.assert_frame_equal(sr.evaluate("bias", loaded), expected)


def test_the_command_exports_validation_and_hidden_links_and_overwrites_nothing(tmp_path, capsys):
    words = ["split", "city", "--validation", "--hide-links", "--out", str(tmp_path)]
    assert main(words) == 0
    parts = split(sr.load("city"), Holdout(part="validation", hide_links=True))
    names = "train", "validation", "friends", "hidden-links/validation"
    sizes = parts.train.matrix.nnz, parts.held.nnz, parts.train.links.nnz / 2, parts.held_friends.nnz / 2
    assert tuple(len(pd.read_csv(tmp_path / f"{name}.csv")) for name in names) == sizes
    assert sr.load(tmp_path).summary()["interactions"] == parts.train.matrix.nnz
    assert main(words) == 2
    assert "already holds files" in capsys.readouterr().err


def visits(seed):
    rng = np.random.default_rng(seed)
    sizes = {"user": 12, "item": 20, "time": 80, "value": 3}
    return pd.DataFrame({name: 1 + rng.integers(size, size=300) for name, size in sizes.items()})


def totals(rows):
    return rows.astype({"user": str, "item": str}).groupby(["user", "item"])["value"].sum().to_dict()


@given(st.integers(0, 1000), st.sampled_from(["test", "validation"]), st.sampled_from([0, 28]))
def test_a_split_by_time_trains_on_no_visit_from_the_future(seed, part, min_per_item):
    rows = visits(seed)
    data = filtered(from_frames(rows, kind="counts"), min_per_item=min_per_item)
    parts = split(data, ByTime(part=part))
    moment = with_values(data.matrix, data.times)[entry_rows(parts.held), parts.held.indices].min()
    known = rows[(rows["time"] < moment) & rows["item"].astype(str).isin(data.items.labels)]
    assert totals(parts.train.interactions) == totals(known)


def test_a_users_last_item_takes_their_later_visits_with_it():
    rows = [("a", "x", 1), ("a", "x", 2), ("a", "y", 3), ("a", "x", 4), ("b", "x", 1), ("b", "x", 9)]
    data = from_frames(pd.DataFrame(rows, columns=["user", "item", "time"]), kind="counts")
    assert totals(split(data, LastOut()).train.interactions) == {("a", "x"): 2, ("b", "x"): 2}


def test_the_times_of_repeated_visits_count_in_the_fingerprint_and_their_order_does_not():
    rows = visits(0)
    moved = rows.copy()
    moved.loc[rows.sort_values("time").duplicated(["user", "item"]).iloc[::-1].idxmax(), "time"] += 1
    first, shuffled, other = (from_frames(each, kind="counts") for each in (rows, rows[::-1], moved))
    assert first.fingerprint == shuffled.fingerprint != other.fingerprint
