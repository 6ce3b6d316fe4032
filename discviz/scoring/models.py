"""A cross-fitted model: no dialogue is scored by weights that were trained on it."""

import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np

from discviz.base.errors import DiscvizError
from discviz.base.files import file_version, read_bytes, write_bytes
from discviz.base.limits import MAX_EDUS
from discviz.base.paths import RESOURCES
from discviz.base.progress import Progress, silent
from discviz.discourse.dialogue import Dialogue, Edu, Link
from discviz.discourse.genres import GENERAL, GENRES
from discviz.discourse.scores import ScoreTable
from discviz.scoring import archive
from discviz.scoring.arrays import AnyFloats, Ints, logit, sigmoid, softmax
from discviz.scoring.cdus import CduModel, SpanFeatures, attach_cdus, choose_spans
from discviz.scoring.edus import Edus, read_edus
from discviz.scoring.games import GameIndex
from discviz.scoring.learners import Committee, Forest, Network
from discviz.scoring.linear import Linear, Terms
from discviz.scoring.maxent import ACT_CUE, ACTS, Scores, attach_blocks, label_blocks
from discviz.scoring.pairs import FEATURE_GROUPS, FIRST_GROUPS, Pairs, read_pairs
from discviz.scoring.passes import Pass
from discviz.scoring.weights import Weights
from discviz.structure.distribution import Distribution

SHIPPED_FILES = (*GENRES, "maxent")
SHIPPED = ("default", GENERAL, *SHIPPED_FILES)
"""The names that `--model` takes."""
SUFFIX = ".dvmodel"
LEARNED = "learned"
"""The name of the model that a project learns from its reviewed dialogues."""
SCORING_VERSION = 3
"""Raise it whenever the same model file would give other scores: stored scores then expire."""
_SHIPPED_FOLDER = RESOURCES / "models"
_STAC = "169efece32676244"
"""The fingerprint of STAC's file. It has 0.1.0's layout, so `read_model` sets two fields."""
_BATCH_EDUS = 600


class LaterPass(str):
    """In a list of features: the name for all that a later stage adds to a link's score."""


class _Run(NamedTuple):
    """The results of every stage, for one batch of dialogues."""

    weights: Weights
    edus: Edus
    terms: Terms
    pairs: Pairs
    local: Scores
    final: Scores


