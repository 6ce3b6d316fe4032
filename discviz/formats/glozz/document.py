"""From one pair of Glozz files to its dialogues."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache

from discviz.discourse.dialogue import (
    ACT,
    ADDRESSEE,
    TURN,
    Cdu,
    Dialogue,
    Edu,
    Features,
    Relation,
    Span,
    is_placeholder,
)
from discviz.formats.glozz import markup
from discviz.formats.glozz.markup import (
    BY_MODEL,
    BY_PERSON,
    DIALOGUE_ID,
    REVIEWED,
    SPEAKER,
    WORDS,
    Annotation,
    Element,
)
from discviz.formats.reading import EVENT_SPEAKERS, Fault

_ACT_TYPES = {"Offer", "Counteroffer", "Accept", "Refusal", "Other", "Strategic_comment"}
_EDU_TYPES = {"segment", "nonplayersegment", "edu", "ude", *map(str.lower, _ACT_TYPES)}
_OTHER_SCHEMAS = ("several_resources", "bargaining_block")
TURN_HEAD = re.compile(r"\s*([\d.]+) : (.+?) : ")
_TYPES_WITHOUT_ACTS = {"paragraph", "Turn", "NonplayerTurn", "Dialogue", "Resource", "Preference"}


def is_act(type_: str) -> bool:
    """STAC writes the acts of an EDU that has several with `/` between them."""
    return type_.partition("/")[0] in _ACT_TYPES


def ids_by_place(name: str, count: int) -> list[str]:
    """The ids that a document's dialogues have unless the file gives others."""
    return [name] if count == 1 else [f"{name}_{number}" for number in range(1, count + 1)]


def read_acts(root: Element) -> dict[str, Features]:
    """What a `units` layer says of each EDU, by id."""
    acts = {}
    for element in root.iter("type"):
        if element.text not in _TYPES_WITHOUT_ACTS:
            for unit in element.iterancestors("unit"):
                features = [(one.get("name", ""), one.text or "") for one in unit.iter("feature")]
                acts[unit.get("id", "")] = _act(element.text or "", tuple(features))
    return acts


# A corpus repeats the same few values thousands of times.
@lru_cache(maxsize=4096)
def _act(type_: str, features: Features) -> Features:
    act = () if type_.endswith("Segment") else ((ACT, type_.strip()),)
    return tuple(filter(_is_filled, (*act, *features)))


@lru_cache(maxsize=4096)
def _is_filled(pair: tuple[str, str]) -> bool:
    return not is_placeholder(pair[1])


