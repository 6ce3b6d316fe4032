"""What a source records of a message besides its words, above all which message it replies to.

That is kept in the context of the message's EDUs, so it outlasts any cutting and joining. The
links of the layer `replies` are made from it.
"""

from collections.abc import Sequence
from dataclasses import replace

from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import Dialogue, Edu, Link, feature

REPLIES = "replies"
"""The name of the layer."""
LABEL = "Reply"

# Names in `Edu.context`.
TIMESTAMP = "Timestamp"
MESSAGE_ID = "Message_id"
REPLY_TO = "Reply_to"
FORWARDED = "Forwarded_from"

ID_SEPARATOR = " & "
"""Between the ids of the messages that one message replies to."""
TIME_NAMES = (TIMESTAMP, "Time", "Date")


def time_of(edu: Edu) -> str:
    """The time of an EDU's message, as it was written. A table keeps it under its own heading."""
    named = {name.capitalize(): value for name, value in edu.context}
    return next((named[name] for name in TIME_NAMES if named.get(name)), "")


def parents_of(messages: Sequence[tuple[str, str]]) -> dict[int, list[int]]:
    """The positions of each reply's parents, from each message's `(id, reply_to)`.

    Parents that are missing are left out. An id that repeats names the nearest earlier message.
    """
    if not any(reply_to for _, reply_to in messages):
        return {}
    places = {id_: index for index, (id_, _) in reversed([*enumerate(messages)]) if id_}
    parents = {}
    for index, (id_, reply_to) in enumerate(messages):
        named = reply_to.split(ID_SEPARATOR) if reply_to else ()
        if own := [places[parent] for parent in named if parent in places and parent != id_]:
            parents[index] = own
        if id_:
            places[id_] = index
    return parents


def reply_links(dialogue: Dialogue) -> list[Link]:
    """A link for each recorded reply, from the parent's last EDU to the reply's first."""
    messages: list[tuple[str, str]] = []
    firsts: list[int] = []
    for position, edu in enumerate(dialogue.edus):
        message = feature(edu.context, MESSAGE_ID), feature(edu.context, REPLY_TO)
        if not messages or message != messages[-1]:
            messages.append(message)
            firsts.append(position)
    ends = [*firsts[1:], len(dialogue.edus)]
    return [
        Link(ends[parent] - 1, firsts[reply], LABEL)
        for reply, parents in parents_of(messages).items()
        for parent in parents
    ]


def replies_layer(corpus: Corpus) -> Corpus:
    """The same dialogues, with the recorded replies as their only links."""
    dialogues = tuple(each.annotated_with(reply_links(each)) for each in corpus.dialogues)
    return replace(corpus, dialogues=dialogues, layer=REPLIES)
