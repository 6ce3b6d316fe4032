"""Conflicts, which the user must decide, and how their messages quote the user's work."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from discviz.base import direction
from discviz.base.direction import isolated, without_isolates
from discviz.base.words import shortened
from discviz.discourse.dialogue import Cdu, Dialogue, Edu, Relation, act_of, is_placeholder
from discviz.discourse.layers import Layer
from discviz.discourse.lines import START, Key, Line


class Conflict(NamedTuple):
    """Work that could not be kept, a thing that two people have changed, or a proposal."""

    kind: str
    """`link`, `CDU` or `note` for work that was lost with its words, `change` for a dispute over
    annotation, `words` for one over the text, and `proposal` for an annotator's correction."""
    message: str
    dialogue: str
    place: tuple[int, Key]
    """The line and the boundary at which the nearest EDU starts."""
    words: str = ""
    """The words of the nearest EDU."""
    layer: str = ""
    lines: tuple[tuple[Line, Line], ...] = ()
    """If the other side's words can be taken: each line before and after taking them."""
    links: tuple[str, tuple[tuple[str, str], ...]] | None = None
    """If the other side's links can be taken: their target, and each one's source and label."""

    @classmethod
    def at(cls, dialogue: Dialogue, edu: Edu, kind: str, message: str) -> "Conflict":
        piece = edu.pieces[0]
        return cls(kind, message, dialogue.id, (piece.line.id, piece.start), edu.text)

    def as_record(self) -> dict[str, str]:
        return {
            "kind": self.kind,
            "message": without_isolates(self.message),
            "transcript": self.dialogue,
            "words": self.words,
            "layer": self.layer,
        }

    @property
    def subject(self) -> object:
        """Identifies the conflict. A proposal keeps its subject when its line is corrected."""
        if self.kind != "proposal":
            return self
        old, new = self.lines[0]
        return self.layer, new.speakers if old.words == new.words else old.id

    @property
    def has_answer(self) -> bool:
        """Whether the user can take the other side's version."""
        return bool(self.lines or self.links)


def proposals(layer: Layer, changes: Iterable[tuple[Line, Line]]) -> Iterator[Conflict]:
    """A proposal for each change of words, and one for each speaker renamed in whole lines."""
    groups = defaultdict[object, list[tuple[Line, Line]]](list)
    for old, new in changes:
        if old.words != new.words:
            groups[old.id].append((old, new._replace(voices=old.voices)))
        if old.speakers != new.speakers and not new.deleted:
            line = None if len(old.voices) == len(new.voices) == 1 else old.id
            groups[old.speakers, new.speakers, line].append((old, old._replace(voices=new.voices)))
    for lines in groups.values():
        old, new = lines[0]
        message = f"{quoted_line(old)} should be {quoted_line(new)}."
        if len(lines) > 1:
            message = f"{old.speakers[0]} should be {new.speakers[0]}, in {len(lines):,} lines."
        near = layer.covering([old.transcript])
        holding = [each for each in near if old.id in each.lines] or near
        dialogue = holding[0].id if holding else ""
        place = old.id, START
        yield Conflict("proposal", message, dialogue, place, old.words, layer.name, tuple(lines))


def quoted_line(line: Line) -> str:
    words = direction.said("/".join(line.speakers), shortened(line.words, 200))
    return "deleted" if line.deleted else f"“{words}”"


def quoted(*texts: str) -> str:
    return f"“{isolated(shortened(' '.join(texts), 200))}”"


def quoted_features(features: Iterable[tuple[str, str]]) -> str:
    own = (pair for pair in features if not is_placeholder(pair[1]))
    return ", ".join(f"{name} “{value}”" for name, value in own)


def notes_of(edu: Edu) -> tuple[tuple[str, str], ...]:
    return edu.features + act_of(edu)


def refers_to(part: Edu | Cdu | Relation | None) -> tuple[str, ...]:
    """The ids of a relation's ends or of a CDU's members."""
    if isinstance(part, Relation):
        return part.source, part.target
    return part.members if isinstance(part, Cdu) else ()


def edus_under(dialogue: Dialogue, id_: str) -> list[Edu]:
    """The EDUs that a part is, holds or links, at any depth, the most direct first."""
    found, seen = [id_], {id_}
    for each in found:
        if part := dialogue.cdu_by_id.get(each) or dialogue.relation_by_id.get(each):
            found += [one for one in dict.fromkeys(refers_to(part)) if one not in seen]
            seen.update(refers_to(part))
    return [dialogue.edus[dialogue.position[it]] for it in found if it in dialogue.position]


def described(dialogue: Dialogue, part: Cdu | Relation) -> str:
    """A CDU or a link as a message quotes it: by its words, since ids and numbers change."""

    def words(id_: str) -> str:
        return quoted(*(edu.text for edu in edus_under(dialogue, id_)))

    if isinstance(part, Relation):
        text = f"{part.label} {words(part.source)} → {words(part.target)}"
    else:
        text = f"CDU {words(part.id)}"
    return f"{text} ({notes})" if (notes := quoted_features(part.features)) else text
