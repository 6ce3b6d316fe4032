from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from discviz.base.errors import DiscvizError
from discviz.cli import _shared as shared

if TYPE_CHECKING:
    from discviz.analysis.tables import Table
    from discviz.discourse.corpus import Corpus

_TITLES = {
    "dialogues": "dialogues",
    "edus": "EDUs",
    "cdus": "CDUs",
    "relations": "relations",
    "games": "games",
    "longest": "EDUs in the longest dialogue",
    "unannotated": "unannotated",
}


def command(
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help="A corpus, or several side by side.")
    ],
    by: Annotated[
        Literal["distance", "parents", "label", "cdu-size", "cdu-depth", "act", "source-act"]
        | None,
        typer.Option("--by", help="Count by this; act is each label by its target's dialogue act."),
    ] = None,
    distribution: shared.DistributionOption = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="TABLE", help="A .tex or .csv file to write."),
    ] = None,
    layer: shared.LayerOption = None,
    fields: shared.FieldsOption = None,
    skip_bad: shared.SkipOption = False,
    as_json: shared.JsonOption = False,
) -> None:
    """Count a corpus's dialogues, EDUs, CDUs, relations and labels, or with --by its structure.

    JSON: `dialogues`, `edus`, `cdus`, `relations`, and for a chat `account`, which says what became
    of each record. A table has `rows`, and leaves out dialogues without links.
    """
    if distribution and not by:
        raise DiscvizError("--distribution needs --by")
    if output:
        shared.keep_input(output, *paths)
    opened = [shared.open_corpus(path, layer, skip_bad, fields=fields) for path in paths]
    if len(opened) == 1 and not (by or output):
        shared.emit(as_json, *_described(opened[0]))
        return

    from discviz.analysis.corpus_stats import stats_by
    from discviz.report.tables import as_text, write_table

    names = [corpus.name for corpus in opened]
    corpora = dict(
        zip(names if len(set(names)) == len(names) else map(str, paths), opened, strict=True)
    )
    table = stats_by(corpora, by, distribution or "head") if by else _side_by_side(corpora)
    if output:
        write_table(table, output)
        shared.warn(f"wrote {output}")
    data = {"by": by, "corpora": list(corpora), "rows": table.records(), "note": table.note}
    shared.emit(as_json, data, f"{table.title}\n\n{as_text(table)}".rstrip())


def _counts(corpus: Corpus) -> dict[str, int]:
    return {
        "dialogues": len(corpus),
        "edus": sum(len(dialogue.edus) for dialogue in corpus),
        "cdus": sum(len(dialogue.cdus) for dialogue in corpus),
        "relations": sum(len(dialogue.relations) for dialogue in corpus),
        "games": len({dialogue.game for dialogue in corpus}),
        "longest": max((len(dialogue.edus) for dialogue in corpus), default=0),
        "unannotated": sum(not dialogue.annotated for dialogue in corpus),
    }


def _side_by_side(corpora: dict[str, Corpus]) -> Table:
    from discviz.analysis.tables import Cell, Table

    columns = list(map(_counts, corpora.values()))
    rows = [[Cell(title), *(Cell(it[key]) for it in columns)] for key, title in _TITLES.items()]
    return Table("Corpora", ["Count", *corpora], rows)


def _account_lines(counts: Mapping[str, int]) -> list[str]:
    """What became of each record of a chat's files."""
    from discviz.formats import account

    lines = [f"{counts[account.RECORDS]:>9,}  records, of which"]
    lines += (f"{count:>9,}    {words}" for count, words in account.record_rows(counts))
    return [*lines, "", *(f"{count:>9,}  {words}" for count, words in account.reply_rows(counts))]


def _heading(corpus: Corpus) -> list[str]:
    lines = [f"{corpus.name}: {corpus.format}, {corpus.inventory.name} labels"]
    if corpus.layers:
        usual = "the chat without links" if corpus.account else "the first that has each document"
        chosen = corpus.layer or usual
        lines.append(f"Layers: {', '.join(corpus.layers)} (counted: {chosen})")
    if corpus.partly_read:
        lines.append("Partly read: the counts leave out what is listed above.")
    return lines


def _described(corpus: Corpus) -> tuple[dict[str, Any], str]:
    """The counts of one corpus, as data for `--json` and as text."""
    from discviz.formats import account
    from discviz.structure.distribution import DISTRIBUTIONS, distribute

    dialogues = corpus.dialogues
    labels = Counter(relation.label for d in dialogues for relation in d.relations)
    unknown = [label for label in labels if label not in corpus.inventory]
    counts = _counts(corpus)
    links = {
        name: sum(len(distribute(dialogue, name, corpus.inventory)) for dialogue in dialogues)
        for name in (DISTRIBUTIONS if corpus.has_cdus else DISTRIBUTIONS[:1])
    }
    lines = _heading(corpus)
    lines += ["", *(f"{count:>9,}  {_TITLES[key]}" for key, count in counts.items()), ""]
    if corpus.has_cdus:
        lines += (f"{count:>9,}  links, {name} distribution" for name, count in links.items())
    else:
        lines.append(f"{links['head']:>9,}  links; with no CDUs, the distributions are all alike")
    lines.append("")
    for label, count in labels.most_common():
        lines.append(f"{count:>9,}  {label}{' (unknown label)' if label in unknown else ''}")
    if corpus.account:
        lines += [""] if labels else []
        lines += _account_lines(corpus.account)
    data = {
        **counts,
        "links": links,
        "labels": dict(labels.most_common()),
        "unknown_labels": unknown,
        "format": corpus.format,
        "layers": corpus.layers,
        "account": account.as_data(corpus.account) if corpus.account else None,
        "partly_read": corpus.partly_read,
        "problems": [str(problem) for problem in corpus.problems],
    }
    return data, "\n".join(lines).rstrip()
