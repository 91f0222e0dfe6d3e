"""Print pip constraints for the lowest declared versions, or nothing if exactly those are installed."""

import re
import tomllib
from importlib.metadata import version
from pathlib import Path

project = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text())
pins = dict(re.split("[>=]=", each.split(",")[0]) for each in project["project"]["dependencies"])
if any(version(name) != lowest for name, lowest in pins.items()):
    print(*(f"{name}=={lowest}" for name, lowest in pins.items()), sep="\n")
