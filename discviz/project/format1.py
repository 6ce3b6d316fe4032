"""Projects of discviz 0.1.0, which held one layer and knew no transcripts."""

import json
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from discviz.discourse.dialogue import Dialogue
from discviz.project import codec
from discviz.project.incoming import Reading, as_layer
from discviz.project.revision import Revision
from discviz.project.samples import hashes, sample_of

Rows = Callable[[str], list[Any]]

_SAMPLED_DIALOGUES = 32


def header(rows: Rows) -> codec.Header:
    layer = as_layer(codec.corpus_from(json.loads(rows("SELECT header FROM corpus")[0][0]), (), {}))
    step = rows("SELECT count(*) FROM original")[0][0] // _SAMPLED_DIALOGUES + 1
    bodies = rows(f"SELECT body FROM original WHERE slot % {step} = 0")
    sample = sample_of(hashes(codec.dialogue_from(json.loads(body)) for (body,) in bodies))
    corpus = layer.opened
    return codec.Header(corpus.name, corpus.path, [layer.name], layer.name, sample, corpus.format)


def revision(rows: Rows) -> Revision:
    data, checksum = rows("SELECT header, fingerprint FROM corpus")[0]
    bodies, sources = rows("SELECT body FROM original ORDER BY slot"), rows("SELECT * FROM source")
    layer = as_layer(codec.checked_corpus(json.loads(data), checksum, bodies, sources))
    old = Revision(layer, Reading(), dict(rows("SELECT * FROM edited")))
    corpus = layer.opened
    if "model" not in corpus.record:
        return old.carried_to(layer, Reading())
    marked = replace(corpus, dialogues=tuple(each.as_predicted() for each in corpus.dialogues))
    return old.carried_to(
        replace(layer, opened=marked), Reading(), lambda each: _marked(each, old.originals(each))
    )


def _marked(dialogue: Dialogue, predictions: tuple[Dialogue, ...]) -> Dialogue:
    """What a person has neither changed nor reviewed is still the model's."""
    if dialogue.reviewed:
        return dialogue
    untouched = {part for each in predictions for part in (*each.cdus, *each.relations)}
    return replace(
        dialogue,
        cdus=tuple(replace(c, by_model=True) if c in untouched else c for c in dialogue.cdus),
        relations=tuple(
            replace(r, by_model=True) if r in untouched else r for r in dialogue.relations
        ),
    )
