"""What every reader fills in, and the checks that they share."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any, TypeVar, cast

from discviz.base.errors import Cancelled, DiscvizError
from discviz.base.limits import MAX_CDU_DEPTH, MAX_EDUS
from discviz.base.words import shortened
from discviz.discourse.corpus import Problem
from discviz.discourse.dialogue import Cdu, Dialogue

T = TypeVar("T")

EVENT_SPEAKERS = ("Server", "UI", "System")
"""Who announces game events in STAC and Minecraft."""


class Fault(Exception):
    """Something wrong in a file. The message gives place and cause; the catcher adds the file."""


@dataclass
class Reading:
    """A corpus while it is being read. Labels are still spelled as in the files."""

    format: str = ""
    dialogues: list[Dialogue] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    sources: dict[str, bytes] = field(default_factory=dict)
    records: list[Mapping[str, object]] = field(default_factory=list)
    """The prediction record of each dialogue or document that has one."""
    layers: tuple[str, ...] = ()
    layer: str = ""
    """The name of the layer that was read, whether or not it was asked for."""
    parsed: dict[object, Any] = field(default_factory=dict)
    """Shared by the readings of one corpus's layers."""

    def once(self, key: object, work: Callable[[], T]) -> T:
        """Do the work, unless it was done under this key for another layer."""
        if key not in self.parsed:
            self.parsed[key] = work()
        return cast(T, self.parsed[key])

    def note(self, path: Path, message: str, skipped: bool = False) -> None:
        self.problems.append(Problem(str(path), " ".join(message.splitlines()), skipped))

    @contextmanager
    def part(self, path: Path, place: str = "") -> Iterator[None]:
        """Around reading a file or a dialogue: if that fails, list it and go on."""
        try:
            yield
        except Cancelled:
            raise
        except (Fault, DiscvizError, RecursionError) as error:
            cause = str(error).removeprefix(f"{path}: ")
            self.note(path, f"{place}: {cause}" if place else cause, skipped=True)

    def add(self, path: Path, dialogue: Dialogue) -> None:
        check_size(len(dialogue.edus))
        if loop := _loop(dialogue.cdu_by_id):
            self.note(path, f"dialogue {dialogue.id}: the CDU {loop} contains itself")
        self.dialogues.append(dialogue)


def check_size(edus: int) -> None:
    if edus > MAX_EDUS:
        raise Fault(f"{edus:,} EDUs in one dialogue; the limit is {MAX_EDUS:,}")


def _loop(cdus: Mapping[str, Cdu]) -> str:
    """A CDU that contains itself, if there is one. Nesting past the limit is refused."""
    inner = {id_: [m for m in cdu.members if m in cdus] for id_, cdu in cdus.items()}
    if not any(inner.values()):
        return ""
    sorter = TopologicalSorter(inner)
    loop = ""
    try:
        sorter.prepare()
    except CycleError as error:
        loop = error.args[1][0]
    depth, left = 0, len(inner)
    while level := sorter.get_ready():
        sorter.done(*level)
        depth, left = depth + 1, left - len(level)
    # Those in or above a loop have no depth, so each counts as one more level.
    if depth + left > MAX_CDU_DEPTH:
        raise Fault(f"CDUs are nested more than the limit of {MAX_CDU_DEPTH} deep")
    return loop


def shown(value: object) -> str:
    """A value from a file, short enough for a message."""
    return shortened(repr(value), 40)
