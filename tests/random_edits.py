"""Random edits of every kind, for the state machine and the kill test."""

from contextlib import suppress
from dataclasses import replace

from discviz.base.errors import DiscvizError
from discviz.discourse.dialogue import NOTE, Link, Pin
from discviz.discourse.edits import groups, links, segments
from discviz.discourse.edits.ids import new_id
from discviz.formats.chat import parse_chat
from discviz.structure.units import Units
from tests.notation import STAC

NOTES = (
    "plain",
    "<b>&amp; \"quoted\" 'too'",
    "two\nlines",
    "é 羊 🐑",
    "'); DROP TABLE edited; --",
    "",
)


def edits_within(rng, dialogue, source=""):
    """Each edit that applies to the dialogue, by name, as a function."""
    edus, label = list(dialogue.position), rng.choice(STAC.names)
    units = [*edus, *dialogue.cdu_by_id]
    edu, first, second = rng.choice(edus), rng.choice(units), rng.choice(units)
    rows = rng.randrange(len(edus)), rng.randrange(len(edus))
    anything = rng.choice([*units, *dialogue.relation_by_id, ""])
    cut = rng.randrange(len(dialogue.edus[dialogue.position[edu]].text) + 1)
    pin = Pin(edus[rows[0]], edus[rows[1]], None, rng.random() < 0.5)
    edits = {
        "link": lambda: links.link(dialogue, first, second, label),
        "accept": lambda: links.accept(dialogue, [Link(*rows, label)]),
        "confirm": lambda: links.confirm(dialogue, [anything]),
        "pin": lambda: links.toggle_pins(dialogue, [pin]),
        "note": lambda: links.set_feature(dialogue, anything, NOTE, rng.choice(NOTES)),
        "group": lambda: groups.group(dialogue, [first, second], by_model=rng.random() < 0.3),
        "take out": lambda: groups.remove_members(dialogue, [first]),
        "split EDU": lambda: segments.split_edu(dialogue, edu, cut),
        "merge EDUs": lambda: segments.merge_edus(dialogue, edu, source),
        "review": lambda: replace(dialogue, reviewed=not dialogue.reviewed),
    }
    if dialogue.relations:
        id_, end = rng.choice(dialogue.relations).id, rng.choice(["source", "target"])
        edits |= {
            "relabel": lambda: links.relabel(dialogue, [id_], label),
            "reverse": lambda: links.reverse(dialogue, [id_]),
            "move": lambda: links.move_end(dialogue, id_, end, first),
            "delete": lambda: links.delete(dialogue, [id_]),
        }
    if dialogue.cdus:
        cdu = rng.choice(dialogue.cdus).id
        head = next(iter(Units(dialogue).members(cdu)), None)
        edits |= {
            "ungroup": lambda: groups.ungroup(dialogue, cdu, head),
            "add": lambda: groups.add_members(dialogue, cdu, [edu]),
            "delete CDU": lambda: links.delete(dialogue, [cdu]),
        }
    return edits


def random_change(rng, dialogues, sources):
    """Neighbouring dialogues, and those that take their place."""
    while True:
        row, kind = rng.randrange(len(dialogues)), rng.random()
        dialogue = dialogues[row]
        with suppress(DiscvizError):
            if kind < 0.03:
                return [], [parse_chat("ada: any ore? I have wool\nben: none. sorry", new_id())]
            if kind < 0.10 and dialogue.document:
                edu = rng.choice(dialogue.edus).id
                return [dialogue], list(segments.split_dialogue(dialogue, edu, new_id()))
            if kind < 0.20 and len(pair := dialogues[row : row + 2]) == 2:
                return pair, [segments.merge_dialogues(*pair)]
            source = sources.get(f"text/{dialogue.document}.ac", b"").decode()
            after = rng.choice(list(edits_within(rng, dialogue, source).values()))()
            if after != dialogue:
                return [dialogue], [after]


def applied(dialogues, before, after):
    start = dialogues.index(before[0]) if before else len(dialogues)
    return [*dialogues[:start], *after, *dialogues[start + len(before) :]]
