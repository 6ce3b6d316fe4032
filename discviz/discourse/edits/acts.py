"""Setting what an EDU does, in what form, and to whom."""

from collections.abc import Container
from dataclasses import replace

from discviz.discourse.dialogue import ACT_FIELDS, Dialogue, Edu, act_of


def set_act(dialogue: Dialogue, ids: Container[str], field: str, value: str) -> Dialogue:
    """`field` is one of `ACT_FIELDS`. No value removes it."""

    def changed(edu: Edu) -> Edu:
        turn = edu.context[: len(edu.context) - len(act_of(edu))]
        act = dict.fromkeys(ACT_FIELDS, "") | dict(act_of(edu)) | {field: value}
        return replace(edu, context=(*turn, *(pair for pair in act.items() if pair[1])))

    edus = tuple(changed(edu) if edu.id in ids else edu for edu in dialogue.edus)
    return replace(dialogue, edus=edus)
