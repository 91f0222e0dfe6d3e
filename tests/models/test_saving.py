"""Model files and pickles."""

import io
import json
import pickle
import runpy
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import socialrec_core as sr
from socialrec_core.cli import main
from socialrec_core.data.build import from_frames
from socialrec_core.models import saving
from socialrec_core.models.method import methods
from socialrec_core.models.scoring import Model
from socialrec_core.models.storable import CLASSES, stored_name

FIXTURES = Path(__file__).with_name("fixtures")
answers = runpy.run_path(str(FIXTURES / "write.py"))["answers"]
every_model = pytest.mark.parametrize("name", methods())


@pytest.fixture
def saved(fitted, tmp_path):
    fitted("mf").save(tmp_path / "mf.npz")
    return tmp_path / "mf.npz"


def rewrite(path, change, write=np.savez):
    with np.load(path, allow_pickle=False) as archive:
        members = dict(archive)
    change(members)
    write(path, **members)


@every_model
@pytest.mark.parametrize("preset", ["recommended", "paper"])
def test_a_saved_or_pickled_model_gives_the_same_answers(name, preset, fitted, tmp_path):
    model = fitted(name, preset=preset)
    model.save(tmp_path / "model")
    assert [each.name for each in tmp_path.iterdir()] == ["model"]
    for copy in (sr.load_model(tmp_path / "model"), pickle.loads(pickle.dumps(model))):
        assert type(copy) is type(model)
        assert answers(copy) == answers(model)
        pd.testing.assert_frame_equal(copy.item_factors, model.item_factors)
        assert not hasattr(copy, "data")


def test_another_process_gives_the_same_scores(fitted, tmp_path):
    for name in methods():
        fitted(name).save(tmp_path / name)
    code = "import json, sys, socialrec_core as sr\n"
    code += "print(json.dumps([sr.load_model(n).recommend_all(5).score.tolist() for n in sys.argv[1:]]))"
    files = [str(tmp_path / name) for name in methods()]
    printed = subprocess.run([sys.executable, "-c", code, *files], capture_output=True, check=True).stdout
    assert json.loads(printed) == [fitted(name).recommend_all(5).score.tolist() for name in methods()]


def test_files_of_format_1_still_open(tmp_path):
    with zipfile.ZipFile(FIXTURES / "format-1.zip") as archive:
        archive.extractall(tmp_path)
    assert {"social-ease", "bayes-social", "mrnmf", "imf"} <= {each.stem for each in tmp_path.iterdir()}
    for file in tmp_path.glob("*.npz"):
        then = json.loads(file.with_suffix(".json").read_text())
        for now, expected in zip(answers(sr.load_model(file)), then, strict=True):
            np.testing.assert_allclose(now, expected, rtol=1e-3, atol=1e-3, err_msg=file.stem)


def test_no_two_classes_share_a_stored_name():
    def family(cls):
        return [cls, *(each for child in cls.__subclasses__() for each in family(child))]

    own = [each for each in family(Model)[1:] if each.__module__.startswith("socialrec_core.")]
    assert [each for each in own if CLASSES[stored_name(each)] is not each] == []


@pytest.mark.parametrize("name", ["popular", "mf", "bpr", "fcm", "nmtf"])
def test_a_model_that_needs_no_ratings_saves_none(name, fitted, tmp_path):
    data = sr.load("classroom")
    fitted(name).save(tmp_path / "model.npz")
    with np.load(tmp_path / "model.npz", allow_pickle=False) as archive:
        per_cell = [
            each for each in archive.values() if each.shape in ((data.matrix.nnz,), (data.liked.nnz,))
        ]
    assert [each for each in per_cell if each.dtype.kind == "f"] == []


def test_ids_and_names_stay_exact(tmp_path):
    ids = ["007", "7", "=1+1", "Zoé", "电影", 'a"b']
    data = from_frames(pd.DataFrame({"user": ids, "item": ids[::-1], "value": 1}), kind="counts")
    sr.fit("popular", data).save(tmp_path / "model.npz")
    listed = sr.load_model(tmp_path / "model.npz").recommend_all()
    assert set(listed["user"]) == set(listed["item"]) == set(ids)


def test_a_failed_save_leaves_the_earlier_file(saved, fitted, monkeypatch):
    def fill_the_disk(stream, **members):
        stream.write(b"half")
        raise OSError(28, "No space left on device")

    before = saved.read_bytes()
    monkeypatch.setattr(np, "savez", fill_the_disk)
    with pytest.raises(sr.DataError, match="No space left"):
        fitted("bpr").save(saved)
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]


def test_bad_paths_are_named(fitted, tmp_path):
    for path in (tmp_path, tmp_path / "nowhere" / "model.npz"):
        with pytest.raises(sr.DataError, match="could not be saved"):
            fitted("mf").save(path)
        with pytest.raises(sr.DataError, match="cannot be opened"):
            sr.load_model(path)


