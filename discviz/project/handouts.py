"""Sharing dialogues out among annotators, as one project each.

The lead's project remembers who got what by gathering the handouts while they are still empty.
"""

import secrets
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from itertools import count
from math import ceil
from os.path import lexists
from pathlib import Path
from typing import NamedTuple

from discviz.base.errors import DiscvizError
from discviz.base.files import file_name, naming
from discviz.base.progress import Progress, silent, tracked
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import ACT_FIELDS, NOTE, Dialogue, Features, act_of
from discviz.discourse.layers import Layer
from discviz.project.copies import (
    HANDOUT,
    Copy,
    Trace,
    campaign_of,
    handout_of,
    identity_in,
    read_copies,
)
from discviz.project.gathering import Gathered, gather
from discviz.project.incoming import Reading, prepared
from discviz.project.project import Project
from discviz.project.sqlite import SUFFIX

MAX_PEOPLE = 200


@dataclass(frozen=True)
class Assignment:
    """Who is to annotate, and how. Making one that cannot be carried out raises `DiscvizError`."""

    people: Sequence[str]
    overlap: int = 1
    """How many people get each dialogue."""
    share: int = 100
    """The percentage of the dialogues that this holds for. The others go to one person each."""
    blind: bool = False

    def __post_init__(self) -> None:
        names = Counter(name.casefold() for name in self.people)
        if not 0 < len(self.people) <= MAX_PEOPLE or not all(map(str.strip, names)):
            raise DiscvizError(f"Name from 1 to {MAX_PEOPLE} people.")
        if twice := [name for name in self.people if names[name.casefold()] > 1]:
            raise DiscvizError(f"Two people are called {twice[0]}; add an initial to one name.")
        if not 1 <= self.overlap <= len(names):
            raise DiscvizError(f"The overlap must be from 1 to {len(names)}, the number of people.")
        if not 0 <= self.share <= 100:
            raise DiscvizError("The share must be a percentage, from 0 to 100.")

    def average(self, dialogues: int) -> int:
        """How many of them a person gets. It is an error if that is less than one."""
        total = dialogues + ceil(dialogues * self.share / 100) * (self.overlap - 1)
        if total < len(self.people):
            raise DiscvizError("There are too few dialogues for everyone to get one.")
        return round(total / len(self.people))

    def dealt(self, dialogues: Sequence[Dialogue]) -> dict[str, list[Dialogue]]:
        """Each person gets about as many EDUs, and works with each of the others about as often."""
        load, together = Counter[str](), Counter[tuple[str, str]]()
        takers: dict[int, list[str]] = {}
        # The long ones go first, so that the short ones can even the loads out.
        for place in sorted(range(len(dialogues)), key=lambda at: -len(dialogues[at].edus)):
            shared = ceil((place + 1) * self.share / 100) > ceil(place * self.share / 100)
            chosen = takers[place] = []
            for _ in range(self.overlap if shared else 1):
                costs = {
                    name: (load[name], sum(together[name, other] for other in chosen))
                    for name in self.people
                    if name not in chosen
                }
                chosen.append(min(costs, key=costs.__getitem__))
            load.update(dict.fromkeys(chosen, len(dialogues[place].edus)))
            together.update((one, two) for one in chosen for two in chosen)
        return {
            name: [each for place, each in enumerate(dialogues) if name in takers[place]]
            for name in self.people
        }


class HandedOut(NamedTuple):
    """What `hand_out` gives."""

    files: dict[str, Path]
    """By person."""
    dialogues: dict[str, list[Dialogue]]
    gathered: Gathered
    """For the lead's project to store."""


def hand_out(
    assignment: Assignment,
    text: Corpus,
    chosen: Sequence[Dialogue],
    held: Sequence[Copy],
    folder: Path,
    progress: Progress = silent,
) -> HandedOut:
    """Write all the handouts or none, and never over a file. `chosen` are dialogues of `text`."""
    assignment.average(len(chosen))
    dealt = assignment.dealt(chosen)
    campaign = next(
        filter(None, (campaign_of(each.identity) for each in held)), secrets.token_hex(8)
    )
    places = {dialogue.id: place for place, dialogue in enumerate(text.dialogues)}
    # Of the files that were read, only the Glozz models are kept, since they hold nobody's work.
    models = {name: data for name, data in text.sources.items() if name.endswith(".aam")}
    files = {}
    with ExitStack() as on_failure:
        with naming(folder):
            folder.mkdir(parents=True, exist_ok=True)
        for name in tracked(list(dealt), progress):
            bare = tuple(map(_bare, dealt[name]))
            corpus = Corpus(bare, text.inventory, text.name, text.format, sources=models)
            identity = identity_in(campaign, name)
            traces = {each.id: Trace(0, places[each.id], [each.id]) for each in bare}
            layer = prepared(
                Layer(name, corpus, name), (), Reading(identity=identity, traces=traces)
            )
            path = files[name] = _free_path(folder, name)
            project = Project.new(
                path, [layer], {HANDOUT: {"identity": identity, "blind": assignment.blind}}
            )
            with closing(project.store):
                project.write_out(path)
            on_failure.callback(path.unlink, missing_ok=True)
        gathered = gather(held, read_copies(files.values(), progress))
        progress(0, 0)
        on_failure.pop_all()
    return HandedOut(files, dealt, gathered)


def _bare(dialogue: Dialogue) -> Dialogue:
    """The words and their EDUs. Fields that are not modelled go too, as they may be annotation."""

    def kept(features: Features, acts: Features = ()) -> Features:
        work = (NOTE, *ACT_FIELDS, *dict(acts))
        return tuple(pair for pair in features if pair[0] not in work)

    edus = tuple(
        replace(edu, features=kept(edu.features), context=kept(edu.context, act_of(edu)), extra="")
        for edu in dialogue.edus
    )
    features = kept(dialogue.features)
    return replace(
        dialogue.unannotated(), edus=edus, features=features, pins=(), scores=None, extra=""
    )


def _free_path(folder: Path, name: str) -> Path:
    endings = (f"-{number}" if number > 1 else "" for number in count(1))
    paths = (folder / f"{file_name(name)}{ending}{SUFFIX}" for ending in endings)
    return next(path for path in paths if not lexists(path))


def handed_to(project: Project) -> list[Layer]:
    """The layers of the people to whom it has handed out dialogues."""
    return [each.layer for each in project.revisions.values() if campaign_of(each.reading.identity)]


def is_blind(project: Project) -> bool:
    """Whether it was handed out to be annotated in blind mode."""
    return bool(project.recall(HANDOUT, {}).get("blind"))


def is_returned(path: Path, project: Project) -> bool:
    """Whether the file is a handout of someone who has a layer in the project."""
    identity = handout_of(path)
    return any(each.reading.identity == identity for each in project.revisions.values())
