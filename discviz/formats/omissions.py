"""What a format cannot hold, in words for the user, before anything is written."""

from collections.abc import Iterator

from discviz.base.words import counted
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import NOTE, TURN, Cdu, Dialogue, Edu, feature, is_placeholder
from discviz.formats.fields import has_unknown
from discviz.formats.glozz.write import has_source
from discviz.formats.imported_scores import KEYS
from discviz.formats.saving import FORMATS
from discviz.structure.distribution import Distribution
from discviz.structure.units import Units


def losses(corpus: Corpus, format: str, distribution: Distribution = "head") -> list[str]:
    """One sentence for each thing that is flattened or left out. A project loses nothing."""
    if format not in FORMATS:
        return []
    said = []
    cdus = sum(len(dialogue.cdus) for dialogue in corpus.dialogues)
    if cdus and not FORMATS[format].has_cdus:
        said.append(
            f"Flattened: {counted(cdus, 'CDU')}. Relations on them become links between EDUs, "
            f"by the {distribution} distribution."
        )
    left_out = [*_structure(corpus, format), *_details(corpus, format)]
    return said + [f"Left out: {what}." for what in left_out]


def _structure(corpus: Corpus, format: str) -> Iterator[str]:
    dialogues = corpus.dialogues
    if corpus.partly_read:
        yield "the files and dialogues that could not be read"
    if not FORMATS[format].has_cdus and (lost := sum(map(_unflattenable, dialogues))):
        yield f"{counted(lost, 'relation')} whose ends are not two EDUs of one dialogue"
    if format == "csv":
        yield "EDUs that no link touches"
    if format == "glozz":
        present = {(d.document, part.id) for d in dialogues for part in (d, *d.parts)}
        if lost := sum(
            (d.document, one.source) not in present or (d.document, one.target) not in present
            for d in dialogues
            for one in d.relations
        ):
            yield f"up to {counted(lost, 'relation')} with an end outside these dialogues"
        if empty := sum(not dialogue.edus for dialogue in dialogues):
            yield f"{counted(empty, 'dialogue')} with no EDU"
    if embedded := sum(len(edu.spans) > 1 for d in dialogues for edu in d.edus):
        yield f"where other EDUs interrupt {counted(embedded, 'EDU')}; each is written whole"


def _details(corpus: Corpus, format: str) -> Iterator[str]:
    dialogues = corpus.dialogues
    parts = [part for dialogue in dialogues for part in (dialogue, *dialogue.parts)]
    edus = [edu for dialogue in dialogues for edu in dialogue.edus]
    if format != "glozz":
        # A table's columns are in `extra` as well as in the context, and so reach JSON.
        pairs = {pair for edu in edus if not edu.extra for pair in edu.context}
        pairs.update(pair for part in parts for pair in part.features)
        kept = (NOTE, TURN) if format == "stac-json" else (NOTE,)
        if names := {
            name for name, value in pairs if name not in kept and not is_placeholder(value)
        }:
            yield f"the features {', '.join(sorted(names))}"
        if any(has_source(corpus, dialogue) for dialogue in dialogues):
            yield "Glozz's authors, dates, offsets and other annotations"
    if corpus.format == "stac-json" and not FORMATS[format].has_cdus:
        yield "the ids of units and relations, turn numbers and offsets"
    if format in ("glozz", "csv"):
        if any(has_unknown(extra, KEYS) for extra in {part.extra for part in parts}):
            yield "the source's other fields"
        if any(dialogue.scores for dialogue in dialogues):
            yield "the imported scores"
    if not FORMATS[format].has_cdus:
        kinds = (Cdu, Edu, Dialogue) if format == "csv" else (Cdu,)
        if notes := sum(isinstance(p, kinds) and bool(feature(p.features, NOTE)) for p in parts):
            where = "units and dialogues" if format == "csv" else "CDUs"
            yield f"{counted(notes, 'note')} on {where}"
    if format == "csv" and corpus.record:
        yield "the record of the model and settings"
    if any(edu.tokens for edu in edus):
        yield "lemmas and syntax"
    if any(dialogue.pins or dialogue.reviewed for dialogue in dialogues):
        yield "pins and review marks, which only a project file keeps"


def _unflattenable(dialogue: Dialogue) -> int:
    units = Units(dialogue)
    heads = ((units.head(one.source), units.head(one.target)) for one in dialogue.relations)
    return sum(None in pair or bool(dialogue.cdus and pair[0] == pair[1]) for pair in heads)
