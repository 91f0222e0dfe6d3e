import os
import sys
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings

import socialrec_core as sr
from socialrec_core.models import method, plugins

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_main_module(monkeypatch):
    """Streamlit's AppTest leaves its script as __main__, which a process that is spawned later would run."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])


@pytest.fixture(scope="session")
def datasets():
    """The folder of real datasets."""
    if not os.environ.get("SOCIALREC_DATASETS"):
        pytest.skip("SOCIALREC_DATASETS does not name a folder of real datasets")
    return Path(os.environ["SOCIALREC_DATASETS"]).resolve()


@pytest.fixture(scope="session")
def real(datasets):
    """Loads a real dataset by its folder's name, once."""
    return cache(lambda name: sr.load(datasets / name))


@pytest.fixture(autouse=True)
def no_plugins_left_behind(monkeypatch):
    monkeypatch.setattr(method, "_registered", {})
    monkeypatch.setattr(plugins, "problems", [])
    monkeypatch.setattr(sys, "path", sys.path.copy())


@pytest.fixture(scope="session")
def fitted():
    """Trains a model briefly on a sample, once. Tests must not change it."""

    @cache
    def fit(name, sample="classroom", preset="recommended"):
        spec = method.method(name).params.specs().get("iterations")
        values = {"iterations": min(8, spec.default)} if spec else {}
        return sr.fit(name, sr.load(sample), preset, **values)

    return fit
