import textwrap

import pytest


@pytest.fixture
def plugin(tmp_path):
    """Writes a plug-in file and gives its path."""

    def write(text, name="mine.py"):
        (tmp_path / name).write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return str(tmp_path / name)

    return write
