"""`socialrec records`, on small synthetic imitations of the published splits."""

import re
from pathlib import Path

import pandas as pd
import pytest

import socialrec_core as sr
from socialrec_core.cli import main
from socialrec_core.papers.records import RECORDS
from socialrec_core.papers.results_page import find_block

RESULTS = (Path(__file__).parents[2] / "docs" / "results.md").read_text(encoding="utf-8")


@pytest.fixture
def folder(tmp_path):
    room = sr.load("classroom")
    table, links = room.interactions.rename(columns={"value": "rating"}), room.friends.tocoo()
    friends = pd.DataFrame({"user": room.users.labels[links.row], "friend": room.users.labels[links.col]})
    for name, columns in (("yelp", ["user", "item"]), ("douban-ratings", ["user", "item", "rating"])):
        (tmp_path / name).mkdir()
        parts = {"train": table[table.index % 4 > 0], "test": table[table.index % 4 == 0]}
        for part, rows in parts.items():
            rows[columns].to_csv(tmp_path / name / f"{part}.csv", index=False)
        friends.to_csv(tmp_path / name / "links.csv", index=False)
    return tmp_path


def test_the_tables_hold_evaluates_figures_beside_the_published_ones(folder, capsys):
    document = folder / "results.md"
    document.write_text(RESULTS, encoding="utf-8")
    assert main(["records", str(folder), "--write", str(document)]) == 0
    out, err = capsys.readouterr()
    text = document.read_text(encoding="utf-8")
    lists, ratings = (find_block(text, f"records {name}")[0] for name in ("yelp", "douban-ratings"))
    assert lists.strip() in out
    assert "no folder douban-book" in err
    assert "summaries of the GBSR and SGIL papers" in lists
    assert "differ from the published split" in lists
    scores = sr.evaluate("lightgcn", sr.load(folder / "yelp"), ks=[20], use_friends=True).iloc[0]
    figures = f"{scores['recall@20']:.4f} | {scores['topn_ndcg@20']:.4f}"
    assert f"| `lightgcn` with friends | ours | {figures} |" in lists.replace("*", "")
    assert "| LightGCN | published | 0.1081 | 0.0623 |" in lists
    errors = [float(each) for each in re.findall(r"\| (\d\.\d+) \|", ratings.replace("*", ""))]
    assert len(errors) == 6
    assert errors == sorted(errors)
    assert find_block(text, "records douban-book")[0] == find_block(RESULTS, "records douban-book")[0]


def test_a_chosen_model_is_scored_only_where_it_can_be(folder, capsys):
    assert main(["records", str(folder), "--model", "popular"]) == 0
    assert capsys.readouterr().out.count("`popular`") == 1


def test_mistakes_are_named_before_any_training(folder, capsys):
    (folder / "notes.md").write_text("No markers here.")
    assert main(["records", str(folder / "yelp")]) == 2
    assert main(["records", str(folder), "--write", str(folder / "notes.md")]) == 2
    (folder / "yelp" / "test.csv").unlink()
    assert main(["records", str(folder)]) == 2
    out, err = capsys.readouterr()
    assert not out
    assert re.search("(?s)none of the folders.*no place for the records yelp.*has no test file", err)


def test_the_results_page_has_a_place_for_each_table():
    assert all(find_block(RESULTS, f"records {name}") for name in RECORDS)
