"""A table as plain text, CSV, LaTeX or HTML."""

import re
from collections.abc import Callable, Iterable, Sequence
from html import escape
from pathlib import Path

from discviz.analysis.tables import Cell, Table
from discviz.base.errors import DiscvizError
from discviz.base.files import write_text
from discviz.formats.tables import csv_text
from discviz.layout.tikz import latex_text
from discviz.report.colours import shade

TABLE_SUFFIXES = (".csv", ".tex")
_COLUMN_LETTERS = 61
"""A table with longer lines, counting two for each gap, spans both columns of a page."""
_PAGE_ROWS = 38
"""A longer table is continued in further floats, since one cannot break across pages."""
_PACKAGES = r"% Needs \usepackage{booktabs,graphicx}, and \usepackage[T1]{fontenc} for accents."
_OTHER_SCRIPTS = r"""% Some text is not Latin. Compile with lualatex or xelatex,
% and name a font that has it in the preamble:
%   \usepackage{fontspec}\newfontfamily\dvfont{Noto Sans CJK SC}
% pdflatex has no such font, and prints the numbers of the characters instead.
\providecommand{\dvtext}[2]{\ifdefined\Umathchar{\ifdefined\dvfont\dvfont\fi#1}\else#2\fi}
\ifdefined\Umathchar\tracinglostchars=2 \fi"""
_OTHER_TEXT = re.compile(r"\\dvtext\{([^{}]*)\}")


def _widths(table: Table, text: Callable[[Cell], str]) -> list[int]:
    lines = [table.header, *(map(text, row) for row in table.rows)]
    return [max(map(len, column)) for column in zip(*lines, strict=True)]


def as_text(table: Table, basis: Sequence[str] = ()) -> str:
    widths = _widths(table, lambda cell: cell.text)

    def line(texts: Sequence[str]) -> str:
        return "  ".join([texts[0].ljust(widths[0]), *map(str.rjust, texts[1:], widths[1:])])

    rows = [line([cell.text for cell in row]).rstrip() for row in table.rows]
    return "\n".join([line(table.header), *rows, "", *filter(None, [table.note, *basis])])


def as_csv(table: Table, basis: Sequence[str] = ()) -> str:
    """The basis and the table's note go in the first row of an extra column, Notes."""
    header, rows = table.values()
    if basis and rows:
        header.append("Notes")
        for number, row in enumerate(rows):
            row.append(None if number else " ".join(filter(None, [table.note, *basis])))
    return csv_text([header, *rows])


def _latex(text: str) -> str:
    """Escape text. Scripts that pdfLaTeX cannot set also get their code points, as a fallback."""

    def with_numbers(found: re.Match[str]) -> str:
        return f"{found[0]}{{{' '.join(f'U+{ord(character):04X}' for character in found[1])}}}"

    return _OTHER_TEXT.sub(with_numbers, latex_text(text, r"\dvtext{{{}}}"))


def _comment(text: str) -> str:
    """Text for a comment, on one line, since TeX would obey what followed a line break."""
    return "".join(character if character.isprintable() else " " for character in text)


def _latex_cell(cell: Cell, among_deviations: bool) -> str:
    text = _latex(cell.figure(percent=True))
    if isinstance(cell.value, int | float):
        text = text.replace("-", "$-$").replace(r"\textless{} ", "$<$")
    if cell.best:
        text = rf"\textbf{{{text}}}"
    if cell.deviation is not None:
        text += rf"\,{{\scriptsize$\pm$\,{cell.spread(percent=True)}}}"
    elif among_deviations:
        text += r"\,\phantom{\scriptsize$\pm$\,0.0}"
    return text


def _tabular(table: Table, start: int) -> list[str]:
    """The tabular of one float, which begins at the row `start`."""

    def line(texts: Iterable[str]) -> str:
        # The braces keep a leading * from being read as part of the line break before it.
        return "{}" + " & ".join(texts) + r" \\"

    seeded = [table.has_deviation(column) for column in range(1, len(table.header))]
    body = []
    for number, row in enumerate(table.rows[start : start + _PAGE_ROWS], start):
        if start < number == len(table.rows) - table.totals:
            body.append(r"\midrule")
        body.append(line([_latex(row[0].text), *map(_latex_cell, row[1:], seeded)]))
    return [
        rf"\begin{{tabular}}{{@{{}}l{'r' * len(seeded)}@{{}}}}",
        r"\toprule",
        line(map(_latex, table.header)),
        r"\midrule",
        *body,
        r"\bottomrule",
        r"\end{tabular}}",
    ]


def as_latex(table: Table, basis: Sequence[str] = ()) -> str:
    """A booktabs float in percentages, shrunk if it is wider than the page.

    The caption says what was counted. The other notes are for the author, and so are comments.
    """
    cells = (cell for row in table.rows for cell in row[1:])
    shares = any(cell.is_share for cell in cells)
    caption = [f"{table.title}{', in percent' if shares else ''}.", table.note, *basis[:1]]
    widths = _widths(table, lambda it: it.figure(True) + ("" if it.deviation is None else " ±0.0"))
    kind = "table*" if sum(widths) + 2 * len(table.header[1:]) > _COLUMN_LETTERS else "table"
    lines = [_PACKAGES, *(f"% {_comment(note)}" for note in basis[1:])]
    for start in range(0, max(1, len(table.rows)), _PAGE_ROWS):
        words = f"{table.title}, continued." if start else " ".join(filter(None, caption))
        lines += [
            rf"\begin{{{kind}}}[tp]",
            r"\centering\small\setlength{\tabcolsep}{4pt}",
            r"\providecommand{\resizebox}[3]{#3}% Without graphicx it keeps its size.",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            *_tabular(table, start),
            rf"\caption{{{_latex(words)}}}",
            rf"\end{{{kind}}}",
        ]
    if any(map(_OTHER_TEXT.search, lines)):
        lines.insert(1, _OTHER_SCRIPTS)
    return "\n".join(lines) + "\n"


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


def require_table_name(path: Path) -> None:
    if path.suffix.lower() not in TABLE_SUFFIXES:
        raise DiscvizError(f"{path}: a table is written as .csv or .tex")


def write_table(table: Table, path: Path, basis: Sequence[str] = ()) -> None:
    """Write CSV or LaTeX, by the file's extension."""
    require_table_name(path)
    write = as_csv if path.suffix.lower() == ".csv" else as_latex
    write_text(path, write(table, basis))
