"""The user's map of another parser's labels."""

import json
from collections.abc import Mapping
from pathlib import Path

from discviz.base.errors import DiscvizError
from discviz.base.files import read_text
from discviz.base.words import some
from discviz.discourse.corpus import Corpus
from discviz.discourse.labels import spelling_key
from discviz.formats.foreign_labels import MOST_UNKNOWN, unknown_labels, with_labels_of
from discviz.formats.parsers.shapes import SHAPES
from discviz.formats.spelling import spellings

_MOST_MADE_UP = 0.5
"""The share of unknown labels that is allowed to a language model, which makes some up."""


def read_label_map(path: Path) -> dict[str, str]:
    try:
        data = json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise DiscvizError(f"{path}: not valid JSON: {error}") from error
    try:
        return label_map(data)
    except DiscvizError as error:
        raise DiscvizError(f"{path}: {error}") from error


def label_map(data: object) -> dict[str, str]:
    """Invert the user's map, so that it leads from the parser's labels to gold's.

    A list stands for a map from each of gold's labels to its position.
    """
    if isinstance(data, list | tuple) and all(isinstance(name, str | None) for name in data):
        data = {name: number for number, name in enumerate(data) if name}
    if not isinstance(data, Mapping):
        raise DiscvizError('expected the gold\'s labels with theirs, as in {"Comment": 0}')
    names: dict[str, str] = {}
    for ours, value in data.items():
        spellings = value if isinstance(value, list) else [value]
        for theirs in spellings:
            if type(theirs) not in (str, int):
                raise DiscvizError(f"{ours} must be given a name or a number, not {theirs!r}")
            if names.setdefault(spelling_key(str(theirs)), str(ours)) != str(ours):
                raise DiscvizError(f"{theirs} stands for two of the gold's labels")
    return names


def with_gold_labels(gold: Corpus, predicted: Corpus, names: Mapping[str, str]) -> Corpus:
    """The predictions with the gold's names for their labels.

    Many unknown labels would give a score that means nothing, and so are refused.
    """
    predicted = with_labels_of(gold, predicted, names)
    unknown = unknown_labels(gold, predicted)
    generated = any(shape.generated and shape.name == predicted.format for shape in SHAPES)
    most = _MOST_MADE_UP if generated else MOST_UNKNOWN
    if unknown and unknown.total() > most * spellings(predicted.dialogues).total():
        raise DiscvizError(
            f"{predicted.name}: {gold.name} does not know the labels {some(list(unknown), 8)}. "
            'Map them with --labels FILE, a JSON object such as {"Comment": "theirs"}'
        )
    return predicted
