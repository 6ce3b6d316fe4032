"""A corpus as Llamipa trains on it: for each turn, a `sample` to read and the links `PS` to write.

A sample shows the turn after as many whole turns as fit in a *window*, and the links among those.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

from discviz.base.words import counted
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import Dialogue, Link
from discviz.discourse.labels import shipped_inventory
from discviz.formats.format import Format
from discviz.structure.distribution import Distribution, distribute

_WINDOW = 15
"""The most EDUs in a sample, the new turn included."""
_CODES = (
    *("ACK", "ALT", "BACK", "CLARIFQ", "COM", "COND", "CONFQ", "CONTIN", "CONTR", "CORR"),
    *("ELAB", "EXPL", "NARR", "PAR", "QAP", "QELAB", "RES", "SEQ"),
)


def _steps(dialogue: Dialogue, links: Iterable[Link]) -> Iterator[tuple[range, range, list[Link]]]:
    """Each sample's context, its new turn, and the forward links into that turn from the window.

    The first EDU is only ever context. A turn that would fill the window is cut, since a sample
    needs some context.
    """
    into = defaultdict(list)
    for link in sorted(links):
        into[link.target].append(link)
    turns, size = dialogue.turns, len(dialogue.edus)
    starts = [0]
    for edu in range(1, size):
        if edu == 1 or turns[edu] != turns[edu - 1] or edu - starts[-1] == _WINDOW - 1:
            starts.append(edu)
    boundaries = set(starts)
    for start, stop in pairwise([*starts[1:], size]):
        fitting = range(max(0, stop - _WINDOW), start)
        first = next((edu for edu in fitting if edu in boundaries), fitting.start)
        turn = range(start, stop)
        new = [link for edu in turn for link in into[edu] if first <= link.source < edu]
        yield range(first, start), turn, new


def _lines(dialogue: Dialogue, edus: range) -> str:
    lines = (f"{n} <{dialogue.edus[n].speaker}> {dialogue.edus[n].text}" for n in edus)
    return "\n".join(" ".join(line.split()) for line in lines)


def write(corpus: Corpus, distribution: Distribution) -> bytes:
    codes = {shipped_inventory("minecraft")[code].name: code for code in _CODES}

    def calls(links: list[Link]) -> str:
        names = (codes.get(it.label) or re.sub(r"[\s(),;]", "", it.label).upper() for it in links)
        return " ".join(f"{name}({x},{y})" for name, (x, y, _) in zip(names, links, strict=True))

    rows = []
    for dialogue in corpus.dialogues:
        known: list[Link] = []
        links = distribute(dialogue, distribution, corpus.inventory)
        for context, turn, new in _steps(dialogue, links):
            known = [link for link in known if link.source >= context.start]
            sample = (
                f"Context: {_lines(dialogue, context)}\nStructure: {calls(known)}\n"
                f"New Turn: {_lines(dialogue, turn)}"
            )
            rows.append(f"{json.dumps({'PS': calls(new), 'sample': sample})}\n")
            known += new
    return "".join(rows).encode()


def _omits(corpus: Corpus, distribution: Distribution) -> Iterator[str]:
    lost = 0
    for dialogue in corpus.dialogues:
        links = distribute(dialogue, distribution, corpus.inventory)
        lost += len(links) - sum(len(new) for *_, new in _steps(dialogue, links))
    if lost:
        yield f"{counted(lost, 'link')} running backward, or past the window of {_WINDOW} EDUs"
    if alone := sum(len(dialogue.edus) < 2 for dialogue in corpus.dialogues):
        yield f"{counted(alone, 'dialogue')} of one EDU"


LLAMIPA = Format(
    "llamipa", "Llamipa's samples", (".jsonl",), write=write, holds=("unlinked EDUs",), omits=_omits
)
