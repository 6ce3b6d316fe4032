"""Train a model on a corpus, and score it on games that its folds left out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile

from discviz.analysis.matching import Tally
from discviz.analysis.measuring import score_model, with_cdus
from discviz.base.errors import DiscvizError
from discviz.base.files import naming
from discviz.base.progress import Progress, silent
from discviz.decoding.presets import preset
from discviz.decoding.settings import Settings
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import game_of
from discviz.scoring.encoder import is_neural
from discviz.scoring.games import GameIndex
from discviz.scoring.stacking import KINDS, Recipe
from discviz.scoring.training import Selection, fit_model, select
from discviz.structure.distribution import DISTRIBUTIONS, Distribution
from discviz.systems.scorers import ModelScorer


@dataclass(frozen=True)
class TrainingReport:
    """What a training run made, and how well that scores."""

    path: Path
    selection: Selection
    folds: int
    scores: dict[Distribution, Tally]
    """The held-out scores, with the `best` preset and `links` counting."""
    baseline: Tally
    """The score of the `last` decoder on the same dialogues, under `head`."""
    others: Mapping[str, Tally] = field(default_factory=dict)
    """Further scores to compare with, by their titles."""

    @property
    def summary(self) -> str:
        """What was trained on, and the held-out scores, as lines for the user."""
        selection = self.selection
        unit = "game" if selection.by_game else "dialogue"
        lines = [
            f"Trained on {len(selection.dialogues):,} dialogues with {selection.links:,} "
            f"relations, in {self.folds} folds by {unit}."
        ]
        if not selection.by_game:
            lines.append("There were too few games for folds by game, so the scores may flatter.")
        if selection.left_out:
            lines.append(f"Left out as repeated or unannotated: {len(selection.left_out):,}.")
        lines.append("Held-out F1 against the confirmed annotation (best preset, links counting):")
        baseline = "head, by the last decoder", self.baseline
        for name, score in (*self.scores.items(), *self.others.items(), baseline):
            lines.append(f"  {name}: link {score.link.f1:.3f}, labelled {score.labelled.f1:.3f}")
        return "\n".join([*lines, f"Saved as {self.path}"])


def pooled_corpora(corpora: Sequence[Corpus]) -> Corpus:
    """All the corpora as one. A dialogue that several hold is taken from one with CDUs."""
    if len(corpora) == 1:
        return corpora[0]
    ranked = sorted(corpora, key=lambda corpus: not corpus.has_cdus)
    dialogues = list(ranked[0].dialogues)
    for number, corpus in enumerate(ranked[1:], 2):
        earlier = [dialogue for dialogue in dialogues if dialogue.annotated]
        games = list(map(game_of, earlier))
        index = GameIndex.of(earlier, games, dict.fromkeys(games, 0)) if earlier else None
        dialogues += [
            replace(dialogue, id=f"{number}:{dialogue.id}")
            for dialogue in corpus.dialogues
            if index is None or not index.contains(dialogue)
        ]
    inventory = max((corpus.inventory for corpus in corpora), key=lambda found: len(found.labels))
    return Corpus(tuple(dialogues), inventory, " + ".join(corpus.name for corpus in corpora))


def selected(corpus: Corpus) -> Selection:
    """The dialogues to learn from. If they are too few, the error names the corpus."""
    try:
        return select(corpus.dialogues)
    except DiscvizError as error:
        raise DiscvizError(f"{corpus.path or corpus.name}: {error}") from error


def train_model(
    corpus: Corpus,
    out: Path,
    *,
    kind: str = "default",
    folds: int | None = None,
    credit: str = "",
    progress: Progress = silent,
) -> TrainingReport:
    """Train a model, score it and save it. Nothing is written if the work is cancelled."""
    if kind not in KINDS:
        raise DiscvizError(f"no kind of model is called {kind!r}; there are {', '.join(KINDS)}")
    if is_neural(str(out.absolute())):
        raise DiscvizError(f"{out}: such a name is for a model with an encoder; see --encoder")
    if out.is_dir():
        raise DiscvizError(f"{out}: is a folder; name a file for the model")
    selection = selected(corpus)
    # An output that cannot be written is found now, and not after minutes of work.
    with naming(out):
        out.parent.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=out.parent).close()
    recipe = Recipe(kind, folds or Recipe().folds)
    credit = credit or f"Trained on {corpus.name}; its terms apply."
    model = fit_model(selection, corpus.inventory, recipe, out.stem, credit, progress)

    def finishing(done: int, total: int) -> None:
        progress(1, 1)

    measure = partial(score_model, ModelScorer(model), corpus.inventory)
    scores: dict[Distribution, Tally] = {}
    for distribution in DISTRIBUTIONS:
        dialogues = selection.dialogues
        if distribution != "head":
            dialogues = with_cdus(dialogues)
        if dialogues:
            settings = preset("best", distribution)
            scores[distribution] = measure(dialogues, distribution, settings, finishing)
    baseline = measure(selection.dialogues, "head", Settings("last"), finishing)
    model.save(out)
    return TrainingReport(out, selection, len(model.folds), scores, baseline)
