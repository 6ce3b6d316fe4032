"""A corpus as a new annotator layer in STAC's layout."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import asdict
from functools import cache
from itertools import count
from typing import NamedTuple

from discviz.base.errors import logged
from discviz.base.files import file_name
from discviz.base.progress import Progress, silent, tracked
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import Dialogue, game_of
from discviz.discourse.labels import inventory_for
from discviz.formats.glozz import markup
from discviz.formats.glozz.compose import act_of, annotation_model, compose
from discviz.formats.glozz.markup import UNANNOTATED, Element
from discviz.formats.glozz.offsets import Offsets
from discviz.formats.glozz.patch import Patch
from discviz.formats.glozz.sheet import Sheet
from discviz.formats.names import Namer, digest
from discviz.formats.reading import Fault
from discviz.formats.spelling import Speller, spellings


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
    kept: defaultdict[str, list[Dialogue]] = defaultdict(list)
    others = []
    for dialogue in corpus.dialogues:
        if has_source(corpus, dialogue):
            kept[dialogue.document].append(dialogue)
        elif dialogue.edus:
            others.append([dialogue])
    namer = Namer(key=str.casefold)
    names = {document: namer(file_name(document)) for document in kept}
    new_namer = Namer(names.values(), lambda name: name.casefold().replace("_", "-"))
    # On Windows and macOS, names that differ only in case would be one folder.
    game_namer = cache(Namer(key=str.casefold))
    spell = Speller(corpus)
    labels = "" if _has_usual_labels(corpus) else json.dumps(asdict(corpus.inventory))
    for order, dialogues in enumerate(tracked([*kept.values(), *others], progress), 1):
        ids = (f"{markup.AUTHOR}_{number}" for number in count(1))
        first = dialogues[0]
        if has_source(corpus, first):
            game, name = first.game or first.document, names[first.document]
            text = corpus.sources[f"text/{first.document}.ac"]
            content = corpus.sources[f"discourse/{first.document}.aa"]
            units = corpus.sources.get(f"units/{first.document}.aa")
            bare = corpus.sources.get(f"{UNANNOTATED}/{first.document}.aa")
        else:
            game, name = _new_names(first, game_namer, new_namer)
            content, words, placed = compose(first, order, ids)
            text, dialogues, bare = words.encode(errors="replace"), [placed], None
            units = content if any(map(act_of, placed.edus)) else None
        sheet = Sheet(content, text)
        units_sheet = Sheet(units, text) if units else None
        patch = Patch(sheet, units_sheet, text.decode(), ids, bool(corpus.record))
        patch.apply(name, dialogues, spell)
        discourse = sheet.finished(corpus.record, **{markup.LABELS: labels})
        yield Written(
            game,
            name,
            text,
            discourse,
            units_sheet.finished({}) if units_sheet else None,
            _updated(bare, text, patch) if bare else _stripped(sheet.root),
        )


def _new_names(
    dialogue: Dialogue, game_namer: Callable[[str], str], namer: Namer
) -> tuple[str, str]:
    """A game and a document as educe needs them: `GAME_PART`, with no underscore in `PART`."""

    def short(text: str) -> str:
        name = file_name(text)
        return name if len(name.encode()) <= 70 else f"{name[:15]}-{digest([text])}"

    game = game_of(dialogue)
    part = "01" if dialogue.id == game else short(dialogue.id.removeprefix(f"{game}_"))
    game = game_namer(short(game))
    part = namer(f"{game}_{part}").removeprefix(f"{game}_").replace("_", "-")
    return game, f"{game}_{part}"


def _updated(unannotated: bytes, text: bytes, patch: Patch) -> bytes:
    """The source's own `unannotated` file, changed only where its offsets must change."""
    if patch.recut or Offsets(text.decode()).differ:
        # It was not parsed on opening, so it may prove to be damaged. Then it stays as it is.
        with logged(Fault):
            sheet = Sheet(unannotated, text)
            patch.recut_in(sheet)
            return sheet.finished({})
    return unannotated


def _stripped(root: Element) -> bytes:
    """The `unannotated` file of a document that had none: its units, without anyone's work."""
    marks = [one for one in root.iter("feature") if one.get("name") == markup.REVIEWED[0]]
    for element in [*root.iterchildren("relation", "schema"), *marks]:
        markup.detach(element)
    return markup.serialise(root)


def _has_usual_labels(corpus: Corpus) -> bool:
    """Whether a reader would choose this inventory by itself."""
    return corpus.inventory == inventory_for(spellings(corpus.dialogues))


def layout(
    corpus: Corpus, layer: str, progress: Progress
) -> Iterator[tuple[tuple[str, ...], bytes]]:
    """Each file's path, as its parts, and its content."""
    games = {}
    for document in documents(corpus, progress):
        game = games[document.game] = file_name(document.game)
        for folder, content in (
            (("discourse", layer), document.discourse),
            (("units", layer), document.units),
            ((UNANNOTATED,), document.unannotated),
        ):
            if content:
                yield (game, *folder, f"{document.name}.aa"), content
                yield (game, *folder, f"{document.name}.ac"), document.text
    models = {folder: corpus.sources.get(f"models/{game}.aam") for game, folder in games.items()}
    yield from (((folder, f"{folder}.aam"), model) for folder, model in models.items() if model)
    if not (all(models.values()) and _has_usual_labels(corpus)):
        spell = Speller(corpus)
        # Dialogues from other formats are written with the inventory's own spellings.
        names = [*map(spell.name, corpus.inventory.names)] if corpus.format == "glozz" else []
        used = [
            spell(one) if has_source(corpus, dialogue) else one.label
            for dialogue in corpus.dialogues
            for one in dialogue.relations
        ]
        yield ("labels.aam",), annotation_model([*(names or corpus.inventory.names), *used])
