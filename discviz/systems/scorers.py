"""Scorers: whatever gives a dialogue its table of scores. Any thread may call them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from hashlib import blake2b, sha256
from itertools import accumulate, groupby
from weakref import WeakKeyDictionary

from discviz.base.errors import DiscvizError
from discviz.base.files import file_version, read_bytes
from discviz.base.progress import Progress, silent
from discviz.discourse.dialogue import Dialogue, Link
from discviz.discourse.layers import Layer
from discviz.discourse.scores import ScoreTable
from discviz.scoring.models import SCORING_VERSION, SHIPPED, Model, load_model, model_path
from discviz.structure.distribution import Distribution, distribute, gold_graph
from discviz.systems import cache

_BATCH = 2000
"""EDUs scored at a time, so that cancelled work keeps what it has scored."""


class Scorer:
    """A source of score tables. A subclass defines `tables`, and the rest is optional."""

    name = ""
    predicts_cdus = False

    @property
    def fingerprint(self) -> str:
        """Equal for scorers that give equal scores."""
        return ""

    @property
    def notes(self) -> list[str]:
        """What the user should know about the scores given so far, in sentences."""
        return []

    def tables(
        self,
        dialogues: Sequence[Dialogue],
        distribution: Distribution = "head",
        progress: Progress = silent,
    ) -> Sequence[ScoreTable | None]:
        """A table for each dialogue, or None for a dialogue that has no scores."""
        raise NotImplementedError

    def table(
        self, dialogue: Dialogue, distribution: Distribution = "head", progress: Progress = silent
    ) -> ScoreTable:
        if table := self.tables([dialogue], distribution, progress)[0]:
            return table
        raise DiscvizError(f"{self.name} has no scores for the EDUs of {dialogue.id}.")

    def own_labels(self, dialogue: Dialogue) -> tuple[str, ...]:
        """The scorer's labels, before any is mapped to one of the user's."""
        return self.table(dialogue).labels

    def stand_in(self, dialogue: Dialogue) -> "Scorer | None":
        """A quick scorer for now, if this one is slow and has yet to score the dialogue."""
        return None

    def remember(self, dialogue: Dialogue, table: ScoreTable) -> None:
        """Keep a `head` table that another process computed, so that no stand-in is needed."""

    def features(
        self, dialogue: Dialogue, distribution: Distribution, ends: Link, label: str | None
    ) -> list[tuple[str, float]]:
        """The names and weights of the features behind a link or its label, largest first."""
        return []

    def with_cdus(self, dialogue: Dialogue, links: Sequence[Link]) -> Dialogue:
        """The dialogue with proposed CDUs, and this head graph lifted onto them."""
        raise DiscvizError(f"“{self.name}” learned no CDUs, so predicts none")

    def tuned_best_on(self, dialogue: Dialogue) -> bool:
        """Whether the shipped preset `best` was tuned on its scores for this dialogue."""
        return False

    def chosen(self, dialogue: Dialogue | None = None) -> str:
        """The model chosen for this dialogue, or for most. Empty if the scorer does not choose."""
        return ""

    def choices(self) -> Mapping[str, Sequence[Dialogue]]:
        """The corpus's dialogues by their chosen model. Empty if the scorer does not choose."""
        return {}


class ScorerWrapper(Scorer):
    """A scorer that adjusts the tables of an inner scorer, and passes other questions on to it."""

    def __init__(self) -> None:
        self._adjusted: WeakKeyDictionary[ScoreTable, ScoreTable] = WeakKeyDictionary()

    def _inner(self, dialogue: Dialogue) -> Scorer:
        raise NotImplementedError

    def _adjust(self, table: ScoreTable, dialogue: Dialogue) -> ScoreTable:
        raise NotImplementedError

    def tables(
        self,
        dialogues: Sequence[Dialogue],
        distribution: Distribution = "head",
        progress: Progress = silent,
    ) -> Sequence[ScoreTable | None]:
        rows_by_scorer = defaultdict(list)
        for row, dialogue in enumerate(dialogues):
            rows_by_scorer[self._inner(dialogue)].append(row)
        tables: list[ScoreTable | None] = [None] * len(dialogues)
        for scorer, rows in rows_by_scorer.items():
            found = scorer.tables([dialogues[row] for row in rows], distribution, progress)
            for row, table in zip(rows, found, strict=True):
                if table and table not in self._adjusted:
                    self._adjusted[table] = self._adjust(table, dialogues[row])
                tables[row] = table and self._adjusted[table]
        return tables

    def own_labels(self, dialogue: Dialogue) -> tuple[str, ...]:
        return self._inner(dialogue).own_labels(dialogue)

    def remember(self, dialogue: Dialogue, table: ScoreTable) -> None:
        self._inner(dialogue).remember(dialogue, table)

    def features(
        self, dialogue: Dialogue, distribution: Distribution, ends: Link, label: str | None
    ) -> list[tuple[str, float]]:
        return self._inner(dialogue).features(dialogue, distribution, ends, label)

    def with_cdus(self, dialogue: Dialogue, links: Sequence[Link]) -> Dialogue:
        return self._inner(dialogue).with_cdus(dialogue, links)

    def tuned_best_on(self, dialogue: Dialogue) -> bool:
        return self._inner(dialogue).tuned_best_on(dialogue)


