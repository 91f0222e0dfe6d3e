"""A lesson's table as HTML. A click on a number focuses its cell, and the style sheet then shows its sum."""

from html import escape

from socialrec_core.papers.slide import Table
from socialrec_core.plots.style import BLUE, ORANGE, faded

# A matrix with more columns than this drops the zero before a decimal point, and turns its headings.
_ROOMY_COLUMNS = 7
_DEEPEST_TINT = 0.55
_KINDS = {"given": "Given", "learned": "Learned, not summed by hand", "summed": "By hand"}


def _cell(table: Table, row: str, column: str, reach: float, wide: bool) -> str:
    if (row, column) not in table:
        return "<td></td>"
    number = table[row, column]
    text = number.text.replace("0.", ".") if wide and abs(number.value) < 1 else number.text
    tint = faded(BLUE if number.value > 0 else ORANGE, round(_DEEPEST_TINT * abs(number.value) / reach, 2))
    about = escape(f"{_KINDS[number.kind]}: {row}, {column}. {number.note}")
    classes = number.kind + " marked" * ((row, column) in table.marked)
    return (
        f'<td tabindex="0" class="{classes}" style="background:{tint}"><span class="number">{text}</span>'
        f'<div class="sum"><div>{about}</div><b>{escape(number.equation)}</b></div></td>'
    )


def table_html(table: Table) -> str:
    """Cells are blue above zero and orange below. Columns of unlike kinds each have their own scale."""
    (row_title, rows), (column_title, columns) = table.rows, table.columns
    wide = len(columns) > _ROOMY_COLUMNS and bool(column_title)

    def reach(column: str) -> float:
        numbers = table.cells if column_title else table.column(column)
        return max((abs(number.value) for number in numbers.values()), default=0) or 1

    reaches = {column: reach(column) for column in columns}
    head = "".join(f'<th scope="col"><span>{escape(column)}</span></th>' for column in columns)
    body = "".join(
        f'<tr><th scope="row">{escape(row)}</th>'
        + "".join(_cell(table, row, column, reaches[column], wide) for column in columns)
        + "</tr>"
        for row in rows
    )
    return (
        f'<div class="lesson-table{" wide" * wide}"><table aria-label="{escape(table.title)}">'
        f"<thead><tr><th>{escape(row_title)}</th>{head}</tr></thead><tbody>{body}</tbody></table></div>"
    )
