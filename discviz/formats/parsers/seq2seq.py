"""The text that Seq2Seq-DDP generates: `[edu0] is root; [edu1] is Comment of [edu0]`.

Each line of its file is a JSON object about a whole dialogue, or about one EDU. Its "augmented"
form repeats the words: `[ ann: hi | edu1 | Comment = edu0 ]`. Other language models
put `Comment(0,1)` into the same kind of file.
"""

import json
import re
from collections.abc import Iterator, Sequence

from discviz.base.errors import logged
from discviz.discourse.dialogue import Link
from discviz.formats.fields import as_string
from discviz.formats.json_files import name_of
from discviz.formats.parsers.output import CALL, Output, read_calls

_KEY = re.compile(rb'"gen_output"\s*:')
_NUMBERED = re.compile(r"\bedu ?\d")
_SUBJECT = re.compile(r"\[edu ?(\d{1,9})\] ?is\b")
_PARENT = re.compile(r" of ?\[edu ?(\d{1,9})\]")
_LABEL = re.compile(r"[^\[\]]{1,80}")
_AUGMENTED = re.compile(r"\| ?edu(\d{1,9}) ?\|([^\]|]*)\]")
_EQUALS = re.compile(r" ?= ?edu(\d{1,9})")
_STEP = re.compile(r"(.*)_(\d{1,9})")
_TOKENS = re.compile(r"</?s>|<pad>")
_BROKEN_ID = re.compile(r'"id"\s*:\s*"?([^",}]*)[",}]')
_BROKEN_TEXT = re.compile(r'"gen_output"\s*:\s*"([^"]+)')


def recognises(content: bytes) -> bool:
    return bool(_KEY.search(content))


def read(text: str) -> Iterator[Output]:
    rows = list(_rows(text))
    with_calls = sum(bool(CALL.search(said)) for _, said in rows)
    if with_calls > sum(bool(_NUMBERED.search(said)) for _, said in rows):
        return (_of_calls(id_, said) for id_, said in rows)
    if are_steps(rows):
        return _by_steps(rows)
    return (structure(id_, said) for id_, said in rows)


def are_steps(rows: Sequence[tuple[str, str]]) -> bool:
    """Whether these rows of an id and a text are *steps*: each is about one EDU."""
    numbered = (said for id_, said in rows if _STEP.fullmatch(id_))
    steps = sum(not (_SUBJECT.search(said) or _AUGMENTED.search(said)) for said in numbered)
    return 2 * steps > len(rows)


def grouped_steps(ids: Sequence[str]) -> list[tuple[str, dict[int, int]]]:
    """Each dialogue's id, and the row of each of its EDUs.

    A step's id is the dialogue's id and the EDU's number. A number that does not rise starts a
    dialogue.
    """
    dialogues: list[tuple[str, dict[int, int]]] = []
    previous = 0
    for row, id_ in enumerate(ids):
        if step := _STEP.fullmatch(id_):
            name, number = step[1], int(step[2])
            if not dialogues or name != dialogues[-1][0] or number <= previous:
                dialogues.append((name, {}))
            dialogues[-1][1][number], previous = row, number
    return dialogues


def structure(id_: str, text: str) -> Output:
    """Read a text that gives the structure of a whole dialogue."""
    output = Output(id_, answered=set())
    before, *statements = _SUBJECT.split(_natural(_plain(text)))
    if before := before.strip(" ;"):
        output.unreadable.append(before)
    for number, said in zip(statements[::2], statements[1::2], strict=True):
        _add_parents(output, int(number), said)
    return output


def _of_calls(id_: str, text: str) -> Output:
    """Read a text of calls. If all of it makes sense, the EDUs without a parent are roots."""
    links, rest = read_calls(_plain(text))
    answered = None if links and not rest else {0, *(link.target for link in links)}
    return Output(id_, links, answered=answered, unreadable=rest)


def _plain(text: str) -> str:
    return " ".join(_TOKENS.sub(" ", text).split())


def _natural(text: str) -> str:
    """The augmented form rewritten as the natural one. Other text stays as it is."""
    statements = (
        f"[edu{number}] is " + _EQUALS.sub(r" of [edu\1]", said).replace("root of [edu0]", "root")
        for number, said in _AUGMENTED.findall(text)
    )
    return "; ".join(statements) or text


def _add_parents(output: Output, edu: int, text: str) -> None:
    """Add an EDU's links from `A of [edu5] B of [edu2]`. A root has `root`, or nothing at all."""
    assert output.answered is not None
    first, _, after = text.partition(";")
    *pieces, rest = (piece.strip(" ,.") for piece in _PARENT.split(first))
    parents = zip(pieces[::2], pieces[1::2], strict=True)
    links = [Link(int(x), edu, label) for label, x in parents if _LABEL.fullmatch(label)]
    is_root = rest.lower() in ("root", "") and not pieces
    if links or is_root:
        output.links += links
        output.answered.add(edu)
    if not is_root and (rest or not links or 2 * len(links) < len(pieces)):
        output.unreadable.append(f"[edu{edu}] is {first.strip()}")
    output.unreadable += filter(None, (piece.strip(" .") for piece in after.split(";")))


def _rows(text: str) -> Iterator[tuple[str, str]]:
    """Each id with its generated text. A line that is not valid JSON gives what can be found."""
    entries = None
    with logged(ValueError, RecursionError):
        entries = json.loads(text)
    if isinstance(entries, list | dict):
        text = "\n".join(map(json.dumps, entries if isinstance(entries, list) else [entries]))
    for line in filter(str.strip, text.split("\n")):
        entry = None
        with logged(ValueError, RecursionError):
            entry = json.loads(line)
        if isinstance(entry, dict) and isinstance(entry.get("gen_output"), str):
            yield name_of(entry), as_string(entry["gen_output"], "gen_output")
        else:
            id_, said = _BROKEN_ID.search(line), _BROKEN_TEXT.search(line)
            yield id_[1] if id_ else "", said[1] if said else line


def _by_steps(rows: list[tuple[str, str]]) -> Iterator[Output]:
    outputs = []
    for name, steps in grouped_steps([id_ for id_, _ in rows]):
        outputs.append(output := Output(name, answered=set()))
        for number, row in steps.items():
            _add_parents(output, number, _plain(rows[row][1]))
    outputs[-1].unreadable += [said for id_, said in rows if not _STEP.fullmatch(id_)]
    return iter(outputs)
