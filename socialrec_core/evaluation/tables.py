"""Tables as people read them, on screen and in LaTeX."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from socialrec_core.data.dataset import Dataset
from socialrec_core.evaluation.comparisons import Comparison
from socialrec_core.evaluation.jobs import Results
from socialrec_core.evaluation.protocols import metric
from socialrec_core.evaluation.statistics import Estimate

_GREEK = dict(
    zip("αβγηλμσω", ("alpha", "beta", "gamma", "eta", "lambda", "mu", "sigma", "omega"), strict=True)
)
_LATEX = str.maketrans(
    {sign: "\\" + sign for sign in "&%$#_{}"}
    | {letter: f"$\\{name}$" for letter, name in _GREEK.items()}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": "$<$", ">": "$>$", "±": r"$\pm$", "≤": r"$\le$", "₁": "$_1$", "₂": "$_2$", "–": "--"}
    # After a row's \\, a bracket or star would be read as its option.
    | {"[": "{[}", "]": "{]}", "*": "{*}", "\n": " ", "\r": " "}
)


def _written(numbers: pd.Series, pattern: str) -> list[str]:
    return ["" if np.isnan(number) else format(number, pattern) for number in numbers]


def readable(
    comparison: Comparison, results: Results, name: str, shown: list[str] | None = None
) -> pd.DataFrame:
    """`Comparison.table` as text, with the metrics `shown` or all of the protocol's."""
    tested, table = metric(name), comparison.table(results, name)
    columns: dict[str, object] = {"Model": table.model}
    for each in map(metric, shown) if shown else comparison.metrics(tested.protocol.name):
        pairs = zip(table[each.name], table[f"{each.name} margin"], strict=True)
        columns[each.label] = [str(Estimate(*pair)) for pair in pairs]
    if reference := comparison.references.get(tested.protocol.name):
        columns[f"{tested.label} against {reference}"] = [
            f"{gap} {verdict}".strip()
            for gap, verdict in zip(_written(table.difference, "+z.4f"), table.verdict, strict=True)
        ]
        columns["p"] = ["< 0.001" if p == "0.000" else p for p in _written(table.p, ".3f")]
    columns["Seconds"] = _written(table.seconds, ".2f")
    return pd.DataFrame(columns | ({"Problem": table.problem} if any(table.problem) else {}))


def readable_groups(comparison: Comparison, results: Results, name: str) -> pd.DataFrame:
    """A row a model and a column a group of users."""
    groups = comparison.by_group(results, name)
    labels = comparison.labels(metric(name).protocol.name)
    cells = {group: [str(row[label]) for label in labels] for group, row in groups.items()}
    return pd.DataFrame({"Model": labels} | cells)


def caption(data: Dataset, comparison: Comparison, name: str) -> str:
    """What a table's numbers are."""
    tested, holdouts = metric(name), comparison.holdouts
    return (
        f"{tested.protocol.title} on {data.name}{' (synthetic)' * data.synthetic}: mean ± 95% interval over"
        f" {len(holdouts)} test folds, seed {holdouts[0].seed}."
        f" {'Higher' if tested.higher_is_better else 'Lower'} is better."
        + " p is from a paired t-test, corrected for overlapping folds."
        * bool(comparison.references)
    )


def to_latex(table: pd.DataFrame, title: str) -> str:
    """A table environment that needs the booktabs package."""

    def line(cells: Iterable[object]) -> str:
        return " & ".join(str(cell).translate(_LATEX) for cell in cells) + r" \\"

    lines = [
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{title.translate(_LATEX)}}}",
        rf"\begin{{tabular}}{{l{'r' * (table.shape[1] - 1)}}}",
        r"\toprule",
        line(table.columns),
        r"\midrule",
        *map(line, table.itertuples(index=False)),
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"
