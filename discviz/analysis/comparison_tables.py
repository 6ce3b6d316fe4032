"""The tables of a comparison. A cell's links are gathered only when they are asked for."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain

from discviz.analysis.breakdowns import BREAKDOWNS
from discviz.analysis.comparison import ComparedSystem, Comparison, Mean, SystemPair, mean
from discviz.analysis.judgement import Judgement
from discviz.analysis.matching import Counts
from discviz.analysis.outcomes import LinkSet, changes
from discviz.analysis.significance import MEASURES
from discviz.analysis.tables import Cell, Deferred, Hit, Row, Table, with_best
from discviz.base.errors import DiscvizError
from discviz.decoding.presets import SHIPPED_PRESETS, preset
from discviz.decoding.settings import applies

_MAJORITY = " With several seeds, a system does what more than half of them do."
_ERRORS_FIRST = {"missed": 0, "spurious": 0, "mislabelled": 1, "right": 2}
_SCORES = ("F1", "P", "R", "Precision", "Recall")
"""The last words of the columns in which more is better."""


def _hits(system: ComparedSystem) -> Deferred:
    return Deferred(lambda: _pooled_hits([seed.listing.hits() for seed in system.seeds]))


def _changed_hits(comparison: Comparison, old: ComparedSystem, new: ComparedSystem) -> Deferred:
    return Deferred(lambda: [hit for it in _change_cells(comparison, old, new) for hit in it.hits])


def _change_cells(comparison: Comparison, old: ComparedSystem, new: ComparedSystem) -> list[Cell]:
    changed = changes(comparison.outcomes[old], comparison.outcomes[new])
    return [_count(parts, how) for (_, how), parts in changed.items()]


def _count(parts: Sequence[LinkSet], note: str = "") -> Cell:
    hits = Deferred(lambda: [hit for part in parts for hit in part.hits(note)])
    return Cell(sum(map(len, parts)), hits)


def _name(system: ComparedSystem) -> Cell:
    return Cell(system.title, _hits(system))


def _mean_f1(seeds: Sequence[Counts], hits: Sequence[Hit]) -> Cell:
    figure = mean(seeds)
    return Cell(figure.value, hits, deviation=figure.deviation)


def _settings(system: ComparedSystem) -> Cell:
    return Cell(" or ".join(dict.fromkeys(map(_short_settings, system.decoded))), _hits(system))


def _short_settings(run: Judgement) -> str:
    """The nearest shipped preset, and what differs from it: `best, threshold=0.1`."""
    ours, names = run.settings, []
    read = [name for name in ours.values if name != "time_limit" and applies(name, ours)]
    for name in SHIPPED_PRESETS:
        theirs = preset(name, run.distribution, ours.decoder).values
        changes = [ours.text(it) for it in read if ours.values[it] != theirs.get(it)]
        other_decoder = ours.decoder != preset(name, run.distribution).decoder
        names.append([name, *([ours.decoder] if other_decoder else []), *changes])
    shortest: list[str] = min(names, key=len)
    return ", ".join(shortest)


def _p_value(comparison: Comparison, system: ComparedSystem, measure: str) -> Cell:
    """The system's test against the subject."""
    if system is comparison.subject:
        return Cell(None)
    p = comparison.pair(system, comparison.subject).p[measure]
    return Cell(p, _changed_hits(comparison, system, comparison.subject), unit="p")


def scores(comparison: Comparison) -> Table:
    """A row for each system."""
    systems = comparison.systems
    columns = {"System": list(map(_name, systems))}
    if comparison.seeded:
        columns["Seeds"] = [Cell(len(it.seeds), _hits(it)) for it in systems]
    for measure in MEASURES:
        means = [_mean_f1(system.counts(measure), _hits(system)) for system in systems]
        columns[f"{measure.capitalize()} F1"] = with_best(means)
        if comparison.method:
            p_values = [_p_value(comparison, system, measure) for system in systems]
            columns[f"{measure.capitalize()} p"] = p_values
    if any(system.cdus for system in systems):
        means = [_mean_f1(it.cdus, ()) if it.cdus else Cell(None) for it in systems]
        columns["CDU F1"] = with_best(means)
    if any(system.decoded for system in systems):
        columns["Settings"] = list(map(_settings, systems))
    note = comparison.means_note
    if comparison.method:
        note += f" Each p is against {comparison.subject.name}. {comparison.method}"
    return Table("Scores", tuple(columns), list(zip(*columns.values(), strict=True)), note.strip())


