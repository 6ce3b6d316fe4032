"""Distribute, score, decode, compare: the steps that window, command line and library share."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, groupby

from discviz.analysis.case import Case
from discviz.analysis.matching import match
from discviz.analysis.tuned import tuned_on
from discviz.base.errors import DiscvizError
from discviz.base.progress import Progress, silent
from discviz.decoding import decode, decode_many
from discviz.decoding.presets import preset
from discviz.decoding.result import Result
from discviz.decoding.settings import Settings
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import Dialogue, Pin
from discviz.discourse.labels import Inventory
from discviz.discourse.scores import ScoreTable
from discviz.layout.picture import Picture, Prediction
from discviz.scoring.models import SHIPPED, Model, load_model
from discviz.structure.distribution import DependencyGraph, Distribution, distribute, gold_graph

_BATCH = 500
"""EDUs scored at a time."""


def _content(dialogue: Dialogue) -> Hashable:
    """What a model reads. Editing the annotation leaves it, and so the scores, as they were."""
    return dialogue.game, dialogue.speakers, tuple(edu.text for edu in dialogue.edus)


class Parser:
    """A model with the scores that it has given so far. Any thread may call."""

    def __init__(self, inventory: Inventory, model: str = "default") -> None:
        self.inventory = inventory
        self.model_name = model
        self._tables: dict[tuple[Hashable, Distribution], ScoreTable] = {}

    @cached_property
    def model(self) -> Model:
        return load_model(self.model_name)

    def scores(self, dialogue: Dialogue, distribution: Distribution = "head") -> ScoreTable:
        """The scores that came with the dialogue, or else the model's."""
        return self.scores_many([dialogue], distribution)[0]

    def scores_many(
        self,
        dialogues: Sequence[Dialogue],
        distribution: Distribution = "head",
        progress: Progress = silent,
    ) -> list[ScoreTable]:
        keys = [(_content(dialogue), distribution) for dialogue in dialogues]
        missing = list(
            {
                key: dialogue
                for key, dialogue in zip(keys, dialogues, strict=True)
                if dialogue.scores is None and key not in self._tables
            }.items()
        )
        # In batches, so that cancelled work keeps what it has scored.
        sizes = list(accumulate(len(dialogue.edus) for _, dialogue in missing))
        for number, group in groupby(zip(sizes, missing, strict=True), lambda at: at[0] // _BATCH):
            progress(number * _BATCH, sizes[-1])
            batch = dict(entry for _, entry in group)
            tables = self.model.score_many(list(batch.values()), distribution, silent)
            self._tables.update(zip(batch, tables, strict=True))
        return [d.scores or self._tables[key] for key, d in zip(keys, dialogues, strict=True)]

    def parse(
        self,
        dialogue: Dialogue,
        distribution: Distribution,
        settings: Settings,
        pins: Sequence[Pin] = (),
        cancelled: Callable[[], bool] | None = None,
    ) -> Result:
        scores = self.scores(dialogue, distribution)
        return decode(dialogue, scores, settings, self.inventory, pins=pins, cancelled=cancelled)

    def cases(
        self,
        dialogues: Sequence[Dialogue],
        distribution: Distribution,
        settings: Settings,
        progress: Progress = silent,
    ) -> list[Case]:
        """Each dialogue's gold and predicted graph. An impossible one predicts nothing."""
        study = Study(Corpus(tuple(dialogues), self.inventory), self)
        return study.cases(distribution, settings, progress)

    def sdrs(self, dialogue: Dialogue, heads: Result) -> Dialogue:
        """The decoded head graph with proposed CDUs, in place of the dialogue's annotation."""
        if not self.model.predicts_cdus:
            raise DiscvizError(f"the model “{self.model.name}” learned no CDUs, so predicts none")
        return self.model.predict_sdrs(dialogue.unannotated(), heads.links)

    def scorer(self, dialogues: Iterable[Dialogue]) -> str:
        """The name of what gives these dialogues their scores."""
        imported = all(dialogue.scores for dialogue in dialogues)
        return "imported scores" if imported else self.model.name

    def mismatch(self, corpus: Corpus) -> str | None:
        """A sentence, if the model is needed and was trained for another language or label set."""
        if all(dialogue.scores for dialogue in corpus.dialogues):
            return None
        return self.model.mismatch(corpus)

    def in_sample(
        self, dialogues: Sequence[Dialogue], distribution: Distribution, settings: Settings
    ) -> bool:
        """Whether the settings were tuned, here or before shipping, on some of these dialogues."""
        return tuned_on(settings, dialogues) or (
            settings == preset("best", distribution)
            and self.model_name in SHIPPED
            and any(d.scores is None and self.model.trained_on(d) for d in dialogues)
        )

    def predictions(
        self,
        corpus: Corpus,
        results: Sequence[Result],
        distribution: Distribution,
        settings: Settings,
        *,
        cdus: bool = False,
    ) -> Corpus:
        """The corpus with the results in place of its annotation, and a record of their making."""
        dialogues = []
        for dialogue, result in zip(corpus.dialogues, results, strict=True):
            if result.status == "impossible":
                raise DiscvizError(f"{dialogue.id}: {result.message}")
            bare = replace(dialogue.unannotated(), pins=(), scores=None)
            flat = replace(bare, relations=bare.relations_of(result.links))
            dialogues.append((self.sdrs(bare, result) if cdus else flat).as_predicted())
        record = {
            "distribution": distribution,
            "model": self.scorer(corpus.dialogues),
            "settings": settings.as_data(),
            "in_sample": self.in_sample(corpus.dialogues, distribution, settings),
        }
        return replace(corpus, dialogues=tuple(dialogues), record=record)


class Study:
    """One corpus and a parser, keeping what is the same from one slider position to the next."""

    def __init__(self, corpus: Corpus, parser: Parser) -> None:
        self.corpus = corpus
        self.parser = parser
        self._gold: dict[Distribution, list[DependencyGraph]] = {}
        self._tables: dict[Distribution, list[ScoreTable]] = {}
        self._latest: dict[tuple[Distribution, Settings], list[Result]] = {}

    def gold(self, distribution: Distribution) -> list[DependencyGraph]:
        if distribution not in self._gold:
            self._gold[distribution] = [
                gold_graph(dialogue, distribution, self.corpus.inventory)
                for dialogue in self.corpus.dialogues
            ]
        return self._gold[distribution]

    def tables(self, distribution: Distribution, progress: Progress = silent) -> list[ScoreTable]:
        if distribution not in self._tables:
            dialogues = self.corpus.dialogues
            self._tables[distribution] = self.parser.scores_many(dialogues, distribution, progress)
        return self._tables[distribution]

    def results(
        self, distribution: Distribution, settings: Settings, progress: Progress = silent
    ) -> list[Result]:
        if (distribution, settings) not in self._latest:
            tables = self.tables(distribution, progress)
            dialogues, inventory = self.corpus.dialogues, self.parser.inventory
            results = decode_many(dialogues, tables, settings, inventory, progress)
            # Two are kept: a comparison needs both of its sides.
            self._latest = dict([*self._latest.items()][-1:])
            self._latest[distribution, settings] = results
        return self._latest[distribution, settings]

    def cases(
        self, distribution: Distribution, settings: Settings, progress: Progress = silent
    ) -> list[Case]:
        predicted = [result.graph for result in self.results(distribution, settings, progress)]
        dialogues, gold = self.corpus.dialogues, self.gold(distribution)
        return list(map(Case, dialogues, gold, predicted, self.tables(distribution)))


def judge(
    dialogue: Dialogue, inventory: Inventory, distribution: Distribution, result: Result
) -> Prediction:
    """A result marked against the dialogue's annotation."""
    if result.status == "impossible":
        return Prediction(message=result.message)
    gold = gold_graph(dialogue, distribution, inventory)
    return Prediction(marks=match(gold, result.links, len(dialogue.edus)), judged=bool(gold))


def picture(
    dialogue: Dialogue,
    inventory: Inventory,
    distribution: Distribution = "head",
    result: Result | None = None,
) -> Picture:
    """The gold SDRS, its dependency graph and, given a result, the prediction."""
    graph = distribute(dialogue, distribution, inventory)
    predictions = (judge(dialogue, inventory, distribution, result),) if result else ()
    return Picture(dialogue, inventory, distribution, graph, predictions)
