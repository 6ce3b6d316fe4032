"""Which gold dialogue each output is about: by its words, by its id, or else by order."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from discviz.base.limits import MAX_PARTS
from discviz.base.words import counted, letters, some
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import Dialogue, Edu
from discviz.formats.parsers.output import Output
from discviz.formats.reading import Fault, check_count

_MOST_MISFITS = 0.1
"""The share of outputs that may be too long, if as many are too short.

A wrong order makes about half the outputs too long, and half too short.
"""
_UNPAIRED_PREFIX = "output "
"""Starts the id of the dialogue that is made for an output which fits none of the gold's."""

_Pairs = list[tuple[Output, Dialogue]]


def pair_outputs(outputs: Sequence[Output], gold: Corpus) -> tuple[_Pairs, list[str]]:
    """Each output with its dialogue, and notes for the user on how they were paired."""
    if any(output.edus for output in outputs):
        return _by_words(outputs, gold), []
    named = defaultdict(list)
    for dialogue in gold.dialogues:
        named[dialogue.source_id].append(dialogue)
    known = {dialogue.id: [dialogue] for dialogue in gold.dialogues} | named
    if any(output.id and output.id in known for output in outputs):
        return _by_id(outputs, known, gold)
    why = f"its ids are not those of {gold.name}" if outputs[0].id else "it has no ids"
    if gold.partly_read:
        raise Fault(f"{why}, and cannot be paired by order: {gold.name} was only partly read")
    if (dialogues := dialogues_by_order(len(outputs), gold)) is None:
        raise Fault(
            f"{why}, and cannot be paired by order: it has {counted(len(outputs), 'dialogue')} "
            f"and {gold.name} has {len(gold.dialogues):,}"
        )
    pairs = list(zip(outputs, dialogues, strict=True))
    note = f"paired with {gold.name} by order, as {why}"
    if skipped := len(gold.dialogues) - len(dialogues):
        note += f", skipping the {counted(skipped, 'dialogue')} with no relation"
    unasked = _one_edu_dialogues(gold) if skipped else []
    return pairs + unasked, [note, *_check_lengths(pairs, gold)]


def dialogues_by_order(count: int, gold: Corpus) -> Sequence[Dialogue] | None:
    """The gold dialogues for so many outputs: all, or all with a relation. None if neither fits."""
    linked = [dialogue for dialogue in gold.dialogues if dialogue.relations]
    return next((each for each in (gold.dialogues, linked) if len(each) == count), None)


def _one_edu_dialogues(gold: Corpus) -> _Pairs:
    """An empty output for each dialogue of one EDU. Parsers skip these, as they have no link."""
    lone = (d for d in gold.dialogues if len(d.edus) == 1 and not d.relations)
    return [(Output(), dialogue) for dialogue in lone]


def _by_id(
    outputs: Sequence[Output], known: dict[str, list[Dialogue]], gold: Corpus
) -> tuple[_Pairs, list[str]]:
    """Dialogues that share an id are paired by order, if both sides have as many."""
    groups = defaultdict(list)
    for output in outputs:
        groups[output.id].append(output)
    pairs: _Pairs = []
    ordered: _Pairs = []
    unknown, uneven, taken = [], [], set[str]()
    last = next(output.id for output in reversed(outputs) if output.id)
    for id_, group in groups.items():
        candidates = [dialogue for dialogue in known.get(id_, ()) if dialogue.id not in taken]
        if id_ == last and _is_cut_short(group, candidates):
            candidates = candidates[: len(group)]
        if not candidates:
            unknown += [id_ or "(no id)"] * len(group)
        elif len(candidates) != len(group):
            uneven.append(f"{id_} ({len(group):,} for {len(candidates):,})")
        else:
            (ordered if len(group) > 1 else pairs).extend(zip(group, candidates, strict=True))
            taken.update(dialogue.id for dialogue in candidates)
    notes = []
    if uneven:
        notes.append(
            f"{counted(len(uneven), 'id')} with more or fewer dialogues than in {gold.name}, "
            f"which cannot be paired by order and count as missed: {some(uneven)}"
        )
    if not (pairs or ordered):
        raise Fault(notes[0].replace(" and count as missed", ""))
    if unknown:
        count = counted(len(unknown), "dialogue")
        notes.append(f"{count} with an id that {gold.name} lacks, not scored: {some(unknown)}")
    if ordered:
        notes.append(f"{counted(len(ordered), 'dialogue')} paired by order, as their ids repeat")
    return pairs + ordered, notes + _check_lengths(ordered, gold)


def _is_cut_short(group: Sequence[Output], dialogues: Sequence[Dialogue]) -> bool:
    """Whether generated text broke off: its lengths fit only the first of these dialogues."""
    excess = [one.length - len(d.edus) for one, d in zip(group, dialogues, strict=False)]
    generated = group[0].answered is not None
    return generated and len(excess) > 1 and not any(excess[:-1]) and excess[-1] <= 0


