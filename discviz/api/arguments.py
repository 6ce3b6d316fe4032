"""Checking what a script passes, so that a mistake gets a sentence and not a traceback."""

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, Literal, get_args

from discviz.analysis.comparison import Test
from discviz.base.errors import DiscvizError
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import Dialogue, Pin
from discviz.discourse.labels import Inventory, inventory_for
from discviz.layout.picture import LaneKind, PaperLabels, PaperNodes, View
from discviz.structure.distribution import Distribution
from discviz.team import workload

PATH = str, os.PathLike
_KINDS: dict[str, tuple[str, Any]] = {
    "path": ("a path", PATH),
    "model": ("a name, a path or a function", (*PATH, Callable)),
    "corpus": ("a corpus, as `load` gives", Corpus),
    "entries": ("a path, or a list of dialogues as dicts", list | tuple),
    "gold": ("a corpus, a path or a list of dicts", (Corpus, *PATH, list, tuple)),
    "predicted": (
        "a corpus, a path, or an answer for each dialogue",
        (Corpus, *PATH, list, tuple, Mapping),
    ),
    "labels": ("a list of names", list | tuple),
    "source": ("a corpus, as `load` gives, or a path", (Corpus, *PATH)),
    "folder": ("a path", PATH),
    **dict.fromkeys(("people", "dialogues"), ("a list of names", list | tuple | set)),
    **dict.fromkeys(("overlap", "share"), ("a whole number", int)),
    "systems": ("a dict of names and files", Mapping),
    "fields": ("a dict of roles and the names of fields", Mapping),
    "subject": ("a system's name", str),
    "dialogue": ("one of a corpus's dialogues, or a dict with its edus", Dialogue | Mapping),
    "inventory": ("a corpus's `inventory`", Inventory),
    "pins": ("a list of `Pin`s", Iterable),
    "pins by id": ("a dictionary of lists of `Pin`s, by dialogue id", Mapping),
    "rules": ("a list of rules, such as ['forbid(distance>5)']", list | tuple),
    "lanes": ("a list of lanes, such as ['gold']", list | tuple),
    "pin": ("a `Pin`", Pin),
    "links": ("a list of links", Iterable),
    "link": ("a source, a target and a label", tuple | list),
    **dict.fromkeys(("preset", "layer", "format", "read_as", "encoding"), ("a name", str)),
    "dialogues_by": ("a rule, such as 'gap=30m'", str),
}
"""For each argument's name: what it must be, in words and as types."""
_CHOICES = {
    "distribution": Distribution,
    "test": Test,
    "view": View,
    "by": workload.WorkloadRows,
    "lane": LaneKind,
    "style": Literal["screen", "paper"],
    "nodes": PaperNodes,
    "label_names": PaperLabels,
}


def check(optional: Mapping[str, object] | None = None, **required: object) -> None:
    """Refuse arguments of the wrong kind, by name. An optional one may be None."""
    given = {name: value for name, value in (optional or {}).items() if value is not None}
    for name, value in (required | given).items():
        if name in _CHOICES:
            if not (isinstance(value, str) and value in get_args(_CHOICES[name])):
                raise DiscvizError(f"{value!r} is not one of {', '.join(get_args(_CHOICES[name]))}")
        elif not isinstance(value, _KINDS[name][1]):
            raise DiscvizError(f"{name} must be {_KINDS[name][0]}, not {type(value).__name__}")


Source = Corpus | Path | str


def inventory_of(dialogue: Dialogue) -> Inventory:
    return inventory_for(relation.label for relation in dialogue.relations)
