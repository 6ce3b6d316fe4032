"""Finding the patterns of links on which a parser fails, or on which two differ.

The games are split in two halves. Each half chooses a few patterns, and the other half tests them.
Only what passes that test is shown. Of *twins*, which pick the same errors, the better one is kept.

`cues` are the terms to try, `goals` the links to try them on, `search` finds the patterns,
`near_pairs` has a second test for predicted links, and `spots` puts a finding into words.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from discviz.analysis.comparison import compare
from discviz.analysis.judgement import Judgement
from discviz.analysis.weak_spots.cues import Cue, cues_of, pattern_of
from discviz.analysis.weak_spots.goals import SearchGoal, goals_for_one, goals_for_two
from discviz.analysis.weak_spots.near_pairs import NearPairs
from discviz.analysis.weak_spots.search import TERM_COST, best_patterns, p_value
from discviz.analysis.weak_spots.spots import WeakSpots, spot_of
from discviz.base.arrays import Indices, Mask
from discviz.base.progress import Progress, silent, tracked
from discviz.base.words import counted

LEVEL = 0.01
"""The significance level of the whole search, set low because the p-values are approximate."""


class _Candidate(NamedTuple):
    """A pattern that one half chose."""

    goal: SearchGoal
    cues: list[Cue]
    inside: Mask
    p: float
    """The p-value on the other half, uncorrected."""
    score: float
    """The score on both halves, less the cost of the pattern's terms."""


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
        goals = [*goals_for_two(run, rival, cues), *goals_for_two(rival, run, cues)]
    else:
        goals = goals_for_one(run, cues)
    sizes = run.all_marks.sizes * ~run.cases.absent
    games, unit = run.cases.games, "game"
    if len(np.unique(games[sizes > 0])) < 2:
        games, unit = np.arange(len(games)), "dialogue"
    first, count = _first_half(games, sizes), len(np.unique(games[sizes > 0]))
    candidates = [it for each in tracked(goals, progress) for it in _candidates(each, first)]
    passed = [it for it in candidates if it.p * len(candidates) < LEVEL]
    spots = [
        spot_of(it.goal, it.cues, it.inside, it.p * len(candidates))
        for it in sorted(_without_near_twins(passed), key=lambda it: -it.score)
    ]
    twins = len(passed) - len(spots)
    method = (
        f"Patterns were chosen on each half of {counted(count, unit)} and tested on the other: "
        f"{len(passed)} of {len(candidates)} passed"
    )
    method += f", with {counted(twins, 'near twin')} left out." if twins else "."
    if count < 2:
        method = "The search needs two dialogues: some to choose patterns, and some to test them."
    return WeakSpots(spots, method, basis, bool(rival))


def _first_half(games: Indices, sizes: Indices) -> Mask:
    """Which dialogues are in the first half. Largest first, each game joins the smaller half."""
    edus = np.bincount(games, sizes)
    halves, totals = np.zeros(len(edus), np.intp), [0, 0]
    for game in np.argsort(-edus, kind="stable").tolist():
        halves[game] = half = int(totals[1] < totals[0])
        totals[half] += edus[game]
    first: Mask = halves[games] == 0
    return first


def _candidates(goal: SearchGoal, first: Mask) -> Iterator[_Candidate]:
    observed, dialogues = goal.observed, goal.marks.dialogues
    of_precision = goal.side == "predicted" and not goal.rival
    near_pairs = NearPairs(goal.run) if of_precision else None
    for seen in (first, ~first):
        for terms in best_patterns(observed, goal.matches, seen[dialogues]):
            cues, inside = [goal.cues[term] for term in terms], goal.matches.inside(terms)
            unseen = observed.score(inside, ~seen[dialogues])
            if near_pairs:
                unseen = min(unseen, near_pairs.score(pattern_of(cues), ~seen))
            score = observed.score(inside) - TERM_COST * len(terms)
            yield _Candidate(goal, cues, inside, p_value(unseen), score)


def _without_near_twins(candidates: Sequence[_Candidate]) -> Iterator[_Candidate]:
    """Keep a pattern only if it still stands out without the EDUs that better ones explain.

    A wrong parent is both a missed link and a spurious one, so patterns of gold links come first.
    """
    explained: dict[Judgement, Mask] = {}
    for it in sorted(candidates, key=lambda it: (it.goal.side != "gold", -it.score)):
        goal, targets = it.goal, it.goal.marks.numbers[1]
        known = explained.setdefault(goal.run, np.zeros(goal.marks.sizes.sum(), bool))
        errors = it.inside & goal.wrong
        is_new = known[targets[errors]].mean() < 0.5
        if is_new and goal.observed.stands_out(it.inside & ~known[targets]):
            known[targets[it.inside]] = True
            yield it
