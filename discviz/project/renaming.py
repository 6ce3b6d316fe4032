"""Renaming speakers and giving them pseudonyms, in all that a project has and gets later."""

import html
import re
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import count
from typing import Any, NamedTuple

from discviz.base.errors import DiscvizError
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import ADDRESSEE, Dialogue, Relation, lines_in
from discviz.discourse.edits.segments import with_ids
from discviz.discourse.line_versions import restored
from discviz.discourse.lines import Line
from discviz.discourse.renaming import Renamer, Renaming, Spot, values_in
from discviz.discourse.text import Text
from discviz.formats.glozz.write import has_source
from discviz.project.correcting import with_lines
from discviz.project.state import Edit, State, uniquely_named

# Emitter is left as it is: the writer compares it with the EDUs' speaker to notice a renaming.
_XML_VALUE = re.compile(r'(<feature name="(?!Emitter"|Identifier")([^"]*)">|<value>)([^<]+)')


class Mention(NamedTuple):
    """A place in the words where a name would be replaced."""

    spot: Spot
    before: str
    found: str
    after: str
    new: str


def speakers_of(text: Text, events: bool = True) -> list[str]:
    """The speakers, in the order in which they first speak."""
    voices = (voice for line in text.opened.values() for _, voice in text.now(line).voices)
    return list(
        dict.fromkeys(it.speaker for it in voices if it.speaker and (events or not it.event))
    )


def _renamer(state: State, renaming: Renaming) -> Renamer:
    annotators = (name for name, layer in state.layers.items() if layer.origin.assigned)
    return Renamer(renaming, speakers_of(state.text), annotators)


def mentions(state: State, renaming: Renaming, within: Dialogue | None = None) -> Iterator[Mention]:
    renamer, text = _renamer(state, renaming), state.text
    for line in map(text.now, (within.lines if within else text.opened).values()):
        for start, end, new in renamer.mentions(words := line.words):
            spot = line.id, line.keys[start]
            yield Mention(spot, words[:start], words[start:end], words[end:], new)


def rename(
    state: State,
    layer: str,
    renaming: Renaming,
    within: Dialogue | None = None,
    skipped: Container[Spot] = (),
) -> Edit:
    """Rename in one dialogue, or in all and in lines that come later. `skipped` mentions stay."""
    renamer, (old, new) = _renamer(state, renaming), renaming.names[0]
    title = "give pseudonyms" if renaming.pseudonyms else f"rename {old} to {new}"
    if within:
        state = _renamed_in(state, renamer, within, skipped)
    else:
        state = _change_lines(state, state.text.opened, lambda it: renamer.line(it, None, skipped))
        for name, each in state.layers.items():
            state = _change_dialogues(state, name, each.dialogues, renamer.dialogue)
            state = _change_sources(state, name, renamer, {})
        state = replace(state, renamings=(*state.renamings, renaming))
    return Edit(title, state, layer, within.id if within else "", signed=True)


def _renamed_in(
    state: State, renamer: Renamer, dialogue: Dialogue, skipped: Container[Spot]
) -> State:
    """Rename only in the dialogue's own pieces, since a line may lie partly in another dialogue."""
    pieces = [piece for edu in dialogue.edus for piece in edu.pieces]

    def version(line: Line) -> Line:
        renamed = renamer.line(line, None, skipped)
        for piece in (it for it in pieces if it.line.id == line.id and renamed is not line):
            line = restored(line, renamed, piece.start, piece.end)
        return line

    state = _change_lines(state, dialogue.lines, version)
    for name, layer in state.layers.items():
        state = _change_dialogues(state, name, layer.parts_of(dialogue), renamer.dialogue)
    return state


def pseudonyms_for(
    state: State, keep: Collection[str] = (), nicknames: Mapping[str, str] | None = None
) -> Renaming:
    """Pseudonyms for the speakers who have none yet.

    Any name given since the first pseudonyms counts as one. `nicknames` has the speaker of each
    nickname, by real name or by pseudonym.
    """
    first = next((n for n, it in enumerate(state.renamings) if it.pseudonyms), len(state.renamings))
    given = {new for each in state.renamings[first:] for _, new in each.names}
    taken = {*given, *speakers_of(state.text)}
    free = (name for number in count(1) if (name := f"Speaker{number}") not in taken)
    real = [name for name in speakers_of(state.text, events=False) if name not in given]
    names = dict(zip(real, free, strict=False))
    key = {name: name for name in given} | key_to_pseudonyms(state) | names
    for nickname, speaker in (nicknames or {}).items():
        if speaker not in key:
            raise DiscvizError(f"no speaker is called {speaker!r}")
        names[nickname] = key[speaker]
    return Renaming(tuple(names.items()), tuple(keep), pseudonyms=True)


def key_to_pseudonyms(state: State) -> dict[str, str]:
    """Each real name, with what its speaker is now called."""
    key: dict[str, str] = {}
    for renaming in state.renamings:
        names = dict(renaming.names)
        key = {real: names.get(now, now) for real, now in key.items()}
        key |= names if renaming.pseudonyms else {}
    return key


