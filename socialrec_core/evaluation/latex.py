"""Text and tables as LaTeX that compiles on any engine, with no package but booktabs."""

import re
import unicodedata
from collections.abc import Collection, Iterable

import pandas as pd

_GREEK = {letter: unicodedata.name(letter).split()[-1].lower() for letter in "αβγδεζηθικμνξπρστυφχψω"}
_GREEK |= {letter: _GREEK[letter.lower()].title() for letter in "ΓΔΘΞΠΣΦΨΩ"} | {"λ": "lambda", "Λ": "Lambda"}
"""Unicode names these letters as LaTeX does, but for lambda."""
_MATHS = _GREEK | {"±": "pm", "≤": "le", "≥": "ge", "×": "times", "·": "cdot", "∞": "infty", "†": "dagger"}
_SIGNS = (
    {sign: "\\" + sign for sign in "&%$#_{}"}
    | {sign: f"$\\{name}$" for sign, name in _MATHS.items()}
    | {chr(ord("₀") + digit): f"$_{digit}$" for digit in range(10)}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": "$<$", ">": "$>$", "−": "$-$", "–": "--", "—": "---", "“": "``", "”": "''", "’": "'"}
    | {"ß": r"\ss{}", "ø": r"\o{}", "æ": r"\ae{}", "ł": r"\l{}"}
    # After a row's \\, a bracket or star would be read as its option.
    | {"[": "{[}", "]": "{]}", "*": "{*}"}
)
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030c\u0327", "`'^~=u.\"rvc", strict=True)
)


def _character(character: str) -> str:
    if character in _SIGNS:
        return _SIGNS[character]
    if not character.isprintable():
        return " "
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and letter.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{letter}}}"
    return character


def escape(text: object) -> str:
    """`text` as LaTeX prints it. Scripts that pdfLaTeX cannot set, such as Chinese, show there as "?"."""
    escaped = "".join(map(_character, unicodedata.normalize("NFC", str(text))))
    # Only XeLaTeX and LuaLaTeX define \Umathcode.
    return re.sub(
        r"[^\x00-\x7f]+",
        lambda run: rf"\ifdefined\Umathcode{{}}{run[0]}\else{{}}{'?' * len(run[0])}\fi{{}}",
        escaped,
    )


def to_latex(table: pd.DataFrame, caption: str, bold: Collection[tuple[int, int]] = ()) -> str:
    """A table environment. `bold` holds the row and column numbers of the cells to set in bold."""

    def line(cells: Iterable[object], row: int = -1) -> str:
        written = (
            rf"\textbf{{{escape(cell)}}}" if (row, column) in bold else escape(cell)
            for column, cell in enumerate(cells)
        )
        return " & ".join(written) + r" \\"

    lines = [
        r"\begin{table}",
        r"\centering\small\setlength{\tabcolsep}{4pt}",
        rf"\caption{{{escape(caption)}}}",
        # A table that is too wide shrinks to fit, if the document has loaded graphicx.
        r"\providecommand{\resizebox}[3]{#3}",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{l{'r' * (table.shape[1] - 1)}}}",
        r"\toprule",
        line(table.columns),
        r"\midrule",
        *(line(cells, row) for row, cells in enumerate(table.itertuples(index=False))),
        r"\bottomrule",
        r"\end{tabular}}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"
