"""A corpus as a new annotator layer in STAC's layout."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from discviz.base.errors import logged
from discviz.base.files import file_name
from discviz.base.progress import Progress, silent, tracked
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import ACT, Dialogue, Span, feature, game_of
from discviz.formats.glozz.acts import listed_values, offered_features
from discviz.formats.glozz.compose import annotation_model, compose
from discviz.formats.glozz.document import GlozzDocument
from discviz.formats.glozz.markup import UNANNOTATED
from discviz.formats.glozz.patch import Patch, unused_ids
from discviz.formats.glozz.text import decode_text, encode_text, parse_in_code_points
from discviz.formats.inventory import model_under
from discviz.formats.names import Namer, digest
from discviz.formats.reading import Fault
from discviz.formats.spelling import Speller, usual_inventory


class DocumentFiles(NamedTuple):
    """The files of one document."""

    game: str
    name: str
    text: bytes
    stages: dict[str, bytes]
    """The `.aa` file of each stage that it has."""


def has_source(corpus: Corpus, dialogue: Dialogue) -> bool:
    """Whether the dialogue lies in a Glozz document that the corpus has kept."""
    return f"discourse/{dialogue.document}.aa" in corpus.sources


def documents(corpus: Corpus, progress: Progress = silent) -> Iterator[DocumentFiles]:
    """Each document's files. A dialogue from another format becomes a document of its own."""
    from_glozz: defaultdict[str, list[Dialogue]] = defaultdict(list)
    left_out: defaultdict[str, list[Dialogue]] = defaultdict(list)
    for dialogue in corpus.left_out:
        left_out[dialogue.document].append(dialogue)
    others = []
    for dialogue in corpus.dialogues:
        if not dialogue.edus:
            continue
        if has_source(corpus, dialogue):
            from_glozz[dialogue.document].append(dialogue)
        else:
            others.append([dialogue])
    namer = Namer(key=str.casefold)
    names = {document: namer(file_name(document)) for document in from_glozz}
    new_namer = Namer(names.values(), lambda name: name.casefold().replace("_", "-"))
    # On Windows and macOS, names that differ only in case would be one folder.
    game_namer = cache(Namer(key=str.casefold))
    spell = Speller(corpus)
    labels = "" if _has_usual_labels(corpus) else json.dumps(corpus.inventory.as_data())
    for order, dialogues in enumerate(tracked([*from_glozz.values(), *others], progress), 1):
        first = dialogues[0]
        if has_source(corpus, first):
            game, name = first.game or first.document, names[first.document]
            patch = Patch(dialogues, corpus.person, corpus.sources, first.document)
            patch.rewrite_text(left_out[first.document])
        else:
            game, name = _new_names(first, game_namer, new_namer)
            content, words, with_spans = compose(first, order, unused_ids())
            sources = {f"text/{name}.ac": encode_text(words), f"discourse/{name}.aa": content}
            patch = Patch([with_spans], corpus.person, sources, name)
        yield DocumentFiles(
            game, name, patch.text, patch.stages(name, spell, corpus.record, labels)
        )


def with_present_sources(corpus: Corpus) -> Corpus:
    """The corpus with its Glozz sources rewritten, so that deleted words and links are in none."""
    own = [each for each in corpus.dialogues if each.edus and has_source(corpus, each)]
    sources = {name: data for name, data in corpus.sources.items() if name.endswith(".aam")}
    places: dict[tuple[str, str], tuple[Dialogue, tuple[Span, ...]]] = {}
    names = dict.fromkeys(each.document for each in own)
    for name, written in zip(names, documents(replace(corpus, dialogues=tuple(own))), strict=True):
        sources |= {f"{stage}/{name}.aa": data for stage, data in written.stages.items()}
        sources[f"text/{name}.ac"] = written.text
        root = parse_in_code_points(written.stages["discourse"], written.text)
        for dialogue in GlozzDocument(root, decode_text(written.text)).dialogues(name):
            places |= {(name, edu.id): (dialogue, edu.spans) for edu in dialogue.edus}

    def with_new_spans(dialogue: Dialogue) -> Dialogue:
        found = [places.get((dialogue.document, edu.id)) for edu in dialogue.edus]
        if not (found and found[0]):
            return dialogue
        pairs = zip(dialogue.edus, found, strict=True)
        edus = tuple(replace(edu, spans=place[1] if place else ()) for edu, place in pairs)
        return replace(dialogue, edus=edus, source_id=found[0][0].source_id)

    return replace(corpus, dialogues=tuple(map(with_new_spans, corpus.dialogues)), sources=sources)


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


def _has_usual_labels(corpus: Corpus) -> bool:
    """Whether a reader would choose the corpus's inventory from the labels in use."""
    return corpus.inventory == usual_inventory(corpus.dialogues)


def layout(
    corpus: Corpus, layer: str, progress: Progress
) -> Iterator[tuple[tuple[str, ...], bytes]]:
    """Each file's path, as its parts, and its content."""
    games = {}
    for document in documents(corpus, progress):
        game = games[document.game] = file_name(document.game)
        for stage, content in document.stages.items():
            folder = (game, stage) if stage == UNANNOTATED else (game, stage, layer)
            yield (*folder, f"{document.name}.aa"), content
            yield (*folder, f"{document.name}.ac"), document.text
    yield from _annotation_models(corpus, games)


def _annotation_models(
    corpus: Corpus, games: Mapping[str, str]
) -> Iterator[tuple[tuple[str, ...], bytes]]:
    """Each game's `.aam`, and a general one if those lack anything. `games` gives folder names."""
    models = {folder: corpus.sources.get(f"models/{game}.aam") for game, folder in games.items()}
    spell, usual = Speller(corpus), _has_usual_labels(corpus)
    for game, model in models.items():
        if model and not usual:
            with logged(Fault):
                model = model_under(model, corpus.inventory, spell.name)
        if model:
            yield (game, f"{game}.aam"), model
    acts = {feature(edu.context, ACT) for d in corpus.dialogues for edu in d.edus} - {""}
    complete = all(model and (not acts or listed_values(model, ACT)) for model in models.values())
    if not (complete and usual):
        # Dialogues from other formats are written with the inventory's own spellings.
        names = [*map(spell.name, corpus.inventory.names)] if corpus.format == "glozz" else []
        used = [
            spell(one) if has_source(corpus, dialogue) else one.label
            for dialogue in corpus.dialogues
            for one in dialogue.relations
        ]
        values = {each.name: each.names for each in offered_features(corpus)}
        types = [*values.get(ACT, ()), *sorted(acts)] if acts else []
        labels = [*(names or corpus.inventory.names), *used]
        yield ("labels.aam",), annotation_model(labels, types, values)