def _check_lengths(pairs: _Pairs, gold: Corpus) -> list[str]:
    """Refuse an order that the lengths show to be wrong. Warn if only a few do not fit."""
    excess = [(output.length - len(d.edus), d.id) for output, d in pairs if not output.fault]
    if 2 * sum(by == 1 for by, _ in excess) > len(excess):
        # The file counts from 1, which says nothing against its order.
        excess = [(by - 1, id_) for by, id_ in excess]
    longer = [id_ for by, id_ in excess if by > 0]
    shorter = [id_ for by, id_ in excess if by < 0]
    if min(len(longer), len(shorter)) > _MOST_MISFITS * len(pairs):
        raise Fault(
            f"is not in the order of {gold.name}: of {counted(len(pairs), 'dialogue')}, "
            f"{len(longer):,} would have too many EDUs and {len(shorter):,} too few, from "
            f"{next(id_ for by, id_ in excess if by)} on. Give each its own id, or its EDUs"
        )
    if not longer:
        return []
    count = counted(len(longer), "dialogue")
    return [f"check the order: {count} with more EDUs than in {gold.name}: {some(longer)}"]


def _by_words(outputs: Sequence[Output], gold: Corpus) -> _Pairs:
    """Pair by the words of the prompts.

    An output that fits no gold dialogue keeps its own EDUs, to be aligned by characters.
    """
    check_count(sum(max(output.edus, default=0) for output in outputs), "EDUs", MAX_PARTS)
    waiting = defaultdict(list)
    for dialogue in gold.dialogues:
        if len(dialogue.edus) > 1:
            waiting[letters(dialogue.edus[0].text)].append(dialogue)
    pairs: _Pairs = []
    for number, output in enumerate(filter(lambda each: each.edus, outputs), 1):
        alike = waiting[letters(output.edus.get(0, ("", ""))[1])]
        if fitting := [dialogue for dialogue in alike if _has_words(dialogue, output)]:
            speakers = [who for _, (who, _) in sorted(output.edus.items())]
            found = min(
                fitting,
                key=lambda d: (_differences(d, output), len(d.edus), list(d.speakers) != speakers),
            )
            alike[:] = [dialogue for dialogue in alike if dialogue is not found]
        else:
            name, places = f"{_UNPAIRED_PREFIX}{number}", range(max(output.edus) + 1)
            edus = (Edu(f"{name}:{n}", *output.edus.get(n, ("", ""))) for n in places)
            found = Dialogue(name, tuple(edus))
        pairs.append((output, found))
    if all(dialogue.id.startswith(_UNPAIRED_PREFIX) for _, dialogue in pairs):
        return pairs
    return pairs + _one_edu_dialogues(gold)


def _differences(dialogue: Dialogue, output: Output) -> int:
    return sum(letters(dialogue.edus[n].text) != letters(e[1]) for n, e in output.edus.items())


def with_golds_events(gold: Corpus, predicted: Corpus) -> Corpus:
    """The predictions, with gold's wording of events where a dialogue differs only in that.

    Such a dialogue is then paired EDU by EDU, where aligning its characters would lose links.
    """
    with_events = defaultdict(list)
    for dialogue in gold.dialogues:
        if {edu.event for edu in dialogue.edus} == {True, False}:
            with_events[len(dialogue.edus)].append(dialogue)

    def reworded(dialogue: Dialogue) -> Dialogue:
        if not (alike := with_events.get(len(dialogue.edus))):
            return dialogue
        said = Output(edus={n: (edu.speaker, edu.text) for n, edu in enumerate(dialogue.edus)})
        fitting = [each for each in alike if _has_words(each, said)]
        if len(fitting) != 1 or not _differences(fitting[0], said):
            return dialogue
        pairs = zip(dialogue.edus, fitting[0].edus, strict=True)
        edus = (replace(own, text=it.text, event=True) if it.event else own for own, it in pairs)
        return replace(dialogue, edus=tuple(edus))

    if not with_events:
        return predicted
    return replace(predicted, dialogues=tuple(map(reworded, predicted.dialogues)))


def _has_words(dialogue: Dialogue, output: Output) -> bool:
    """Whether a dialogue starts with an output's words. The output's last EDU may be cut short.

    Events may be worded in any way: Llamipa has `place red 2 1 -1` for Minecraft's `1rk1u`.
    """
    last = max(output.edus)
    if last >= len(dialogue.edus):
        return False
    spoken = ((n, words) for n, (_, words) in output.edus.items() if not dialogue.edus[n].event)
    pairs = ((n, letters(dialogue.edus[n].text), letters(words)) for n, words in spoken)
    return all(gold.startswith(own) if n == last else gold == own for n, gold, own in pairs)
