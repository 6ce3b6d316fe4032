"""Why a link is in a prediction or is not, found by decoding again."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from discviz.analysis.judgement import constraint_title
from discviz.base.progress import Progress, silent
from discviz.decoding import decode
from discviz.decoding.clash import minimal_subset
from discviz.decoding.effects import Cap, Require, Root, Weigh
from discviz.decoding.result import Result
from discviz.decoding.settings import DECODERS, Settings, applies, in_force
from discviz.decoding.violations import violations
from discviz.discourse.dialogue import Dialogue, Link, Pin
from discviz.discourse.labels import Inventory
from discviz.discourse.scores import ScoreTable

Cause = Literal["score", "label", "constraint", "pin", "unscored", "decoder"]

_LIKELY = 0.5
"""Where no threshold is read, a link above this score deserves a place on its own."""
_GAIN = 1e-5
"""A smaller change in the objective is only rounding."""
_OTHER_LABEL = "Lifting constraints would link the ends, but another label is preferred."


@dataclass(frozen=True)
class WhatIf:
    """The decoding with the link forced in or, if it was predicted, kept out."""

    result: Result
    added: frozenset[Link]
    removed: frozenset[Link]
    cost: float
    """How much of the decoder's objective is lost."""


@dataclass(frozen=True)
class Explanation:
    """Why one link is predicted, or is not."""

    link: Link
    predicted: bool
    attach: float
    rank: tuple[int, int] | None
    """The source's place among the target's candidate parents, from 1, and their number."""
    label_score: float
    label_rank: tuple[int, int] | None
    rivals: tuple[Link, ...]
    """The links that won in this one's place or, if it is predicted, that would replace it."""
    cause: Cause
    constraints: tuple[str, ...]
    """Lifting these together changes the link's fate, and lifting fewer of them does not."""
    reason: str
    what_if: WhatIf | None
    """None where the decoder does not follow pins."""
    proven: bool
    """False if any of the decodings behind the explanation ran into the time limit."""


@dataclass
class _Inquiry:
    """Decodes a dialogue again in several ways, to tell why one link is predicted or is not."""

    dialogue: Dialogue
    scores: ScoreTable
    settings: Settings
    inventory: Inventory
    link: Link
    pins: Sequence[Pin]
    known_result: Result | None
    progress: Progress
    timed_out: bool = False
    """Whether any decoding so far has run into the time limit."""

    def solve(self, pins: Sequence[Pin], lifted: Iterable[str] = (), **changes: str) -> Result:
        """Decode without the `lifted` constraints, and with these changes to the settings."""
        dialogue, settings = self.dialogue, self.settings.without(lifted).with_values(changes)
        result = decode(
            dialogue, self.scores, settings, self.inventory, pins=pins, progress=self.progress
        )
        self.timed_out |= result.status == "limit"
        return result

    @cached_property
    def result(self) -> Result:
        return self.known_result or self.solve(self.pins)

    @property
    def predicted(self) -> bool:
        return self.link in self.result.links

    @property
    def attached(self) -> bool:
        """Whether the prediction joins the link's ends, under any label."""
        return self._joins_its_ends(self.result)

    @property
    def _weak(self) -> bool:
        """Whether the link is absent, and scores too low to deserve a place on its own."""
        least = self.settings.threshold if applies("threshold", self.settings) else _LIKELY
        return not self.attached and self.scores.attachment(*self.link[:2]) <= least

    def _joins_its_ends(self, result: Result) -> bool:
        return any(other[:2] == self.link[:2] for other in result.links)

    def _reverses(self, other: Result) -> bool:
        """Whether another result decides the link the other way."""
        if self.attached and not self.predicted:
            return self.link in other.links
        return other.status != "impossible" and self._joins_its_ends(other) != self.attached

    def what_if(self) -> WhatIf | None:
        """Decode with a pin that reverses the decision. None if the decoder ignores the pin."""
        ends = self.dialogue.edus[self.link.source].id, self.dialogue.edus[self.link.target].id
        pin = Pin(*ends, forbid=True) if self.predicted else Pin(*ends, self.link.label)
        forced = self.solve([*(other for other in self.pins if other[:2] != ends), pin])
        if forced.status == "impossible":
            return WhatIf(forced, frozenset(), frozenset(), 0.0)
        if not self._reverses(forced):
            return None
        old, new = frozenset(self.result.links), frozenset(forced.links)
        return WhatIf(forced, new - old, old - new, self.result.objective - forced.objective)

    def cause(self) -> tuple[Cause, tuple[str, ...], str]:
        """The cause, the constraints to blame if any, and a reason in words if one is known."""
        blind = DECODERS[self.settings.decoder].blind
        if blind and (self.predicted or not self.attached):
            return "decoder", (), blind
        if self.pins and self._reverses(self.solve(())):
            return "pin", (), ""
        if constraints := _culprits(self._suspects(), self._is_decided_by):
            if self.predicted or self.link in self.solve(self.pins, constraints).links:
                return "constraint", constraints, ""
            return "score", (), _OTHER_LABEL
        if not self.scores.ranked_labels(*self.link[:2]):
            return "unscored", (), ""
        if rule := self._built_in_rule():
            return "decoder", (), rule
        return "label" if self.attached and not self.predicted else "score", (), ""

    def _suspects(self) -> list[str]:
        # With room for more links, the paper's objective takes any link, however poor. So a limit
        # on their number is no reason for the absence of a weak one.
        budgets = self.settings.link_limits(self.scores.size) if self._weak else {}
        return [name for name in in_force(self.settings) if name not in budgets]

    def _is_decided_by(self, names: Sequence[str]) -> bool:
        freed, target = self.solve(self.pins, names), self.link.target
        effects = (effect for name in names for effect in self.settings.asked[name])
        makes_room = any(isinstance(effect, Cap | Require | Root) for effect in effects)
        # As in `_suspects`: a limit is no reason for a weak link that would only be added.
        only_added = _parent_count(freed, target) > max(_parent_count(self.result, target), 1)
        if self._weak and makes_room and only_added:
            return False
        relabelled = self.predicted and self.link not in freed.links
        return (self._reverses(freed) or relabelled) and self._is_due_to_lifting(names, freed)

    def _is_due_to_lifting(self, lifted: Sequence[str], freed: Result) -> bool:
        """Whether the graph differs because these constraints were lifted.

        A solver may also pick another of two equal graphs, or a worse one when it is hurried.
        """
        if freed.links == self.result.links or freed.status == "impossible":
            return False
        settings, gain = self.settings, freed.objective - self.result.objective
        # A weight can change a label and nothing else, and no graph breaks one.
        weighed = any(isinstance(e, Weigh) for name in lifted for e in settings.asked.get(name, ()))
        if gain > _GAIN or ((weighed or gain < -_GAIN) and freed.status != "limit"):
            return True
        broken = violations(self.dialogue, freed.links, settings, self.inventory)
        return any(name in broken for name in lifted)

    def _built_in_rule(self) -> str:
        # A link under the threshold is absent for that reason, whatever another decoder does.
        if self.attached or (self._weak and applies("threshold", self.settings)):
            return ""
        for name, rule in DECODERS[self.settings.decoder].freer:
            if self._reverses(self.solve(self.pins, decoder=name)):
                return rule
        return ""


