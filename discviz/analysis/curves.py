"""Precision, recall and F1 over a slider's range."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from discviz.analysis.judgement import Judgement
from discviz.analysis.matching import Tally
from discviz.analysis.significance import MEASURES
from discviz.analysis.tables import Cell, Table, with_best
from discviz.base.progress import Progress, silent
from discviz.decoding.settings import Settings, Value, applies, spec_of


class CurvePoint(NamedTuple):
    """The corpus scores at one value of a slider."""

    value: Value
    counts: Tally
    impossible: int
    """Dialogues with no valid graph, which count as missed."""


def sliders(settings: Settings, scored: bool = True) -> list[str]:
    """The numeric settings that this decoder reads. Links without scores have no threshold."""
    idle = ("time_limit",) if scored else ("time_limit", "threshold")
    numbers = (name for name in settings.values if spec_of(name).kind in ("int", "float"))
    return [name for name in numbers if name not in idle and applies(name, settings)]


def stops(name: str, most: int = 21) -> list[Value]:
    """Evenly spread values of a slider, from its low end; `None`, for no limit, comes last."""
    spec = spec_of(name)
    numbers = [value for value in spec.stops() if value is not None]
    step = math.ceil((len(numbers) - 1) / (most - 1))
    spread: list[Value] = [*numbers[::step]]
    return [*spread, None] if spec.may_be_none else spread


def point(run: Judgement, name: str, value: Value, progress: Progress = silent) -> CurvePoint:
    changed = run.decoded_with(run.settings.with_values({name: value}), progress)
    return CurvePoint(value, changed.all_marks.tally, int(changed.cases.absent.sum()))


def curve_table(title: str, points: Sequence[CurvePoint]) -> Table:
    header, columns = [title], [[Cell("none" if it.value is None else it.value) for it in points]]
    for measure in MEASURES:
        counts = [getattr(each.counts, measure) for each in points]
        header += (f"{measure.capitalize()} {score}" for score in ("P", "R", "F1"))
        columns.append([Cell(each.precision) for each in counts])
        columns.append([Cell(each.recall) for each in counts])
        columns.append(with_best([Cell(each.f1) for each in counts]))
    return Table(title, tuple(header), list(zip(*columns, strict=True)))