@dataclass(frozen=True, eq=False)
class Model:
    """One set of weights for each fold of games. Any thread may call its methods."""

    name: str
    credit: str
    """Where the training data came from, and on what terms."""
    labels: tuple[str, ...]
    reach: int
    """Pairs further apart than this many EDUs are not scored."""
    syntax: bool
    """Whether it was trained with tokens, and so reads them where a dialogue has them."""
    vocabulary: Ints
    games: GameIndex
    folds: tuple[Weights, ...]
    fingerprint: str = ""
    """A digest of the file that it was read from."""
    feature_groups: tuple[str, ...] = FIRST_GROUPS
    """The keys of `FEATURE_GROUPS` that its weights were fitted to, in their order."""
    unspaced: bool = False
    """Whether it reads Chinese and Japanese character by character. Models of 0.1.0 do not."""
    thorough: bool = True
    """Whether every fold scores every pair of a new dialogue, as in 0.1.0. See `MeanPass`."""
    partner: str = ""
    """A shipped model whose logits are mixed into its own, which helps one trained on little."""
    partner_share: float = 0.0
    turns_end_sentences: bool = False
    """Whether a change of speaker ends a sentence. In models up to 0.3.0, only `.?!` do."""

    @cached_property
    def _mean(self) -> Weights:
        return Weights.mean(self.folds, self.thorough)

    def trained_on(self, dialogue: Dialogue) -> bool:
        """Whether the dialogue surely comes from a training game."""
        return self.games.contains(dialogue)

    def score(self, dialogue: Dialogue, distribution: Distribution = "head") -> ScoreTable:
        return self.score_many([dialogue], distribution)[0]

    def score_many(
        self,
        dialogues: Sequence[Dialogue],
        distribution: Distribution = "head",
        progress: Progress = silent,
    ) -> list[ScoreTable]:
        tables: dict[int, ScoreTable] = {}
        for fold, batch in self._batches(dialogues):
            progress(len(tables), len(dialogues))
            scored = self._score([dialogues[index] for index in batch], fold, distribution)
            tables.update(zip(batch, scored, strict=True))
        progress(len(tables), len(dialogues))
        own = [tables[index] for index in range(len(dialogues))]
        if not self.partner_share:
            return own
        partners = load_model(self.partner).score_many(dialogues, distribution, progress)
        return list(map(self._mixed, own, partners))

    def _mixed(self, own: ScoreTable, other: ScoreTable) -> ScoreTable:
        def mix(ours: AnyFloats, theirs: AnyFloats) -> AnyFloats:
            return np.asarray(ours + self.partner_share * (theirs - ours))

        # A label that the partner lacks keeps this model's score.
        columns = dict(zip(other.labels, other.label_scores.T, strict=True))
        theirs = np.transpose(list(map(columns.get, own.labels, own.label_scores.T)))
        labels = softmax(mix(np.log(own.label_scores + 1e-9), np.log(theirs + 1e-9)))
        assert own.root is not None
        assert other.root is not None
        return replace(
            own,
            attach=sigmoid(mix(logit(own.attach), logit(other.attach))),
            root=sigmoid(mix(logit(own.root), logit(other.root))),
            label_scores=labels.astype(np.float32),
            origin=f"{own.origin}; mixed with {self.partner_share:.0%} of “{self.partner}”",
        )

    def _batches(self, dialogues: Sequence[Dialogue]) -> Iterator[tuple[int | None, list[int]]]:
        """A fold, or None for new text, and the indices of some dialogues that it is to score."""
        waiting: defaultdict[int | None, list[int]] = defaultdict(list)
        sizes: defaultdict[int | None, int] = defaultdict(int)
        for index, dialogue in enumerate(dialogues):
            fold = self.games.fold(dialogue)
            waiting[fold].append(index)
            sizes[fold] += len(dialogue.edus)
            if sizes[fold] >= _BATCH_EDUS:
                sizes[fold] = 0
                yield fold, waiting.pop(fold)
        yield from waiting.items()

    def _run(
        self, dialogues: Sequence[Dialogue], fold: int | None, distribution: Distribution = "head"
    ) -> _Run:
        weights = self._mean if fold is None else self.folds[fold]
        edus = read_edus(dialogues, self.syntax, self.unspaced, self.turns_end_sentences)
        terms = Terms(edus, self.vocabulary)
        edus = weights.add_acts(edus, terms)
        pairs = read_pairs(edus, self.reach, self.feature_groups)
        local = weights.local_scores(edus, pairs, terms)
        final = weights.rescored(edus, pairs, local, distribution)
        return _Run(weights, edus, terms, pairs, local, final)

    def _score(
        self, dialogues: Sequence[Dialogue], fold: int | None, distribution: Distribution
    ) -> Iterator[ScoreTable]:
        _, edus, _, pairs, _, scores = self._run(dialogues, fold, distribution)
        attach, labels = sigmoid(scores.attach), softmax(scores.labels).astype(np.float32)
        ends = np.searchsorted(edus.dialogue[pairs.target], np.arange(len(dialogues) + 1))
        for dialogue, start, end in zip(dialogues, ends, ends[1:], strict=False):
            rows = np.arange(start, end)
            is_root = pairs.source[rows] == pairs.target[rows]
            links = rows[~is_root]
            yield ScoreTable(
                len(dialogue.edus),
                edus.position[pairs.source[links]],
                edus.position[pairs.target[links]],
                attach[links],
                self.labels,
                labels[links],
                attach[rows[is_root]],
                self._origin(fold),
            )

    def _origin(self, fold: int | None) -> str:
        if fold is None:
            return f"Model “{self.name}”, new dialogue: the mean of its {len(self.folds)} folds"
        return (
            f"Model “{self.name}”, held out: fold {fold + 1} of {len(self.folds)}, "
            "which was trained without this game"
        )

    def feature_weights(
        self,
        dialogue: Dialogue,
        distribution: Distribution,
        source: int,
        target: int,
        label: str | None = None,
    ) -> list[tuple[str, float]]:
        """What raises or lowers the log-odds of a link, or of its label; largest first."""
        fold = self.games.fold(dialogue)
        weights, edus, terms, pairs, local, final = self._run([dialogue], fold, distribution)
        rows = np.flatnonzero((pairs.source == source) & (pairs.target == target))
        if not len(rows) or (label is not None and label not in self.labels):
            return []
        pair, stages = pairs.only(rows), (local.only(rows), final.only(rows))
        if label is None:
            found = weights.attach.contributions(attach_blocks(edus, pair, terms), 0)
            before, after = (scores.attach[0] for scores in stages)
        else:
            output = self.labels.index(label)
            found = weights.label.contributions(label_blocks(edus, pair, terms), output)
            before, after = (np.log(softmax(scores.labels)[0, output]) for scores in stages)
        if not self.turns_end_sentences:
            found = {_legacy_sentence_name(name): weight for name, weight in found.items()}
        found[LaterPass("the links around it, in a later pass")] = float(after - before)
        ranked = sorted(found.items(), key=lambda item: -abs(item[1]))
        return [(name, weight) for name, weight in ranked if weight]

    def predict_sdrs(self, dialogue: Dialogue, links: Sequence[Link]) -> Dialogue:
        """The dialogue with proposed CDUs, and with these head-graph links lifted onto them."""
        weights, edus, terms, pairs, _, scores = self._run([dialogue], self.games.fold(dialogue))
        groups: list[range] = []
        if weights.cdus:
            features = SpanFeatures.of(edus, pairs, terms, scores)
            groups = choose_spans(features.spans, weights.cdus.probabilities(features), links)
        return attach_cdus(dialogue, groups, links)

    @property
    def predicts_cdus(self) -> bool:
        """False if it was trained without CDUs: `predict_sdrs` then proposes none."""
        return any(fold.cdus for fold in self.folds)

    def predict_acts(self, dialogue: Dialogue) -> list[str]:
        """Each EDU's likeliest dialogue act; none if the model was trained without acts."""
        edus = self._run([dialogue], self.games.fold(dialogue)).edus
        if not self.folds[0].acts:
            return []
        return [ACTS[k] for k in np.argmax([edus.cue(f"{ACT_CUE} {a}") for a in ACTS], axis=0)]

    def packed(self) -> bytes:
        return archive.pack(replace(self, fingerprint=""))

    def save(self, path: Path) -> None:
        write_bytes(path, self.packed())


