"""Scoring a file of predictions against a gold corpus."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field

from discviz.analysis.agreement import named_links
from discviz.analysis.case import Case, total
from discviz.analysis.matching import COUNTINGS, Counting, Counts
from discviz.base.errors import DiscvizError
from discviz.base.words import counted
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import Dialogue, Link
from discviz.discourse.labels import Inventory
from discviz.structure.distribution import DISTRIBUTIONS, Distribution, distribute, gold_graph
from discviz.structure.pairing import Pairing, pair

IN_SAMPLE = "In-sample: the settings were chosen on these dialogues, so the score is optimistic."


@dataclass(frozen=True)
class Evaluation:
    link: Counts
    labelled: Counts
    distribution: Distribution
    counting: Counting
    reference: str
    scored: int
    unannotated: int
    in_sample: bool
    partly_read: bool
    notes: tuple[str, ...]
    """All that qualifies the score, in sentences."""
    pairing: Pairing = field(repr=False)
    cases: tuple[Case, ...] = field(repr=False)

    def as_data(self) -> dict[str, object]:
        plain = ("distribution", "counting", "reference", "unannotated", "in_sample", "partly_read")
        listed = ("missing", "resegmented", "extra", "reworded", "duplicates")
        return {
            "link": counts_data(self.link),
            "labelled": counts_data(self.labelled),
            "dialogues": self.scored,
            **{name: getattr(self, name) for name in plain},
            **{name: list(getattr(self.pairing, name)) for name in listed},
            "notes": list(self.notes),
        }

    def __str__(self) -> str:
        lines = [f"{'':8} {'precision':>9} {'recall':>7} {'F1':>7}   right / predicted / gold"]
        lines += [
            f"{name:8} {c.precision:9.4f} {c.recall:7.4f} {c.f1:7.4f}   "
            f"{c.right:,} / {c.predicted:,} / {c.gold:,}"
            for name, c in (("link", self.link), ("labelled", self.labelled))
        ]
        basis = caption(self.scored, self.reference, self.distribution, self.counting)
        return "\n".join([*lines, basis, *self.notes])


def counts_data(counts: Counts) -> dict[str, float]:
    return counts.ratios | asdict(counts)


def caption(scored: int, reference: str, distribution: Distribution, counting: Counting) -> str:
    """What every displayed score must name."""
    return (
        f"{counted(scored, 'dialogue')} against {reference}; "
        f"{distribution} distribution, {counting} counting."
    )


def caveats(corpus: Corpus, unannotated: int, in_sample: bool) -> list[str]:
    """Why a score against this corpus is not all that it seems."""
    notes = [IN_SAMPLE] if in_sample else []
    if unannotated:
        notes.append(f"{counted(unannotated, 'unannotated dialogue')} left out.")
    if corpus.partly_read:
        notes.append(f"{corpus.name} was only partly read: the score covers part of it.")
    return notes


def links_of(
    dialogue: Dialogue, distribution: Distribution, inventory: Inventory
) -> tuple[Link, ...]:
    """A predicted dialogue's links, under the reference's names for the labels."""
    return named_links(distribute(dialogue, distribution, inventory), inventory)


def paired_cases(
    gold: Sequence[Dialogue], pairing: Pairing, distribution: Distribution, inventory: Inventory
) -> list[Case]:
    """One case for each gold dialogue, whether it has a partner or not."""
    partners = (pairing.partners.get(dialogue.id) for dialogue in gold)
    return [
        Case(
            dialogue,
            gold_graph(dialogue, distribution, inventory),
            links_of(partner, distribution, inventory) if partner else None,
        )
        for dialogue, partner in zip(gold, partners, strict=True)
    ]


def evaluate(
    gold: Corpus,
    predicted: Corpus,
    distribution: Distribution | None = None,
    counting: Counting = "links",
) -> Evaluation:
    """Score the predictions, by default under the distribution that they record, else `head`.

    A gold dialogue without a usable prediction counts as missed.
    """
    recorded = predicted.record.get("distribution")
    asked = distribution or recorded or "head"
    distribution = next((name for name in DISTRIBUTIONS if name == asked), None)
    if distribution is None:
        raise DiscvizError(
            f"{predicted.name}: the distribution {asked!r} is not head, partial or full"
        )
    if counting not in COUNTINGS:
        raise DiscvizError(f"the counting {counting!r} is not links or rooted")
    pairing = pair(gold.dialogues, predicted.dialogues)
    if not pairing.partners:
        cause = "with the same EDUs " if pairing.resegmented else ""
        raise DiscvizError(f"{predicted.name}: has no dialogue {cause}in common with {gold.name}")
    cases = paired_cases(gold.dialogues, pairing, distribution, gold.inventory)
    counts = total(cases, counting)
    if not any(case.gold for case in cases):
        raise DiscvizError(f"{gold.name}: has no confirmed relation to score against")

    unannotated = sum(not dialogue.annotated for dialogue in gold.dialogues)
    in_sample = bool(predicted.record.get("in_sample"))
    notes = caveats(gold, unannotated, in_sample) + caveats(predicted, 0, False)
    if "model" in gold.record:
        notes.insert(0, f"{gold.name} holds a parser's predictions, not gold. Gold comes first.")
    notes += pairing.notes("the predictions", "counted as missed")
    if recorded not in (None, distribution):
        notes.append(f"The predictions were made for the {recorded} distribution.")
    if not gold.has_cdus and gold.record.get("distribution", "head") != distribution:
        notes.append(f"{gold.name} has no CDUs to distribute: its links are taken as they are.")
    return Evaluation(
        counts.link,
        counts.labelled,
        distribution,
        counting,
        gold.name,
        len(cases) - unannotated,
        unannotated,
        in_sample,
        gold.partly_read or predicted.partly_read,
        tuple(notes),
        pairing,
        tuple(cases),
    )
