"""What a format cannot hold, in words for the user, before anything is written."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from discviz.base.words import counted
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import NOTE, Cdu, Dialogue, Edu, Relation, feature, is_placeholder
from discviz.formats.fields import has_unknown
from discviz.formats.format import FORMATS, Format
from discviz.formats.glozz.markup import UNANNOTATED
from discviz.formats.glozz.write import has_source
from discviz.formats.imported_scores import KEYS
from discviz.structure.distribution import Distribution
from discviz.structure.units import Units


def losses(
    corpus: Corpus, format: str, distribution: Distribution = "head", into: Path | None = None
) -> list[str]:
    """One sentence for each thing that is flattened or left out. A project loses nothing.

    `into` is the path that will be written.
    """
    if format not in FORMATS:
        return []
    kind, said = FORMATS[format], []
    if waiting := sum(bool(each.settled) and not each.reviewed for each in corpus.dialogues):
        said.append(
            f"Unfinished: {counted(waiting, 'dialogue')} of gold, with questions open or with no "
            "annotator's work."
        )
    if format == "glozz" and corpus.reworded and into and _has_shared_text(into):
        said.append(
            f"Still there: deleted and retyped words stay in the text in {into}, since other "
            "layers rest on it. An export to a new folder has only the present words."
        )
    cdus = sum(len(dialogue.cdus) for dialogue in corpus.dialogues)
    if cdus and not kind.has_cdus:
        said.append(
            f"Flattened: {counted(cdus, 'CDU')}. Relations on them become links between EDUs, "
            f"by the {distribution} distribution."
        )
    left_out = [
        *_structure(corpus, kind),
        *kind.omits(corpus, distribution),
        *_features(corpus, kind),
        *_source_fields(corpus, kind),
        *_notes(corpus, kind),
        *_other_data(corpus, kind),
    ]
    return said + [f"Left out: {what}." for what in left_out]


def _has_shared_text(folder: Path) -> bool:
    """Whether a folder is a corpus in STAC's layout, one of its games, or the archive around it."""
    depths = (f"{'*/' * depth}{UNANNOTATED}/*.ac" for depth in range(4))
    return any(any(folder.glob(pattern)) for pattern in depths)


def _structure(corpus: Corpus, format: Format) -> Iterator[str]:
    dialogues = corpus.dialogues
    if corpus.partly_read:
        yield "the files and dialogues that could not be read"
    if not format.has_cdus and (lost := sum(map(_unflattenable, dialogues))):
        yield f"{counted(lost, 'relation')} whose ends are not two EDUs of one dialogue"
    if "unlinked EDUs" not in format.holds:
        yield "EDUs that no link touches"
    if embedded := sum(len(edu.spans) > 1 for d in dialogues for edu in d.edus):
        yield f"where other EDUs interrupt {counted(embedded, 'EDU')}; each is written whole"


def _parts(corpus: Corpus) -> list[Dialogue | Edu | Cdu | Relation]:
    return [part for dialogue in corpus.dialogues for part in (dialogue, *dialogue.parts)]


def _features(corpus: Corpus, format: Format) -> Iterator[str]:
    if "features" in format.holds:
        return
    # A table's columns are in `extra` as well as in the context, and so reach JSON.
    edus = (edu for dialogue in corpus.dialogues for edu in dialogue.edus if not edu.extra)
    pairs = {pair for edu in edus for pair in edu.context}
    for part in _parts(corpus):
        if not (isinstance(part, Relation) and "link features" in format.holds):
            pairs.update(part.features)
    used = {name for name, value in pairs if not is_placeholder(value)}
    if names := used - {NOTE, *format.features}:
        yield f"the features {', '.join(sorted(names))}"
    if any(has_source(corpus, dialogue) for dialogue in corpus.dialogues):
        yield "Glozz's authors, dates, offsets and other annotations"


def _source_fields(corpus: Corpus, format: Format) -> Iterator[str]:
    source = FORMATS.get(corpus.format)
    if source and source.particulars and not format.has_cdus:
        yield source.particulars
    extras = {part.extra for part in _parts(corpus)}
    if "other fields" not in format.holds and any(has_unknown(extra, KEYS) for extra in extras):
        yield "the source's other fields"
    if "scores" not in format.holds and corpus.has_scores:
        yield "the imported scores"


def _notes(corpus: Corpus, format: Format) -> Iterator[str]:
    noted = Counter(type(part) for part in _parts(corpus) if feature(part.features, NOTE))
    for notes, where, held in (
        (noted[Cdu], "CDUs", format.has_cdus and "unit notes" in format.holds),
        (noted[Edu] + noted[Dialogue], "EDUs and dialogues", "unit notes" in format.holds),
        (noted[Relation], "links", "link notes" in format.holds),
    ):
        if notes and not held:
            yield f"{counted(notes, 'note')} on {where}"


def _other_data(corpus: Corpus, format: Format) -> Iterator[str]:
    dialogues = corpus.dialogues
    if "record" not in format.holds and corpus.record:
        yield "the record of the model and settings"
    if any(edu.tokens for dialogue in dialogues for edu in dialogue.edus):
        yield "lemmas and syntax"
    if any(dialogue.pins for dialogue in dialogues):
        yield "pins, which only a project file keeps"
    if "review marks" not in format.holds and any(dialogue.reviewed for dialogue in dialogues):
        yield "review marks, which only a project file and Glozz keep"


def _unflattenable(dialogue: Dialogue) -> int:
    """The number of relations whose ends do not come down to two different EDUs."""
    units = Units(dialogue)
    heads = ((units.head(one.source), units.head(one.target)) for one in dialogue.relations)
    return sum(None in pair or bool(dialogue.cdus and pair[0] == pair[1]) for pair in heads)
