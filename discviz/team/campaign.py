"""Handing out and merging as whole steps, for the window, commands and scripts."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from discviz.analysis.find import Query
from discviz.analysis.tables import Cell, Table
from discviz.base.errors import DiscvizError
from discviz.base.progress import Progress, silent
from discviz.base.words import some
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import Dialogue, attributes
from discviz.discourse.layers import Layer
from discviz.project.codec import CodecCache
from discviz.project.file.connection import SUFFIX, is_missing
from discviz.project.file.reading import Contents
from discviz.project.opening import open_project
from discviz.project.project import Project, open_locked, open_read_only
from discviz.project.state import Edit, State, layer_called
from discviz.team import handouts
from discviz.team.assignment import Assignment
from discviz.team.curation.consensus import Consensus, consensus
from discviz.team.curation.plan import Plan
from discviz.team.gathering import gathered
from discviz.team.people import annotators, handed_to
from discviz.team.returned import Returned, read_returned
from discviz.team.workload import not_handed_out

COUNTS = ("added", "changed", "removed", "done", "proposals", "conflicts")


class Gathered(NamedTuple):
    """What some files would make of a project."""

    edit: Edit
    changes: dict[str, dict[str, int]]
    """For each person whose layer changes, the `COUNTS`."""
    gold: Consensus | None
    notes: list[str]

    @property
    def gold_name(self) -> str:
        return self.gold.plan.gold if self.gold else ""

    def counts(self, person: str) -> dict[str, int]:
        return self.changes.get(person, dict.fromkeys(COUNTS, 0))

    def table(self) -> Table:
        rows = [[Cell(name), *map(Cell, it.values())] for name, it in self.changes.items()]
        header = "Person", "Added", "Changed", "Removed", "Newly done", "Proposals", "Conflicts"
        note = "Added and removed count links and CDUs. Changed counts EDUs, cuts and notes too."
        return Table("What each person brings", header, rows, note)


def gather(
    project: Project,
    before: State,
    paths: Sequence[Path],
    progress: Progress = silent,
    fields: Mapping[str, str] | None = None,
    majority: bool | None = None,
) -> Gathered:
    """Work out what these files would make of the project in the state `before`.

    Gold is brought up to date if there is one, and is made if `majority` is given. Any thread may
    call.
    """
    steps = {step.id for step in list(project.history.steps)}
    if project.is_handout:
        raise DiscvizError(f"{project.path}: is an annotator's project; choose another name")
    files = read_returned(paths, progress, but=project.path, fields=fields, memo=project.memo)
    return _gather(before, files, steps, majority, progress)


def _gather(
    before: State,
    files: Sequence[Returned],
    own_steps: Collection[int],
    majority: bool | None,
    progress: Progress,
) -> Gathered:
    (state, notes), gold = gathered(before, files, progress, own_steps), None
    changes = {name: _counts(before, state, name) for name in state.layers}
    changes = {name: counts for name, counts in changes.items() if any(counts.values())}
    plan = Plan.of(state)
    if majority is not None:
        plan = (plan or Plan.new(state.layers.values()))._replace(majority=majority)
    if plan:
        if not (plan.people(state.layers) or plan.gold in state.layers):
            raise DiscvizError("the files hold only a parser's work; name people's files too")
        gold = consensus(state, plan, before, progress)
        state = gold.state
    title = f"gather the work of {some(list(changes), 6)}" if changes else "gather"
    return Gathered(Edit(title, state), changes, gold, notes)


def _counts(before: State, after: State, name: str) -> dict[str, int]:
    old, new = before.layers.get(name), after.layers[name]
    earlier = {each.id: each for each in old.dialogues} if old else {}
    later = {each.id: each for each in new.dialogues}
    gone = [each for each in earlier.values() if each is not later.get(each.id)]
    come = [each for each in later.values() if each is not earlier.get(each.id)]
    counts = Counter(done=sum(each.done for each in come) - sum(each.done for each in gone))
    counts["changed"] = sum(_other_changes(it, later[it.id]) for it in gone if it.id in later)
    old_claims, new_claims = _claims(gone), _claims(come)
    for key in old_claims.keys() | new_claims.keys():
        if (was := old_claims.get(key, ())) != (now := new_claims.get(key, ())):
            lost, gained = len({*was} - {*now}), len({*now} - {*was})
            counts["changed"] += min(lost, gained)
            counts["added" if gained > lost else "removed"] += abs(gained - lost)
    for conflict in set(after.conflicts).difference(before.conflicts):
        if conflict.layer == name:
            counts["proposals" if conflict.kind == "proposal" else "conflicts"] += 1
    return {key: counts[key] for key in COUNTS}


def _claims(dialogues: Iterable[Dialogue]) -> dict[object, tuple[object, ...]]:
    """The labels and notes of the links between each two units, and the note of each CDU."""
    found: dict[object, tuple[object, ...]] = {}
    for dialogue in dialogues:
        within = dialogue.document or dialogue.game
        for r in dialogue.relations:
            key = within, r.source, r.target
            found[key] = (*found.get(key, ()), (r.label, r.features, *attributes(r).values()))
        found |= {(within, it.id): ((it.members, it.features),) for it in dialogue.cdus}
    return found


def _other_changes(was: Dialogue, now: Dialogue) -> int:
    """Count each changed EDU, and a change of the dialogue's extent, note or messages."""
    edus = len(set(now.edus) - set(was.edus)) if now.edus is not was.edus else 0
    recut = not edus and len(now.edus) != len(was.edus)
    told = [each.key for each in was.messages] != [each.key for each in now.messages]
    return edus + recut + (was.features != now.features) + told


