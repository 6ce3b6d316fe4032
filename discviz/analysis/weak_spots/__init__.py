"""Finding the patterns of links on which a parser fails, or on which two differ.

The games are split in two halves. Each half chooses a few patterns, and the other half tests
them. Only what passes that test is shown, and of two that pick the same errors only the better.

`cues` are the terms to try, `questions` the links to try them on, `search` finds the patterns,
`chances` has a second test for predicted links, and `spots` puts a finding into words.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from discviz.analysis.comparison import compare
from discviz.analysis.judgement import Judgement
from discviz.analysis.weak_spots.chances import Chances
from discviz.analysis.weak_spots.cues import Cue, cues_of, joined
from discviz.analysis.weak_spots.questions import SearchGoal, about_one, about_two
from discviz.analysis.weak_spots.search import TERM_COST, chosen, p_value
from discviz.analysis.weak_spots.spots import WeakSpots, spot_of
from discviz.base.arrays import Indices, Mask
from discviz.base.progress import Progress, silent, tracked
from discviz.base.words import counted

LEVEL = 0.01
"""The most that the chance of any finding may be, where errors fall at random. It is well under
5% because the p-values are approximate."""


class _Candidate(NamedTuple):
    """A pattern that one half chose."""

    question: SearchGoal
    cues: list[Cue]
    inside: Mask
    p: float
    """On the other half, uncorrected."""
    score: float
    """On both halves, less the cost of its terms."""


def weak_spots(
    run: Judgement, rival: Judgement | None = None, progress: Progress = silent
) -> WeakSpots:
    """Where `run` fails more than label and distance explain, or where it and a rival differ."""
    basis = run.basis
    if rival:
        if rival.judged == run.judged:
            rival = replace(rival, judged=f"the other {rival.judged}")
        both = compare({run.judged: [run], rival.judged: [rival]})
        (run,), (rival,) = (system.seeds for system in both.systems)
        basis = [*run.scope(f"{run.judged} and {rival.judged}"), *both.notes]
    labels = {label for it in (run, rival or run) for label in it.all_marks.by_label}
    cues = cues_of(run.cases.edus, sorted(labels))
    if rival:
        questions = [*about_two(run, rival, cues), *about_two(rival, run, cues)]
    else:
        questions = about_one(run, cues)
    sizes = run.all_marks.sizes * ~run.cases.absent
    games, unit = run.cases.games, "game"
    if len(np.unique(games[sizes > 0])) < 2:
        games, unit = np.arange(len(games)), "dialogue"
    first, count = _first_half(games, sizes), len(np.unique(games[sizes > 0]))
    candidates = [it for each in tracked(questions, progress) for it in _candidates(each, first)]
    held = [it for it in candidates if it.p * len(candidates) < LEVEL]
    spots = [
        spot_of(it.question, it.cues, it.inside, it.p * len(candidates))
        for it in sorted(_without_twins(held), key=lambda it: -it.score)
    ]
    twins = len(held) - len(spots)
    method = (
        f"Patterns were chosen on each half of {counted(count, unit)} and tested on the other: "
        f"{len(held)} of {len(candidates)} passed"
    )
    method += f", with {counted(twins, 'near twin')} left out." if twins else "."
    if count < 2:
        method = "The search needs two dialogues: some to choose patterns, and some to test them."
    return WeakSpots(spots, method, basis, bool(rival))


def _first_half(games: Indices, sizes: Indices) -> Mask:
    """Which dialogues are in it. The largest game comes first, and each joins the smaller half."""
    edus = np.bincount(games, sizes)
    halves, totals = np.zeros(len(edus), np.intp), [0, 0]
    for game in np.argsort(-edus, kind="stable").tolist():
        halves[game] = half = int(totals[1] < totals[0])
        totals[half] += edus[game]
    first: Mask = halves[games] == 0
    return first


def _candidates(question: SearchGoal, first: Mask) -> Iterator[_Candidate]:
    observed, dialogues = question.observed, question.marks.dialogues
    of_precision = question.which == "predicted" and not question.rival
    chances = Chances(question.run) if of_precision else None
    for seen in (first, ~first):
        for terms in chosen(observed, question.matches, seen[dialogues]):
            cues, inside = [question.cues[term] for term in terms], question.matches.inside(terms)
            unseen = observed.score(inside, ~seen[dialogues])
            if chances:
                unseen = min(unseen, chances.score(joined(cues), ~seen))
            score = observed.score(inside) - TERM_COST * len(terms)
            yield _Candidate(question, cues, inside, p_value(unseen), score)


def _without_twins(candidates: Sequence[_Candidate]) -> Iterator[_Candidate]:
    """A pattern must still stand out without the EDUs whose errors better ones have explained.

    A wrong parent is a missed link and a spurious one, so gold's patterns come first.
    """
    explained: dict[Judgement, Mask] = {}
    for it in sorted(candidates, key=lambda it: (it.question.which != "gold", -it.score)):
        question, targets = it.question, it.question.marks.numbers[1]
        known = explained.setdefault(question.run, np.zeros(question.marks.sizes.sum(), bool))
        errors = it.inside & question.wrong
        is_new = known[targets[errors]].mean() < 0.5
        if is_new and question.observed.stands_out(it.inside & ~known[targets]):
            known[targets[it.inside]] = True
            yield it
