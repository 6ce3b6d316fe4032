"""Making dialogues of the chats that readers found, and checking that no record was lost."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from discviz.base.limits import MAX_DIALOGUES
from discviz.base.progress import Progress, tracked
from discviz.base.words import counted
from discviz.discourse.dialogue import ACT_FIELDS, ADDRESSEE, NOTE, TURN, Dialogue, Edu, Features
from discviz.formats import account
from discviz.formats.cutting import Cutter, Turn
from discviz.formats.messages import Chat, ChatMessage, addressed, segment
from discviz.formats.names import stac_game
from discviz.formats.options import ChoiceNeeded
from discviz.formats.reading import Fault, Reading, check_size, is_event
from discviz.formats.replies import (
    FORWARDED,
    ID_SEPARATOR,
    MESSAGE_ID,
    REPLY_TO,
    TIMESTAMP,
    parents_of,
)

_MESSAGES_PER_REPORT = 5_000


class CutNeeded(ChoiceNeeded):
    """The chat would open if it were cut into dialogues."""


def join_channels(parts: Mapping[Path, Reading]) -> None:
    """Join the days of each channel in the reading of its first day, since threads span days."""
    firsts: dict[Path, tuple[Reading, Chat]] = {}
    for part in parts.values():
        for chat in [chat for chat in part.chats if chat.channel]:
            assert chat.channel
            reading, first = firsts.setdefault(chat.channel, (part, chat))
            if first is not chat:
                first.messages.extend(chat.messages)
                part.chats.remove(chat)
                records = sum(message.records for message in chat.messages)
                part.account[account.RECORDS] -= records
                reading.account[account.RECORDS] += records


def add_chats(path: Path, reading: Reading, cutter: Cutter, progress: Progress) -> None:
    """Turn the chats of one file's reading into its dialogues."""
    counts = reading.account
    for chat in tracked(reading.chats, progress):
        with reading.part(path, chat.place):
            before = account.unaccounted(counts)
            try:
                _add_chat(path, reading, chat, cutter, progress)
            except (Fault, CutNeeded):
                # The chat's earlier dialogues may have been added, and counted.
                accounted = before - account.unaccounted(counts)
                records = sum(message.records for message in chat.messages)
                counts["in a dialogue that could not be read"] += records - accounted
                raise
    if reading.chats and not reading.dialogues and not reading.problems:
        reading.note(path, "there is no text", skipped=True)
    if lost := account.unaccounted(counts):
        reading.note(path, f"{counted(abs(lost), 'record')} cannot be accounted for", skipped=True)
    reading.chats.clear()


def _add_chat(path: Path, reading: Reading, chat: Chat, cutter: Cutter, progress: Progress) -> None:
    # A chat that nothing will cut is refused before the work of finding its EDUs.
    if not (cutter.rules or chat.channel or any(message.time for message in chat.messages)):
        _check_size(chat, sum(bool(message.text) for message in chat.messages))
    if not (turns := _turns(chat, reading.account, progress)):
        return
    parts = {chat.name: turns} if chat.links else cutter.parts(chat.name, turns, bool(chat.channel))
    reading.count(path, len(parts), "dialogues of chats", MAX_DIALOGUES)
    for number, (name, own) in enumerate(parts.items()):
        progress(number, len(parts))
        reading.add(path, _dialogue(name, own, chat, is_first=not number))
        _count(own, reading.account)
    _count_replies(turns, parts, reading.account)


def _check_size(chat: Chat, edus: int) -> None:
    try:
        check_size(edus)
    except Fault as error:
        if chat.links or len(chat.messages) < 2:
            raise
        raise CutNeeded(f"{error}; cut it, as with --dialogues-by size=60") from error


def _turns(chat: Chat, counts: Counter[str], progress: Progress) -> list[Turn]:
    names = {message.speaker for message in chat.messages}
    speakers = {name.lower(): name for name in sorted(names) if name}
    turns = []
    for number, message in enumerate(chat.messages):
        if number % _MESSAGES_PER_REPORT == _MESSAGES_PER_REPORT - 1:
            progress(number, len(chat.messages))
        text, called = message.text, list[str]()
        if message.notice:
            texts = [" ".join(text.split())] if text.strip() else []
        elif chat.cut is segment:
            called, start = addressed(text, speakers)
            texts = segment(text[start:])
            if called:
                # The names are no EDU of their own.
                texts[:1] = [" ".join([*text[:start].split(), *texts[:1]])]
                called = [name for name in called if name != message.speaker]
        else:
            texts = chat.cut(text)
        if texts:
            turns.append(Turn(message, texts, message.addressee or ", ".join(called)))
        else:
            counts[account.NO_WORDS] += message.records
    return turns


def _is_event(message: ChatMessage) -> bool:
    return message.notice or is_event(message.speaker, message.text)


def _count(turns: list[Turn], counts: Counter[str]) -> None:
    messages = [turn.message for turn in turns]
    events = sum(map(_is_event, messages))
    records = sum(one.records for one in messages)
    counts[account.MESSAGES] += len(messages) - events
    counts[account.EVENTS] += events
    counts[account.CONTINUED] += records - len(messages)


def _count_replies(turns: list[Turn], parts: dict[str, list[Turn]], counts: Counter[str]) -> None:
    def found(own: list[Turn]) -> int:
        return sum(map(len, parents_of([(t.message.id, t.message.reply_to) for t in own]).values()))

    replies = (turn.message.reply_to for turn in turns if turn.message.reply_to)
    if recorded := sum(len(ids.split(ID_SEPARATOR)) for ids in replies):
        matched, linked = found(turns), sum(map(found, parts.values()))
        counts[account.LINKED] += linked
        counts[account.CROSSING] += matched - linked
        counts[account.UNMATCHED] += recorded - matched


def _context(turn: Turn, number: int) -> Features:
    one = turn.message
    context = ((TURN, str(number)), (TIMESTAMP, one.stamp)) if one.context is None else one.context
    if one.id or one.reply_to or one.forwarded_from:
        recorded = (MESSAGE_ID, one.id), (REPLY_TO, one.reply_to), (FORWARDED, one.forwarded_from)
        # The act's fields must come last; see `act_of`.
        context = tuple(sorted((*context, *recorded), key=lambda pair: pair[0] in ACT_FIELDS))
    if turn.addressee and not dict(context).get(ADDRESSEE):
        context += ((ADDRESSEE, turn.addressee),)
    return tuple([pair for pair in context if pair[1]])


def _dialogue(name: str, turns: list[Turn], chat: Chat, is_first: bool) -> Dialogue:
    _check_size(chat, sum(len(turn.texts) for turn in turns))
    edus: list[Edu] = []
    for number, turn in enumerate(turns, 1):
        one, context = turn.message, _context(turn, number)
        event = _is_event(one)
        for text in turn.texts:
            id_ = f"{name}:{len(edus)}"
            edus.append(Edu(id_, one.speaker, text, (), (), context, event, (), one.extra))
    document = name if chat.channel else chat.document
    return Dialogue(
        name,
        tuple(edus),
        relations=tuple(chat.links()) if chat.links else (),
        source_id=name,
        game=stac_game(document or name) or document or chat.name,
        document=document,
        features=((NOTE, chat.title),) if chat.title and is_first else (),
    )
