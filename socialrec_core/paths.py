"""Where the dashboard's own files lie."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent

APP_FOLDER = _PACKAGE / "dashboard" if (_PACKAGE / "dashboard").is_dir() else _PACKAGE.parent
"""Holds app.py, pages/ and sample_data/: inside the package in a wheel, the root in a checkout."""