def _legacy_sentence_name(feature: str) -> str:
    """The true name of a feature about sentences, in a model that ends them at `.?!` alone."""
    return (
        feature.replace("same sentence", "no closing . ? or ! between")
        .replace("sentences apart", "closing . ? or ! between")
        .replace("opens its sentence", "comes first or after a closing . ? or !")
    )


def _validate(model: Model) -> None:
    """Run every stage of every fold, so that a damaged file fails now and not during work."""
    probe = Dialogue("", tuple(Edu(str(k), who, "ok?") for k, who in enumerate("ABB")))
    for number, fold in enumerate(model.folds):
        _, edus, terms, pairs, local, final = model._run([probe], number)
        for scores in (local, *(step.scores(edus, pairs, local) for step in fold.passes.values())):
            if scores.labels.shape != (len(pairs), len(model.labels)):
                raise ValueError("the labels do not fit the weights")
        if fold.cdus:
            fold.cdus.probabilities(SpanFeatures.of(edus, pairs, terms, final))
    texts = (model.name, model.credit, *model.labels)
    if not all(isinstance(text, str) for text in texts):
        raise TypeError("the description is damaged")
    if not (0 <= model.games.folds.min() <= model.games.folds.max() < len(model.folds)):
        raise ValueError("a game has no fold")
    if not (isinstance(model.reach, int) and 0 < model.reach <= MAX_EDUS):
        raise ValueError("the reach is impossible")
    if model.partner_share:
        if model.partner not in SHIPPED_FILES or not 0 < model.partner_share < 1:
            raise ValueError("the partner is unknown")
        if load_model(model.partner).reach != model.reach:
            raise ValueError("the partner scores other pairs")


_RECORDS = (Model, GameIndex, Weights, Pass, Linear, CduModel, Committee, Forest, Network)


def read_model(content: bytes, path: Path) -> Model:
    """`path` is the file that errors name."""
    try:
        model = archive.unpack(content, _RECORDS, FEATURE_GROUPS)
        if not isinstance(model, Model):
            raise TypeError("not a model")
        _validate(model)
    except archive.TooNew as error:
        raise DiscvizError(f"{path}: needs a newer discviz, for {error}") from error
    except (
        *(BadZipFile, zlib.error, EOFError, OSError, RuntimeError, MemoryError),
        *(ValueError, LookupError, TypeError, AttributeError, ArithmeticError),
    ) as error:
        raise DiscvizError(f"{path}: not a discviz model, or a damaged one") from error
    model = replace(model, fingerprint=sha256(content).hexdigest()[:16])
    return replace(model, name="stac", thorough=False) if model.fingerprint == _STAC else model


def model_path(name_or_path: str | Path) -> Path:
    """The file of a model. With no text to choose by, `default` is STAC's model."""
    name = "stac" if name_or_path == "default" else name_or_path
    return _SHIPPED_FOLDER / f"{name}{SUFFIX}" if name in SHIPPED_FILES else Path(name)


def load_model(name_or_path: str | Path = "stac") -> Model:
    """A shipped model by name, or a model file. A file is read again only if it has changed."""
    return _cached_model(*file_version(model_path(name_or_path)))


@lru_cache(maxsize=6)
def _cached_model(path: Path, modified: int, size: int) -> Model:
    return read_model(read_bytes(path), path)