def text_key(fingerprint: str, dialogue: Dialogue, distribution: Distribution) -> bytes:
    """A cache key made of all that a model reads. Editing the annotation does not change it."""
    edus = [(e.speaker, e.text, e.event, e.tokens and (e.tokens, e.spans)) for e in dialogue.edus]
    game = dialogue.game, dialogue.first_words
    read = ascii((SCORING_VERSION, fingerprint, distribution, game, edus))
    return blake2b(read.encode(), digest_size=16).digest()


class ModelScorer(Scorer):
    """A trained model. Its file is read only for what the cache on disk cannot answer."""

    def __init__(self, source: str | Model) -> None:
        """`source` is a shipped model's name, a file, or a model that has no file."""
        self._source = source
        self._tables: dict[bytes, ScoreTable] = {}

    @cached_property
    def model(self) -> Model:
        return load_model(self._source) if isinstance(self._source, str) else self._source

    @cached_property
    def name(self) -> str:  # type: ignore[override]
        return str(self._source) if self._source in SHIPPED else self.model.name

    @cached_property
    def predicts_cdus(self) -> bool:  # type: ignore[override]
        return self.model.predicts_cdus

    @cached_property
    def fingerprint(self) -> str:
        if not isinstance(self._source, str):
            return ""
        return sha256(read_bytes(model_path(self._source))).hexdigest()[:16]

    def tables(
        self,
        dialogues: Sequence[Dialogue],
        distribution: Distribution = "head",
        progress: Progress = silent,
    ) -> list[ScoreTable]:
        keys = [text_key(self.fingerprint, dialogue, distribution) for dialogue in dialogues]
        wanted = {k: d for k, d in zip(keys, dialogues, strict=True) if k not in self._tables}
        if wanted and self.fingerprint:
            self._tables |= cache.recall(list(wanted))
        missing = [key for key in wanted if key not in self._tables]
        sizes = list(accumulate(len(wanted[key].edus) for key in missing))
        for number, group in groupby(zip(sizes, missing, strict=True), lambda at: at[0] // _BATCH):
            batch = [key for _, key in group]

            def report(*_: int, done: int = number * _BATCH) -> None:
                progress(done, sizes[-1])

            scored = self.model.score_many([wanted[key] for key in batch], distribution, report)
            self._tables |= (new := dict(zip(batch, scored, strict=True)))
            if self.fingerprint:
                cache.store(new)
        return [self._tables[key] for key in keys]

    def features(
        self, dialogue: Dialogue, distribution: Distribution, ends: Link, label: str | None
    ) -> list[tuple[str, float]]:
        return self.model.feature_weights(dialogue, distribution, ends.source, ends.target, label)

    def with_cdus(self, dialogue: Dialogue, links: Sequence[Link]) -> Dialogue:
        if not self.predicts_cdus:
            return super().with_cdus(dialogue, links)
        return self.model.predict_sdrs(dialogue.unannotated(), links)

    def tuned_best_on(self, dialogue: Dialogue) -> bool:
        return self._source in ("stac", "maxent") and self.model.trained_on(dialogue)


def model_scorer(source: str) -> ModelScorer:
    """The same scorer, and so the same tables, for as long as the model's file is the same."""
    return _cached_scorer(source, file_version(model_path(source)))


@lru_cache(maxsize=10)
def _cached_scorer(source: str, version: object) -> ModelScorer:
    return ModelScorer(source)


class LayerScorer(Scorer):
    """The scores that came with a layer. In a layer without scores, every link is certain."""

    def __init__(self, layer: Layer) -> None:
        self._layer = layer.as_opened if layer.opened.has_scores else layer
        self._corrected, self.name = layer, layer.name

    def __eq__(self, other: object) -> bool:
        return isinstance(other, LayerScorer) and other._layer is self._layer

    def __hash__(self) -> int:
        return hash(self._layer)

    def tables(
        self,
        dialogues: Sequence[Dialogue],
        distribution: Distribution = "head",
        progress: Progress = silent,
    ) -> list[ScoreTable | None]:
        if self._layer.opened.has_scores:
            return list(map(self._scores, dialogues))
        graphs = (links_of(self._layer, dialogue, distribution) for dialogue in dialogues)
        return [
            None if links is None else certain(dialogue, links)
            for dialogue, links in zip(dialogues, graphs, strict=True)
        ]

    def _scores(self, dialogue: Dialogue) -> ScoreTable | None:
        """Where lines were deleted or joined, the scores have moved into the corrected dialogue."""
        found = (layer.on(dialogue) for layer in (self._corrected, self._layer))
        return next((own.scores for own in found if own and own.scores), None)


def certain(dialogue: Dialogue, links: Sequence[Link]) -> ScoreTable:
    table = ScoreTable.certain(len(dialogue.edus), links)
    return replace(table, origin="A layer has no scores, so each of its links counts as certain")


def links_of(layer: Layer, onto: Dialogue, distribution: Distribution) -> tuple[Link, ...] | None:
    """The layer's links in a dialogue. In a person's layer, only the confirmed links count.

    None if the layer lacks the dialogue, or if the person has yet to annotate it.
    """
    own, corpus = layer.on(onto), layer.opened
    if own is None or not (corpus.predicted or own.annotated):
        return None
    graph = distribute if corpus.predicted else gold_graph
    return tuple(graph(own, distribution, corpus.inventory))
