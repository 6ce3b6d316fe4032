"""Decoding many dialogues, under one setting after another."""

from collections.abc import Mapping, Sequence

import numpy as np

from discviz.base.arrays import Indices
from discviz.base.progress import Progress, pinned_at, silent
from discviz.decoding.batch import ScoreBatch
from discviz.decoding.batch_result import BatchResult
from discviz.decoding.dialogue import predict_task
from discviz.decoding.result import Result
from discviz.decoding.settings import DECODERS, Settings
from discviz.decoding.task import Task
from discviz.decoding.tightening import may_break, tightens
from discviz.discourse.dialogue import Dialogue, Pin
from discviz.discourse.labels import Inventory
from discviz.discourse.scores import ScoreTable

_CACHED_RESULTS = 24


class CorpusDecoder:
    """Gives each dialogue what `predict` gives it alone. The dialogues' pins are not read."""

    def __init__(
        self, dialogues: Sequence[Dialogue], tables: Sequence[ScoreTable], inventory: Inventory
    ) -> None:
        self._batch, self._tables = ScoreBatch(dialogues, tables, inventory), tables
        self._has_stated_links = any(table.stated is not None for table in tables)
        self._known: dict[Settings, BatchResult] = {}
        """The most recently used comes last."""

    def decode(self, settings: Settings, progress: Progress = silent) -> BatchResult:
        progress(0, 0)
        results = self._known.pop(settings, None) or self._decode(settings, progress)
        self._known[settings] = results
        if len(self._known) > _CACHED_RESULTS:
            del self._known[next(iter(self._known))]
        return results

    def _decode(self, settings: Settings, progress: Progress) -> BatchResult:
        """A best graph under looser settings is still the best, if it keeps these."""
        recent = reversed(self._known)
        looser = next((old for old in recent if tightens(settings, old, self._batch)), None)
        if looser is None or not self._known[looser].unique_optimum.any():
            return self._solve(settings, None, progress)
        known = self.decode(looser)
        pending = (~known.unique_optimum | may_break(known, settings, self._batch)).nonzero()[0]
        if not len(pending):
            return known
        return known.replacing(pending, self._solve(settings, pending, progress))

    def _solve(
        self, settings: Settings, pending: Indices | None, progress: Progress
    ) -> BatchResult:
        """The results of these dialogues, or of all."""
        dialogues = np.arange(len(self._tables)) if pending is None else pending
        solve_all = DECODERS[settings.decoder].solve_all
        if not solve_all or self._has_stated_links:
            return self._one_by_one(settings, dialogues, progress)
        results, possible = solve_all(self._batch, pending, settings, progress)
        if possible.all():
            return results
        # Decoded singly, so that the clash is named, and a constraint may give way to a rule.
        failed = (~possible).nonzero()[0]
        return results.replacing(failed, self._one_by_one(settings, dialogues[failed], progress))

    def _one_by_one(
        self, settings: Settings, dialogues: Indices, progress: Progress
    ) -> BatchResult:
        batch, results = self._batch, []
        for done, index in enumerate(dialogues.tolist()):
            dialogue, scores = batch.dialogues[index], self._tables[index]
            task = Task(dialogue, scores, settings, batch.inventory, (), batch, index)
            results.append(predict_task(task, pinned_at(progress, done, len(dialogues))))
        return BatchResult.of(results, batch.sizes[dialogues])


def decode_many(
    dialogues: Sequence[Dialogue],
    tables: Sequence[ScoreTable],
    settings: Settings,
    inventory: Inventory,
    progress: Progress = silent,
    pins: Mapping[str, Sequence[Pin]] | None = None,
) -> list[Result]:
    """`pins` are by dialogue id. `dialogue.pins` are not read, as they would flatter a score."""
    results = CorpusDecoder(dialogues, tables, inventory).decode(settings, progress).each
    for index, (dialogue, scores) in enumerate(zip(dialogues, tables, strict=True)):
        if own := pins and pins.get(dialogue.id):
            task = Task.alone(dialogue, scores, settings, inventory, own)
            results[index] = predict_task(task, progress)
    return results