def test_a_cut_or_altered_file_is_refused_or_unharmed(saved, fitted):
    whole, expected = saved.read_bytes(), fitted("mf").recommend_all(3)
    rng = np.random.default_rng(0)
    for place in rng.integers(len(whole), size=60):
        saved.write_bytes(whole[:place])
        with pytest.raises(sr.DataError, match="damaged"):
            sr.load_model(saved)
        saved.write_bytes(whole[:place] + bytes([whole[place] ^ 0x55]) + whole[place + 1 :])
        try:
            loaded = sr.load_model(saved)
        except sr.DataError:
            continue
        # The byte lay in a field of the archive that holds no data, such as a date.
        pd.testing.assert_frame_equal(loaded.recommend_all(3), expected)


def test_an_edited_array_is_refused(saved):
    def shorten(members):
        key = next(key for key, each in members.items() if each.ndim == 2)
        members[key] = members[key][:-1]

    rewrite(saved, shorten)
    with pytest.raises(sr.DataError, match="checksum"):
        sr.load_model(saved)


def test_other_files_are_not_taken_for_models(saved, fitted):
    np.savez(saved, weights=np.ones(3))
    with pytest.raises(sr.DataError, match="not a model file"):
        sr.load_model(saved)
    saved.write_bytes(pickle.dumps(fitted("mf")))
    with pytest.raises(sr.DataError, match="not a model file"):
        sr.load_model(saved)


def test_a_newer_format_asks_for_an_upgrade(saved):
    rewrite(saved, lambda members: members.update(socialrec_format=np.array(2)))
    with pytest.raises(sr.DataError, match=r"version 2.*Upgrade"):
        sr.load_model(saved)


def test_oversized_files_are_refused_unread(saved, monkeypatch):
    rewrite(saved, lambda members: None, np.savez_compressed)
    assert isinstance(sr.load_model(saved), Model)
    rewrite(saved, lambda members: members.update(padding=np.zeros(10**6)), np.savez_compressed)
    with pytest.raises(sr.DataError, match="too large"):
        sr.load_model(saved)
    monkeypatch.setattr(saving, "LARGEST_BYTES", 1000)
    with pytest.raises(sr.DataError, match="limit"):
        sr.load_model(saved)


class OwnRatings(Model):
    """A user's own model, which reads the dataset while it scores."""

    def parts(self, users, items):
        return {"total": self.data.matrix.sum(axis=0)[items]}

    def item_rows(self, users):
        return np.tile(self.data.matrix.sum(axis=0), (len(users), 1))


def test_a_users_own_model_is_saved_and_needs_its_class_to_load(tmp_path, monkeypatch):
    model = OwnRatings(sr.load("classroom"))
    model.user_factors = np.ones(3)
    model.save(tmp_path / "own.npz")
    pd.testing.assert_frame_equal(sr.load_model(tmp_path / "own.npz").recommend_all(), model.recommend_all())
    monkeypatch.delitem(CLASSES, stored_name(OwnRatings))
    with pytest.raises(sr.DataError, match=r"OwnRatings.*plug-in"):
        sr.load_model(tmp_path / "own.npz")


def test_a_model_that_holds_a_function_says_which_attribute(tmp_path):
    model = OwnRatings(sr.load("classroom"))
    model.hook = print
    with pytest.raises(sr.SocialrecError, match="'hook'"):
        model.save(tmp_path / "own.npz")
    assert not list(tmp_path.iterdir())


def test_the_commands_save_a_model_and_write_its_lists(tmp_path, capsys):
    file, out = str(tmp_path / "model.npz"), str(tmp_path / "lists.parquet")
    assert main(["fit", "classroom", "--model", "socialmf", "--set", "factors=2", "--out", file]) == 0
    model = sr.fit("socialmf", sr.load("classroom"), factors=2)
    assert main(["recommend", file, "-n", "3", "--out", out]) == 0
    pd.testing.assert_frame_equal(pd.read_parquet(out), model.recommend_all(3, names=True))
    capsys.readouterr()
    for words, expected in {
        "--users Bear": model.recommend("Bear"),
        "--history Gym=5 --friends Bear": model.recommend(history={"Gym": 5}, friends=["Bear"]),
        "--history Gym=1 --candidates Diner Gym": model.recommend(history={"Gym": 1}, candidates=["Diner"]),
    }.items():
        assert main(["recommend", file, *words.split()]) == 0
        printed = pd.read_csv(io.StringIO(capsys.readouterr().out))
        assert list(printed) == ["user", "rank", "item", "name", "score"]
        assert printed["item"].tolist() == expected["item"].tolist()
    assert main(["recommend", file, "--history", "Gym"]) == 2
    assert "ITEM=VALUE" in capsys.readouterr().err
