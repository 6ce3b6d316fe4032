"""How a dialogue differs from the annotation that was opened."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import Literal, NamedTuple

from discviz.base.collections import grouped
from discviz.discourse.dialogue import (
    Cdu,
    Dialogue,
    Edu,
    Features,
    Relation,
    act_of,
    is_placeholder,
)
from discviz.discourse.layers import Layer
from discviz.project.file.reading import Contents
from discviz.project.history import Step
from discviz.project.renaming import pseudonymiser
from discviz.structure.naming import Names

_Part = Edu | Cdu | Relation
_KINDS = {Edu: "EDU", Cdu: "CDU", Relation: "relation"}


class Change(NamedTuple):
    """One correction, in words."""

    kind: str
    change: Literal["added", "removed", "changed", "split or merged"]
    id: str
    before: str
    after: str
    by_model: bool = False


def _items(dialogue: Dialogue) -> dict[str, _Part]:
    return {item.id: item for item in dialogue.parts}


def _comparable(item: _Part) -> _Part:
    """The item in a form that is equal for a link that was deleted and then made again."""
    if isinstance(item, Relation):
        return replace(item, id="", spelling="", extra="", features=filled(item.features))
    return item


def filled(features: Features) -> Features:
    """The features that have a value, and not a placeholder."""
    return tuple((name, value) for name, value in features if not is_placeholder(value))


def corrected_ids(originals: Sequence[Dialogue], dialogue: Dialogue) -> frozenset[str]:
    """The ids of the units and relations that are new or changed. A new dialogue has none."""
    if not originals or (len(originals) == 1 and originals[0] is dialogue):
        return frozenset()
    opened = [item for original in originals for item in _items(original).values()]
    return frozenset(item.id for item in _lacking(_items(dialogue).values(), opened))


def _lacking(items: Collection[_Part], others: Collection[_Part]) -> list[_Part]:
    """The items that have no equal among the others."""
    # Most items are the same object under the same id, which is quick to check.
    by_id = {other.id: other for other in others}
    left = [i for i in items if (other := by_id.get(i.id)) is not i and other != i]
    ends = {item.target for item in left if isinstance(item, Relation)}
    near = {_comparable(o) for o in others if isinstance(o, Relation) and o.target in ends}
    return [item for item in left if _comparable(item) not in near]


def changes_in(layer: Layer, dialogue: Dialogue) -> Iterator[Change]:
    """What has been corrected in one of the layer's dialogues since it was opened."""
    originals, names = layer.originals(dialogue), Names(dialogue)
    # After a split, other dialogues hold the rest of the originals.
    parts = {part.id: part for original in originals for part in layer.parts_of(original)}
    siblings = [part for part in parts.values() if part.id != dialogue.id]
    yield from _dialogue_changes(originals, dialogue, siblings)
    opened = {
        id_: (item, old_names)
        for original, old_names in zip(originals, map(Names, originals), strict=True)
        for id_, item in _items(original).items()
    }
    corrected = corrected_ids(originals, dialogue)
    for id_, item in _items(dialogue).items():
        kind, by_model = _KINDS[type(item)], not isinstance(item, Edu) and item.by_model
        if id_ in corrected and id_ in opened:
            before = _described(*opened[id_])
            yield Change(kind, "changed", id_, before, _described(item, names), by_model)
        elif id_ in corrected or not (originals or isinstance(item, Edu)):
            yield Change(kind, "added", id_, "", _described(item, names), by_model)
    present = [item for each in (dialogue, *siblings) for item in _items(each).values()]
    kept = {item.id for item in present}
    for item in _lacking([item for item, _ in opened.values()], present):
        if item.id not in kept:
            yield Change(_KINDS[type(item)], "removed", item.id, _described(*opened[item.id]), "")


def _dialogue_changes(
    originals: Sequence[Dialogue], dialogue: Dialogue, siblings: Sequence[Dialogue]
) -> Iterator[Change]:
    if originals and (siblings or len(originals) > 1):
        before = ", ".join(original.id for original in originals)
        after = ", ".join(sorted(each.id for each in (dialogue, *siblings)))
        yield Change("dialogue", "split or merged", dialogue.id, before, after)
    elif not originals:
        yield Change("dialogue", "added", dialogue.id, "", dialogue.id)
    elif filled(originals[0].features) != filled(dialogue.features):
        before, after = (_listed(d.features) for d in (originals[0], dialogue))
        yield Change("dialogue", "changed", dialogue.id, before, after)


def _described(item: _Part, names: Names) -> str:
    text, features = names.full(item.id), item.features
    if isinstance(item, Edu):
        speaker = f"{item.speaker}: " if item.speaker else ""
        text, features = f"{text} {speaker}{item.text}", act_of(item) + features
    notes = _listed(features)
    return f"{text} ({notes})" if notes else text


def _listed(features: Features) -> str:
    return "; ".join(f"{name}: {value}" for name, value in filled(features))


def state_of(layer: Layer, dialogue: Dialogue) -> Literal["untouched", "in progress", "reviewed"]:
    if dialogue.reviewed:
        return "reviewed"
    return "in progress" if dialogue.id in layer.corrected_by_id else "untouched"


def _last_steps(project: Contents, layer: str) -> dict[tuple[str, str], Step]:
    """The step that last changed each EDU, CDU and relation, by a transcript and the part's id.

    Ids are unique only in a dialogue, and dialogues may be cut or joined, so the transcript stands
    for the dialogue. An empty id stands for the dialogue itself.
    """
    found: dict[tuple[str, str], Step] = {}
    for step, before, after in project.edits_of(layer):
        for was, now in grouped([before, after], lambda dialogue: dialogue.covers):
            old, new = ({k: v for d in side for k, v in _items(d).items()} for side in (was, now))
            ids = [id_ for id_ in {**old, **new} if old.get(id_) != new.get(id_)]
            if [(d.id, d.features) for d in was] != [(d.id, d.features) for d in now]:
                ids.append("")
            for key in product({name for each in (*was, *now) for name in each.covers}, ids):
                found.setdefault(key, step)
    return found


def change_table(project: Contents, name: str) -> list[tuple[str, ...]]:
    """A header, and a row for each correction in a layer."""
    header = "dialogue", "state", "kind", "change", "id", "before", "after", "unconfirmed"
    rows: list[tuple[str, ...]] = [(*header, "who", "when")]
    layer, steps = project.state.layers[name], _last_steps(project, name)
    # Real names beside their pseudonyms would give the key away, so all texts get pseudonyms.
    public, removed = pseudonymiser(project.state) or str, set()
    for dialogue in layer.dialogues:
        if dialogue.id not in layer.corrected_by_id:
            continue
        state = state_of(layer, dialogue)
        for change in changes_in(layer, dialogue):
            # Each part of a split dialogue reports the same removal, which is listed once.
            if change.change == "removed":
                if (key := (layer.originals(dialogue)[0].id, change)) in removed:
                    continue
                removed.add(key)
            id_ = "" if change.kind == "dialogue" else change.id
            step = next(filter(None, (steps.get((it, id_)) for it in dialogue.covers)), None)
            made = (step.who, step.as_record()["when"]) if step else ("", "")
            before, after = public(change.before), public(change.after)
            if before == after and change.before != change.after:
                continue  # Only a real name gave way to its pseudonym.
            what = change.kind, change.change, public(change.id), before, after
            mark = "yes" if change.by_model else ""
            rows.append((public(dialogue.id), state, *what, mark, *made))
    return rows
