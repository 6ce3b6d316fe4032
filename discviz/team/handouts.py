"""Giving people dialogues, and writing one project for each of them.

A hand-out holds all of its person's layer: the dialogues that they have just been given, and those
of earlier rounds with their work.
"""

import hashlib
import re
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from os.path import lexists
from pathlib import Path
from typing import NamedTuple

from discviz.base.errors import DiscvizError
from discviz.base.files import file_name, naming
from discviz.base.progress import Progress, silent, tracked
from discviz.base.scratch import put_files
from discviz.base.words import some
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import (
    GAME_STATE,
    NOTE,
    PROPOSED_BY,
    SETTLED_BY,
    TURN,
    Dialogue,
    Features,
    act_of,
    bare_edu,
)
from discviz.discourse.edits.acts import with_act
from discviz.discourse.layers import Layer, Origin
from discviz.discourse.lines import Line
from discviz.discourse.propagation import reworded
from discviz.discourse.text import Text
from discviz.formats.glozz.acts import offered_features
from discviz.formats.replies import FORWARDED, MESSAGE_ID, REPLY_TO, TIME_NAMES
from discviz.project.file.connection import SUFFIX
from discviz.project.file.writing import as_bytes
from discviz.project.project import Prepared, Project
from discviz.project.renaming import pseudonymiser
from discviz.project.state import Edit, State, free_name
from discviz.project.summary import HANDOUT
from discviz.team.assignment import Assignment
from discviz.team.layers import with_offered
from discviz.team.people import campaign_of, handed_to, identity_in

_MAY_LEAVE = {TURN, *TIME_NAMES, MESSAGE_ID, REPLY_TO, FORWARDED, *GAME_STATE}
"""The features that describe a chat's setting. Any other may be somebody's annotation."""


class HandedOut(NamedTuple):
    """The hand-outs that were written: each person's file and dialogues, by name."""

    files: dict[str, Path]
    dialogues: dict[str, Sequence[Dialogue]]
    round: int
    edit: Prepared
    """The edit for the lead's project to commit, so that it remembers who got what."""


def hand_out(
    project: Project,
    assignment: Assignment,
    layer: str,
    chosen: Sequence[Dialogue],
    folder: Path,
    progress: Progress = silent,
) -> HandedOut:
    """Write all the hand-outs or none, and never over a file. `chosen` are dialogues of `layer`."""
    before = state = project.state
    campaign, corrects, round_ = _campaign(project), assignment.corrects, next_round(state)
    source = state.layers[corrects or layer]
    offered = starting_points(state, chosen, corrects)
    if corrects and chosen and not any(each.relations for each in offered):
        raise DiscvizError(f"{corrects} has no links to correct in these dialogues.")
    dealt = assignment.dealt(offered, *_held_and_barred(state, campaign, assignment, offered))
    places = {dialogue.id: place for place, dialogue in enumerate(source.dialogues)}
    files, contents = dict[str, Path](), dict[Path, bytes]()
    dialogues = dict[str, Sequence[Dialogue]]()
    for name in tracked(list(dealt), progress):
        ours = layer_for(state, campaign, name, corrects, like=source.opened)
        ours = with_assigned(ours, dealt[name], state)
        if not ours.dialogues:
            raise DiscvizError(f"There are too few dialogues for {name} to get one.")
        if not corrects:
            ours = replace(ours, origin=ours.origin._replace(round=round_))
        start = _project_for(name, ours, state, source.opened)
        theirs = dialogues[name] = start.layers[name].dialogues
        record = {
            "identity": ours.origin.identity,
            "blind": assignment.blind,
            "places": {each.id: places[each.id] for each in theirs if each.id in places},
            # This only tells which of two hand-outs is the later. The layer has the round.
            "round": len(project.history.steps),
        }
        path = files[name] = _free_path(folder, name, list(contents))
        handout = Project.new(path, start, {HANDOUT: record}, project.memo)
        contents[path] = as_bytes(handout.all_rows())
        steps = (*ours.origin.steps, handout.history.steps[0].id)
        origin = ours.origin._replace(steps=steps, told=time.time())
        state = state.with_layer(replace(ours, origin=origin))
    what = f"hand out {corrects}" if corrects else "hand out"
    edit = project.prepare(Edit(f"{what} to {some(list(dealt), 6)}", state), before)
    progress(0, 0)
    with naming(folder):
        folder.mkdir(parents=True, exist_ok=True)
        put_files(folder, contents)
    return HandedOut(files, dialogues, round_, edit)


def next_round(state: State) -> int:
    """A hand-out starts a round once some finished work of the last one has come back."""
    theirs = (each for layer in handed_to(state.layers.values()) for each in layer.dialogues)
    return 1 + max((each.round or int(each.done) for each in theirs), default=0)


def layer_for(state: State, campaign: str, name: str, corrects: str, like: Corpus) -> Layer:
    """A person's layer in the lead's project, which may be new and empty."""
    identity = identity_in(campaign, name, corrects)
    for layer in state.layers.values():
        if layer.origin.identity == identity:
            return layer
    names = [name, f"{name} (from {corrects})"] if corrects else [name]
    origin = Origin(identity=identity, assigned=True, round=next_round(state), corrects=corrects)
    return Layer(free_name(state.layers, *names), _emptied(like), name, origin)


def with_assigned(layer: Layer, dialogues: Sequence[Dialogue], state: State) -> Layer:
    """A person's layer with these dialogues added, as their `starting_points` are."""
    if not layer.origin.corrects:
        return with_offered(layer, dialogues, state.text)
    # Links to correct are given once, or those that the person has removed would come back.
    new = [each for each in dialogues if not layer.parts_of(each)]
    shown = dict.fromkeys((each.id for each in new), next_round(state))
    origin = layer.origin._replace(shown={**shown, **(layer.origin.shown or {})})
    return replace(with_offered(layer, new, state.text), origin=origin)


