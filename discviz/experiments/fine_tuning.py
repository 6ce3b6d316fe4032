"""Fine-tune an encoder beside a plain model, and score the two on games that they left out."""

import shutil
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import Path

from discviz.analysis.case import Case, decoded, total
from discviz.analysis.matching import Tally
from discviz.base.errors import DiscvizError
from discviz.base.files import naming, read_bytes
from discviz.base.progress import Progress, silent, tracked
from discviz.decoding.presets import preset
from discviz.decoding.settings import Settings
from discviz.discourse.corpus import Corpus
from discviz.experiments.training import TrainingReport, selected, train_model
from discviz.scoring.encoder import EPOCHS, SUFFIX
from discviz.scoring.encoder.adapters import Adapters, folds_digest
from discviz.scoring.encoder.backbone import Backbone
from discviz.scoring.encoder.mixing import REACH, Mix, logits_of, with_logits
from discviz.scoring.encoder.pretrained import fetched
from discviz.scoring.encoder.training import FoldFitter, encode, fine_tune
from discviz.scoring.examples import read_examples
from discviz.scoring.models import Model, load_model
from discviz.scoring.training import Selection
from discviz.structure.distribution import gold_graph


@dataclass(frozen=True)
class FineTuning:
    """One run. Its work is kept in a folder beside `out`, so that an equal run can resume it."""

    corpus: Corpus
    out: Path
    encoder: str
    epochs: int = EPOCHS
    stage: Callable[[str], AbstractContextManager[Progress]] = lambda _: nullcontext(silent)
    """Gives each stage's progress function, by its title."""
    say: Callable[[str], object] = lambda _: None
    """Tells the user how the work stands."""

    @cached_property
    def _selection(self) -> Selection:
        return selected(self.corpus)

    def train(
        self, kind: str = "default", folds: int | None = None, credit: str = ""
    ) -> TrainingReport:
        """Train a plain model, and then an encoder in the same folds. `out` holds both."""
        backbone, folder = self._start(kind, folds, credit)
        if not (path := folder / f"{self.out.stem}.dvmodel").exists():
            with self.stage("Training the plain model") as progress:
                train_model(
                    self.corpus, path, kind=kind, folds=folds, credit=credit, progress=progress
                )
        plain = load_model(path)
        return self._finish(backbone, folder, plain, len(plain.folds), read_bytes(path))

    def beside(self, shipped: Model, folds: int) -> TrainingReport:
        """Train only an encoder, for the shipped plain model that was trained on this corpus."""
        return self._finish(*self._start(folds, folds_digest(shipped)), shipped, folds, b"")

    def _start(self, *options: object) -> tuple[Backbone, Path]:
        """Load the encoder, and make the folder for the work."""
        if self.out.is_dir() or self.out.suffix.lower() != SUFFIX:
            raise DiscvizError(f"{self.out}: a model with an encoder is a file named *{SUFFIX}")
        data = [(d.game, d.edus, d.cdus, d.relations) for d in self._selection.dialogues]
        backbone = Backbone(fetched(self.encoder))
        # The name changes with all that the work depends on, so that no stale work is used.
        basis = ascii((self.encoder, options, self.corpus.inventory.names, data))
        key = sha256(basis.encode()).hexdigest()[:8]
        with naming(folder := self.out.with_name(f"{self.out.stem}.training-{key}")):
            folder.mkdir(parents=True, exist_ok=True)
        self.say(f"The work is kept in {folder}. If it is stopped, the same command goes on.")
        return backbone, folder

    def _finish(
        self, backbone: Backbone, folder: Path, plain: Model, count: int, content: bytes
    ) -> TrainingReport:
        """Fine-tune in `count` folds and save. `content` is the plain model's file, if needed."""
        selection, inventory = self._selection, self.corpus.inventory
        dialogues = selection.dialogues
        if not all(map(plain.trained_on, dialogues)):
            raise DiscvizError(f"“{plain.name}” was not trained on {self.corpus.name}")
        folds = [(plain.games.fold(d) or 0) * count // len(plain.folds) for d in dialogues]
        whole = read_examples(dialogues, selection.groups, inventory, REACH, False)
        with self.stage("Reading the text") as progress:
            examples = encode(backbone, whole, folder, progress)
        training = [[k for k, own in enumerate(folds) if own != fold] for fold in range(count)]
        fitters = [
            FoldFitter(backbone, [examples[k] for k in rows], len(plain.labels), seed)
            for seed, rows in enumerate(training)
        ]
        with self.stage("Fine-tuning") as progress:
            networks = fine_tune(fitters, self.epochs, folder, progress, self.say)

        tables = plain.score_many(dialogues)
        with self.stage("Scoring held-out games") as progress:
            held_out = [
                (logits_of(table, pairs), networks[fold].scores(backbone, windows, pairs), answers)
                for (windows, _, pairs, answers), table, fold in zip(
                    tracked(examples, progress), tables, folds, strict=True
                )
            ]
        mixes = tuple(Mix.fitted([held_out[k] for k in rows]) for rows in training)
        encoder = str(Path(self.encoder).resolve()) if Path(self.encoder).is_dir() else self.encoder
        weights, digest = tuple(network.arrays() for network in networks), folds_digest(plain)
        adapters = Adapters(
            encoder, backbone.signature, plain.credit, weights, mixes, digest, content
        )
        adapters.save(self.out)
        with naming(folder):
            shutil.rmtree(folder)

        def measure(mix: Sequence[Mix], settings: Settings) -> Tally:
            cases = []
            for k, dialogue in enumerate(dialogues):
                scores = mix[folds[k]](*held_out[k][:2])
                table = with_logits(tables[k], examples[k].pairs, scores)
                cases.append(Case(dialogue, gold_graph(dialogue, "head", inventory), None, table))
            return total(decoded(cases, settings, inventory, silent))

        best = preset("best")
        alone = {
            "head, by the plain model alone": measure([Mix(1, 0, 0, 1, 0)] * count, best),
            "head, by the encoder alone": measure([Mix(0, 1, 0, 0, 1)] * count, best),
        }
        scores, baseline = measure(mixes, best), measure(mixes, Settings("last"))
        return TrainingReport(self.out, selection, count, {"head": scores}, baseline, alone)
