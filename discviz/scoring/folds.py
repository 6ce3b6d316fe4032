"""Folds by game, so that no game is both trained on and tested on."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate

import numpy as np

from discviz.discourse.dialogue import Dialogue, game_of
from discviz.scoring.arrays import Ints
from discviz.scoring.games import SHORT_TEXT, dialogue_letters, letters_of

_PASSAGE_EDUS, _PASSAGE_WEIGHT = 3, 130
_EDU_WEIGHT = 10
"""A passage has at least that many EDUs and that weight. An EDU weighs this plus its text's bytes,
so that short lines and dense scripts count in full."""


def _passages(dialogue: Dialogue) -> Iterator[str]:
    """Stretches of text too long to recur by chance."""
    if len(whole := dialogue_letters(dialogue)) >= SHORT_TEXT:
        yield whole
    texts = [text for edu in dialogue.edus if (text := letters_of([edu]))]
    weights = [0, *accumulate(len(text.encode(errors="replace")) + _EDU_WEIGHT for text in texts)]
    for start in range(len(texts)):
        end = bisect_left(weights, weights[start] + _PASSAGE_WEIGHT, start + _PASSAGE_EDUS)
        if end <= len(texts):
            yield "".join(texts[start:end])


def joined_games(dialogues: Sequence[Dialogue]) -> dict[str, str]:
    """Map each game to one name for all the games that share a passage with it.

    Molweni's dialogues are overlapping windows on one log, and must not be split over folds.
    """
    leader = {game_of(dialogue): game_of(dialogue) for dialogue in dialogues}

    def find(game: str) -> str:
        while leader[game] != game:
            leader[game] = leader[leader[game]]
            game = leader[game]
        return game

    first: dict[str, str] = {}
    for dialogue in dialogues:
        for text in _passages(dialogue):
            game = game_of(dialogue)
            leader[find(game)] = find(first.setdefault(text, game))
    return {game: find(game) for game in leader}


def assign_folds(games: Sequence[str], sizes: Sequence[int], count: int) -> Ints:
    """A fold for each item, so that a game stays whole and the folds weigh about the same."""
    weight: Counter[str] = Counter()
    for game, size in zip(games, sizes, strict=True):
        weight[game] += size
    loads = [0] * min(count, len(weight))
    fold = {}
    for game in sorted(weight, key=lambda game: (-weight[game], game)):
        fold[game] = loads.index(min(loads))
        loads[fold[game]] += max(weight[game], 1)
    return np.array([fold[game] for game in games], np.int64)
