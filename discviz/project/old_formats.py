"""Projects of formats 1 and 2, in which every layer had its own copy of the words.

Format 1 held one layer. Both kept each dialogue as it was opened in a numbered *slot*, and beside
that the dialogues that had taken its place. The aligner puts all these on one text, once.
"""

import hashlib
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from discviz.base.collections import grouped
from discviz.discourse.aligner.anchoring import anchored
from discviz.discourse.aligner.versions import Family, counterparts
from discviz.discourse.conflicts import Conflict, proposals
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import Cdu, Dialogue, Edu, Pin, Relation, Token
from discviz.discourse.edits.labels import with_inventory_names
from discviz.discourse.labels import Inventory
from discviz.discourse.layers import Layer, Origin
from discviz.discourse.line_versions import merged_line
from discviz.discourse.propagation import line_changes
from discviz.discourse.scores import ScoreTable
from discviz.discourse.text import Text
from discviz.project.fingerprints import fingerprint_of, hashes
from discviz.project.history import Step
from discviz.project.json_values import corpus_from_header, dumps, scores_from, tuples
from discviz.project.sources.layers import BEST, as_layer, differ, has_own_links, mostly_linked
from discviz.project.state import State, free_name
from discviz.project.summary import HANDOUT, STAMPS, Summary

SqlRunner = Callable[..., list[Any]]


def old_summary(format: int, rows: SqlRunner, memory: Mapping[str, Any]) -> Summary:
    has_edits = bool(rows("SELECT 1 FROM edited LIMIT 1"))
    if format == 1:
        layer = _layer_of_format_1(rows)[0]
        corpus, fingerprint = layer.opened, fingerprint_of(hashes(layer.dialogues))
        return Summary(
            corpus.path, [layer.name], layer.name, "", fingerprint, corpus.format, has_edits
        )
    header = json.loads(rows("SELECT header FROM project")[0][0])
    has_own_labels = bool(header["source"] and memory.get("inventory"))
    return Summary.from_data(
        {key: header[key] for key in ("source", "layers", "edited", "format")}
        | {"gold": memory.get("curation", {}).get("gold", ""), "fingerprint": header["sample"]}
        | {"has_work": has_edits or header["added"] or has_own_labels}
    )


def converted(
    format: int, rows: SqlRunner, stored: Mapping[str, Any]
) -> tuple[State, dict[str, Any], Step]:
    """The state, the memory, and a first step whose id is the same at each conversion."""
    memory = {key: value for key, value in stored.items() if not key.startswith("edited [")}
    chosen = memory.pop("inventory", None)
    state = State(chosen_inventory=chosen and Inventory.from_data(chosen))
    if format == 1:
        layer, present = _layer_of_format_1(rows)
        layers = [(layer, present)]
        state = replace(state, name=layer.opened.name, source=layer.opened.path)
        last_write = dumps(rows("SELECT * FROM edited") + rows("SELECT fingerprint FROM corpus"))
    else:
        header = json.loads(rows("SELECT header FROM project")[0][0])
        source, memory[STAMPS] = header["source"] and Path(header["source"]), {}
        state = replace(state, name=header["name"], source=source, removed=tuple(header["removed"]))
        layers = [_layer_of_format_2(rows, name, stored, memory) for name in header["layers"]]
        last_write = rows("SELECT id FROM last_write")[0][0]
    labels = {r.label for layer, _ in layers for d in layer.dialogues for r in d.relations}
    state = replace(state, labels_read=tuple(sorted(labels)) if chosen else ())
    for layer, present in layers:
        state = with_old_layer(state, layer, present)
    conflicts = [*_conflicts(state, memory.pop("conflicts", [])), *_proposals(state)]
    state = replace(state.with_conflicts(conflicts), curation=memory.pop("curation", None))
    memory["summary"] = (
        old_summary(format, rows, stored)._replace(has_work=state.has_work).as_data()
    )
    return state, memory, Step(step_id(last_write))


def step_id(*facts: object) -> int:
    """An id for a step that an old format did not record, made from facts about the step."""
    return int.from_bytes(hashlib.blake2b(dumps(facts).encode(), digest_size=6).digest())