def explain(
    dialogue: Dialogue,
    scores: ScoreTable,
    settings: Settings,
    inventory: Inventory,
    link: Link,
    *,
    pins: Sequence[Pin] = (),
    result: Result | None = None,
    progress: Progress = silent,
) -> Explanation:
    """Explain any link between two EDUs. `result` is the prediction, if it is at hand."""
    inquiry = _Inquiry(dialogue, scores, settings, inventory, link, pins, result, progress)
    result = inquiry.result
    (source, target, label), predicted, attached = link, inquiry.predicted, inquiry.attached
    what_if, (cause, constraints, rule) = inquiry.what_if(), inquiry.cause()
    candidates, labels = scores.ranked_parents(target), scores.ranked_labels(source, target)
    if predicted:
        winners = what_if.added if what_if else frozenset()
    else:
        winners = frozenset(other for other in result.links if not attached or other[0] == source)
    explanation = Explanation(
        link,
        predicted,
        scores.attachment(source, target),
        _rank(source, candidates),
        dict(labels).get(label, 0.0),
        _rank(label, labels),
        tuple(sorted(other for other in winners if other.target == target)),
        cause,
        constraints,
        rule,
        what_if,
        not inquiry.timed_out and result.status != "limit",
    )
    return replace(explanation, reason=_reason(explanation, scores, settings))


def _culprits(names: list[str], reversed_by: Callable[[Sequence[str]], bool]) -> tuple[str, ...]:
    """The constraints whose lifting reverses the decision: one if that will do, or else a few."""
    for name in names:
        if reversed_by([name]):
            return (name,)
    if len(names) > 1 and reversed_by(names):
        return tuple(minimal_subset(names, reversed_by))
    return ()


def _parent_count(result: Result, edu: int) -> int:
    return sum(link.target == edu for link in result.links)


def _rank(wanted: object, ranked: Sequence[tuple[object, float]]) -> tuple[int, int] | None:
    places = (place for place, entry in enumerate(ranked, 1) if entry[0] == wanted)
    return next(((place, len(ranked)) for place in places), None)


def _reason(explanation: Explanation, scores: ScoreTable, settings: Settings) -> str:
    if explanation.cause == "constraint":
        names = " and ".join(
            f"“{constraint_title(settings, name)}”" for name in explanation.constraints
        )
        them = "it" if len(explanation.constraints) == 1 else "them"
        if explanation.predicted:
            return f"Brought in by {names}: without {them}, this link goes."
        return f"Excluded by {names}: without {them}, this link is chosen."
    if explanation.cause == "pin":
        return "Decided by your pins: without them, it is the other way."
    if explanation.cause == "decoder":
        return f"The decoder itself: {explanation.reason}."
    if explanation.cause == "unscored":
        return "The pair has no score. Models skip distant pairs, and backward ones across turns."
    if explanation.cause == "label":
        if not explanation.label_rank:
            return "The ends are linked, but the scores do not know this label."
        return "The ends are linked, but another label is preferred."
    if explanation.reason:
        return explanation.reason
    if explanation.predicted:
        return "Chosen on its score: lifting the constraints does not remove it."
    winner = max((scores.attachment(*rival[:2]) for rival in explanation.rivals), default=None)
    if applies("threshold", settings) and explanation.attach <= settings.threshold:
        if winner is None or winner > settings.threshold:
            return f"Low score, under the threshold of {settings.threshold:g}."
        # The threshold did not keep the winner out, so it is not what decided.
        if winner > explanation.attach:
            return "Outscored: the winning link is likelier, though its score is low too."
    if winner is not None and winner <= explanation.attach:
        return (
            "The winning link is no likelier, but the decoder rates the whole graph higher with it."
        )
    return "Outscored: likelier links are chosen ahead of it."
