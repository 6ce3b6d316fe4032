from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from discviz.base.errors import DiscvizError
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

if TYPE_CHECKING:
    from discviz.discourse.corpus import Corpus
    from discviz.structure.checks import Finding


def command(
    path: PathArgument,
    layer: LayerOption = None,
    fields: FieldsOption = None,
    notices: Annotated[
        bool, typer.Option("--notices", help="List each notice too, instead of counting them.")
    ] = False,
    silence: Annotated[
        list[str] | None,
        typer.Option("--silence", metavar="KIND", help="Leave this kind out. Repeatable."),
    ] = None,
    everything: Annotated[
        bool,
        typer.Option("--all", help="Include the kinds that the project, or the default, silences."),
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Check the annotation. The exit status is 1 if there are errors.

    Errors: cycle, duplicate-link, link-across-dialogues, unknown-label, placeholder-label,
    empty-cdu, cdu-inside-itself, overlapping-edus. A corpus that was only partly read gives status
    1 too.

    Notices are what published annotations do on purpose: unannotated, unattached, several-roots,
    many-headed-cdu, overlapping-cdus, link-into-cdu, distribution-loop, backward-link,
    self-acknowledgement, unconfirmed, right-frontier. The last is silenced by default. It is
    checked on the SDRS: each speaker's latest EDU is open, as is whatever subordinates or holds an
    open unit, and a coordinating link closes its source.

    JSON: `dialogues`, `errors`, `notices`, `kinds`, `silenced`, `unread`, `findings`. A silenced
    finding counts only under `silenced`.
    """
    from discviz.structure.checks import KINDS

    silenced = set(silence or ())
    if unknown := silenced - KINDS.keys():
        raise DiscvizError(f"no check {min(unknown)!r}; choose from {', '.join(KINDS)}")
    corpus = open_corpus(path, layer, fields=fields)
    if not everything:
        silenced.update(_silenced_in(path))
    found = _findings(corpus)
    hidden = Counter(finding.kind for _, finding in found if finding.kind in silenced)
    found = [(id_, finding) for id_, finding in found if finding.kind not in silenced]
    kinds = Counter(finding.kind for _, finding in found)
    errors = sum(finding.severity == "error" for _, finding in found)
    # What could not be read was not checked, so the corpus cannot pass.
    unread = [str(problem) for problem in corpus.problems if problem.skipped]
    lines = _listed(found, notices)
    lines += [f"{kinds[kind]:>7,}  {KINDS[kind]:<8}  {kind}" for kind in KINDS if kinds[kind]]
    lines += [f"{count:>7,}  silenced  {kind}" for kind, count in hidden.items()]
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
        "silenced": dict(hidden),
        "unread": unread,
        "findings": [{"dialogue": id_, **finding._asdict()} for id_, finding in found],
    }
    emit(as_json, data, "\n".join(lines))
    if errors or unread:
        raise typer.Exit(1)


def _findings(corpus: "Corpus") -> list[tuple[str, "Finding"]]:
    """Each finding, after the id of its dialogue."""
    from discviz.structure.checks import check

    with progress_bar("Checking") as progress:
        return [
            (dialogue.id, finding)
            for dialogue in tracked(corpus.dialogues, progress)
            for finding in check(dialogue, corpus.inventory)
        ]


def _listed(found: Iterable[tuple[str, "Finding"]], notices: bool) -> list[str]:
    return [
        f"{id_}: {finding.severity}: {finding.message} [{finding.kind}]"
        for id_, finding in found
        if notices or finding.severity == "error"
    ]


def _silenced_in(path: Path) -> Iterable[str]:
    from discviz.project.file.connection import is_project
    from discviz.project.file.reading import Reader
    from discviz.structure.checks import SILENCED, SILENCED_BY_DEFAULT

    if not is_project(path):
        return SILENCED_BY_DEFAULT
    with closing(Reader(path)) as reader:
        return list(reader.memory.get(SILENCED, SILENCED_BY_DEFAULT))
