"""Results made elsewhere."""

import pandas as pd
import pytest

import socialrec_core as sr
from socialrec_core.data.reading.results import read_table
from socialrec_core.data.splits import Holdout, split

FILMS = sr.load("films")
PARTS = split(FILMS, Holdout())


def predictions_on(holdout):
    parts = split(FILMS, holdout)
    test = FILMS.table(parts.held)
    return test.assign(prediction=sr.fit("bias", parts.train).predict(test.user, test.item))


PREDICTIONS = predictions_on(Holdout())
LISTS = sr.fit("popular", PARTS.train).recommend_all(10)


def compared(goal, results, **more):
    return sr.compare(FILMS, goal, ["bias" if goal == "ratings" else "popular"], results=results, **more)


def assert_same_scores(table):
    scores = table.drop(columns=["difference", "difference margin", "p", "verdict", "seconds", "problem"])
    assert len(scores) == 2
    pd.testing.assert_series_equal(scores.iloc[0], scores.iloc[1], check_names=False)


@pytest.mark.parametrize("metric", ["rmse", "mae:cold_users"])
def test_predictions_score_as_the_model_that_made_them(tmp_path, metric):
    PREDICTIONS.sample(frac=1, random_state=0).to_csv(tmp_path / "theirs.csv", index=False)
    table = compared("ratings", tmp_path / "theirs.csv", metric=metric, rival="theirs")
    assert_same_scores(table)
    assert table.verdict["theirs"] == ""


def a_line_a_user(path):
    lines = LISTS.groupby("user").item.agg("\t".join)
    path.write_text("".join(f"{user}\t{items}\n" for user, items in lines.items()))


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("ranks.csv", lambda path: LISTS.sample(frac=1, random_state=0).to_csv(path)),
        ("scores.tsv", lambda path: LISTS.drop(columns="rank").to_csv(path, sep="\t", index=False)),
        ("order.parquet", lambda path: LISTS[["user", "item"]].to_parquet(path)),
        ("lines.txt", a_line_a_user),
    ],
)
def test_lists_score_as_the_model_that_made_them(tmp_path, name, write):
    write(tmp_path / name)
    assert_same_scores(compared("lists", [tmp_path / name]))


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (PREDICTIONS.iloc[3:], r"lacks 3 of the [\d,]+ test pairs, such as user .+ with item"),
        (predictions_on(Holdout(seed=1)), "of its pairs are in the training part"),
        (pd.concat([PREDICTIONS, PREDICTIONS[:1]]), "1 of its pairs come twice"),
        (PREDICTIONS.assign(user="x" + PREDICTIONS.user), "users are not in this dataset"),
        (PREDICTIONS.assign(prediction=float("nan")), "is no number"),
        (PREDICTIONS.assign(value=PREDICTIONS.value + 1), "true ratings differ"),
        (PREDICTIONS.drop(columns="prediction"), "test ratings themselves"),
        (PREDICTIONS.assign(score=1), "Keep one"),
        (PREDICTIONS[["user", "item"]], "needs the columns"),
        (PREDICTIONS[:0], "no rows"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_predictions_that_do_not_match_are_refused(table, message):
    with pytest.raises(sr.DataError, match=f"^theirs was refused.*{message}"):
        compared("ratings", {"theirs": table})


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (sr.fit("popular", split(FILMS, Holdout(seed=1)).train).recommend_all(10), "user's training part"),
        (sr.fit("popular", FILMS).recommend_all(10), "has trained on them"),
        (LISTS[100:], "test users have no list"),
        (LISTS[LISTS["rank"] <= 5], "choose k = 5"),
        (LISTS.assign(rank=1), "two items at rank 1"),
        (PREDICTIONS, "only test pairs"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_lists_that_do_not_match_are_refused(table, message):
    with pytest.raises(sr.DataError, match=message):
        compared("lists", {"theirs": table})


def test_a_file_that_excel_saved_in_china_is_read(tmp_path):
    items = ["霸王别姬", "大话西游", "卧虎藏龙", "花样年华", "让子弹飞"]
    table = pd.DataFrame({"user": ["张三", "李四", "王五", "赵六", "孙七"], "item": items, "prediction": "3"})
    table.to_csv(tmp_path / "theirs.csv", index=False, encoding="gbk")
    assert read_table(tmp_path / "theirs.csv").item.tolist() == items
