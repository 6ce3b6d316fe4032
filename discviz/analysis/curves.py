"""Precision, recall and F1 over a slider's range."""

from collections.abc import Sequence
from typing import NamedTuple

from discviz.analysis.judgement import Judgement
from discviz.analysis.matching import Tally
from discviz.analysis.tables import Cell, Table, with_best
from discviz.base.progress import Progress, silent
from discviz.decoding.settings import Settings, Value, applies, spec_of


class Point(NamedTuple):
    """The corpus scores at one value of a slider."""

    value: Value
    counts: Tally
    impossible: int
    """Dialogues with no valid graph, which count as missed."""


def sliders(settings: Settings, scored: bool = True) -> list[str]:
    """The numbers that shape this decoder's graphs. Links without scores have no threshold."""
    idle = ("time_limit",) if scored else ("time_limit", "threshold")
    numbers = (name for name in settings.values if spec_of(name).kind in ("int", "float"))
    return [name for name in numbers if name not in idle and applies(name, settings)]


def stops(name: str, most: int = 21) -> list[Value]:
    """Evenly spread values of a slider, from its low end; `None`, for no limit, comes last."""
    spec = spec_of(name)
    numbers = [value for value in spec.stops() if value is not None]
    spread: list[Value] = [*numbers[:: -(-(len(numbers) - 1) // (most - 1))]]
    return [*spread, None] if spec.may_be_none else spread


def point(run: Judgement, name: str, value: Value, progress: Progress = silent) -> Point:
    changed = run.under(run.settings.with_values({name: value}), progress)
    return Point(value, changed.all_marks.tally, int(changed.cases.absent.sum()))


def curve_table(title: str, points: Sequence[Point]) -> Table:
    rows = []
    for value, counts, _ in points:
        scores = *counts.link.ratios.values(), *counts.labelled.ratios.values()
        rows.append([Cell("none" if value is None else value), *map(Cell, scores)])
    columns = (f"{kind} {score}" for kind in ("Link", "Labelled") for score in ("P", "R", "F1"))
    by_column = list(zip(*rows, strict=True))
    by_column[3::3] = (tuple(with_best(f1)) for f1 in by_column[3::3])
    return Table(title, (title, *columns), list(zip(*by_column, strict=True)))