class GlozzDocument:
    """A text and its annotations, sorted by what they stand for. Offsets count code points."""

    def __init__(self, root: Element, text: str) -> None:
        self.root = root
        self.text = text
        self.record = markup.read_record(root)
        self.notices: list[str] = []
        self.by_id: dict[str, Annotation] = {}
        roles: defaultdict[str, list[Annotation]] = defaultdict(list)
        for annotation in markup.annotations(root):
            role = self._role(annotation)
            if role and annotation.kind == "unit":
                self._check_span(annotation, role)
            first = self.by_id.setdefault(annotation.id, annotation)
            if first is not annotation and role in ("edu", "cdu", "relation", "dialogue"):
                raise Fault(f"{annotation.place}: line {first.element.sourceline} has this id too")
            roles[role].append(annotation)
        self.edus, self.dialogue_units, self.turns = (
            sorted(units, key=lambda unit: unit.offsets)
            for units in (roles["edu"], roles["dialogue"], roles["turn"] or roles["paragraph"])
        )
        self._turn_starts = [turn.offsets[0] for turn in self.turns]
        # Anaphora between resources, and the like, are kept for the writer but are not discourse.
        other = {annotation.id for annotation in roles[""]}

        def is_discourse(one: Annotation) -> bool:
            return not (one.references and other.issuperset(one.references))

        self.cdus = list(filter(is_discourse, roles["cdu"]))
        self.relations = list(filter(is_discourse, roles["relation"]))

    @staticmethod
    def _role(annotation: Annotation) -> str:
        """`edu`, `cdu`, `relation`, `dialogue`, `turn` or `paragraph`; empty for anything else."""
        name = annotation.type.lower()
        if annotation.kind == "relation":
            if len(annotation.references) != 2:
                raise Fault(f"{annotation.place}: it has {len(annotation.references)} ends, not 2")
            return "" if name == "anaphora" else "relation"
        if annotation.kind == "schema":
            unused = name == "default" and not annotation.references
            return "" if unused or name in _OTHER_SCHEMAS else "cdu"
        if name in ("paragraph", "turn", "nonplayerturn", "dialogue"):
            return name.removeprefix("nonplayer")
        is_edu = name.partition("/")[0] in _EDU_TYPES
        return "edu" if is_edu or ADDRESSEE in dict(annotation.features) else ""

    def _check_span(self, unit: Annotation, role: str) -> None:
        if len(unit.offsets) != 2:
            raise Fault(f"{unit.place}: it needs one start and one end")
        start, end = unit.offsets
        if role == "edu" and not 0 <= start <= end <= len(self.text):
            raise Fault(
                f"{unit.place}: the offsets {start}-{end} do not fit the text, "
                f"which has {len(self.text)} characters"
            )

    def turn_at(self, offset: int) -> Annotation | None:
        index = bisect_right(self._turn_starts, offset) - 1
        return self.turns[index] if index >= 0 and offset <= self.turns[index].offsets[1] else None

    def speaker_and_context(self, turn: Annotation | None) -> tuple[str, Features]:
        if turn is None:
            return "", ()
        features = dict(turn.features)
        if "Emitter" in features:
            speaker, number = features.pop("Emitter"), features.pop("Identifier", "")
        else:
            head = TURN_HEAD.match(self.text, turn.offsets[0], turn.offsets[0] + 200)
            number, speaker = head.groups() if head else ("", "")
        return speaker, tuple(filter(_is_filled, ((TURN, number), *features.items())))

    def trimmed(self, start: int, end: int) -> Span:
        """The span without the blanks that annotators select by accident."""
        words = self.text[start:end].rstrip()
        end = start + len(words)
        return end - len(words.lstrip()), end

    def _edu(self, unit: Annotation, acts: Mapping[str, Features]) -> Edu:
        start, end = self.trimmed(*unit.offsets)
        speaker, context = self.speaker_and_context(self.turn_at(start))
        words = self.text[start:end]
        own = dict(unit.features)
        speaker = speaker or own.get(SPEAKER, "")
        act = _act(unit.type, tuple(unit.features)) if is_act(unit.type) else ()
        return Edu(
            unit.id,
            speaker,
            own.get(WORDS, words),
            ((start, end),),
            tuple([pair for pair in unit.features if pair[0] != WORDS]),
            context + (acts.get(unit.id) or act),
            unit.type.lower().startswith("nonplayer") or speaker in EVENT_SPEAKERS,
        )

    def split_marks(self, one: Annotation) -> tuple[Features, bool]:
        """A link's or a CDU's features without `By_model`, and whether a model made it."""
        features = tuple([pair for pair in one.features if pair not in (BY_MODEL, BY_PERSON)])
        by_model = BY_PERSON not in one.features if self.record else BY_MODEL in one.features
        return features, by_model

    def _dialogue_indices(self) -> dict[str, int]:
        """The dialogue of each EDU, CDU and relation, as an index into `dialogue_units`."""
        starts = [bound.offsets[0] for bound in self.dialogue_units]
        index_of = {
            unit.id: max(bisect_right(starts, self.trimmed(*unit.offsets)[0]) - 1, 0)
            for unit in self.edus
        }
        first = min(index_of.values())
        referrers: defaultdict[str, list[Annotation]] = defaultdict(list)
        placed = []
        # A link across dialogues goes with its source, and a CDU with its first member.
        for one in (*self.cdus, *self.relations):
            for id_ in one.references:
                if id_ not in self.by_id:
                    self.notices.append(f"{one.place}: {id_} does not exist")
                elif id_ not in index_of:
                    referrers[id_].append(one)
                elif one.id not in index_of:
                    index_of[one.id] = index_of[id_]
                    placed.append(one.id)
        for id_ in placed:
            for one in referrers[id_]:
                if one.id not in index_of:
                    index_of[one.id] = index_of[id_]
                    placed.append(one.id)
        for one in self.cdus:
            # An empty CDU goes with the first link or CDU that refers to it.
            users = (index_of[user.id] for user in referrers[one.id] if user.id in index_of)
            index_of.setdefault(one.id, next(users, first))
        return defaultdict(lambda: first, index_of)

    def dialogues(
        self, name: str = "", game: str = "", acts: Mapping[str, Features] | None = None
    ) -> list[Dialogue]:
        """The dialogues that hold an EDU, in the text's order. `acts` are from `read_acts`."""
        if not self.edus:
            return []
        index_of = self._dialogue_indices()
        edus: defaultdict[int, list[Edu]] = defaultdict(list)
        cdus: defaultdict[int, list[Cdu]] = defaultdict(list)
        relations: defaultdict[int, list[Relation]] = defaultdict(list)
        for unit in self.edus:
            edus[index_of[unit.id]].append(self._edu(unit, acts or {}))
        for one in self.cdus:
            cdu = Cdu(one.id, tuple(one.references), *self.split_marks(one))
            cdus[index_of[one.id]].append(cdu)
        for one in self.relations:
            source, target = one.references
            relation = Relation(one.id, source, target, one.type, "", *self.split_marks(one))
            relations[index_of[one.id]].append(relation)
        dialogues = []
        for id_, index in zip(ids_by_place(name, len(edus)), sorted(edus), strict=True):
            features = self.dialogue_units[index].features if self.dialogue_units else []
            own = [pair for pair in features if pair not in markup.MARKS and pair[0] != DIALOGUE_ID]
            dialogue = Dialogue(
                dict(features).get(DIALOGUE_ID) or id_,
                tuple(edus[index]),
                tuple(cdus[index]),
                tuple(relations[index]),
                source_id=self.dialogue_units[index].id if self.dialogue_units else "",
                game=game,
                document=name,
                features=tuple(own),
                reviewed=REVIEWED in features,
                settled=markup.CURATED[:1] if markup.CURATED in features else (),
            )
            dialogues.append(dialogue)
        return dialogues
