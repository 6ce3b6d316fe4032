"""The steps that led to a project's state, each with the data that takes it back.

Steps are only ever added. Taking one back is a further step, so every state that the project has
had can be worked out again. That is how gathering knows what a returned file has changed.
"""

import json
import secrets
import time
from collections.abc import Iterable, Mapping, MutableMapping
from typing import Any, NamedTuple

from rapidfuzz.distance import Postfix, Prefix

from discviz.project.codec import HEADERS, Changes, kind_of
from discviz.project.json_values import dumps


class Step(NamedTuple):
    """One transaction."""

    id: int
    """Random, so that two copies of a project can tell which steps they share."""
    title: str = ""
    """Empty for housekeeping, which changes only headers and is never taken back."""
    who: str = ""
    when: float = 0
    layer: str = ""
    dialogue: str = ""
    reverses: int = 0
    """The id of the step that it takes back, if it is an undo or a redo."""
    earlier: str = "{}"
    """As JSON: for each item that it changed, how to get the value before from the one after."""

    @classmethod
    def new(cls, items: Mapping[str, str], changes: Changes, **fields: Any) -> "Step":
        """The step that makes these changes to `items`."""
        earlier = {key: _difference(key, items.get(key), new) for key, new in changes.items()}
        return cls(secrets.randbits(52) + 1, when=time.time(), earlier=dumps(earlier), **fields)

    def reversal(self, items: Mapping[str, str]) -> Changes:
        """The changes that take this step back, given the items as it left them."""
        earlier = json.loads(self.earlier).items()
        return {key: _applied(difference, items.get(key, "")) for key, difference in earlier}

    @property
    def changed(self) -> set[str]:
        """The keys of the items that it changed."""
        return set(json.loads(self.earlier))

    def as_record(self) -> dict[str, Any]:
        when = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(self.when))
        place = {"layer": self.layer, "dialogue": self.dialogue}
        return {"when": when, "who": self.who, "what": self.title, **place}


def _difference(key: str, old: str | None, new: str | None) -> list[Any] | None:
    """How much of its start and end the old value shares with the new, and what lies between."""
    if old is None:
        return None
    # A header is kept whole, since it may change outside the history before an undo.
    if new is None or kind_of(key) in HEADERS:
        return [0, 0, old]
    start = Prefix.similarity(old, new)
    end = Postfix.similarity(old[start:], new[start:])
    return [start, end, old[start : len(old) - end]]


def _applied(difference: list[Any] | None, new: str) -> str | None:
    if difference is None:
        return None
    start, end, between = difference
    return f"{new[:start]}{between}{new[len(new) - end :]}"


def apply_changes(changes: Changes, items: MutableMapping[str, str]) -> None:
    for key, value in changes.items():
        if value is None:
            items.pop(key, None)
        else:
            items[key] = value


class Entry(NamedTuple):
    """Something that the user did, and the step that last did it or took it back."""

    step: Step
    latest: Step


class History:
    """The steps, and the entries that they make. The first step is empty, and marks the start."""

    def __init__(self, steps: Iterable[Step]) -> None:
        self.steps: list[Step] = []
        self.done: list[Entry] = []
        self.undone: list[Entry] = []
        """The entries that can be done again, the next one last."""
        for step in steps:
            self.add(step)

    def add(self, step: Step) -> None:
        self.steps.append(step)
        if step.reverses:
            is_undo = bool(self.done) and self.done[-1].latest.id == step.reverses
            source, target = (self.done, self.undone) if is_undo else (self.undone, self.done)
            target.append(source.pop()._replace(latest=step))
        elif step.title:
            self.done.append(Entry(step, step))
            self.undone.clear()
