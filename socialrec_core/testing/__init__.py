"""The tests that every model passes, for the authors of new ones. This needs pytest."""

import pytest

# Without this, a failed assertion in a file that is not a test would not show its values.
pytest.register_assert_rewrite("socialrec_core.testing.every_model")

from socialrec_core.testing.every_model import ModelTests  # noqa: E402

__all__ = ["ModelTests"]
