"""Llamipa's log: for each turn a prompt with numbered EDUs, then `### DS: QAP(0,1) ELAB(1,2)`."""

import re
from collections.abc import Iterator

from discviz.base.limits import MAX_EDUS
from discviz.formats.parsers.output import CALL, Output, read_calls

_START = re.compile(rb"(?:^|[\r\n]|\xef\xbb\xbf)Context: ?\d+ <")
_CONTEXT = re.compile(r"(?m)^Context:")
_EDU = re.compile(r"(?m)^ ?(\d{1,9}) <([^>\n]{0,200})> ?(.*)")
_STRUCTURE = re.compile(r"(?m)^Structure:(.*)")
_TOKENS = re.compile(r"<\|\w+\|>|</s>")
_ANSWER = "### DS:"


def recognises(content: bytes) -> bool:
    return _ANSWER.encode() in content and bool(_START.search(content))


def read(text: str) -> Iterator[Output]:
    """Each dialogue of a log. Only the answers count: `Structure:` repeats them, or gold."""
    output, reached = None, 0
    for step in _CONTEXT.split(text)[1:]:
        prompt, asked, answer = step.partition(_ANSWER)
        before, _, turn = prompt.partition("\nNew Turn:")
        context, new = _edus(before), _edus(turn)
        structure = _STRUCTURE.search(before)
        # An empty structure also follows a turn that got no link, but then the numbers go on.
        may_be_new = 0 in context and not (structure and structure[1].strip())
        continues = (
            output is not None
            and all(output.edus.get(number, edu) == edu for number, edu in context.items())
            and all(number > reached for number in new)
        )
        if output is None or (may_be_new and not continues):
            if output:
                yield output
            output = Output(answered=set(context) if 0 in context and len(context) < 2 else set())
        output.edus = context | new | output.edus
        reached = max(new, default=reached)
        if asked:
            _add_answer(output, answer, set(new))
    if output:
        yield output


def _edus(text: str) -> dict[int, tuple[str, str]]:
    found = ((int(number), who, words) for number, who, words in _EDU.findall(text))
    return {number: (who, words.strip()) for number, who, words in found if number < MAX_EDUS}


def _add_answer(output: Output, text: str, turn: set[int]) -> None:
    """Add the links of an answer, which is one line. The next prompt's instruction follows it."""
    assert output.answered is not None
    first, *others = text.split("<|begin_of_text|>")[0].split("\n")
    line = " ".join([first, *filter(CALL.match, map(str.strip, others))])
    links, rest = read_calls(_TOKENS.sub(" ", line))
    output.links += links
    output.unreadable += rest
    output.answered |= {0, *(link.target for link in links)} if rest else {0, *turn}
