"""What `tune` and `report` share."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from discviz.base.errors import DiscvizError
from discviz.base.words import counted
from discviz.cli import _shared as shared

if TYPE_CHECKING:
    from discviz.pipeline import Study

SplitOption = Annotated[
    Path | None,
    typer.Option("--split", metavar="FILE", help="Only the games or dialogues that it lists."),
]


def open_study(path: Path, layer: str | None, model: str, split: Path | None) -> Study:
    """The corpus, or the part that `split` lists, with a parser for it."""
    from dataclasses import replace

    from discviz.analysis.find import Query, names_of, read_split
    from discviz.pipeline import Parser, Study

    corpus = shared.open_corpus(path, layer)
    if split:
        names = read_split(split)
        listed = tuple(filter(Query(names=names).lists, corpus.dialogues))
        if not listed:
            raise DiscvizError(f"{split}: names no game or dialogue of {corpus.name}")
        known = {name for dialogue in listed for name in names_of(dialogue)}
        if unknown := sorted(name for name in names if name.casefold() not in known):
            shared.warn(
                f"{split}: {counted(len(unknown), 'name')} not found, such as {unknown[0]!r}"
            )
        corpus = replace(corpus, dialogues=listed, name=f"{corpus.name} ({split.name})")
    parser = Parser(corpus.inventory, model)
    if mismatch := parser.mismatch(corpus):
        shared.warn(mismatch)
    return Study(corpus, parser)
