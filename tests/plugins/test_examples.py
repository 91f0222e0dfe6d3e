"""The manual's example models pass the common tests."""

import re
from pathlib import Path

import pytest

import socialrec_core as sr
from socialrec_core.testing import ModelTests

PAGE = (Path(__file__).parents[2] / "docs" / "plugins.md").read_text(encoding="utf-8")
EXAMPLES = {"__name__": __name__}
for block in re.findall(r"^```python\n(.*?)^```", PAGE, re.DOTALL | re.MULTILINE):
    if "@sr.scorer" in block or "METHOD =" in block:
        exec(block.partition("\nprint(")[0], EXAMPLES)


class TestTheFunction(ModelTests):
    model = EXAMPLES["friends_choice"]


class TestTheOthers(ModelTests):
    @pytest.fixture(params=["pure_svd", "METHOD"])
    def chosen(self, request):
        return EXAMPLES[request.param]


def test_the_penalty_of_the_full_example_acts():
    first, *_, last = sr.train(EXAMPLES["METHOD"], sr.load("films"))
    assert last.loss < first.loss
    assert last.terms["mutual trust"] > 0
