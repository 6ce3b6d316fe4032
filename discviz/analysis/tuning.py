"""Searching the decoder's settings, and measuring the gain on games that the search did not see."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from discviz.analysis.curves import sliders, stops
from discviz.analysis.judgement import Judgement
from discviz.analysis.marks import DialogueCounts
from discviz.analysis.matching import ROOT_LABEL
from discviz.analysis.significance import (
    MEASURES,
    Difference,
    SystemCounts,
    differences,
    f1,
)
from discviz.base.errors import DiscvizError
from discviz.base.progress import Progress, silent
from discviz.base.words import counted
from discviz.decoding.rules import is_rule
from discviz.decoding.settings import Settings, Value, applies, spec_of

FOLDS = 4
_ROUNDS = 2
_LEAST_GAIN = 0.0005
"""A change that gains less is noise, and the setting stays as it is."""
_NEVER_TUNED = ("decoder", "heuristic", "time_limit")


@dataclass(frozen=True)
class Tuning:
    """What a search found, and how much of its gain holds on games that it did not see."""

    start: Settings
    settings: Settings
    """What the search finds on all the games."""
    in_sample: dict[str, float]
    """The F1 of `settings` on all the games, by measure."""
    unseen: dict[str, Difference]
    """The gain over `start`, with each game scored under settings that were found without it."""
    games: int
    folds: int
    tried: int

    @property
    def changes(self) -> list[str]:
        before, after = self.start.values, self.settings.values
        return [self.settings.text(name) for name in after if after[name] != before[name]]

    @property
    def has_clear_gain(self) -> bool:
        return any(each.significant and each.gain > 0 for each in self.unseen.values())

    def __str__(self) -> str:
        found = ", ".join(self.changes) or "nothing better than the present settings"
        lines = [
            f"Tried {counted(self.tried, 'setting')} and found {found}.",
            f"On unseen games ({self.folds} folds of {counted(self.games, 'game')}):",
        ]
        lines += [
            f"  {measure} F1 {d.first:.3f} to {d.second:.3f}, gain {d.gain:+z.3f} "
            f"(95%: {d.interval_text}; p {d.p_text})"
            for measure, d in self.unseen.items()
        ]
        seen = ", ".join(f"{measure} F1 {score:.3f}" for measure, score in self.in_sample.items())
        lines.append(f"In-sample: {seen}.")
        if self.changes and not self.has_clear_gain:
            lines.append("There is no clear gain on unseen games: the change may only fit noise.")
        elif not self.changes and any(d.gain for d in self.unseen.values()):
            lines.append(
                "The gain is that of what a search on fewer games found, which is not kept."
            )
        return "\n".join(lines)


def _values_to_try(name: str, settings: Settings) -> Sequence[Value]:
    spec = spec_of(name)
    if name in sliders(settings):
        # A loose limit seldom changes a graph, so try mostly the tight ones.
        values = stops(name)
        return [*values[:7], values[10], None] if len(values) > 10 and spec.may_be_none else values
    return spec.choices or (True, False)


def _moves(name: str, settings: Settings) -> Iterator[Settings]:
    """The settings with each value to try for `name`."""
    if not applies(name, settings):
        return
    for value in _values_to_try(name, settings):
        moved = settings.with_values({name: value})
        if applies("objective", moved) and not moved.link_limits(2) and moved.objective == "paper":
            # With no limit the paper's objective links every pair.
            moved = moved.with_values({"density": 1.0})
        yield moved


def _climb(start: Settings, names: Sequence[str], score: Callable[[Settings], float]) -> Settings:
    """Change one setting at a time to its best value."""
    best = start
    for _ in range(_ROUNDS):
        before = best
        for name in names:
            found = max(_moves(name, best), key=score, default=best)
            if score(found) > score(best) + _LEAST_GAIN:
                best = found
        if best == before:
            break
    return best


def _names_to_tune(only: Sequence[str], settings: Settings) -> list[str]:
    """The settings that `only` lists, or all. The word `rules` stands for every rule."""
    specs = map(spec_of, settings.values)
    known = [s.name for s in specs if s.name not in _NEVER_TUNED and settings.decoder in s.decoders]
    if not known:
        raise DiscvizError(f"the decoder {settings.decoder} has no setting to tune")
    names = []
    for name in only:
        meant = spec_of(name).name if is_rule(name) else name
        found = [each for each in known if each == meant or (name == "rules" and is_rule(each))]
        if not found:
            raise DiscvizError(f"cannot tune {name!r}; {settings.decoder} has {', '.join(known)}")
        names += found
    return names or known


def _labels(run: Judgement) -> list[str]:
    """Every label that gold has, or that a decoding may give under any settings."""
    labels = {ROOT_LABEL, run.inventory.commonest}
    labels.update(label for case in run.cases if case.table for label in case.table.labels)
    labels.update(label for hit in run.hits for label in hit.mark[2:4] if label is not None)
    return sorted(labels)


def tune(
    run: Judgement, measure: str = "both", only: Sequence[str] = (), progress: Progress = silent
) -> Tuning:
    """Search from the run's settings for the best F1: once without each fold, and once on all.

    `measure` is `link`, `labelled` or `both`, their mean. Raising one alone may lower the other.
    """
    names = _names_to_tune(only, run.settings)
    labels, average = _labels(run), run.marks.average

    def counts_of(judged: Judgement) -> DialogueCounts:
        return judged.marks.dialogue_counts(labels)

    start, game = counts_of(run), run.cases.games
    games = len(np.unique(game))
    if games < 2:
        raise DiscvizError("tuning needs two annotated games or more, to test on unseen ones")
    tried = {run.settings: start}
    # The search's length is not known in advance, so the bar slows as it nears its end.
    expected = sum(len(_values_to_try(name, run.settings)) for name in names)

    def counts(settings: Settings) -> DialogueCounts:
        if settings not in tried:
            done = 100 * len(tried) // (len(tried) + expected)
            tried[settings] = counts_of(run.decoded_with(settings, lambda *_: progress(done, 100)))
        return tried[settings]

    def search(seen: NDArray[np.bool_]) -> Settings:
        wanted = [measure in (name, "both") for name in MEASURES]
        return _climb(
            run.settings, names, lambda each: f1(counts(each)[seen].sum(0), average)[wanted].mean()
        )

    folds, unseen = min(FOLDS, games), np.empty_like(start)
    for fold in range(folds):
        held_out = game % folds == fold
        unseen[held_out] = counts(search(~held_out))[held_out]
    best = search(np.ones(len(game), bool))
    in_sample = dict(zip(MEASURES, f1(counts(best).sum(0), average).tolist(), strict=True))
    gains = differences(*(SystemCounts(each[None], game, average) for each in (start, unseen)))
    return Tuning(run.settings, best, in_sample, gains, games, folds, len(tried))
