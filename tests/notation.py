"""A tiny text notation for test dialogues."""

from discviz.discourse.dialogue import Cdu, Dialogue, Edu, Relation
from discviz.discourse.labels import shipped_inventory

STAC = shipped_inventory("stac")
_BY_SHORT = {label.short: label.name for label in STAC.labels}


def dialogue(speakers, annotation="", id="d"):
    """`dialogue("ABB", "x=1,2 0>x:QAP 1>2")`: EDUs "0" to "2", a CDU "x", relations "r0", "r1".

    Each letter of `speakers` is one EDU. A label is a name or an abbreviation; Comment if absent.
    """
    edus = tuple(Edu(str(i), speaker, f"words {i}") for i, speaker in enumerate(speakers))
    cdus, relations = [], []
    for term in annotation.split():
        if "=" in term:
            name, members = term.split("=")
            cdus.append(Cdu(name, tuple(filter(None, members.split(",")))))
        else:
            ends, _, label = term.partition(":")
            label = _BY_SHORT.get(label, label or "Comment")
            relations.append(Relation(f"r{len(relations)}", *ends.split(">"), label))
    return Dialogue(id, edus, tuple(cdus), tuple(relations), source_id=id, game=id)
