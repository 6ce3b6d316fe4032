"""The scorer that mixes a plain model with a fine-tuned encoder. Only scoring imports PyTorch."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from discviz.base.errors import DiscvizError
from discviz.base.files import file_version, read_bytes
from discviz.base.paths import RESOURCES
from discviz.base.progress import Progress, silent, tracked
from discviz.discourse.dialogue import Dialogue, Link
from discviz.discourse.scores import ScoreTable
from discviz.scoring.arrays import logit
from discviz.scoring.encoder import NEURAL, SUFFIX
from discviz.scoring.encoder.adapters import Adapters, folds_digest
from discviz.scoring.encoder.mixing import Mix, logits_of, pairs_of, with_logits
from discviz.scoring.encoder.pretrained import EncoderDownload, folder_of
from discviz.scoring.maxent import Scores
from discviz.scoring.models import LaterPass, read_model
from discviz.structure.distribution import Distribution
from discviz.systems import cache
from discviz.systems.default import DefaultScorer, named_scorer, reason
from discviz.systems.scorers import ModelScorer, Scorer, ScorerWrapper, model_scorer, text_key

if TYPE_CHECKING:
    from discviz.scoring.encoder.network import Ensemble

SHIPPED_FILE = RESOURCES / "models" / f"{NEURAL}{SUFFIX}"
SHIPPED_PLAIN = "stac"
_NOT_USED = "The encoder is not used, since it knows only Settlers chat."


class NeuralScorer(ScorerWrapper):
    """A plain model whose scores a fine-tuned encoder adjusts.

    The encoder scores under `head` only. Other distributions get the change that it made there.
    """

    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path, self.name = path, path.stem
        self._heads: dict[bytes, ScoreTable] = {}
        """The tables under `head`, by `text_key`."""
        self._others: dict[tuple[ScoreTable, Distribution], ScoreTable] = {}
        """The tables under other distributions, by the table under `head`."""

    @cached_property
    def adapters(self) -> Adapters:
        return Adapters.load(self._path)

    @cached_property
    def plain(self) -> ModelScorer:
        content = self.adapters.plain
        if content:
            plain = ModelScorer(read_model(content, self._path))
        else:
            plain = model_scorer(SHIPPED_PLAIN)
        if folds_digest(plain.model) != self.adapters.folds:
            raise DiscvizError(f"{self._path}: its folds are not those of its plain model")
        return plain

    @property
    def encoder(self) -> str:
        return os.environ.get("DISCVIZ_ENCODER") or self.adapters.encoder

    def download(self) -> EncoderDownload | None:
        """The encoder's files, if they must be downloaded before scoring."""
        return None if folder_of(self.encoder) else EncoderDownload.of(self.encoder)

    @cached_property
    def _ensemble(self) -> Ensemble:
        if not (folder := folder_of(self.encoder)):
            raise DiscvizError(
                f"{self.encoder} is not on this computer. To download it, choose the model again "
                "in the Parser menu."
            )
        from discviz.scoring.encoder.backbone import Backbone
        from discviz.scoring.encoder.network import Ensemble

        return Ensemble(self.adapters, Backbone(folder), len(self.plain.model.labels))

    @cached_property
    def fingerprint(self) -> str:
        content = read_bytes(self._path) + self.plain.fingerprint.encode()
        return sha256(content).hexdigest()[:16]

    def _inner(self, dialogue: Dialogue) -> Scorer:
        return self.plain

    def _key(self, dialogue: Dialogue) -> bytes:
        return text_key(self.fingerprint, dialogue, "head")

    def _is_scored(self, dialogue: Dialogue) -> bool:
        if (key := self._key(dialogue)) not in self._heads:
            self._heads |= cache.recall([key])
        return key in self._heads

    def stand_in(self, dialogue: Dialogue) -> Scorer | None:
        return None if self._is_scored(dialogue) else self.plain

    def remember(self, dialogue: Dialogue, table: ScoreTable) -> None:
        self._heads[self._key(dialogue)] = table

    def tables(
        self,
        dialogues: Sequence[Dialogue],
        distribution: Distribution = "head",
        progress: Progress = silent,
    ) -> list[ScoreTable]:
        missing = [dialogue for dialogue in dialogues if not self._is_scored(dialogue)]
        for dialogue in tracked(missing, progress):
            # Scoring is slow, so each table goes to the disk at once, where other processes look.
            if not self._is_scored(dialogue):
                table = self._adjust(self.plain.table(dialogue), dialogue)
                self.remember(dialogue, table)
                cache.store({self._key(dialogue): table})
        heads = [self._heads[self._key(dialogue)] for dialogue in dialogues]
        if distribution == "head":
            return heads
        return [
            self._distributed(dialogue, head, distribution)
            for dialogue, head in zip(tracked(dialogues, progress), heads, strict=True)
        ]

    def _adjust(self, table: ScoreTable, dialogue: Dialogue) -> ScoreTable:
        model, mixes = self.plain.model, self.adapters.mixes
        if not dialogue.edus:
            return table
        if (own := model.games.fold(dialogue)) is None:
            folds = list(range(len(mixes)))
            origin = f"new dialogue: the mean of its {len(mixes)} folds"
        else:
            folds = [own * len(mixes) // len(model.folds)]
            origin = f"held out: fold {folds[0] + 1} of {len(mixes)}, trained without this game"
        pairs, mix = pairs_of(dialogue), Mix(*np.mean([mixes[fold] for fold in folds], 0))
        scores = mix(logits_of(table, pairs), self._ensemble.scores(dialogue, pairs, folds))
        return replace(with_logits(table, pairs, scores), origin=f"Model “{self.name}”, {origin}")

    def _distributed(
        self, dialogue: Dialogue, head: ScoreTable, distribution: Distribution
    ) -> ScoreTable:
        if dialogue.edus and (head, distribution) not in self._others:
            pairs = pairs_of(dialogue)
            tables = self.plain.table(dialogue, distribution), head, self.plain.table(dialogue)
            start, after, before = (logits_of(table, pairs) for table in tables)
            scores = Scores(
                start.attach + after.attach - before.attach,
                start.labels + after.labels - before.labels,
            )
            self._others[head, distribution] = with_logits(head, pairs, scores)
        return self._others.get((head, distribution), head)

    def features(
        self, dialogue: Dialogue, distribution: Distribution, ends: Link, label: str | None
    ) -> list[tuple[str, float]]:
        tables = self.plain.table(dialogue, distribution), self.table(dialogue, distribution)
        if (row := tables[0].row(ends.source, ends.target)) is None:
            return []
        if label is None:
            before, after = logit(np.array([table.attach[row] for table in tables]))
        elif label in tables[0].labels:
            column = tables[0].labels.index(label)
            before, after = np.log([table.label_scores[row, column] + 1e-9 for table in tables])
        else:
            return []
        found = self.plain.features(dialogue, distribution, ends, label)
        found.append((LaterPass("the encoder's reading of the text"), float(after - before)))
        return sorted(found, key=lambda item: -abs(item[1]))

    @property
    def predicts_cdus(self) -> bool:  # type: ignore[override]
        return self.plain.predicts_cdus


class NeuralDefault(DefaultScorer):
    """`neural`: what `default` would choose, with the encoder only on the text that it knows."""

    name = NEURAL

    def chosen(self, dialogue: Dialogue | None = None) -> str:
        plain = super().chosen(dialogue)
        return "" if plain == SHIPPED_PLAIN else plain

    @property
    def notes(self) -> list[str]:
        if self.choices() and SHIPPED_PLAIN not in self.choices():
            return [*super().notes, _NOT_USED]
        return [f"{note} Only {SHIPPED_PLAIN} has the encoder." for note in super().notes]

    def _scorer_named(self, model: str) -> Scorer:
        return neural_scorer(NEURAL) if model in ("", SHIPPED_PLAIN) else named_scorer(model)

    def _reason(self, dialogue: Dialogue) -> str:
        return _NOT_USED if self.chosen(dialogue) else reason(SHIPPED_PLAIN)

    def stand_in(self, dialogue: Dialogue) -> Scorer | None:
        return DefaultScorer.of(self._corpus) if self._inner(dialogue).stand_in(dialogue) else None


def neural_scorer(source: str) -> NeuralScorer:
    """The same scorer, and so the same tables, for as long as its file is the same."""
    return _cached_scorer(*file_version(SHIPPED_FILE if source == NEURAL else Path(source)))


@lru_cache(maxsize=3)
def _cached_scorer(path: Path, modified: int, size: int) -> NeuralScorer:
    return NeuralScorer(path)
