"""Train a cross-fitted model on annotated dialogues."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from discviz.base.progress import Progress, silent
from discviz.discourse.dialogue import Dialogue, game_of
from discviz.discourse.labels import Inventory
from discviz.scoring.examples import FEWEST_GAMES, TooLittleData, read_examples
from discviz.scoring.folds import assign_folds, joined_games
from discviz.scoring.games import GameIndex, dialogue_letters
from discviz.scoring.models import Model
from discviz.scoring.pairs import FEATURE_GROUPS
from discviz.scoring.stacking import FoldTrainer, Recipe, frequent_terms

FEWEST_LINKS = 50
_STEPS = 34
"""The most reports of progress that one fold makes."""


@dataclass(frozen=True, eq=False)
class Selection:
    """The dialogues that a model learns from."""

    dialogues: list[Dialogue]
    left_out: list[Dialogue]
    """Unannotated ones and duplicates. They are recognised with their games all the same."""
    group: dict[str, str]
    """For each game, one name for all the games that must share its fold."""
    by_game: bool = True
    """False if the games were too few, so that each dialogue counts as one."""

    @property
    def groups(self) -> list[str]:
        return [self.group[game_of(dialogue)] for dialogue in self.dialogues]

    @property
    def linked_groups(self) -> int:
        """The number of groups that have relations to learn from."""
        return len({self.group[game_of(d)] for d in self.dialogues if d.relations})

    @property
    def links(self) -> int:
        return sum(not r.by_model for dialogue in self.dialogues for r in dialogue.relations)


def _distinct(dialogues: Sequence[Dialogue]) -> Selection:
    first: dict[str, Dialogue] = {}
    left_out = []
    for dialogue in dialogues:
        usable = dialogue.annotated and dialogue.edus
        if not usable or first.setdefault(dialogue_letters(dialogue), dialogue) is not dialogue:
            left_out.append(dialogue)
    return Selection(list(first.values()), left_out, joined_games(dialogues))


def select(dialogues: Sequence[Dialogue], fewest: int = FEWEST_LINKS) -> Selection:
    """Drop what is unannotated or repeated, and refuse what is too little to learn from."""
    selection = _distinct(dialogues)
    if selection.linked_groups < FEWEST_GAMES:
        selection = replace(_distinct([replace(d, game=d.id) for d in dialogues]), by_game=False)
    if selection.links < fewest or selection.linked_groups < FEWEST_GAMES:
        raise TooLittleData(
            f"too little data to train on: {selection.links} relations in "
            f"{selection.linked_groups} dialogues, and at least {fewest} in {FEWEST_GAMES} "
            "are needed (unconfirmed model links and repeated dialogues do not count)"
        )
    return selection


def _report(progress: Progress, fold: int, folds: int, steps: Iterator[int]) -> None:
    progress(fold * _STEPS + next(steps, _STEPS), folds * _STEPS)


def fit_model(
    selection: Selection,
    inventory: Inventory,
    recipe: Recipe,
    name: str,
    credit: str = "",
    progress: Progress = silent,
) -> Model:
    dialogues, groups = selection.dialogues, selection.groups
    progress(0, 0)
    syntax = all(edu.tokens for dialogue in dialogues for edu in dialogue.edus)
    examples = read_examples(dialogues, groups, inventory, recipe.reach, syntax)
    vocabulary = frequent_terms(examples, np.ones(len(examples.edus), bool))
    sizes = [len(dialogue.relations) for dialogue in dialogues]
    folds = assign_folds(groups, sizes, min(recipe.folds, selection.linked_groups))
    count = int(folds.max()) + 1
    weights = []
    for fold in range(count):
        training = folds[examples.edus.dialogue] != fold
        step = partial(_report, progress, fold, count, iter(range(_STEPS)))
        weights.append(FoldTrainer(examples, vocabulary, training, recipe, step).weights())
    fold_of = dict(zip(groups, folds.tolist(), strict=True))
    known = [d for d in (*dialogues, *selection.left_out) if selection.group[game_of(d)] in fold_of]
    return Model(
        name=name,
        credit=credit,
        labels=examples.labels,
        reach=recipe.reach,
        syntax=syntax,
        vocabulary=vocabulary,
        games=GameIndex.of(known, [selection.group[game_of(d)] for d in known], fold_of),
        folds=tuple(weights),
        feature_groups=tuple(FEATURE_GROUPS),
        unspaced=True,
        thorough=False,
        turns_end_sentences=True,
    )
