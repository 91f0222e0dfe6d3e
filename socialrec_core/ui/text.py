"""Users' text stays text."""

import re


def plain(text: object) -> str:
    """`text` for anything that renders Markdown: labels, captions, help and messages. It is one line."""
    escaped = re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", " ".join(str(text).split()))
    # Emoji codes, icons and bare addresses are found after escapes are read; a word joiner breaks them.
    return re.sub(r"(\\:(?=\S)|\\@|\bwww)", "\\g<0>\u2060", escaped, flags=re.IGNORECASE)
