import sys
import textwrap

import pytest

from socialrec_core.models import method, plugins


@pytest.fixture(autouse=True)
def no_plugins_left_behind(monkeypatch):
    monkeypatch.setattr(method, "_registered", {})
    monkeypatch.setattr(plugins, "problems", [])
    monkeypatch.setattr(sys, "path", sys.path.copy())


@pytest.fixture
def plugin(tmp_path):
    """Writes a plug-in file and gives its path."""

    def write(text, name="mine.py"):
        (tmp_path / name).write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return str(tmp_path / name)

    return write
