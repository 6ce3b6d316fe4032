"""A table as CSV, LaTeX or HTML."""

from collections.abc import Sequence
from html import escape
from pathlib import Path

from discviz.analysis.tables import Cell, Table
from discviz.base.errors import DiscvizError
from discviz.base.files import write_text
from discviz.formats.tables import csv_text
from discviz.layout.tikz import latex_text
from discviz.report.colours import shade


def as_csv(table: Table) -> str:
    values = ([c.value if c.value is not None else "" for c in row] for row in table.rows)
    return csv_text([table.header, *values])


def as_latex(table: Table, basis: Sequence[str] = ()) -> str:
    """A `table` environment that needs no package."""

    def line(texts: Sequence[str]) -> str:
        # The braces keep a leading * from being read as part of the line break before it.
        return "{}" + " & ".join(map(latex_text, texts)) + r" \\"

    caption = " ".join((f"{table.title}.", table.note, *basis))
    size = r"\small" if len(table.header) < 9 else r"\tiny\setlength{\tabcolsep}{2pt}"
    return "\n".join(
        [
            rf"\begin{{table}}\centering{size}",
            rf"\begin{{tabular}}{{l{'r' * (len(table.header) - 1)}}}",
            r"\hline",
            line(table.header),
            r"\hline",
            *(line([cell.text for cell in row]) for row in table.rows),
            r"\hline",
            r"\end{tabular}",
            rf"\caption{{{latex_text(caption)}}}",
            "\\end{table}\n",
        ]
    )


def as_html(table: Table) -> str:
    def cell(each: Cell) -> str:
        colour, opacity = shade(each)
        style = f' style="background:{colour}{round(255 * opacity):02x}"' if each.heat else ""
        return f"<td{style}>{escape(each.text)}</td>"

    titles = (escape(text).replace("=", "=<wbr>") for text in table.header)
    head = "".join(f'<th scope="col">{title}</th>' for title in titles)
    body = "\n".join(
        f'<tr><th scope="row">{escape(row[0].text)}</th>{"".join(map(cell, row[1:]))}</tr>'
        for row in table.rows
    )
    return (
        f'<h3>{escape(table.title)}</h3><p class="note">{escape(table.note)}</p>\n'
        f'<div class="wide"><table><thead><tr>{head}</tr></thead>\n'
        f"<tbody>{body}</tbody></table></div>"
    )


def write_table(table: Table, path: Path, basis: Sequence[str] = ()) -> None:
    """Write CSV or LaTeX, by the file's extension."""
    suffix = path.suffix.lower()
    if suffix not in (".csv", ".tex"):
        raise DiscvizError(f"{path}: a table is written as .csv or .tex")
    write_text(path, as_csv(table) if suffix == ".csv" else as_latex(table, basis))
