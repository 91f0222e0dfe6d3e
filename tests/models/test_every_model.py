"""Every built-in model joins the common tests by existing."""

import pytest

from socialrec_core.models.method import method, methods
from socialrec_core.testing import ModelTests


class TestEveryModel(ModelTests):
    @pytest.fixture(params=list(methods()))
    def chosen(self, request):
        return method(request.param)
