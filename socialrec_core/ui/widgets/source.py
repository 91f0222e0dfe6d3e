"""The HTML, CSS and JavaScript of the dashboard's own components."""

from functools import cache
from pathlib import Path


@cache
def source(*files: Path) -> str:
    """The files' text, joined. A component's inline script cannot import others."""
    return "\n".join(file.read_text(encoding="utf-8") for file in files)