class MergeSummary(NamedTuple):
    """What `merge` gives, under the keys of `discviz merge --json`."""

    agreed: int
    """The relations that gold holds."""
    open: int
    """The questions that are left to the curator."""
    alone: int
    """The dialogues that only one person has done."""
    people: list[str]
    gold: str
    """The name of the gold layer."""
    notes: list[str]


def merge(
    paths: Sequence[Path],
    output: Path,
    majority: bool = False,
    progress: Progress = silent,
    fields: Mapping[str, str] | None = None,
    dry_run: bool = False,
) -> tuple[MergeSummary, Gathered]:
    """Gather into `output`, which may exist, and bring its gold up to date, in one step."""
    if output.suffix.lower() != SUFFIX:
        raise DiscvizError(f"{output}: the name of a project must end in {SUFFIX}")
    if is_missing(output):
        memo = CodecCache()
        files = read_returned(paths, progress, fields=fields, memo=memo)
        found = _gather(State(), files, (), majority, progress)
        if not dry_run:
            project = Project.new(output, found.edit.state, memo=memo, edited=found.gold_name)
            with closing(project.file):
                project.write_out(output)
    elif dry_run:
        project = open_read_only(output)
        found = gather(project, project.state, paths, progress, fields, majority)
    else:
        with closing(open_locked(output)) as project:
            found = gather(project, project.state, paths, progress, fields, majority)
            project.commit(found.edit, edited=found.gold_name)
            project.flush()
    assert found.gold
    state, agreed, open_, alone = found.gold
    people = [layer.name for layer in annotators(found.gold.plan.people(state.layers))]
    return MergeSummary(agreed, open_, alone, people, found.gold_name, found.notes), found


class Everyone(NamedTuple):
    """What some files hold together."""

    layers: list[Layer]
    notes: list[str]
    """What the user should know about reading the files."""
    project: Contents | None
    """The lead's project, if it is among the files."""


def layers_in(
    sources: Iterable[Path | Corpus],
    progress: Progress = silent,
    fields: Mapping[str, str] | None = None,
) -> Everyone:
    files = read_returned(sources, progress, fields=fields)
    if len(files) == 1 and files[0].project:
        return Everyone(list(files[0].layers), [], files[0].project)
    state, notes = gathered(State(), files, progress, for_export=False)
    project = None if files[0].handout else files[0].project
    return Everyone(list(state.layers.values()), notes, project)


def hand_out(
    path: Path,
    assignment: Assignment,
    folder: Path,
    names: Collection[str] | None = None,
    new: bool = False,
    layer: str | None = None,
    progress: Progress = silent,
    fields: Mapping[str, str] | None = None,
) -> tuple[handouts.HandedOut, Path]:
    """Hand out from the project at `path`, or that of the corpus there. Also gives its path.

    `names` are those of the games or dialogues to hand out. `new` leaves out the dialogues that
    anyone has been given.
    """
    with closing(open_project(path, None, progress, fields)) as project:
        project.require_lead("hand out")
        name = assignment.corrects or layer or project.summary.main
        name = layer_called(name, project.layers, path)
        if assignment.corrects:
            assignment = replace(assignment, corrects=name)
        people = handed_to(project.layers.values())
        people = [each for each in people if each.origin.corrects == assignment.corrects]
        chosen = list(project.layers[name].dialogues)
        if names is not None:
            chosen = list(filter(Query(names=frozenset(names)).lists, chosen)) if names else []
        if new:
            chosen = not_handed_out(chosen, people)
        known = {each.author.casefold() for each in people}
        # People who have dialogues already may get a hand-out for its messages and corrections.
        if not chosen and not (new and known.issuperset(map(str.casefold, assignment.people))):
            raise DiscvizError(f"{path}: none of its dialogues is left to hand out")
        done = handouts.hand_out(project, assignment, name, chosen, folder, progress)
        project.commit(done.edit)
        project.flush()
        return done, project.path
