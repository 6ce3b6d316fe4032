"""Bringing a document's files in line with its dialogues, and changing nothing else."""

import re
from collections import ChainMap
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import count

from discviz.base.errors import DiscvizError, logged
from discviz.discourse.dialogue import (
    ACT,
    ADDRESSEE,
    SURFACE_ACT,
    Cdu,
    Dialogue,
    Edu,
    Features,
    Relation,
    Span,
    act_of,
    feature,
    is_placeholder,
)
from discviz.formats.glozz import markup
from discviz.formats.glozz.annotation_file import AnnotationFile
from discviz.formats.glozz.bounds import DialogueBounds, extent, fit_turns, overlaps_any
from discviz.formats.glozz.compose import dialogue_features
from discviz.formats.glozz.document import ids_by_place, is_act
from discviz.formats.glozz.markup import (
    BY_MODEL,
    BY_PERSON,
    DIALOGUE_ID,
    NO_CHOICE,
    SCOPE,
    SPEAKER,
    UNANNOTATED,
    WORDS,
    Element,
)
from discviz.formats.glozz.text import encode_text
from discviz.formats.glozz.text_rewrite import TextRewrite
from discviz.formats.reading import Fault
from discviz.formats.spelling import Speller

_VALID_ID = re.compile(r"[^\W\d]\w*_-?[1-9][0-9]{0,17}")
"""Glozz accepts only ids of the form `author_date`."""
_MADE_HERE = re.compile(rf"{markup.AUTHOR}_(\d+)")


def unused_ids(taken: Container[str] = ()) -> Iterator[str]:
    ids = (f"{markup.AUTHOR}_{number}" for number in count(1))
    return (id_ for id_ in ids if id_ not in taken)