def _pair_row(comparison: Comparison, pair: SystemPair, measure: str, more: Sequence[Cell]) -> Row:
    """The pair's difference, then `more`. Each cell leads to the links on which the two differ."""
    name, gain = f"{pair.b.name} − {pair.a.name}", pair.differences[measure].gain
    hits = _changed_hits(comparison, pair.a, pair.b)
    cells = Cell(name), Cell(measure), Cell(gain, signed=True), *more
    return [cell._replace(hits=hits) for cell in cells]


def pairs(comparison: Comparison) -> Table:
    """A row for each pair of systems and each measure. The subject's pairs come first."""
    rows = []
    for pair in sorted(comparison.pairs, key=lambda pair: comparison.subject not in pair[:2]):
        for measure, difference in pair.differences.items():
            cells = [Cell(end, signed=True) for end in difference.interval or (None, None)]
            cells += (Cell(p, unit="p") for p in (difference.p, pair.p[measure]))
            cells.append(Cell(pair.verdict(measure)))
            rows.append(_pair_row(comparison, pair, measure, cells))
    header = ("Systems", "F1", "Difference", "95% from", "95% to", "Raw p", "Holm p", "Differ")
    whose = "" if comparison.test == "t" else "those of the t-test, and are "
    note = f"{comparison.method} Intervals are {whose}not corrected."
    return Table("Pairs", header, rows, note.strip())


def both_tests(comparison: Comparison) -> Table:
    """The permutation test beside the t-test."""
    tests = replace(comparison, test="t"), replace(comparison, test="permutation")
    rows = []
    for tested in zip(tests[0].pairs, tests[1].pairs, strict=True):
        for measure in MEASURES:
            p_values = [Cell(pair.p[measure], unit="p") for pair in tested]
            rows.append(_pair_row(comparison, tested[0], measure, p_values))
    header = ("Systems", "F1", "Difference", "t-test p", "Permutation p")
    return Table("Both tests", header, rows, " ".join(test.method for test in tests).strip())


def _pooled_hits(seeds: Sequence[Sequence[Hit]]) -> Sequence[Hit]:
    """The hits of several seeds, each once and with the number of seeds that have it."""
    if len(seeds) == 1:
        return seeds[0]
    votes = Counter(hit for hits in seeds for hit in dict.fromkeys(hits))
    ordered = sorted(votes, key=lambda hit: (_ERRORS_FIRST[hit.mark.verdict], -votes[hit]))
    return [hit._replace(note=f"{votes[hit]} of {len(seeds)} seeds") for hit in ordered]


def measure_of(by: str, typed: str | None) -> str:
    """The column that a name such as `link-f1` means, or with None the breakdown's usual one."""
    if by not in list(BREAKDOWNS):
        raise DiscvizError(f"there is no breakdown by {by!r}; choose among {', '.join(BREAKDOWNS)}")
    measures = {_as_typed(measure): measure for measure in BREAKDOWNS[by].measures}
    if typed is None:
        return BREAKDOWNS[by].measures[0]
    if _as_typed(typed) not in measures:
        raise DiscvizError(f"by {by}, the measure is one of {', '.join(measures)}, not {typed!r}")
    return measures[_as_typed(typed)]


def _as_typed(measure: str) -> str:
    return "-".join(str(measure).lower().replace("_", " ").split())


def _rows_by_key(table: Table) -> dict[tuple[bool, str], Row]:
    """The key says if the row is a total, since a label or a game may be called All too."""
    first_total = len(table.rows) - table.totals
    return {(number >= first_total, row[0].text): row for number, row in enumerate(table.rows)}


def _mean_cell(cells: Sequence[Cell | None]) -> Cell:
    """The mean of a cell of each seed. A seed that lacks the row or the value counts 0."""
    present = [cell for cell in cells if cell and cell.value is not None]
    if len(cells) == 1 or not present:
        return cells[0] or Cell(None)
    values = [cell.value for cell in present if isinstance(cell.value, int | float)]
    figure = Mean.of([*values, *[0] * (len(cells) - len(present))])
    hits = Deferred(partial(_pooled_hits, [cell.hits if cell else () for cell in cells]))
    first = present[0]._replace(value=figure.value, hits=hits, deviation=figure.deviation)
    return first._replace(unit="links") if isinstance(present[0].value, int) else first


