"""A corpus as a new annotator layer in STAC's layout."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from discviz.base.files import file_name
from discviz.base.progress import Progress, silent, tracked
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import Dialogue
from discviz.formats.glozz import markup
from discviz.formats.glozz.compose import act_of, annotation_model, compose
from discviz.formats.glozz.patch import Patch, Sheet
from discviz.formats.names import Namer
from discviz.formats.spelling import Speller


class Written(NamedTuple):
    """The files of one document."""

    game: str
    name: str
    text: bytes
    discourse: bytes
    units: bytes | None
    unannotated: bytes


def has_source(corpus: Corpus, dialogue: Dialogue) -> bool:
    """Whether the dialogue lies in a Glozz document that the corpus has kept."""
    return f"discourse/{dialogue.document}.aa" in corpus.sources


def documents(corpus: Corpus, progress: Progress = silent) -> Iterator[Written]:
    """A dialogue that did not come from Glozz becomes a document of its own."""
    groups: defaultdict[tuple[bool, str], list[Dialogue]] = defaultdict(list)
    for dialogue in corpus.dialogues:
        if has_source(corpus, dialogue):
            groups[True, dialogue.document].append(dialogue)
        elif dialogue.edus:
            groups[False, dialogue.id].append(dialogue)
    ids = (f"{markup.AUTHOR}_{number}" for number in count(1))
    spell = Speller(corpus)
    namer = Namer(key=str.casefold)
    for order, ((kept, name), dialogues) in enumerate(tracked([*groups.items()], progress), 1):
        if kept:
            content, text = (
                corpus.sources[f"discourse/{name}.aa"],
                corpus.sources[f"text/{name}.ac"],
            )
            units = corpus.sources.get(f"units/{name}.aa")
        else:
            content, words, placed = compose(dialogues[0], order, ids)
            text, dialogues = words.encode(errors="replace"), [placed]
            units = content if any(map(act_of, placed.edus)) else None
        sheet, units_sheet = Sheet(content), Sheet(units) if units else None
        Patch(sheet, units_sheet, text.decode(), ids).apply(dialogues, spell)
        hashcode = markup.hashcode(text)
        discourse = sheet.finished(hashcode, corpus.record)
        for element in list(sheet.root.iterchildren("relation", "schema")):
            markup.detach(element)
        yield Written(
            dialogues[0].game or name,
            namer(file_name(name)),
            text,
            discourse,
            units_sheet.finished(hashcode, {}) if units_sheet else None,
            markup.serialise(sheet.root),
        )


def layout(corpus: Corpus, layer: str, progress: Progress) -> Iterator[tuple[Sequence[str], bytes]]:
    """Each file's path, as its parts, and its content."""
    games = {}
    for document in documents(corpus, progress):
        game = games[document.game] = file_name(document.game)
        for folder, content in (
            (("discourse", layer), document.discourse),
            (("units", layer), document.units),
            (("unannotated",), document.unannotated),
        ):
            if content:
                yield (game, *folder, f"{document.name}.aa"), content
                yield (game, *folder, f"{document.name}.ac"), document.text
    models = {folder: corpus.sources.get(f"models/{game}.aam") for game, folder in games.items()}
    yield from (((folder, f"{folder}.aam"), model) for folder, model in models.items() if model)
    if not all(models.values()):
        spell = Speller(corpus)
        used = (spell(relation) for d in corpus.dialogues for relation in d.relations)
        yield ("labels.aam",), annotation_model([*map(spell.name, corpus.inventory.names), *used])
