"""What the commands that analyse a corpus share: the steps from their options to a study."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from discviz.base.errors import DiscvizError
from discviz.base.words import counted
from discviz.cli import _shared as shared

if TYPE_CHECKING:
    from discviz.analysis.evaluation import Trial
    from discviz.analysis.lineup import Lineup
    from discviz.analysis.study import Study
    from discviz.cli._option_groups import ParserFile
    from discviz.discourse.corpus import Corpus
    from discviz.structure.distribution import Distribution
    from discviz.systems.system import System

SplitOption = Annotated[
    Path | None,
    typer.Option("--split", metavar="FILE", help="Only the games or dialogues that it lists."),
]


def part_of(corpus: Corpus, split: Path | None) -> Corpus:
    """The corpus with only the dialogues that the file `split` lists, if one is given."""
    from discviz.analysis.find import Query, names_of, read_split

    if not split:
        return corpus
    names = read_split(split)
    listed = tuple(filter(Query(names=names).lists, corpus.dialogues))
    if not listed:
        raise DiscvizError(f"{split}: names no game or dialogue of {corpus.name}")
    known = {name for dialogue in listed for name in names_of(dialogue)}
    if unknown := sorted(name for name in names if name.casefold() not in known):
        shared.warn(f"{split}: {counted(len(unknown), 'name')} not found, such as {unknown[0]!r}")
    return replace(corpus, dialogues=listed, name=f"{corpus.name} ({split.name})")


def study_of(corpus: Corpus, system: System, whole: Corpus | None = None) -> tuple[Study, Lineup]:
    """The system against the corpus, with a warning if its model is not used."""
    from discviz.analysis.lineup import Lineup
    from discviz.analysis.study import Study
    from discviz.discourse.layers import Layer
    from discviz.systems.parsing import check_rules

    layer = Layer(corpus.name, corpus)
    study, lineup = Study(layer), Lineup.of(layer, system)
    if lineup.system.layer and system.model != "default":
        shared.warn(f"{corpus.name} carries scores, which are decoded instead of the model's.")
    check_rules(lineup.system, lineup.system.scorer(study.layers), whole or corpus)
    return study, lineup


def trial_of(
    corpus: Corpus,
    parser: ParserFile,
    distribution: Distribution | None,
    system: System,
    whole: Corpus | None = None,
    skip_bad: bool = False,
) -> Trial:
    """Pair a parser's file with the corpus, and decode any scores with the system's settings.

    `whole` is the corpus before a split was applied, if one was.
    """
    from discviz.analysis.evaluation import predictions_in, require_scores, trial
    from discviz.analysis.labels import read_label_map

    assert parser.predictions
    names = read_label_map(parser.labels) if parser.labels else None
    with shared.progress_bar("Reading") as progress:
        predicted = predictions_in(
            parser.predictions,
            whole or corpus,
            skip_bad=skip_bad,
            progress=progress,
            part=corpus,
            read_as=parser.read_as,
        )
    require_scores([predicted], system)
    return trial(corpus, predicted, distribution, "links", names, system)


def subject_of(
    corpus: Corpus,
    parser: ParserFile,
    distribution: Distribution | None,
    system: System,
    whole: Corpus,
    skip_bad: bool = False,
) -> tuple[Study, Lineup, list[str]]:
    """A study of the parser's file, with notes on its pairing, or else a study of the system."""
    if parser.predictions:
        setup = trial_of(corpus, parser, distribution, system, whole, skip_bad)
        return setup.study, setup.lineup, setup.notes
    study, lineup = study_of(corpus, system, whole)
    name = "imported scores" if lineup.system.layer else lineup.system.source
    return study, lineup.renamed(lineup.judged, lineup.free_name(name)), []


def scores_of(
    corpus: Corpus, parser: ParserFile, system: System, whole: Corpus, skip_bad: bool = False
) -> tuple[Study, Lineup, list[str]]:
    """As `subject_of`, for a command that has nothing to do without scores."""
    study, lineup, notes = subject_of(corpus, parser, system.distribution, system, whole, skip_bad)
    if parser.predictions and not lineup.system.layer:
        raise DiscvizError(
            f"{parser.predictions}: has no scores to decode; `evaluate` scores its links"
        )
    return study, lineup, notes
