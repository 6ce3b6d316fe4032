"""Sending dialogues back, withdrawing and reassigning them, asking and skipping; and what waits.

Each is a message on a dialogue of the annotator's layer. The lead's go out with the next hand-out,
and the annotator's come in when their file is gathered.
"""

import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from discviz.analysis.tables import Cell, Table
from discviz.base.errors import DiscvizError
from discviz.discourse.dialogue import Dialogue
from discviz.discourse.layers import Layer
from discviz.discourse.messages import ENDED_BY_FINISHING, FROM_ANNOTATOR, Message, MessageKind
from discviz.project.editing import put
from discviz.project.state import Edit, State
from discviz.team.curation.consensus import with_gold_updated
from discviz.team.handouts import layer_for, starting_points, with_assigned
from discviz.team.people import campaign_of, handed_to

_TITLES: dict[MessageKind, str] = {
    "assigned": "assign to {}",
    "sent back": "send back to {}",
    "answered": "answer {}",
    "withdrawn": "withdraw from {}",
    "asked": "ask the lead",
    "skipped": "skip",
}


def title_of(kind: MessageKind, person: str) -> str:
    """The title of a message's edit in the history."""
    return _TITLES[kind].format(person)


def tell(
    state: State, layer: str, dialogue: Dialogue, kind: MessageKind, who: str, note: str
) -> Edit:
    """Add a message to what a handed-out layer has of a dialogue of any layer."""
    own = state.layers[layer]
    if not campaign_of(own.origin.identity) or not (parts := own.parts_of(dialogue)):
        raise DiscvizError(f"{dialogue.id} was not handed out to {layer}.")
    message = Message(kind, who, time.time(), note.strip())
    if kind in ("asked", "answered") and not message.note:
        raise DiscvizError(f"The {'question' if kind == 'asked' else 'answer'} needs some words.")
    parts = [replace(each, messages=(*each.messages, message)) for each in parts]
    if kind in ("sent back", "skipped"):
        # Work that was finished before rounds were counted belongs to the first round.
        parts = [replace(it, round=it.round or int(it.done)) for it in parts]
        parts = [replace(it, reviewed=False, came_done=False) for it in parts]
    edit = put(state, layer, title_of(kind, layer), parts)
    if kind in ("withdrawn", "assigned"):
        edit = edit._replace(state=with_gold_updated(state, edit.state, dialogue))
    # The lead stays in their own layer, also when this is taken back.
    return edit if kind in FROM_ANNOTATOR else edit._replace(layer="", dialogue=dialogue.id)


def reassign(state: State, layer: str, dialogue: Dialogue, to: str, who: str, note: str) -> Edit:
    """Withdraw a dialogue and give it `to` another person, who sees none of the first's work."""
    state = tell(state, layer, dialogue, "withdrawn", who, "").state
    first, name = state.layers[layer], to.strip()
    if not name:
        raise DiscvizError("Name the person who is to get the dialogue.")
    campaign, corrects = campaign_of(first.origin.identity), first.origin.corrects
    if corrects and corrects not in state.layers:
        raise DiscvizError(f"The layer {corrects}, which {layer} was to correct, is gone.")
    recipient = layer_for(state, campaign, name, corrects, first.opened)
    if recipient.name == layer or any(not each.withdrawn for each in recipient.parts_of(dialogue)):
        raise DiscvizError(f"{recipient.name} has {dialogue.id} already. Withdraw it instead.")
    offered = starting_points(state, [dialogue], corrects)
    state = state.with_layer(with_assigned(recipient, offered, state))
    edit = tell(state, recipient.name, dialogue, "assigned", who, note)
    return edit._replace(title=f"reassign from {layer} to {recipient.name}")


def status_of(dialogue: Dialogue) -> MessageKind | None:
    """The kind of the last message, if that still holds."""
    if dialogue.withdrawn:
        return "withdrawn"
    if not dialogue.messages:
        return None
    last = dialogue.messages[-1]
    # A dialogue that is given to somebody again may have been finished before the message.
    return None if last.ended or (dialogue.done and last.kind in ENDED_BY_FINISHING) else last.kind


class Waiting(NamedTuple):
    """A dialogue whose last message is for somebody to act on."""

    layer: str
    dialogue: Dialogue
    status: MessageKind
    is_new: bool
    """Whether the lead has said something that no earlier hand-out had."""

    @property
    def last(self) -> Message:
        return self.dialogue.messages[-1]

    @property
    def for_lead(self) -> bool:
        return self.status in FROM_ANNOTATOR

    @property
    def waits_for(self) -> str:
        if self.for_lead:
            return "the lead"
        return "a hand-out" if self.is_new else self.layer


def waiting(layers: Iterable[Layer]) -> list[Waiting]:
    """The dialogues whose messages are not dealt with. Those that wait for the lead come first."""
    found = []
    for layer in handed_to(layers):
        for dialogue in layer.with_messages:
            from_lead = (it for it in dialogue.messages if it.kind not in FROM_ANNOTATOR)
            is_new = any(it.when > layer.origin.told for it in from_lead)
            status = status_of(dialogue)
            is_over = status == "withdrawn" or (status == "answered" and dialogue.done)
            if status and (is_new or not is_over):
                found.append(Waiting(layer.name, dialogue, status, is_new))
    return sorted(found, key=lambda it: not it.for_lead)


def waiting_table(layers: Sequence[Layer]) -> Table:
    rows = [
        list(map(Cell, (it.dialogue.id, it.layer, it.status, it.waits_for, it.last.note)))
        for it in waiting(layers)
    ]
    header = "Dialogue", "Person", "State", "Waits for", "Note"
    return Table("What is waiting", header, rows, "" if rows else "Nothing is waiting.")
