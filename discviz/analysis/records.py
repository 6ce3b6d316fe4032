"""The error tables as plain records, such as pandas takes."""

from discviz.analysis.breakdowns import TABLES
from discviz.analysis.judgement import Judgement
from discviz.analysis.matching import ROOT
from discviz.base.errors import DiscvizError

Record = dict[str, object]
_LINKS = "links"


def records(run: Judgement, table: str) -> list[Record]:
    """`table` is `links`, or a title of the Errors tab in any case, with or without its `By`."""
    makers = {title.lower().removeprefix("by "): make for title, make in TABLES.items()}
    name = str(table).lower().removeprefix("by ")
    if name == _LINKS:
        rows = _links(run)
    elif name in makers:
        header, values = makers[name](run).values()
        keys = ["name", *header[1:]]
        if name != "confusion matrix":  # Its columns are labels, which keep their spelling.
            keys = [key.lower().replace(" ", "_") for key in keys]
        rows = [dict(zip(keys, row, strict=True)) for row in values]
    else:
        raise DiscvizError(f"the table {table!r} is not one of {', '.join([_LINKS, *makers])}")
    return [row | {"distribution": run.distribution, "counting": run.counting} for row in rows]


def _links(run: Judgement) -> list[Record]:
    """One for each gold or predicted link; the two on one pair of EDUs share a record."""
    dialogues = {case.dialogue.id: case.dialogue for case in run.cases}
    rows = []
    for id_, mark, *_ in run.hits:
        dialogue, has_source = dialogues[id_], mark.source != ROOT and not mark.invented
        source = dialogue.edus[mark.source] if has_source else None
        target = dialogue.edus[mark.target]
        row: Record = {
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