class Patch:
    """Applies dialogues to the files of a document, which `sources` has under its `name`."""

    def __init__(
        self, dialogues: list[Dialogue], person: str, sources: Mapping[str, bytes], name: str
    ) -> None:
        self.text, content = sources[f"text/{name}.ac"], sources[f"discourse/{name}.aa"]
        self._dialogues = dialogues
        self._unannotated_source = sources.get(f"{UNANNOTATED}/{name}.aa")
        units = sources.get(f"units/{name}.aa")
        if not units and any(act_of(edu) for dialogue in dialogues for edu in dialogue.edus):
            units = _without_annotation(markup.parse_xml(content))
        self._discourse = AnnotationFile(content, self.text, person)
        try:
            self._units = AnnotationFile(units, self.text, person) if units else None
        except Fault as fault:
            # On opening only its acts were read, and not its offsets.
            raise DiscvizError(f"the units file of {name}: {fault}") from fault
        self._document, self._old = self._discourse.document(), self._discourse.old
        taken = {one.id for dialogue in dialogues for one in dialogue.parts}
        self._ids = unused_ids(taken.union(self._old, self._units.old if self._units else ()))
        self._reworded: list[Dialogue] = []
        """All the document's dialogues if its text was rewritten, and else none."""
        self._written_kinds: dict[str, str] = {}
        """The kind of each annotation that is written, by its id."""
        self._recut: dict[str, Edu] = {}
        """The EDUs that are new or have other boundaries, by the id that is written."""

    @cached_property
    def _unannotated(self) -> AnnotationFile | None:
        # The file was not parsed on opening, so it may prove to be damaged.
        with logged(Fault):
            if self._unannotated_source:
                return AnnotationFile(self._unannotated_source, self.text, self._discourse.author)
        return None

    def rewrite_text(self, left_out: list[Dialogue]) -> None:
        """Give the text the words of the dialogues, including those `left_out` of the export."""
        rewrite = TextRewrite(self._document, [*self._dialogues, *left_out])
        dialogues = rewrite.dialogues()
        self._dialogues = dialogues[: len(self._dialogues)]
        if rewrite.has_changes:
            files = [file for file in (self._discourse, self._units, self._unannotated) if file]
            self.text, self._reworded = encode_text(rewrite.text), dialogues
            rewrite.apply(files, self.text, self._ids)
            self._document, self._old = self._discourse.document(), self._discourse.old

    def stages(
        self, name: str, spell: Speller, record: Mapping[str, object], labels: str
    ) -> dict[str, bytes]:
        """The patched `.aa` file of each stage. `name` is the one that they are written under."""
        before = self._document.dialogues()
        self._put_parts(spell, has_record=bool(record))
        moved = self._put_dialogues(name, before)
        self._remove_unwritten(before, moved)
        stages = {"discourse": self._discourse.serialised(record, **{markup.LABELS: labels})}
        if self._units:
            stages["units"] = self._units.serialised({})
        stages[UNANNOTATED] = self._unannotated_content()
        return stages

    def _remove_unwritten(self, before: Sequence[Dialogue], moved: Sequence[Span]) -> None:
        dialogue_units = self._document.dialogue_units
        gone = {one.id for d in before for one in d.parts} | {d.source_id for d in before}
        # A dialogue with no EDU is removed if a joined dialogue now covers it.
        gone |= {one.id for one in dialogue_units if overlaps_any(one.span, moved)}
        gone -= {"", *self._written_kinds}
        self._discourse.remove(gone)
        if self._units:
            self._units.remove({id_ for id_ in gone if self._old[id_].kind == "unit"})
        if moved or any(one.id in gone for one in dialogue_units):
            files = [file for file in (self._discourse, self._units) if file]
            fit_turns(self._document, files, moved, self._ids)

    def _unannotated_content(self) -> bytes:
        """The source's own `unannotated` file changes only where its offsets must."""
        offsets_change = self._recut or self._reworded or self._discourse.offsets.differ
        if offsets_change and self._unannotated:
            self._copy_segmentation_to(self._unannotated)
            if self._reworded:
                self._copy_turns_to(self._unannotated)
            return self._unannotated.serialised({})
        if self._unannotated_source and not self._reworded:
            return self._unannotated_source
        return _without_annotation(self._discourse.root)

    def _put_parts(self, spell: Speller, has_record: bool) -> None:
        written_ids = [
            {one.id: self._assign_id(self._id_with_author(one), _kind(one)) for one in d.parts}
            for d in self._dialogues
        ]
        # A link across dialogues names an end that another dialogue holds.
        anywhere = {id_: written for own in written_ids for id_, written in own.items()}
        for dialogue, own in zip(self._dialogues, written_ids, strict=True):
            ids = ChainMap(own, anywhere)
            for edu in dialogue.edus:
                self._put_edu(edu, ids[edu.id])
            for relation in dialogue.relations:
                self._put_relation(relation, spell(relation), _features(relation, has_record), ids)
            for cdu in dialogue.cdus:
                self._put_cdu(cdu, _features(cdu, has_record), ids)

    def _put_relation(
        self, relation: Relation, label: str, features: Features, ids: Mapping[str, str]
    ) -> None:
        id_ = ids[relation.id]
        if id_ not in self._old and SCOPE[0] not in dict(features):
            features = (SCOPE, *features)
        ends = [("term", ids.get(end, end)) for end in (relation.source, relation.target)]
        self._discourse.put("relation", id_, label, features, None, ends)

    def _put_cdu(self, cdu: Cdu, features: Features, ids: Mapping[str, str]) -> None:
        members = []
        for member in (ids.get(id_, id_) for id_ in cdu.members):
            kind = self._old[member].kind if member in self._old else "unit"
            members.append((f"embedded-{self._written_kinds.get(member, kind)}", member))
        old = self._old.get(ids[cdu.id])
        # An empty schema with no type would not be read as a CDU.
        type_ = old.type if old and (members or old.type != "default") else "Complex_discourse_unit"
        self._discourse.put("schema", ids[cdu.id], type_, features, None, members)

    def _id_with_author(self, one: Edu | Cdu | Relation) -> str:
        """A Glozz id starts with its author, so new work by a person gets that person's name."""
        made = None if one.id in self._old else _MADE_HERE.fullmatch(one.id)
        if made and (isinstance(one, Edu) or not one.by_model):
            return f"{self._discourse.author}_{made[1]}"
        return one.id

    def _assign_id(self, id_: str, kind: str) -> str:
        """The id to write: the given one, if the file had it or Glozz would accept it."""
        usable = self._old[id_].kind == kind if id_ in self._old else _VALID_ID.fullmatch(id_)
        name = id_ if usable and id_ not in self._written_kinds else next(self._ids)
        self._written_kinds[name] = kind
        return name

    def _put_edu(self, edu: Edu, id_: str) -> None:
        document, old, span = self._document, self._old.get(id_), extent([edu])
        words = document.text[slice(*span)].strip()
        features = edu.features if words == edu.text.strip() else (*edu.features, (WORDS, edu.text))
        # Where no turn names the speaker, the EDU itself does.
        speaker, _ = document.speaker_and_context(document.turn_at(span[0]))
        speaker = speaker or dict(features).get(SPEAKER, "")
        if edu.speaker and speaker != edu.speaker:
            features = tuple((dict(features) | {SPEAKER: edu.speaker}).items())
        if old and sorted(features) == sorted(old.features):
            features = tuple(old.features)
        if old and document.trimmed(*old.offsets) == span:
            span = old.span
        else:
            self._recut[id_] = edu
        type_ = old.type if old else _segment_type(edu)
        if is_act(type_):
            type_, features = _with_act(edu, type_, features)
        self._discourse.put("unit", id_, type_, features, span)
        if self._units:
            self._put_act(self._units, edu, id_, span)

    def _put_act(self, units: AnnotationFile, edu: Edu, id_: str, span: Span) -> None:
        if old := units.old.get(id_):
            span = span if id_ in self._recut or len(old.offsets) < 2 else old.span
            units.put("unit", id_, *_with_act(edu, old.type, tuple(old.features)), span)
        elif id_ in self._recut or act_of(edu):
            units.put("unit", id_, *_with_act(edu, _segment_type(edu), ()), span)

    def _copy_segmentation_to(self, file: AnnotationFile) -> None:
        """Carry splits and joins into the `unannotated` file, for the EDUs that it shares."""
        spans = [extent([edu]) for edu in self._recut.values()]
        affected = {
            one.id: one.span
            for one in self._document.edus
            if one.id in file.old and overlaps_any(self._document.trimmed(*one.offsets), spans)
        }
        for (id_, edu), span in zip(self._recut.items(), spans, strict=True):
            if counterpart := file.old.get(id_):
                file.put("unit", id_, counterpart.type, counterpart.features, span)
            elif overlaps_any(span, list(affected.values())):
                file.put("unit", id_, _segment_type(edu), (), span)
        file.remove(affected.keys() - self._written_kinds.keys())

    def _copy_turns_to(self, file: AnnotationFile) -> None:
        """Give the `unannotated` file of a reworded text the same dialogues and turns."""
        units = _dialogues_and_turns(markup.annotations(self._discourse.root))
        for id_, one in units.items():
            counterpart = file.old.get(id_, one)
            features = [pair for pair in counterpart.features if pair not in markup.MARKS]
            file.put("unit", id_, counterpart.type, features, one.span)
        file.remove(_dialogues_and_turns(file.old.values()).keys() - units.keys())

    def _put_dialogues(self, name: str, before: Sequence[Dialogue]) -> list[Span]:
        """Give each dialogue its unit. Returns the spans of those that are new or have moved."""
        dialogues, with_ids = self._dialogues, self._needs_dialogue_ids(name)
        units = {one.id: one for one in self._document.dialogue_units}
        if not units and len(dialogues) == 1 and not dialogue_features(dialogues[0], with_ids):
            return []
        extents = {} if self._reworded else {d.source_id: extent(d.edus) for d in before}
        margins = DialogueBounds(self._document, self._reworded or (*before, *dialogues))
        moved = []
        for dialogue in dialogues:
            known = dialogue.source_id in units
            id_ = self._assign_id(dialogue.source_id, "unit") if known else next(self._ids)
            old, span = units.get(id_), extent(dialogue.edus)
            span = old.span if old and extents.get(id_) == span else margins.around(span)
            if not old or span != old.span:
                moved.append(span)
            features = dialogue_features(dialogue, with_ids)
            self._discourse.put("unit", id_, old.type if old else "Dialogue", features, span)
            if self._units and (counterpart := self._units.old.get(id_)):
                self._units.put("unit", id_, "Dialogue", counterpart.features, span)
            elif self._units and not old:
                self._units.put("unit", id_, "Dialogue", features, span)
        return moved

    def _needs_dialogue_ids(self, name: str) -> bool:
        """Ids are written if the file has some already, or if a reader would make up others."""
        ids = [d.id for d in sorted(self._dialogues, key=lambda d: extent(d.edus))]
        return ids != ids_by_place(name, len(ids)) or any(
            DIALOGUE_ID in dict(one.features) for one in self._document.dialogue_units
        )


