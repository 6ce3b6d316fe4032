"""What other settings changed: the gain in F1, and the links that they fixed and broke."""

from typing import NamedTuple

from discviz.analysis.judgement import Judgement
from discviz.analysis.outcomes import LinkSet, Outcome
from discviz.analysis.significance import Difference, SystemCounts, differences
from discviz.analysis.tables import Hit
from discviz.base.arrays import among


class ScoreChange(NamedTuple):
    """The change from a baseline to the present settings, by one measure."""

    difference: Difference
    fixed: int
    broken: int


def _labels(*runs: Judgement) -> list[str]:
    return sorted({name for run in runs for name in run.marks.names})


def _fixed_and_broken(
    baseline: Judgement, run: Judgement, measure: str
) -> tuple[list[LinkSet], list[LinkSet]]:
    labels = _labels(baseline, run)
    before, after = (Outcome([side.listing], labels) for side in (baseline, run))

    def own_errors(side: Outcome, other: Outcome) -> list[LinkSet]:
        missed, spurious = side.links_wrong_unlike(other)
        if measure == "link":
            return [missed, spurious]
        # A missed link that the other side finds under a wrong label is wrong on both.
        right_pairs = other.right.keys // len(labels)
        missed = missed.where(among(missed.keys, right_pairs))
        return [missed, spurious, *side.labels_wrong_unlike(other)]

    return own_errors(before, after), own_errors(after, before)


def change(baseline: Judgement, run: Judgement, measure: str) -> ScoreChange:
    """The two judgements must be of the same dialogues."""
    labels, games = _labels(baseline, run), run.cases.games
    average = run.marks.average
    before, after = (
        SystemCounts(side.marks.dialogue_counts(labels)[None], games, average)
        for side in (baseline, run)
    )
    fixed, broken = (sum(map(len, parts)) for parts in _fixed_and_broken(baseline, run, measure))
    return ScoreChange(differences(before, after)[measure], fixed, broken)


def changed_links(baseline: Judgement, run: Judgement, measure: str) -> list[Hit]:
    """The broken links, and then the fixed ones, each with the mark of the run that is wrong."""
    fixed, broken = _fixed_and_broken(baseline, run, measure)
    return [
        hit
        for note, parts in (("broken", broken), ("fixed", fixed))
        for links in parts
        for hit in links.hits(note)
    ]