def with_renamings(before: State, state: State) -> State:
    """Apply the earlier renamings to all that has come into the project since `before`."""
    if not state.renamings or state.renamings != before.renamings:
        return state
    for renamer in [_renamer(state, renaming) for renaming in state.renamings]:
        state = _with_new_parts_renamed(before, state, renamer)
    earlier = [each for each in state.renamings if each.pseudonyms]
    if earlier and (further := pseudonyms_for(state, earlier[-1].keep)).names:
        state = rename(state, "", further).state
    return state


def _with_new_parts_renamed(before: State, state: State, renamer: Renamer) -> State:
    had = {id(each) for layer in before.layers.values() for each in layer.dialogues}

    def new_in(name: str) -> list[Dialogue]:
        return [each for each in state.layers[name].dialogues if id(each) not in had]

    def line(new: Line) -> Line:
        return renamer.line(new, before.text.now(new) if new.id in before.text.opened else None)

    def dialogue(new: Dialogue) -> Dialogue:
        if renamer.dialogue(new) is new:
            return new
        earlier = (it for layer in before.layers.values() for it in layer.covering(new.covers))
        return renamer.dialogue(new, {value for each in earlier for value in values_in(each)})

    ids = {*lines_in(each for name in state.layers for each in new_in(name))}
    state = _change_lines(state, ids | (state.text.opened.keys() - before.text.opened.keys()), line)
    for name in state.layers:
        state = _change_dialogues(state, name, new_in(name), dialogue)
        known = before.layers[name].opened.sources if name in before.layers else {}
        state = _change_sources(state, name, renamer, known)
    return state


def _change_lines(state: State, ids: Iterable[int], change: Callable[[Line], Line]) -> State:
    """Change these lines in the text, and also in any layer's own wording of them."""
    text = state.text
    shared = {id_: change(text.now(text.opened[id_])) for id_ in ids}

    def version(line: Line) -> Line:
        if line.id not in shared:
            return line
        return shared[line.id] if line == text.now(line) else change(line)

    changed = with_lines(state, shared, version)[0]
    same_text = changed.text.corrected == text.corrected
    return replace(changed, text=text) if same_text else changed


def _change_dialogues(
    state: State, layer: str, dialogues: Iterable[Dialogue], change: Callable[[Dialogue], Dialogue]
) -> State:
    changed = [new for old in dialogues if (new := change(old)) is not old]
    return state.replacing(layer, changed, changed) if changed else state


def _change_sources(state: State, name: str, renamer: Renamer, known: Mapping[str, bytes]) -> State:
    """Rename in a layer's source files, except the `known` ones. Exports copy from those files."""
    layer = state.layers[name]

    def value(found: re.Match[str]) -> str:
        old = html.unescape(found[3])
        new = renamer.feature(found[2] or ADDRESSEE, old)
        return found[0] if new == old else found[1] + html.escape(new, quote=False)

    sources = dict(layer.opened.sources)
    for path, content in sources.items():
        if content != known.get(path) and path.endswith((".aa", ".aam", ".json")):
            old = content.decode(errors="surrogateescape")
            new = renamer.fields(old) if path.endswith(".json") else _XML_VALUE.sub(value, old)
            sources[path] = new.encode(errors="surrogateescape")
    if sources == layer.opened.sources:
        return state
    return state.with_layer(replace(layer, opened=replace(layer.opened, sources=sources)))


def pseudonymiser(state: State) -> Callable[[str], str] | None:
    """A function that replaces the real names in any text. None if there are no pseudonyms."""
    renamers = [Renamer(each, ()) for each in state.renamings]

    def public(text: str) -> str:
        for renamer in renamers:
            text = renamer.text(text)
        return text

    return public if key_to_pseudonyms(state) else None


def with_public_ids(corpus: Corpus, state: State) -> Corpus:
    """The corpus with pseudonyms in its name and ids, since a chat may be named after someone."""
    if not (public := pseudonymiser(state)):
        return corpus
    name = public(state.name)

    def credited(link: Relation) -> Relation:
        """A signature may name the lead's own layer, which has the project's name."""
        features = ((key, value.replace(state.name, name)) for key, value in link.features)
        return replace(link, features=tuple(features))

    def renamed(dialogue: Dialogue) -> Dialogue:
        if name != state.name:
            dialogue = replace(dialogue, relations=tuple(map(credited, dialogue.relations)))
        fields = {it: getattr(dialogue, it) for it in ("id", "source_id", "game", "document")}
        new: dict[str, Any] = {field: public(id_) for field, id_ in fields.items()}
        if new == fields or has_source(corpus, dialogue):
            return dialogue
        parts = {id_: public(id_) for id_ in dialogue.part_ids}
        return replace(with_ids(dialogue, parts), **new)

    dialogues = uniquely_named(list(map(renamed, corpus.dialogues)))
    return replace(corpus, name=public(corpus.name), dialogues=tuple(dialogues))
