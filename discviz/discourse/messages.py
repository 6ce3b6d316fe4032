"""What a lead and an annotator tell each other about a dialogue of the annotator's layer."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Literal, NamedTuple

MessageKind = Literal["assigned", "sent back", "answered", "withdrawn", "asked", "skipped"]
MessageKey = tuple[MessageKind, float]
FROM_ANNOTATOR: tuple[MessageKind, ...] = ("asked", "skipped")
ENDED_BY_FINISHING: tuple[MessageKind, ...] = ("assigned", "sent back", "skipped")
_GIVING_OR_TAKING: tuple[MessageKind, ...] = ("assigned", "sent back", "withdrawn")


class Message(NamedTuple):
    """`when` does not order messages, since clocks differ. Their place in the dialogue does."""

    kind: MessageKind
    who: str
    when: float
    note: str = ""
    ended: bool = False
    """It holds no longer, since the dialogue was finished after it. Later changes leave that so."""

    @property
    def key(self) -> MessageKey:
        """What identifies it in every file. The note does not, since a rename may change that."""
        return self.kind, self.when

    def __str__(self) -> str:
        return f"{self.kind.capitalize()} by {self.who}{f': {self.note}' if self.note else '.'}"


def is_withdrawn(messages: Sequence[Message]) -> bool:
    """Whether the lead has taken the dialogue away, and has not given it again."""
    kinds = [each.kind for each in messages if each.kind in _GIVING_OR_TAKING]
    return bool(kinds) and kinds[-1] == "withdrawn"


def after_finishing(messages: Sequence[Message]) -> tuple[Message, ...]:
    """The messages of a dialogue that has just been marked as done."""
    return tuple(each._replace(ended=each.kind in ENDED_BY_FINISHING) for each in messages)


def _not_in(messages: Sequence[Message], others: Sequence[Message]) -> list[Message]:
    known = {each.key for each in others}
    return [each for each in messages if each.key not in known]


def sent_back_unseen(messages: Sequence[Message], seen: Sequence[Message]) -> bool:
    """Whether `messages` send a dialogue back without the holder of `seen` knowing it."""
    return any(each.kind == "sent back" for each in _not_in(messages, seen))


def joined_messages(parts: Iterable[Sequence[Message]]) -> tuple[Message, ...]:
    """Each message of these parts of a dialogue once. It has ended if it has in all of them."""
    found: dict[MessageKey, Message] = {}
    for message in chain.from_iterable(parts):
        if message.key not in found or not message.ended:
            found[message.key] = message
    return tuple(found.values())


def merged_messages(
    base: Sequence[Message], ours: Sequence[Message], theirs: Sequence[Message]
) -> tuple[Message, ...]:
    """Our messages, as they have ended them or taken them back, followed by their new ones."""
    before = {each.key: each.ended for each in base}
    changed = {each.key: each.ended for each in theirs if each.ended != before.get(each.key, False)}
    kept = _not_in(ours, _not_in(base, theirs))
    kept = [each._replace(ended=changed.get(each.key, each.ended)) for each in kept]
    return (*kept, *_not_in(theirs, [*base, *ours]))