def with_old_layer(state: State, layer: Layer, present: Sequence[Dialogue]) -> State:
    """Add an old layer, whose dialogues are now `present`, with its own words and ids.

    Its corrections of lines that are new to the project become corrections of the text.
    """
    # Hand-outs, and the gold that is made of them, have the ids of the layer that was handed out.
    has_their_ids = layer.origin.assigned or any(each.settled for each in present)
    same_ids = has_their_ids and any(it.origin.assigned for it in (layer, *state.layers.values()))
    opened = _with_old_done(state.labelled(layer.opened).dialogues, present)
    known = [*(it.corrections for it in state.layers.values() if same_ids), *state.known]
    opened = _anchored(opened, known, state.text, same_ids)
    had, text = state.text.opened.keys(), state.text.with_lines_of(opened)
    if state.chosen_inventory:
        present = [with_inventory_names(state.chosen_inventory, each) for each in present]
    present = _with_old_done(present, present)
    now = _anchored(present, [opened, *state.known], text, True)
    text = text.with_lines_of(now)
    text = text.with_corrections(
        {
            id_: merged_line(old, new, text.opened[id_])[0]
            for was, later in grouped([opened, now], lambda dialogue: dialogue.covers)
            for id_, (old, new) in line_changes(was, later).items()
            if id_ not in had
        }
    )
    corpus = replace(state.labelled(layer.opened), dialogues=tuple(opened))
    # `kept` lists transcripts under the names that format 2 gave them, so translate those.
    lacking = [each for each in opened if set(each.paired_with) & set(layer.origin.kept)]
    kept = {transcript for each in lacking for transcript in each.covers}
    layer = replace(layer, origin=layer.origin._replace(kept=tuple(sorted(kept))))
    layer = replace(layer, opened=corpus).with_dialogues(list(map(text.with_first_words, now)))
    return replace(state, text=text).with_layer(layer)


def with_default_named(state: State, default: Layer) -> State:
    """Give a layer called `best` the name of the files' default layer, if it is that one.

    Format 1 did not record which layer was the best, so it would come in a second time.
    """
    best = state.layers.get(BEST)
    if not best or best.origin.follows or free_name(state.layers, default.name) != default.name:
        return state
    if differ(best.opened.dialogues, default.dialogues, default.opened.inventory):
        return state
    opened = replace(best.opened, layer=default.opened.layer)
    named = replace(best, name=default.name, author=default.author, opened=opened)
    layers = (named if layer is best else layer for layer in state.layers.values())
    return replace(state, layers={layer.name: layer for layer in layers})


def _anchored(
    dialogues: Sequence[Dialogue], known: Sequence[Sequence[Dialogue]], text: Text, same_ids: bool
) -> list[Dialogue]:
    """The dialogues on the text's lines. They keep `paired_with`, to pair later layers by."""
    found = anchored(dialogues, known, text, _sharing_transcripts, same_ids=same_ids)
    pairs = zip(dialogues, found, strict=True)
    return [replace(new, paired_with=old.paired_with) for old, new in pairs]


def _sharing_transcripts(old: Sequence[Dialogue], new: Sequence[Dialogue]) -> list[Family]:
    """Pair dialogues by the transcripts that format 2 recorded, or else by likeness."""
    if not any(each.paired_with for each in old):
        return counterparts(old, new)
    groups = grouped([old, new], lambda dialogue: dialogue.paired_with)
    return [Family(was, now) for was, now in groups if was and now]


def _with_old_done(dialogues: Sequence[Dialogue], present: Sequence[Dialogue]) -> list[Dialogue]:
    """Mark the dialogues that the old formats counted as done without a review.

    If under half of the begun dialogues were reviewed, one that was mostly linked counted as done.
    """
    begun = [each for each in present if each.reviewed or has_own_links(each)]
    inferred = 2 * sum(each.reviewed for each in begun) < len(begun)
    return [
        replace(each, came_done=inferred and not each.reviewed and mostly_linked(each))
        for each in dialogues
    ]


def _proposals(state: State) -> Iterator[Conflict]:
    """An annotator's words are a proposal where they are neither the source's nor the lead's."""
    for layer in state.layers.values():
        if layer.origin.assigned and layer.origin.identity and len(state.layers) > 1:
            changes = [
                (state.text.now(line), line)
                for dialogue in layer.dialogues
                for line in dialogue.lines.values()
                if line.said not in (state.text.now(line).said, state.text.opened[line.id].said)
                and not state.text.now(line).deleted
            ]
            yield from proposals(layer, changes)


def _conflicts(state: State, stored: Sequence[Any]) -> Iterator[Conflict]:
    for kind, message, transcript, words, name in stored:
        layer = state.layers.get(name) or state.first_layer
        near = [d for d in layer.dialogues if transcript in d.paired_with] or layer.dialogues[:1]
        edus = [(dialogue, edu) for dialogue in near for edu in dialogue.edus]
        if edus:
            dialogue, edu = next((it for it in edus if it[1].text == words), edus[0])
            yield Conflict.at(dialogue, edu, kind, message)._replace(layer=layer.name)


