import pandas as pd
import pytest

import socialrec_core as sr
from socialrec_core.data.build import from_frames
from socialrec_core.data.export import to_csv
from socialrec_core.data.synthetic import city

RATED = pd.DataFrame({"user": ["a", "b", "a"], "item": [10, 9, 10], "value": [5, 2, 0]})


def test_the_last_rating_wins_and_visits_add_up():
    assert from_frames(RATED, kind="ratings").matrix.data.tolist() == [0, 2]
    assert from_frames(RATED.assign(value=[5, 2, 1]), kind="counts").matrix.data.tolist() == [6, 2]


def test_a_negative_count_is_refused():
    with pytest.raises(sr.DataError, match="row 1: the count -2 is negative"):
        from_frames(RATED.assign(value=[1, -2, 1]), kind="counts")


def test_links_keep_weights_and_strangers_but_not_self_links():
    links = pd.DataFrame([("a", "a", 1), ("a", "c", 0.5), ("b", "a", 1), ("b", "a", -1)])
    data = from_frames(RATED, kind="ratings", links=links)
    assert data.users.labels.tolist() == ["a", "b", "c"]
    assert data.links.toarray().tolist() == [[0, 0, 0.5], [0, 0, 0], [0, 0, 0]]
    assert {"1 self-link: dropped.", "1 user known only from the links: kept."} <= set(data.notes)


def test_tags_merge_across_letter_case_but_ids_do_not():
    tags = pd.DataFrame({"item": [9, 10, 10], "tag": ["noir", "Noir", "noir"]})
    data = from_frames(RATED.assign(user=["a", "b", "A"]), kind="ratings", tags=tags)
    assert (data.tag_names, data.tags.data.tolist(), len(data.users)) == (("noir",), [1, 2], 3)
    assert any("'A' and 'a'" in note for note in data.notes)


def test_the_order_of_rows_does_not_matter():
    tables = {role: table.sample(frac=1, random_state=0) for role, table in city().tables.items()}
    data = from_frames(
        tables.pop("checkins"), kind="counts", links=tables.pop("friends"), directed=False, **tables
    )
    assert data.fingerprint == sr.load("city").fingerprint


def test_exported_text_is_never_a_formula():
    frame = pd.DataFrame({"=name": ["=1+1", " @x", "-2+3", "-7", "plain", None], "score": -1.5})
    lines = to_csv(frame).decode("utf-8-sig").splitlines()
    assert [line.split(",")[0] for line in lines] == ["'=name", "'=1+1", "' @x", "'-2+3", "-7", "plain", ""]
    assert lines[1].endswith(",-1.5")
