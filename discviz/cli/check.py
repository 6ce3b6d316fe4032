from typing import Annotated

import typer

from discviz.base.progress import tracked
from discviz.base.words import counted
from discviz.cli._shared import (
    FieldsOption,
    JsonOption,
    LayerOption,
    PathArgument,
    emit,
    open_corpus,
    progress_bar,
)


def command(
    path: PathArgument,
    layer: LayerOption = None,
    fields: FieldsOption = None,
    notices: Annotated[
        bool, typer.Option("--notices", help="List each notice too, instead of counting them.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Check the annotation. The exit status is 1 if there are errors."""
    from collections import Counter

    from discviz.structure.checks import KINDS, check

    corpus = open_corpus(path, layer, fields=fields)
    with progress_bar("Checking") as progress:
        found = [
            (dialogue.id, finding)
            for dialogue in tracked(corpus.dialogues, progress)
            for finding in check(dialogue, corpus.inventory)
        ]
    kinds = Counter(finding.kind for _, finding in found)
    errors = sum(finding.severity == "error" for _, finding in found)
    # What could not be read was not checked, so the corpus cannot pass.
    unread = [str(problem) for problem in corpus.problems if problem.skipped]
    lines = [
        f"{id_}: {finding.severity}: {finding.message} [{finding.kind}]"
        for id_, finding in found
        if notices or finding.severity == "error"
    ]
    lines += [f"{kinds[kind]:>7,}  {KINDS[kind]:<6}  {kind}" for kind in KINDS if kinds[kind]]
    lines.append(
        f"{counted(errors, 'error')} and {counted(len(found) - errors, 'notice')} in "
        f"{counted(len(corpus.dialogues), 'dialogue')}"
        + (f"; {counted(len(unread), 'part')} could not be read" if unread else "")
    )
    data = {
        "dialogues": len(corpus.dialogues),
        "errors": errors,
        "notices": len(found) - errors,
        "kinds": dict(kinds),
        "unread": unread,
        "findings": [{"dialogue": id_, **finding._asdict()} for id_, finding in found],
    }
    emit(as_json, data, "\n".join(lines))
    if errors or unread:
        raise typer.Exit(1)