def _layer_of_format_2(
    rows: SqlRunner, name: str, stored: Mapping[str, Any], memory: dict[str, Any]
) -> tuple[Layer, list[Dialogue]]:
    """The layer as opened, and its present dialogues. Its stamp and places go into `memory`."""

    def own(columns: str, table: str, order: str = "") -> list[Any]:
        return rows(f"SELECT {columns} FROM {table} WHERE layer = ? {order}", dumps(name))

    text, checksum = own("header, checksum", "layer")[0]
    data, bodies = json.loads(text), own("body", "original", "ORDER BY slot")
    corpus = _corpus(data, checksum, bodies, own("name, content", "source"))
    present = [each for each, _ in _present(corpus, own("slot, body", "edited"))]
    reading, author = data["reading"], data["author"]
    identity, traces = reading.get("identity", ""), reading.get("traces") or {}
    times = {id_: trace[0] for id_, trace in traces.items() if trace[0]}
    if memory.get(HANDOUT, {}).get("identity") == identity:
        times |= {d.id: t for d in present if (t := stored.get(f"edited {dumps([name, d.id])}"))}
        memory[HANDOUT] = memory[HANDOUT] | {"places": {id_: it[1] for id_, it in traces.items()}}
    if reading["stamp"] and corpus.path:
        memory[STAMPS][str(corpus.path)] = reading["stamp"]
    origin = Origin(
        follows=bool(reading["stamp"]),
        gold=(reading.get("gold") or name) if reading.get("predicted") else "",
        labels=reading.get("labels"),
        kept=reading.get("kept", ()),
        own=reading.get("own", False),
        identity=identity,
        assigned=identity.startswith("campaign ") or (author == name and not corpus.path),
        steps=tuple(step_id(*each) for each in times.items() if HANDOUT not in memory),
        times=times or None,
    )
    return Layer(name, corpus, author, origin), present


def _layer_of_format_1(rows: SqlRunner) -> tuple[Layer, list[Dialogue]]:
    data, checksum = rows("SELECT header, fingerprint FROM corpus")[0]
    bodies, sources = rows("SELECT body FROM original ORDER BY slot"), rows("SELECT * FROM source")
    corpus = _corpus(json.loads(data), checksum, bodies, sources)
    present = [
        (replace(each, paired_with=tuple(it.id for it in origins) or (each.id,)), origins)
        for each, origins in _present(corpus, rows("SELECT * FROM edited"))
    ]
    if "model" not in corpus.record:
        return as_layer(corpus), [each for each, _ in present]
    marked = replace(corpus, dialogues=tuple(each.as_predicted() for each in corpus.dialogues))
    return as_layer(marked), [_with_model_marks(each, origins) for each, origins in present]


def _with_model_marks(dialogue: Dialogue, predictions: Sequence[Dialogue]) -> Dialogue:
    """Mark as the model's each predicted part that a person has neither changed nor reviewed."""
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


def _corpus(
    header: Mapping[str, Any], checksum: str, bodies: Sequence[Any], source_rows: Sequence[Any]
) -> Corpus:
    sources = {json.loads(name): content for name, content in source_rows}
    digest = hashlib.sha256("".join(body for (body,) in bodies).encode())
    for name in sorted(sources):
        if not name.startswith("unannotated/"):
            digest.update(sources[name])
    if digest.hexdigest() != checksum:
        raise ValueError("wrong checksum")
    return corpus_from_header(header, [_dialogue(json.loads(body)) for (body,) in bodies], sources)


def _present(corpus: Corpus, edited: Sequence[Any]) -> Iterator[tuple[Dialogue, list[Dialogue]]]:
    """Each dialogue as it is, with the opened ones that it came from."""
    opened, bodies = corpus.dialogues, dict(edited)
    for slot in sorted({*range(len(opened)), *bodies}):
        if slot not in bodies:
            yield opened[slot], [opened[slot]]
        for entry in json.loads(bodies.get(slot, "[]")):
            scores_slot = entry["scores_of"]
            dialogue = _dialogue(
                entry["dialogue"], None if scores_slot is None else opened[scores_slot].scores
            )
            yield dialogue, [opened[origin] for origin in entry["origins"]]


def _dialogue(data: Mapping[str, Any], scores: ScoreTable | None = None) -> Dialogue:
    edus = (Edu(*row) for row in tuples(data["edus"]))
    return Dialogue(
        edus=tuple(
            replace(e, tokens=tuple(map(Token._make, e.tokens))) if e.tokens else e for e in edus
        ),
        cdus=tuple(Cdu(*row) for row in tuples(data["cdus"])),
        relations=tuple(Relation(*row) for row in tuples(data["relations"])),
        features=tuples(data["features"]),
        pins=tuple(map(Pin._make, data["pins"])),
        scores=scores_from(data["scores"]) if data["scores"] else scores,
        paired_with=tuple(data.get("transcripts") or [data["id"]]),
        settled=tuple(data.get("settled", ())),
        **{key: data[key] for key in ("id", "source_id", "game", "document", "reviewed", "extra")},
    )
