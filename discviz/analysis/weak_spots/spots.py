"""A weak spot as people read it: a sentence with its counts, its links, an example and a rule."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from discviz.analysis.marks import SPURIOUS
from discviz.analysis.tables import Cell, Hit, Listing, Table
from discviz.analysis.weak_spots.cues import Cue, cues_in_words, pattern_of
from discviz.analysis.weak_spots.goals import LinkSide, SearchGoal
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
    side: LinkSide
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
    """The p-value on the games that did not choose it, corrected for all the patterns tested."""

    @property
    def rule(self) -> Rule | None:
        """A rule that weighs these links, to start from. None if a decoder cannot test them."""
        if self.pattern.reads_graph or self.pattern.reads_cdus:
            return None
        return Rule("weigh", self.pattern, 1.0 if self.side == "gold" else -1.0)

    @property
    def mistaken(self) -> str:
        """The commonest mistakes, in words."""
        commonest = list(self.mistakes.items())[:_MOST_MISTAKES]
        return ", ".join(f"{count:,} {what}" for what, count in commonest)

    @property
    def text(self) -> str:
        return f"{self.sentence} Of these errors: {self.mistaken}."

    def as_data(self) -> dict[str, Any]:
        return {
            "pattern": self.pattern.text,
            "side": self.side,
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


def spot_of(goal: SearchGoal, cues: Sequence[Cue], inside: Mask, p: float) -> WeakSpot:
    run, marks = goal.run, goal.marks
    errors, others = marks[inside & goal.wrong], marks[inside & ~goal.wrong]
    hits = [hit for it in (errors, others) for hit in Listing(it, run.cases.ids).hits(None, None)]
    links, wrong = len(hits), len(errors)
    if goal.rival and goal.rival_wrong is not None:
        expected = float(goal.rival_wrong[inside].sum())
        figures = f"{run.judged} predicts {wrong:,}, and {goal.rival.judged} {expected:,.0f}"
        if goal.side == "gold":
            figures = (
                f"of {links:,}, {run.judged} gets {wrong:,} wrong ({wrong / links:.0%}), "
                f"and {goal.rival.judged} {expected:,.0f} ({expected / links:.0%})"
            )
    else:
        expected = float(goal.observed.expected[inside].sum())
        figures = (
            f"{wrong:,} of {links:,} are wrong ({wrong / links:.0%}), "
            f"while label and distance explain {expected / links:.0%}"
        )
    side = "Wrong" if goal.rival and goal.side == "predicted" else goal.side.title()
    mistakes, example = _mistakes(goal, hits[:wrong], errors.numbers[1])
    sentence = f"{side} {cues_in_words(cues)}: {figures}."
    pattern = pattern_of(cues)
    return WeakSpot(
        pattern, goal.side, run.judged, sentence, hits, wrong, expected, mistakes, example, p
    )


def _mistakes(
    goal: SearchGoal, errors: Sequence[Hit], targets: Indices
) -> tuple[dict[str, int], Example]:
    """How often each mistake was made, and an example. `targets` are the errors' EDU numbers."""
    marks, short = goal.run.all_marks, goal.run.inventory.short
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
    sizes = dict(zip(goal.run.cases.ids, marks.sizes.tolist(), strict=True))

    def clutter(example: Example) -> tuple[int, int]:
        """Prefer a few EDUs of a short dialogue, where few links lead out of the picture."""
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
    """Whether the search set two systems against each other."""

    @property
    def summary(self) -> str:
        if self.spots:
            return self.method
        if self.rivals:
            return f"The two differ nowhere more than overall. {self.method}"
        return f"No weak spot holds. {self.method}"

    @property
    def table(self) -> Table:
        rows = []
        for spot in self.spots:
            hits, links = spot.hits, len(spot.hits)
            cells = [Cell(spot.pattern.text, hits), Cell(spot.side, hits), Cell(links, hits)]
            cells += [Cell(spot.system, hits)] if self.rivals else []
            cells += Cell(spot.wrong / links, hits[: spot.wrong]), Cell(spot.expected / links, hits)
            rows.append(cells)
        shares = ("Worse", "Wrong", "The other") if self.rivals else ("Wrong", "Expected")
        return Table("Weak spots", ("Pattern", "Side", "Links", *shares), rows, self.summary)

    def as_data(self) -> dict[str, Any]:
        slices = [spot.as_data() for spot in self.spots]
        return {"slices": slices, "method": self.method, "notes": list(self.basis)}