def _dialogues_and_turns(annotations: Iterable[markup.Annotation]) -> dict[str, markup.Annotation]:
    types = "dialogue", "turn", "nonplayerturn"
    return {one.id: one for one in annotations if one.kind == "unit" and one.type.lower() in types}


def _with_act(edu: Edu, type_: str, features: Features) -> tuple[str, Features]:
    """A unit's type and features, changed to say the EDU's act, surface act and addressee."""
    wanted = dict(features)
    wanted |= {name: NO_CHOICE for name in (ADDRESSEE, SURFACE_ACT) if feature(features, name)}
    wanted |= dict(act_of(edu))
    act = wanted.pop(ACT, "")
    if not act and not (type_.endswith("Segment") or is_placeholder(type_)):
        act = _segment_type(edu)
    return act or type_, features if wanted == dict(features) else tuple(wanted.items())


def _segment_type(edu: Edu) -> str:
    return "NonplayerSegment" if edu.event else "Segment"


def _kind(one: Edu | Cdu | Relation) -> str:
    return {Edu: "unit", Cdu: "schema", Relation: "relation"}[type(one)]


def _features(one: Cdu | Relation, has_record: bool) -> Features:
    """The features to write, with the mark that says whether a model or a person made it."""
    if one.by_model:
        return (*one.features, BY_MODEL)
    return (*one.features, BY_PERSON) if has_record else one.features


def _without_annotation(root: Element) -> bytes:
    """The `unannotated` file of a document that had none: its units, without anyone's work."""
    marks = [one for one in root.iter("feature") if one.get("name") in dict(markup.MARKS)]
    for element in [*root.iterchildren("relation", "schema"), *marks]:
        markup.detach(element)
    return markup.serialise(root)
