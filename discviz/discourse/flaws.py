"""The faults in a parser's output, and how a dialogue stores them.

An *invented* link names an EDU that does not exist. It is stored as a relation with an end outside
the dialogue, so it is in no graph. An *unread* EDU is one whose parents could not be read from the
text that a language model generated.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from discviz.discourse.dialogue import Dialogue, Edu, Features, Link, feature

_INVENTED = "invented EDU "
_UNREAD = "Unread EDUs"


def end_id(edus: Sequence[Edu], position: int) -> str:
    """The id for an end of a predicted link, whether or not there is such an EDU."""
    return edus[position].id if 0 <= position < len(edus) else f"{_INVENTED}{position}"


def unread_features(positions: Iterable[int]) -> Features:
    listed = " ".join(map(str, sorted(positions)))
    return ((_UNREAD, listed),) if listed else ()


class Flaws(NamedTuple):
    """The invented links and unread EDUs of one dialogue's prediction."""

    invented: tuple[tuple[Link, bool], ...] = ()
    """Each invented link as a loop on its existing end, or on the last EDU, so that it can be
    shown. The flag says that it is only a further label on the same pair."""
    unread: frozenset[int] = frozenset()
    not_roots: frozenset[int] = frozenset()
    """EDUs that have no parent in the graph, though the parser did not call them roots."""


def flaws_of(parts: Iterable[Dialogue], onto: Dialogue) -> Flaws:
    """The flaws of a parser's dialogues, which cover the text of `onto`, by positions in `onto`."""
    if not onto.edus:
        return Flaws()
    invented, unread, children = [], set(), set()
    last = len(onto.edus) - 1
    for part in parts:
        listed = feature(part.features, _UNREAD).split()
        unread |= {int(place) for place in listed if place.isdecimal()}
        labels: dict[tuple[str, str], set[str]] = {}
        for one in part.relations:
            if one.source.startswith(_INVENTED) or one.target.startswith(_INVENTED):
                labels.setdefault((one.source, one.target), set()).add(one.label)
        for (source, target), names in labels.items():
            end = min(part.position.get(target, part.position.get(source, last)), last)
            invented += [(Link(end, end, name), n > 0) for n, name in enumerate(sorted(names))]
            if target in part.position:
                children.add(end)
    return Flaws(tuple(invented), frozenset(unread), frozenset(unread | children))
