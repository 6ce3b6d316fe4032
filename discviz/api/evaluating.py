"""The library's functions that score predictions against gold."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from discviz.analysis import evaluation
from discviz.analysis.breakdowns import TABLES
from discviz.analysis.comparison import Test
from discviz.analysis.counting import Counting
from discviz.analysis.evaluation import compare_files, read_as_by_system
from discviz.analysis.judgement import Judgement
from discviz.analysis.labels import label_map, read_label_map
from discviz.analysis.matching import ROOT
from discviz.analysis.weak_spots import weak_spots
from discviz.api.arguments import PATH, check
from discviz.api.inputs import Gold, Labels, Predicted, gold_of, predictions_of, system_of
from discviz.api.results import Compared, Evaluated, Records, as_kind
from discviz.base.errors import DiscvizError
from discviz.base.process import collector_paused
from discviz.decoding.result import Result
from discviz.decoding.settings import Value
from discviz.discourse.corpus import Corpus
from discviz.discourse.scores import ScoreTable
from discviz.structure.distribution import Distribution
from discviz.structure.patterns import parse_pattern


@collector_paused()
def evaluate(
    gold: Gold,
    predicted: Predicted,
    distribution: Distribution | None = None,
    counting: Counting = "links",
    *,
    labels: Labels = None,
    skip_bad: bool = False,
    read_as: str | None = None,
    preset: str = "best",
    rules: Sequence[str] = (),
    **settings: Value,
) -> Evaluated:
    """Score links, or scores that are decoded as `decode` would.

    `predicted` is a corpus, a parser's file, or its answers: in the gold's order, or by id.
    `labels` maps the gold's label names to theirs, or lists them in the order of their numbers.
    `read_as` is `from-1`, `swapped` or both for links that are numbered so, or `written`.

    The result has `link`, `labelled` and `cdu`, each with `precision`, `recall` and `f1`, and the
    `notes` that qualify them.
    """
    system = system_of(preset, distribution, "default", settings, rules)
    names, reference = _label_names(labels), gold_of(gold, skip_bad)
    corpus = predictions_of(predicted, reference, labels, skip_bad, read_as)
    found = evaluation.evaluate(reference, corpus, distribution, counting, names, system)
    return as_kind(Evaluated, found)


@collector_paused()
def compare(
    gold: Gold,
    systems: Mapping[str, Predicted],
    distribution: Distribution | None = None,
    counting: Counting = "links",
    *,
    labels: Labels = None,
    subject: str | None = None,
    where: str | None = None,
    test: Test = "t",
    skip_bad: bool = False,
    read_as: str | Mapping[str, str] | None = None,
    preset: str = "best",
    rules: Sequence[str] = (),
    **settings: Value,
) -> Compared:
    """Compare systems. Each is what `evaluate` takes, or a list of its seeds.

    A seed is a file, a corpus, a dict of answers by id, or a list of what `decode` or `score` give.
    A `difference` is b minus a. `read_as` is for all the systems, or by their names.
    """
    check({"subject": subject}, systems=systems, test=test)
    pattern = None if where is None else parse_pattern(where)
    system = system_of(preset, distribution, "default", settings, rules)
    reference, how = gold_of(gold, skip_bad), read_as_by_system(read_as, systems)
    files = {
        str(name): [
            predictions_of(seed, reference, labels, skip_bad, how.get(name))
            for seed in _seeds(given, reference)
        ]
        for name, given in systems.items()
    }
    names = _label_names(labels)
    found = compare_files(reference, files, distribution, counting, names, subject, system=system)
    found = replace(found.sliced(pattern), test=test)
    data = found.as_data()
    return Compared(data["systems"], data["pairs"], data["notes"], found)


def errors(
    gold: Gold,
    predicted: Predicted,
    table: str = "links",
    *,
    where: str | None = None,
    **options: Any,
) -> Records:
    """One record a link, or the rows of an error table. `where` is a pattern of links to keep.

    The options are those of `evaluate`. Whatever qualifies the figures gives a warning.

    A link's record has `dialogue`, `game`, `source`, `target`, `distance`, the `gold` and
    `predicted` labels, `verdict`, and both ends' speakers and texts. Every record names its
    `distribution` and `counting`. The other tables are `kinds of error`, `label`, `confusion
    matrix`, `confused labels`, `game`, `link length`, `turn`, `speaker`, `dialogue length`, `number
    of parents`, `origin in a CDU` and `dialogue`.
    """
    found = evaluate(gold, predicted, **options)
    run = found.run if where is None else found.run.sliced(parse_pattern(where))
    rows = _table_records(run, table)
    if found.notes:
        warnings.warn(" ".join(found.notes), stacklevel=2)
    return Records(
        row | {"distribution": run.distribution, "counting": run.counting} for row in rows
    )


def _table_records(run: Judgement, table: str) -> list[dict[str, object]]:
    """`table` is `links`, or a title of the Errors tab in any case, with or without its `By`."""
    makers = {title.lower().removeprefix("by "): make for title, make in TABLES.items()}
    name = str(table).lower().removeprefix("by ")
    if name == "links":
        return _link_records(run)
    if name not in makers:
        raise DiscvizError(f"the table {table!r} is not one of links, {', '.join(makers)}")
    header, rows = makers[name](run).values()
    keys = ["name", *header[1:]]
    if name != "confusion matrix":  # Its columns are labels, which keep their spelling.
        keys = [key.lower().replace(" ", "_") for key in keys]
    return [dict(zip(keys, row, strict=True)) for row in rows]


def _link_records(run: Judgement) -> list[dict[str, object]]:
    """A record for each mark: a gold and a predicted link on one pair of EDUs share one."""
    dialogues = {dialogue.id: dialogue for dialogue in run.cases.dialogues}
    rows = []
    for id_, mark, *_ in run.hits:
        dialogue, has_source = dialogues[id_], mark.source != ROOT and not mark.invented
        source = dialogue.edus[mark.source] if has_source else None
        target = dialogue.edus[mark.target]
        row: dict[str, object] = {
            "dialogue": id_,
            "game": dialogue.game,
            "source": mark.source if source else None,
            "target": mark.target,
            "distance": abs(mark.target - mark.source) if source else None,
            "gold": mark.gold,
            "predicted": mark.predicted,
            "verdict": mark.verdict,
            "source_speaker": source.speaker if source else None,
            "target_speaker": target.speaker,
            "source_text": source.text if source else None,
            "target_text": target.text,
        }
        rows.append(row)
    return rows


def slices(
    gold: Gold, predicted: Predicted, against: Predicted | None = None, **options: Any
) -> Records:
    """The patterns on which a parser fails or, `against` another, on which the two differ.

    The options are those of `evaluate`. Whatever qualifies the findings gives a warning.
    """
    gold = gold_of(gold, options.get("skip_bad", False))
    run, rival = evaluate(gold, predicted, **options).run, None
    if against is not None:
        options["distribution"] = run.distribution
        rival = evaluate(gold, against, **options).run
    if run.notes:
        warnings.warn(" ".join(run.notes), stacklevel=2)
    return Records(spot.as_data() for spot in weak_spots(run, rival).spots)


def _seeds(given: Any, gold: Corpus) -> Sequence[Any]:
    """A system's seeds. A list holds seeds if each item is a whole run, not a dialogue's answer."""

    def is_run(item: object) -> bool:
        if isinstance(item, Mapping):
            return any(key in gold.by_id for key in item)
        if isinstance(item, list):
            return any(isinstance(answer, Result | ScoreTable) for answer in item)
        return isinstance(item, (Corpus, *PATH))

    return given if isinstance(given, list | tuple) and all(map(is_run, given)) else [given]


def _label_names(labels: Labels) -> dict[str, str]:
    return read_label_map(Path(labels)) if isinstance(labels, PATH) else label_map(labels or {})
