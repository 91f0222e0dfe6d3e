import io
import sys

import pytest

from socialrec_core.cli import main


class Terminal(io.BytesIO):
    def isatty(self):
        return True


@pytest.mark.parametrize("encoding", ["cp1252", "cp936", "ascii"])
def test_redirected_output_is_utf_8_whatever_the_system_uses(encoding, monkeypatch):
    for name in ("stdout", "stderr"):
        monkeypatch.setattr(sys, name, io.TextIOWrapper(io.BytesIO(), encoding, write_through=True))
    assert (main(["models", "imf"]), main(["models", "Ёж"])) == (0, 2)
    assert "`omega` ω" in sys.stdout.buffer.getvalue().decode()
    assert "Ёж" in sys.stderr.buffer.getvalue().decode()


def test_a_terminal_keeps_its_encoding_and_escapes_what_that_lacks(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(Terminal(), "cp1252"))
    assert main(["models", "imf"]) == 0
    assert r"`omega` \u03c9" in sys.stdout.buffer.getvalue().decode("cp1252")
