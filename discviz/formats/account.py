"""What became of every record of a chat's files.

A *record* is a row of a table, an object in JSON, or a line of text or captions that is not blank.
A reader counts them first. What they became is counted from the dialogues, and the two must agree.
"""

from collections.abc import Mapping

from discviz.discourse.corpus import Corpus

CHAT_FORMATS = ("chat", "captions", "turns", "records")

RECORDS = "records"
MESSAGES = "messages"
EVENTS = "events"
CONTINUED = "continued"
LINKED, CROSSING, UNMATCHED = "linked", "cut", "unmatched"
"""What became of replies; see `_REPLIES`."""
NO_WORDS = "without words"

_KEPT = {MESSAGES: "messages", EVENTS: "events", CONTINUED: "further lines of these"}
_REPLIES = {
    LINKED: "replies within a dialogue",
    CROSSING: "replies to another dialogue",
    UNMATCHED: "replies to a message that was not found",
}

Account = Mapping[str, int]
"""Counts under the keys above. Any other key is a reason for leaving records out."""


def left_out(account: Account) -> dict[str, int]:
    known = {RECORDS, *_KEPT, *_REPLIES}
    return {reason: count for reason, count in account.items() if count and reason not in known}


def unaccounted(account: Account) -> int:
    kept = sum(account.get(key, 0) for key in _KEPT)
    return account.get(RECORDS, 0) - kept - sum(left_out(account).values())


def is_chat_without_account(corpus: Corpus) -> bool:
    """Whether the corpus is a chat that was read by discviz 0.3.0 or earlier, with no account."""
    return corpus.format in CHAT_FORMATS and not corpus.account


def as_data(account: Account) -> dict[str, object]:
    counts = {key: account.get(key, 0) for key in (RECORDS, *_KEPT)}
    replies = {key: account.get(key, 0) for key in _REPLIES}
    return {**counts, "left_out": left_out(account), "replies": replies}


def record_rows(account: Account) -> list[tuple[int, str]]:
    """What became of the records, as counts with descriptions. They add up to the total."""
    kept = [(account[key], words) for key, words in _KEPT.items() if account.get(key)]
    return kept + [(count, f"left out: {reason}") for reason, count in left_out(account).items()]


def reply_rows(account: Account) -> list[tuple[int, str]]:
    return [(account[key], words) for key, words in _REPLIES.items() if account.get(key)]
