"""A weak spot as people read it: a sentence with its counts, its links, an example and a rule."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from discviz.analysis.marks import SPURIOUS
from discviz.analysis.tables import Cell, Hit, Listing, Table
from discviz.analysis.weak_spots.cues import Cue, described, joined
from discviz.analysis.weak_spots.questions import SearchGoal, Which
from discviz.base.arrays import Indices, Mask
from discviz.decoding.rules import Rule
from discviz.structure.patterns import Pattern

_MOST_MISTAKES = 3
_EXAMPLE_EDUS = 3


class Example(NamedTuple):
    """A few EDUs that show the commonest mistake, counted from 1 as `render --edus` does."""

    dialogue: str
    first: int
    last: int


@dataclass(frozen=True)
class WeakSpot:
    """The gold or the predicted links that match a pattern, on which `system` fails."""

    pattern: Pattern
    which: Which
    system: str
    sentence: str
    hits: Sequence[Hit]
    """All the links, the wrong ones first."""
    wrong: int
    expected: float
    """How many would be wrong by their labels and distances, or how many the rival has wrong."""
    mistakes: dict[str, int]
    """What became of the wrong ones, the commonest first."""
    example: Example
    p: float
    """On the games that did not choose it, corrected for all the patterns that were tested."""

    @property
    def rule(self) -> Rule | None:
        """A start for a slider. None if a decoder cannot test the pattern."""
        if self.pattern.reads_graph or self.pattern.reads_cdus:
            return None
        return Rule("weigh", self.pattern, 1.0 if self.which == "gold" else -1.0)

    @property
    def mistaken(self) -> str:
        commonest = list(self.mistakes.items())[:_MOST_MISTAKES]
        return ", ".join(f"{count:,} {what}" for what, count in commonest)

    @property
    def text(self) -> str:
        return f"{self.sentence} Of these errors: {self.mistaken}."

    def as_data(self) -> dict[str, Any]:
        return {
            "pattern": self.pattern.text,
            "side": self.which,
            "system": self.system,
            "sentence": self.sentence,
            "links": len(self.hits),
            "wrong": self.wrong,
            "expected": self.expected,
            "mistaken_for": self.mistakes,
            "p": self.p,
            "rule": self.rule and str(self.rule),
            "example": self.example._asdict(),
        }


def spot_of(question: SearchGoal, cues: Sequence[Cue], inside: Mask, p: float) -> WeakSpot:
    run, marks = question.run, question.marks
    errors, others = marks[inside & question.wrong], marks[inside & ~question.wrong]
    hits = [hit for it in (errors, others) for hit in Listing(it, run.cases.ids).hits(None, None)]
    links, wrong = len(hits), len(errors)
    if question.rival and question.rival_wrong is not None:
        expected = float(question.rival_wrong[inside].sum())
        figures = f"{run.judged} predicts {wrong:,}, and {question.rival.judged} {expected:,.0f}"
        if question.which == "gold":
            figures = (
                f"of {links:,}, {run.judged} gets {wrong:,} wrong ({wrong / links:.0%}), "
                f"and {question.rival.judged} {expected:,.0f} ({expected / links:.0%})"
            )
    else:
        expected = float(question.observed.expected[inside].sum())
        figures = (
            f"{wrong:,} of {links:,} are wrong ({wrong / links:.0%}), "
            f"while label and distance explain {expected / links:.0%}"
        )
    side = "Wrong" if question.rival and question.which == "predicted" else question.which.title()
    mistakes, example = _mistakes(question, hits[:wrong], errors.numbers[1])
    sentence = f"{side} {described(cues)}: {figures}."
    found = sentence, hits, wrong, expected, mistakes, example, p
    return WeakSpot(joined(cues), question.which, run.judged, *found)


def _mistakes(
    question: SearchGoal, errors: Sequence[Hit], targets: Indices
) -> tuple[dict[str, int], Example]:
    """`targets` are the errors' targets, as places among all the corpus's EDUs."""
    marks, short = question.run.all_marks, question.run.inventory.short
    spurious = marks[(marks.verdicts == SPURIOUS) & marks.between_edus]
    instead = dict(zip(spurious.numbers[1].tolist(), spurious.sources.tolist(), strict=True))
    examples = defaultdict(list)
    for hit, edu in zip(errors, targets.tolist(), strict=True):
        source, target, gold, predicted, _ = hit.mark
        ends = [source, target]
        if gold is None:
            what = "not linked in gold"
        elif predicted is not None:
            what = f"{short(gold)} as {short(predicted)}"
        elif edu in instead:
            what, ends = "given another parent", [*ends, instead[edu]]
        else:
            what = "missed"
        examples[what].append(Example(hit.dialogue, min(ends) + 1, max(ends) + 1))
    ordered = sorted(examples, key=lambda what: -len(examples[what]))
    sizes = dict(zip(question.run.cases.ids, marks.sizes.tolist(), strict=True))

    def clutter(example: Example) -> tuple[int, int]:
        """In a short dialogue, few links lead out of the EDUs that are shown."""
        return abs(example.last - example.first + 1 - _EXAMPLE_EDUS), sizes[example.dialogue]

    example = min(examples[ordered[0]], key=clutter)
    return {what: len(examples[what]) for what in ordered}, example


@dataclass(frozen=True)
class WeakSpots:
    """What a search found, the clearest first."""

    spots: Sequence[WeakSpot]
    method: str
    basis: Sequence[str]
    rivals: bool
    """Whether it set two systems against each other."""

    @property
    def summary(self) -> str:
        if self.spots:
            return self.method
        nothing = (
            "The two differ nowhere more than overall" if self.rivals else "No weak spot holds"
        )
        return f"{nothing}. {self.method}"

    @property
    def table(self) -> Table:
        rows = []
        for spot in self.spots:
            hits, links = spot.hits, len(spot.hits)
            cells = [Cell(spot.pattern.text, hits), Cell(spot.which, hits), Cell(links, hits)]
            cells += [Cell(spot.system, hits)] if self.rivals else []
            cells += Cell(spot.wrong / links, hits[: spot.wrong]), Cell(spot.expected / links, hits)
            rows.append(cells)
        shares = ("Worse", "Wrong", "The other") if self.rivals else ("Wrong", "Expected")
        return Table("Weak spots", ("Pattern", "Side", "Links", *shares), rows, self.summary)

    def as_data(self) -> dict[str, Any]:
        slices = [spot.as_data() for spot in self.spots]
        return {"slices": slices, "method": self.method, "notes": list(self.basis)}
