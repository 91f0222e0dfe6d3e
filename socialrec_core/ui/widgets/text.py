"""Users' text stays text."""

import re

import streamlit as st

_LONGEST_NOTICE = 300


def plain(text: object) -> str:
    """`text` for anything that renders Markdown: labels, captions, help and messages. It is one line."""
    escaped = re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", " ".join(str(text).split()))
    # Emoji codes, icons and bare addresses are found after escapes are read; a word joiner breaks them.
    return re.sub(r"(\\:(?=\S)|\\@|\bwww)", "\\g<0>\u2060", escaped, flags=re.IGNORECASE)


def notify(message: object, icon: str = ":material/warning:") -> None:
    """A passing message in the corner of the page. A callback may call it too."""
    st.toast(plain(str(message)[:_LONGEST_NOTICE]), icon=icon, duration="long")
