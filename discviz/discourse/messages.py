"""What a lead and an annotator tell each other about a dialogue of the annotator's layer."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

MessageKind = Literal["assigned", "sent back", "answered", "withdrawn", "asked", "skipped"]
FROM_ANNOTATOR: tuple[MessageKind, ...] = ("asked", "skipped")
_GIVING_OR_TAKING: tuple[MessageKind, ...] = ("assigned", "sent back", "withdrawn")


class Message(NamedTuple):
    """`when` does not order messages, since clocks differ. Their place in the dialogue does."""

    kind: MessageKind
    who: str
    when: float
    note: str = ""
    round: int = 0
    """The round that the annotator had reached when it was written; 0 if that is unknown."""

    def __str__(self) -> str:
        return f"{self.kind.capitalize()} by {self.who}{f': {self.note}' if self.note else '.'}"


def is_withdrawn(messages: Sequence[Message]) -> bool:
    """Whether the lead has taken the dialogue away, and has not given it again."""
    kinds = [each.kind for each in messages if each.kind in _GIVING_OR_TAKING]
    return bool(kinds) and kinds[-1] == "withdrawn"


def messages_not_in(messages: Sequence[Message], others: Sequence[Message]) -> list[Message]:
    """The messages that `others` lacks. Notes are not compared, since a rename may change them."""
    known = {(each.kind, each.when) for each in others}
    return [each for each in messages if (each.kind, each.when) not in known]


def merged_messages(
    base: Sequence[Message], ours: Sequence[Message], theirs: Sequence[Message]
) -> tuple[Message, ...]:
    """Our messages without those that they have taken back, followed by their new ones."""
    kept = messages_not_in(ours, messages_not_in(base, theirs))
    return (*kept, *messages_not_in(theirs, [*base, *ours]))
