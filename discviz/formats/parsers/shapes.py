"""The table of the shapes that parsers write. Each is told by its content, whatever its name."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from discviz.formats.parsers import links, llamipa, seq2seq
from discviz.formats.parsers.output import Output

TRIPLES = "triples"
_EDUS = re.compile(rb'"edus"\s*:')


class OutputShape(NamedTuple):
    """One kind of file that a parser writes."""

    name: str
    title: str
    recognises: Callable[[bytes], bool]
    read: Callable[[str], Iterator[Output]]
    generated: bool = False
    """Whether a language model wrote it, so that parts may be malformed and labels made up."""


SHAPES = (
    OutputShape("seq2seq-output", "generated text", seq2seq.recognises, seq2seq.read, True),
    OutputShape("llamipa", "Llamipa's output", llamipa.recognises, llamipa.read, True),
    OutputShape("links", 'links or scores with no "edus"', links.has_objects, links.read),
    OutputShape(TRIPLES, "links as triples", links.has_triples, links.read),
)


def shape_of(content: bytes) -> OutputShape | None:
    """A file's shape. None for a corpus, which is any file with EDUs, whatever else it has."""
    if _EDUS.search(content):
        return None
    return next((shape for shape in SHAPES if shape.recognises(content)), None)
