"""What was understood of a raw chat, for the user to see before it opens. Any thread may call."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby, islice
from pathlib import Path
from statistics import median_low
from typing import NamedTuple, TypeVar

from discviz import formats
from discviz.base.errors import DiscvizError
from discviz.base.process import collector_paused
from discviz.base.progress import Progress
from discviz.base.words import counted
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import Dialogue, Edu
from discviz.formats import account
from discviz.formats.chat_dialogues import CutNeeded
from discviz.formats.cutting import USUAL_SIZE, proposed_cut
from discviz.formats.disk import EncodingNeeded
from discviz.formats.options import DIALOGUES_BY, ChoiceNeeded
from discviz.formats.records.choice import RECORD_FORMATS, FieldsNeeded, RecordSample
from discviz.formats.replies import time_of

T = TypeVar("T")

_MOST_ROWS = 200


class MessageRow(NamedTuple):
    """One message."""

    dialogue: str
    """The dialogue's id, for its first message only."""
    time: str
    speaker: str
    words: str
    is_event: bool


class Preview(NamedTuple):
    """Either what the files gave, or why they gave nothing."""

    failure: str = ""
    samples: Sequence[RecordSample] = ()
    """The records to choose fields from, if that is what is needed."""
    may_have_fields: bool = False
    rows: Sequence[MessageRow] = ()
    speakers: Sequence[tuple[str, int]] = ()
    records: Sequence[tuple[int, str]] = ()
    dialogues: str = ""
    """A sentence on the number and size of the dialogues, and on what becomes of replies."""
    warnings: Sequence[str] = ()
    proposal: str | None = None
    """The rule to offer for cutting. None for files that are not cut."""


class _PreviewNeeded(Exception):
    """Stops the opening of a chat, so that the user sees its preview first."""

    def __init__(self, preview: Preview) -> None:
        self.preview = preview


def _is_raw_chat(corpus: Corpus) -> bool:
    return bool(corpus.account) and not any(each.relations for each in corpus.dialogues)


def stop_at_raw_chat(corpus: Corpus) -> None:
    """Make `or_preview` give a preview, if the corpus is a chat without annotation."""
    if _is_raw_chat(corpus):
        raise _PreviewNeeded(_preview_of(corpus))


def or_preview(read: Callable[[Progress], T], progress: Progress) -> T | Preview:
    """What `read` gives, or a preview if the user must first see or choose something.

    A job passes on only the message of an error, so questions come back as its result.
    """
    try:
        return read(progress)
    except _PreviewNeeded as stop:
        return stop.preview
    except EncodingNeeded:
        return Preview("It is in another encoding. Choose that below, and check the letters.")
    except CutNeeded:
        return Preview("It is too long for one dialogue. Cut it.", proposal=USUAL_SIZE)
    except FieldsNeeded as question:
        return Preview("Choose the field that has the text.", question.samples, True)
    except ChoiceNeeded:
        return Preview("It is no chat. If it is a table, choose its fields.", may_have_fields=True)


@collector_paused()
def read_preview(path: Path, fields: Mapping[str, str], progress: Progress) -> Preview:
    try:
        return or_preview(
            lambda _: _preview_of(formats.load(path, progress=progress, fields=fields)), progress
        )
    except DiscvizError as error:
        return Preview(str(error).removeprefix(f"{path.absolute()}: "))


def _messages(dialogue: Dialogue) -> Iterator[list[Edu]]:
    """The EDUs of each message. They share one `context` object, or else stand alone."""
    for _, edus in groupby(dialogue.edus, lambda edu: id(edu.context or edu)):
        yield [*edus]


def _preview_of(corpus: Corpus) -> Preview:
    rows = (
        MessageRow(
            "" if number else dialogue.id,
            time_of(edus[0]),
            edus[0].speaker,
            " │ ".join(edu.text for edu in edus[:20]),
            edus[0].event,
        )
        for dialogue in corpus.dialogues
        for number, edus in enumerate(_messages(dialogue))
    )
    firsts = (edus[0] for dialogue in corpus.dialogues for edus in _messages(dialogue))
    speakers = Counter(edu.speaker for edu in firsts if not edu.event)
    sizes = sorted(len(dialogue.edus) for dialogue in corpus.dialogues)
    size = f"{sizes[0]:,} to {sizes[-1]:,} EDUs, typically {median_low(sizes):,}"
    size = size if sizes[0] < sizes[-1] else counted(sizes[0], "EDU")
    replies = [f"{words.capitalize()}: {n:,}." for n, words in account.reply_rows(corpus.account)]
    proposal = None
    if _is_raw_chat(corpus):
        proposal = corpus.fields.get(DIALOGUES_BY) or proposed_cut(corpus)
    return Preview(
        may_have_fields=corpus.format in RECORD_FORMATS,
        rows=[*islice(rows, _MOST_ROWS)],
        speakers=speakers.most_common(),
        records=account.record_rows(corpus.account),
        dialogues=" ".join([f"{counted(len(sizes), 'dialogue')} of {size}.", *replies]),
        warnings=[f"{Path(each.file).name}: {each.message}" for each in corpus.problems],
        proposal=proposal,
    )
