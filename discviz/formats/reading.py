"""What every reader fills in, and the checks that they share."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any, TypeVar, cast

from discviz.base.errors import DiscvizError
from discviz.base.limits import (
    MAX_CDU_DEPTH,
    MAX_CDUS,
    MAX_DIALOGUES,
    MAX_EDUS,
    MAX_LINES,
    MAX_LINKS,
    MAX_PARTS,
    MAX_VALUES,
)
from discviz.base.words import shortened
from discviz.discourse.corpus import Corpus, Problem
from discviz.discourse.dialogue import Dialogue, Edu
from discviz.discourse.labels import Inventory
from discviz.formats.disk import Files
from discviz.formats.messages import Chat
from discviz.formats.options import ChoiceNeeded

T = TypeVar("T")

NO_DIALOGUES = "holds no dialogues"
EVENT_SPEAKERS = ("Server", "UI", "System")
"""Who announces game events in STAC and Minecraft."""
_MOVES = re.compile(r"(?:[01][a-z]{2}\d[a-z]\s*)+")
"""Minecraft's JSON has a code for each block that is put down or picked up, such as `1rf1p`."""
_LINE_ENDS = "\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"


class Fault(Exception):
    """Something wrong in a file. The message gives place and cause; the catcher adds the file."""


class CorpusTooLarge(DiscvizError):
    """The corpus as a whole is past a limit, so there is no use in going on to its next file."""


@dataclass
class _Shared:
    """What the readings of all of a corpus's files and layers have in common."""

    cache: dict[object, Any] = field(default_factory=dict)
    totals: Counter[str] = field(default_factory=Counter)
    """What has been counted against the limits."""
    choice_needed: ChoiceNeeded | None = None
    """The first failure that the user could mend by saying how to read a file."""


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
    inventory: Inventory | None = None
    """The labels, if the files state them."""
    layer: str = ""
    """The name of the layer that was read, whether or not it was asked for."""
    predicted: bool = False
    """The files are said to be a parser's, whose links may name EDUs that do not exist."""
    chats: list[Chat] = field(default_factory=list)
    """The chats found so far. They become dialogues once all the files are read."""
    account: Counter[str] = field(default_factory=Counter)
    """A reader of chats counts its records here, and those that it leaves out, by reason."""
    metadata_files: tuple[Path, str] | None = None
    """For a chat program's export: its folder, and a pattern for its files that hold no chat."""
    shared: _Shared = field(default_factory=_Shared)

    def fresh(self) -> "Reading":
        """An empty reading, for another file or layer of the same corpus."""
        return Reading(predicted=self.predicted, shared=self.shared)

    def once(self, key: object, work: Callable[[], T]) -> T:
        """Do the work, unless it was done under this key for another file or layer."""
        if key not in self.shared.cache:
            self.shared.cache[key] = work()
        return cast(T, self.shared.cache[key])

    def note(self, path: Path, message: str, skipped: bool = False) -> None:
        self.problems.append(Problem(str(path), " ".join(message.splitlines()), skipped))

    @contextmanager
    def part(self, path: Path, place: str = "") -> Iterator[None]:
        """Around reading a file or a dialogue: if that fails, list it and go on."""
        try:
            yield
        except CorpusTooLarge:
            raise
        except (Fault, DiscvizError, RecursionError) as error:
            if isinstance(error, ChoiceNeeded) and not self.shared.choice_needed:
                self.shared.choice_needed = error
            cause = str(error).removeprefix(f"{path}: ")
            self.note(path, f"{place}: {cause}" if place else cause, skipped=True)

    def count(self, path: Path, number: int, what: str, limit: int) -> None:
        """Add to a total over all of the corpus's files, before doing the work that they need."""
        self.shared.totals[what] += number
        if self.shared.totals[what] > limit:
            raise CorpusTooLarge(f"{path}: the corpus has more than the limit of {limit:,} {what}")

    def count_dialogues(self, path: Path, number: int) -> None:
        self.count(path, number, "dialogues", MAX_DIALOGUES)

    def counted_text(self, files: Files, path: Path) -> str:
        """A file's text, with its lines and cells counted against the limits."""
        text = files.text(path)
        self.count(path, max(map(text.count, _LINE_ENDS)), "lines", MAX_LINES)
        check_count(text.count("\t"), "cells", MAX_VALUES)
        return text

    def add(self, path: Path, dialogue: Dialogue) -> None:
        check_size(len(dialogue.edus))
        check_count(len(dialogue.cdus), "CDUs in one dialogue", MAX_CDUS)
        sizes, loop = _cdu_sizes(dialogue)
        links = sum(sizes.get(r.source, 1) * sizes.get(r.target, 1) for r in dialogue.relations)
        check_count(links, "links in one dialogue under the full distribution", MAX_LINKS)
        parts = len(dialogue.edus) + sum(sizes.values()) + links
        self.count(path, parts, "EDUs and links under the full distribution", MAX_PARTS)
        if loop:
            self.note(path, f"dialogue {dialogue.id}: the CDU {loop} contains itself")
        self.dialogues.append(dialogue)


def with_note(corpus: Corpus, message: str) -> Corpus:
    """The corpus with one more remark on how it was read."""
    problem = Problem(str(corpus.path or corpus.name), message)
    return replace(corpus, problems=(*corpus.problems, problem))


def is_event(speaker: str, text: str) -> bool:
    """Whether an EDU is a game event, for the corpora that do not mark their events."""
    return speaker in EVENT_SPEAKERS or (speaker == "Builder" and bool(_MOVES.fullmatch(text)))


def numbered_edu(dialogue_id: str, index: int, speaker: str, text: str) -> Edu:
    """An EDU of a file that gives no ids. Its id is made of its position."""
    return Edu(f"{dialogue_id}:{index}", speaker, text, event=is_event(speaker, text))


def check_count(count: int, what: str, limit: int) -> None:
    if count > limit:
        raise Fault(f"{count:,} {what}; the limit is {limit:,}")


def check_size(edus: int) -> None:
    check_count(edus, "EDUs in one dialogue", MAX_EDUS)


def _cdu_sizes(dialogue: Dialogue) -> tuple[dict[str, int], str]:
    """The most EDUs that each CDU can hold, and a CDU that contains itself, if there is one.

    Nesting past the limit is refused. Importing networkx for this would slow every opening.
    """
    cdus, most = dialogue.cdu_by_id, len(dialogue.edus)
    if not cdus:
        return {}, ""
    sorter = TopologicalSorter({id_: [m for m in cdus[id_].members if m in cdus] for id_ in cdus})
    sizes, loop = dict.fromkeys(cdus, most), ""
    try:
        sorter.prepare()
    except CycleError as error:
        loop = error.args[1][0]
    depth, left = 0, len(cdus)
    while level := sorter.get_ready():
        for id_ in level:
            sizes[id_] = min(most, sum(sizes.get(member, 1) for member in cdus[id_].members))
        sorter.done(*level)
        depth, left = depth + 1, left - len(level)
    # A CDU that is in a loop, or holds one, has no depth, so each counts as one more level.
    if depth + left > MAX_CDU_DEPTH:
        raise Fault(f"CDUs are nested more than the limit of {MAX_CDU_DEPTH} deep")
    return sizes, loop


def shown(value: object) -> str:
    """A value from a file, short enough for a message."""
    return shortened(repr(value), 40)