def starting_points(state: State, chosen: Sequence[Dialogue], corrects: str) -> list[Dialogue]:
    """What a person gets of these dialogues: their text, and perhaps one layer's links."""
    if not corrects:
        return [_bare(each) for each in reworded(chosen, state.text.now).dialogues]
    parts = {part.id: part for each in chosen for part in state.layers[corrects].parts_of(each)}
    present = reworded(list(parts.values()), state.text.now).dialogues
    return [_to_correct(each, corrects) for each in present]


def _held_and_barred(
    state: State, campaign: str, assignment: Assignment, dialogues: Sequence[Dialogue]
) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
    """By a dialogue's id: the people who have it already, and those who must not get it.

    Nobody gets what was withdrawn from them, nor the bare text of what they have corrected.
    """
    held, barred = defaultdict[str, list[str]](list), defaultdict[str, list[str]](list)
    for name in assignment.people:
        for layer in handed_to(state.layers.values()):
            corrects = layer.origin.corrects
            if layer.origin.identity != identity_in(campaign, name, corrects):
                continue
            for dialogue in dialogues:
                parts = layer.parts_of(dialogue)
                if corrects == assignment.corrects and any(not it.withdrawn for it in parts):
                    held[dialogue.id].append(name)
                elif parts and (corrects == assignment.corrects or not assignment.corrects):
                    barred[dialogue.id].append(name)
    return held, barred


def _campaign(project: Project) -> str:
    """The id of the project's campaign. It depends on the path until someone has a hand-out.

    So a copy made before that starts another campaign, in which a name may mean another person.
    """
    if people := handed_to(project.layers.values()):
        return campaign_of(people[0].origin.identity)
    return hashlib.sha256(ascii((project.state.id, project.path)).encode()).hexdigest()[:16]


def _project_for(name: str, ours: Layer, state: State, source: Corpus) -> State:
    """A hand-out's state: the person's layer, under the present text, labels and guidelines."""
    theirs = reworded(
        [each for each in ours.dialogues if not each.withdrawn],
        lambda line: _line_that_may_leave(state.text.now(line)),
    ).dialogues
    corpus = replace(_emptied(source), dialogues=tuple(theirs))
    # The choice of dialogue acts may be inferred from annotation that the hand-out leaves out.
    features = offered_features(state.first_layer.opened)
    if features != offered_features(corpus):
        corpus = replace(corpus, inventory=replace(corpus.inventory, features=features))
    layers = {name: Layer(name, corpus, name, ours.origin)}
    text = Text().with_lines_of(theirs)
    # An example with real names would give the pseudonyms away. Embedded pictures are left alone.
    public = pseudonymiser(state) or str
    parts = re.split(r"(data:image/[^\s)]+)", state.guidelines)
    guidelines = "".join(it if it.startswith("data:image/") else public(it) for it in parts)
    return State(state.name, None, state.id, text, layers, guidelines=guidelines)


def _emptied(corpus: Corpus) -> Corpus:
    """The corpus without dialogues or source files, but for Glozz models, which hold no work."""
    models = {name: data for name, data in corpus.sources.items() if name.endswith(".aam")}
    return Corpus((), corpus.inventory, corpus.name, corpus.format, sources=models)


def _setting(features: Features) -> Features:
    return tuple(pair for pair in features if pair[0].capitalize() in _MAY_LEAVE)


def _bare(dialogue: Dialogue) -> Dialogue:
    """The dialogue's text alone. It is built from what may leave, so that nothing new slips out."""
    edus = dialogue.edus
    if any(edu.features or edu.extra or edu.context != edu.voice.context for edu in edus):
        edus = tuple(map(bare_edu, edus))
    names = dialogue.source_id, dialogue.game, dialogue.document
    return Dialogue(dialogue.id, edus, (), (), *names, _setting(dialogue.features))


def _to_correct(dialogue: Dialogue, layer: str) -> Dialogue:
    """The dialogue with its links, CDUs and acts, but no notes. Each link says whose it is."""

    def signed(features: Features) -> Features:
        kept = {name: value for name, value in features if name not in (NOTE, SETTLED_BY)}
        return tuple(({PROPOSED_BY: layer} | kept).items())

    return replace(
        _bare(dialogue),
        edus=tuple(with_act(bare_edu(edu), dict(act_of(edu))) for edu in dialogue.edus),
        cdus=tuple(replace(cdu, features=(), extra="") for cdu in dialogue.cdus),
        relations=tuple(
            replace(it, features=signed(it.features), extra="") for it in dialogue.relations
        ),
    )


def _line_that_may_leave(line: Line) -> Line:
    voices = {key: voice._replace(context=_setting(voice.context)) for key, voice in line.voices}
    return line.with_voices(voices) if any(voice.context for _, voice in line.voices) else line


def _free_path(folder: Path, name: str, taken: Sequence[Path]) -> Path:
    endings = (f"-{number}" if number > 1 else "" for number in count(1))
    paths = (folder / f"{file_name(name)}{ending}{SUFFIX}" for ending in endings)
    names = {path.name.casefold() for path in taken}
    return next(path for path in paths if not lexists(path) and path.name.casefold() not in names)


def is_blind(project: Project) -> bool:
    """Whether the project was handed out to be annotated in blind mode."""
    return bool(project.recall(HANDOUT, {}).get("blind"))