def _as_gold(cell: Cell) -> Cell:
    return cell._replace(hits=Deferred(lambda: [hit._replace(kind="gold") for hit in cell.hits]))


def breakdown(comparison: Comparison, by: str, measure: str | None = None) -> Table:
    """One column of each system's own breakdown, side by side, after the gold links."""
    measure, kind = measure_of(by, measure), BREAKDOWNS[by]
    tables = {system: list(map(kind.make, system.seeds)) for system in comparison.systems}
    table = tables[comparison.subject][0]
    assert table.plot, "every breakdown names its axis"
    header = table.header
    column, has_gold = header.index(measure), "Gold" in header
    keyed = {system: list(map(_rows_by_key, tables[system])) for system in comparison.systems}
    seeds = [seed for system in (comparison.subject, *comparison.systems) for seed in keyed[system]]
    places = {name: place for place, name in enumerate(table.plot.steps)}
    rows = []
    # Totals come last. Other rows follow their scale if they have one, or else the subject's order.
    for key in sorted(dict.fromkeys(chain(*seeds)), key=lambda it: (it[0], places.get(it[1], 0))):
        first = next(seed[key] for seed in seeds if key in seed)
        cells = [
            _mean_cell([seed[key][column] if key in seed else None for seed in keyed[system]])
            for system in comparison.systems
        ]
        gold = [_as_gold(first[header.index("Gold")])] if has_gold else []
        ranked = with_best(cells) if measure.split()[-1] in _SCORES else cells
        rows.append([first[0], *gold, *ranked])
    axis = table.plot.rows
    first_titles = [axis, "Gold"] if has_gold else [axis]
    titles = [*first_titles, *(system.title for system in comparison.systems)]
    plot = table.plot._replace(measure=measure, columns=range(len(first_titles), len(titles)))
    title = f"{measure} by {axis[0].lower()}{axis[1:]}"
    note = f"{comparison.means_note} {kind.note}".strip()
    return replace(table, title=title, header=titles, rows=rows, note=note, plot=plot)


def by_label(comparison: Comparison) -> Table:
    """The breakdown by label, without its totals."""
    table = breakdown(comparison, "label")
    return replace(table, rows=table.rows[: len(table.rows) - table.totals], totals=0)


def alone(comparison: Comparison) -> Table:
    links = list(map(comparison.alone, comparison.systems))
    columns = [with_best([_count([own[measure]]) for own in links]) for measure in MEASURES]
    rows = list(zip(map(_name, comparison.systems), *columns, strict=True))
    note = "Gold links that no other system gets right." + (_MAJORITY if comparison.seeded else "")
    return Table("Alone right", ("System", "Links", "Labelled links"), rows, note)


def fixed_and_broken(comparison: Comparison) -> Table:
    subject = comparison.subject
    rows = []
    for system in comparison.systems:
        if system is not subject:
            name = Cell(system.title, _changed_hits(comparison, system, subject))
            rows.append([name, *_change_cells(comparison, system, subject)])
    header = ("Against", "Links fixed", "Links broken", "Labels fixed", "Labels broken")
    note = f"What {subject.name} does differently. Labels are of links that both find."
    return Table("Fixed and broken", header, rows, note + (_MAJORITY if comparison.seeded else ""))


TABLES: dict[str, tuple[str, Callable[[Comparison], Table]]] = {
    "scores": ("Scores", scores),
    "pairs": ("Pairs", pairs),
    "tests": ("Both tests", both_tests),
    "labels": ("F1 by label", by_label),
    "alone": ("Alone right", alone),
    "changes": ("Fixed and broken", fixed_and_broken),
}
"""The title of each table and its function, by the name that the command and library take."""


def table_of(comparison: Comparison, name: str, measure: str | None = None) -> Table:
    """`name` is one of `TABLES`, or one of `BREAKDOWNS`, which alone take a `measure`."""
    if name in list(BREAKDOWNS):
        table = breakdown(comparison, name, measure)
    elif name in list(TABLES):
        table = TABLES[name][1](comparison)
    else:
        raise DiscvizError(f"the table {name!r} is not one of {', '.join([*TABLES, *BREAKDOWNS])}")
    return replace(table, note=f"{table.note} {comparison.decoding}".strip())
