from functools import cache

import pytest

import socialrec_core as sr
from socialrec_core.models.method import method


@pytest.fixture(scope="session")
def fitted():
    """Trains a model briefly on a sample, once. Tests must not change it."""

    @cache
    def fit(name, sample="classroom", preset="recommended"):
        spec = method(name).params.specs().get("iterations")
        values = {"iterations": min(8, spec.default)} if spec else {}
        return sr.fit(name, sr.load(sample), preset, **values)

    return fit
