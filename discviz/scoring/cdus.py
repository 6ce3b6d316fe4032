"""Propose CDUs, as runs of EDUs in one turn, and lift a dependency graph's links onto them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import permutations
from typing import NamedTuple

import numpy as np

from discviz.base.collections import components
from discviz.discourse.dialogue import Cdu, Dialogue, Link
from discviz.scoring.arrays import AnyFloats, Ints, sigmoid, softmax, sum_by
from discviz.scoring.edus import Edus
from discviz.scoring.learners import Committee
from discviz.scoring.linear import Block, Linear, Terms
from discviz.scoring.maxent import Scores
from discviz.scoring.pairs import Pairs
from discviz.structure.units import Units

LONGEST = 4
"""The most EDUs in a proposed CDU."""
THRESHOLD = 0.275
"""With calibrated scores, F1 is highest when the threshold is half of that F1."""


class Spans(NamedTuple):
    """Candidate CDUs, as rows of `Edus`."""

    first: Ints
    last: Ints


def spans_of(edus: Edus) -> Spans:
    turn = np.cumsum(edus.cue("opens its turn"), dtype=np.int64)
    first = np.repeat(np.arange(len(edus)), LONGEST - 1)
    last = first + np.tile(np.arange(1, LONGEST), len(edus))
    inside = np.append(turn, -1)[np.minimum(last, len(edus))] == turn[first]
    return Spans(first[inside], last[inside])


def graph_table(edus: Edus, spans: Spans, pairs: Pairs, labelled: AnyFloats) -> AnyFloats:
    """A span's shape and the links in and around it, given each pair's weight by label."""
    first, last = spans
    size, i, j = len(edus), pairs.source, pairs.target
    labelled = labelled * (i != j)[:, None]
    padded = np.vstack([labelled, np.zeros(labelled.shape[1])])
    across = labelled * (pairs.same_speaker == 0)[:, None]
    by_source = np.argsort(i, kind="stable")
    entering, entering_across = sum_by(j, labelled, size), sum_by(j, across, size)
    leaving, leaving_across = (sum_by(i[by_source], m[by_source], size) for m in (labelled, across))
    ends = (
        *((first, first + 1), (first + 1, first), (last - 1, last), (last, last + 1)),
        *((last, last - 1), (first, last), (first - 1, first), (first, last + 1)),
    )
    links = [padded[pairs.find(source, target)] for source, target in ends]
    degrees = [m[e] for m in (entering, entering_across, leaving, leaving_across) for e in spans]
    opens, closes = edus.cue("opens its turn")[first], edus.cue("ends its turn")[last]
    turn = np.cumsum(edus.cue("opens its turn"), dtype=np.int64)
    two = last - first == 1
    return np.column_stack(
        [
            *(two, last - first == 2, opens, closes, opens * closes, opens * two),
            opens * closes * two,
            np.log(np.minimum(np.bincount(turn)[turn[first]], 10)) / 2,
            *(np.log1p(np.minimum(edus.characters[end], 400)) / 3 for end in spans),
            *(np.minimum(part.sum(axis=1), 1.5) for part in links + degrees),
            *(links[0] + links[1], links[2] * ~two[:, None], links[3], entering[first]),
            *(np.minimum(leaving_across[end], 2) for end in spans),
        ]
    ).astype(np.float32)


class SpanFeatures(NamedTuple):
    """What the CDU model reads, with one row for each span."""

    spans: Spans
    graph: AnyFloats
    text: AnyFloats
    terms: Terms

    @classmethod
    def of(cls, edus: Edus, pairs: Pairs, terms: Terms, scores: Scores) -> "SpanFeatures":
        first, last = spans = spans_of(edus)
        labelled = sigmoid(scores.attach)[:, None] * softmax(scores.labels)
        graph = graph_table(edus, spans, pairs, labelled)
        middle = edus.cues[last - 1] * (last - first > 1)[:, None]
        together = pairs.features[pairs.find(first, last)]
        text = np.hstack([edus.cues[first], edus.cues[last], middle, together], dtype=np.float32)
        return cls(spans, graph, text, terms)

    def table(self) -> AnyFloats:
        return np.hstack([self.graph, self.text])

    def blocks(self, rows: Ints) -> list[Block]:
        no_context = np.zeros_like(rows)
        return [
            Block("", self.graph, (), rows, no_context, 1, 3),
            Block("", self.text, (), rows, no_context, 1),
            *(Block("", self.terms, (), end[rows], no_context, 1, 1.5) for end in self.spans),
        ]


@dataclass(frozen=True, eq=False)
class CduModel:
    """The probability that a span is a CDU, from a linear model and from networks."""

    linear: Linear
    networks: Committee

    def probabilities(self, features: SpanFeatures) -> AnyFloats:
        linear = self.linear.logits(features.blocks(np.arange(len(features.graph))))
        share = 1 - sum(self.networks.shares)
        return sigmoid(share * linear + self.networks.logits(features.table()))[:, 0]

    @classmethod
    def mean(cls, models: Sequence["CduModel"]) -> "CduModel":
        return cls(
            Linear.mean([model.linear for model in models]),
            Committee.mean([model.networks for model in models]),
        )


def _connected(members: range, joined: set[tuple[int, int]]) -> bool:
    inside = joined.intersection(permutations(members, 2))
    return len(list(components(members, inside))) == 1


def choose_spans(
    spans: Spans, probabilities: AnyFloats, links: Sequence[Link], threshold: float = THRESHOLD
) -> list[range]:
    """The likely spans that the links hold together, likeliest first where they overlap."""
    joined = {(link.source, link.target) for link in links}
    chosen, taken = [], set[int]()
    for row in np.argsort(-probabilities, kind="stable")[: np.sum(probabilities >= threshold)]:
        members = range(spans.first[row], spans.last[row] + 1)
        if taken.isdisjoint(members) and _connected(members, joined):
            chosen.append(members)
            taken.update(members)
    return sorted(chosen, key=min)


def attach_cdus(dialogue: Dialogue, groups: Sequence[range], links: Sequence[Link]) -> Dialogue:
    """An SDRS whose head distribution is exactly these links, all marked as the model's.

    A link between a group's head and an EDU outside it moves onto the group's CDU.
    """
    prefix = "c"
    while any(id_.startswith(prefix) for id_ in dialogue.position):
        prefix += "_"
    cdus = tuple(
        Cdu(f"{prefix}{number}", tuple(dialogue.edus[k].id for k in members), by_model=True)
        for number, members in enumerate(groups)
    )
    flat = replace(dialogue.annotated_with(links), cdus=cdus)
    units = Units(flat)
    headed = {
        units.head(cdu.id): (cdu.id, members) for cdu, members in zip(cdus, groups, strict=True)
    }

    def unit(end: int, other: int) -> str:
        cdu, members = headed.get(end, ("", range(0)))
        return cdu if cdu and other not in members else dialogue.edus[end].id

    relations = tuple(
        replace(relation, source=unit(i, j), target=unit(j, i), by_model=True)
        for relation, (i, j, _) in zip(flat.relations, links, strict=True)
    )
    return replace(flat, relations=relations)
