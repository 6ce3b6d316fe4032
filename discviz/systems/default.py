"""The scorers that have no file of their own: `default`, which chooses, and `general`.

Models transfer badly: on a new genre they lose to attaching each EDU to the one before. So
`general` gives most of its probability to that EDU, and shares the rest as `stac` does.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from weakref import WeakValueDictionary

import numpy as np

from discviz.base.words import counted, some
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import Dialogue, Link, game_of
from discviz.discourse.genres import GENERAL, GENRES, genre_of, genres_by_game
from discviz.discourse.labels import Inventory
from discviz.discourse.scores import ScoreTable
from discviz.scoring.arrays import logit
from discviz.scoring.models import LaterPass
from discviz.structure.distribution import Distribution
from discviz.systems.scorers import Scorer, ScorerWrapper, model_scorer

_LAST = 0.65
"""The weight of `last` in `general`. No other link then reaches the threshold of `best`."""


class GeneralScorer(ScorerWrapper):
    """The scorer for text that no model knows. Its scores decode to the links of `last`.

    STAC's model gives the labels, and ranks the other parents.
    """

    name = GENERAL
    predicts_cdus = True

    @property
    def fingerprint(self) -> str:
        return f"{GENERAL}-{model_scorer('stac').fingerprint}"

    def _inner(self, dialogue: Dialogue) -> Scorer:
        return model_scorer("stac")

    def _adjust(self, table: ScoreTable, dialogue: Dialogue) -> ScoreTable:
        assert table.root is not None
        return replace(
            table,
            attach=_LAST * (table.targets - table.sources == 1) + (1 - _LAST) * table.attach,
            root=_LAST * (np.arange(table.size) == 0) + (1 - _LAST) * table.root,
            origin=f"Model “{GENERAL}”: each EDU attaches to the one before, with STAC's labels",
        )

    def features(
        self, dialogue: Dialogue, distribution: Distribution, ends: Link, label: str | None
    ) -> list[tuple[str, float]]:
        found = super().features(dialogue, distribution, ends, label)
        if label or not found:
            return found
        tables = (each.table(dialogue, distribution) for each in (self._inner(dialogue), self))
        before, after = logit(np.array([t.attachment(ends.source, ends.target) for t in tables]))
        return [(LaterPass("the preference for the EDU before"), float(after - before)), *found]

    def tuned_best_on(self, dialogue: Dialogue) -> bool:
        return False


class DefaultScorer(ScorerWrapper):
    """The shipped model that fits each game of the corpus, limited to the corpus's labels.

    A dialogue from elsewhere, such as a pasted one, gets the model that fits its own text.
    """

    name = "default"
    predicts_cdus = True

    def __init__(self, corpus: Corpus | None) -> None:
        super().__init__()
        self._corpus = corpus
        self._dialogues = corpus.dialogues if corpus else ()

    @classmethod
    def of(cls, corpus: Corpus | None) -> Scorer:
        """The same scorer for the same corpus, while it is in use, so that work can be cached."""
        return _in_use.setdefault((cls, id(corpus)), cls(corpus))

    @cached_property
    def _by_game(self) -> dict[str, str]:
        """The name of the model that fits each game."""
        return genres_by_game(self._dialogues)

    @cached_property
    def _choices(self) -> dict[str, list[Dialogue]]:
        dialogues = defaultdict(list)
        for dialogue in self._dialogues:
            dialogues[self._by_game[game_of(dialogue)]].append(dialogue)
        return dict(sorted(dialogues.items(), key=lambda item: -len(item[1])))

    def choices(self) -> Mapping[str, Sequence[Dialogue]]:
        return self._choices

    def chosen(self, dialogue: Dialogue | None = None) -> str:
        if dialogue is None:
            return next(iter(self._choices), None) or genre_of(())
        known = self._corpus.by_transcript if self._corpus else {}
        for id_ in dialogue.covers:
            if id_ in known:
                return self._by_game[game_of(known[id_][0])]
        return genre_of([dialogue])

    @property
    def fingerprint(self) -> str:
        models = sorted(self._choices) or [genre_of(())]
        return "+".join(self._scorer_named(model).fingerprint for model in models)

    @property
    def notes(self) -> list[str]:
        if len(self._choices) < 2:
            return []
        parts = (
            f"{model} for {counted(len(dialogues), 'dialogue')} "
            f"({some(list(dict.fromkeys(map(game_of, dialogues))))})"
            for model, dialogues in self._choices.items()
        )
        return [f"The corpus has several kinds of text, so the model is {'; '.join(parts)}."]

    def _scorer_named(self, model: str) -> Scorer:
        return named_scorer(model)

    def _inner(self, dialogue: Dialogue) -> Scorer:
        return self._scorer_named(self.chosen(dialogue))

    def _adjust(self, table: ScoreTable, dialogue: Dialogue) -> ScoreTable:
        table = _limited_to(table, self._corpus.inventory) if self._corpus else table
        return replace(table, origin=f"{self._reason(dialogue)} {table.origin}")

    def _reason(self, dialogue: Dialogue) -> str:
        return reason(self.chosen(dialogue))

    def with_cdus(self, dialogue: Dialogue, links: Sequence[Link]) -> Dialogue:
        """Of the shipped models, only those of STAC had CDUs to learn from."""
        return model_scorer("stac").with_cdus(dialogue, links)


def reason(chosen: str) -> str:
    """Why `default` chose this model, in a sentence."""
    if chosen in GENRES:
        return f"The text reads like {GENRES[chosen].title}."
    return "No shipped model was trained on text like this."


def _limited_to(table: ScoreTable, inventory: Inventory) -> ScoreTable:
    """The table with only the inventory's labels, which share the probability of the others."""
    columns = {name: k for k, name in enumerate(table.labels) if name in inventory}
    if len(columns) == len(table.labels):
        return table
    scores = table.label_scores[:, list(columns.values()) or [0]] + np.float32(1e-9)
    labels = tuple(columns) or (inventory.commonest,)
    return replace(table, labels=labels, label_scores=scores / scores.sum(axis=1, keepdims=True))


_general = GeneralScorer()
_in_use: WeakValueDictionary[tuple[type, int], DefaultScorer] = WeakValueDictionary()
"""By class and corpus. A scorer keeps its corpus alive, so the corpus's id is not reused."""


def named_scorer(model: str, corpus: Corpus | None = None) -> Scorer:
    """The scorer of a shipped model or of a model file, neither of which has an encoder."""
    if model == "default":
        return DefaultScorer.of(corpus)
    return _general if model == GENERAL else model_scorer(model)
