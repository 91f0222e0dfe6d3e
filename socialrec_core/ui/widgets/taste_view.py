"""The map of taste as a component. Its scripts are in taste_canvas/, and other components build on them."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import streamlit as st

from socialrec_core.plots import taste_map
from socialrec_core.ui.widgets.source import source

_FOLDER = Path(__file__).with_name("taste_canvas")
_SHARED = tuple(_FOLDER / f"{name}.js" for name in ("dom", "labels", "paint", "taste_map"))


def map_component(name: str, folder: Path, scripts: Sequence[str]) -> Callable[..., Any]:
    """The component made of `name`.html, `name`.css and these `scripts` in `folder`, with the map's own."""
    return st.components.v2.component(
        name,
        html=source(folder / f"{name}.html"),
        css=source(_FOLDER / "look.css", folder / f"{name}.css"),
        js=source(*_SHARED, *(folder / f"{script}.js" for script in scripts)),
    )


def show_taste_map(
    users: np.ndarray,
    items: np.ndarray,
    user_names: Sequence[str],
    item_names: Sequence[str],
    communities: np.ndarray,
    cores: np.ndarray,
    key: str,
    height: int = 320,
) -> None:
    """Draw users and items, each n × 2, where they are. With the same `key`, points glide to new places."""
    names = [*map(str, user_names), *map(str, item_names)]
    cores = np.asarray(cores, bool)
    data = {
        "cast": taste_map.cast("\n".join(names), user_names, item_names),
        "frame": taste_map.frame(np.vstack([users, items])),
        "marks": taste_map.marks(np.asarray(communities), cores, cores),
        "height": height,
    }
    map_component("taste", _FOLDER, ["taste"])(key=key, data=data)
