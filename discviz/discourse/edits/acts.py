"""Setting an EDU's dialogue act, surface act and addressee."""

from collections.abc import Container, Mapping
from dataclasses import replace

from discviz.discourse.dialogue import ACT_FIELDS, Dialogue, Edu, act_of


def with_act(edu: Edu, act: Mapping[str, str]) -> Edu:
    """`act` has values for some of `ACT_FIELDS`."""
    fields = tuple((key, act[key]) for key in ACT_FIELDS if act.get(key))
    return replace(edu, context=edu.voice.context + fields)


def set_act(dialogue: Dialogue, ids: Container[str], field: str, value: str) -> Dialogue:
    """`field` is one of `ACT_FIELDS`. An empty value removes it."""
    edus = (
        with_act(edu, dict(act_of(edu)) | {field: value}) if edu.id in ids else edu
        for edu in dialogue.edus
    )
    return replace(dialogue, edus=tuple(edus))
