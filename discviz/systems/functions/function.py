"""A user's function, and the scorer that keeps its scores under a corpus's labels."""

import threading
import weakref
from collections.abc import Sequence
from dataclasses import replace

from discviz.base.errors import DiscvizError
from discviz.base.progress import Progress, silent
from discviz.base.words import some
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import Dialogue
from discviz.discourse.labels import Inventory, inventory_for
from discviz.discourse.scores import ScoreTable
from discviz.formats.foreign_labels import MOST_UNKNOWN, label_notes, unknown_labels, with_labels_of
from discviz.formats.spelling import spellings
from discviz.formats.values import LabelOrder, scores_of_answer
from discviz.structure.distribution import Distribution
from discviz.systems.functions.calling import Scoring, call, without_annotation
from discviz.systems.scorers import Scorer


class Function:
    """One run of a user's function. To score again, make another."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._scorer: weakref.ref[FunctionScorer] | None = None

    def table(self, text: Dialogue, progress: Progress) -> ScoreTable:
        """The function's scores, with the labels as the function spells them."""
        raise NotImplementedError

    def scorer(self, corpus: Corpus | None) -> "FunctionScorer":
        """The same scorer while it is in use, so that work on its tables can be cached."""
        scorer = self._scorer() if self._scorer else None
        if not scorer or scorer.corpus is not corpus:
            scorer = FunctionScorer(self, corpus)
            self._scorer = weakref.ref(scorer)
        return scorer

    def failure_on(self, text: Dialogue, what: object) -> str:
        return f"{self.name}, on {text.id}, {what}"


class CallableFunction(Function):
    """A callable given to the library. It runs in the caller's process."""

    def __init__(self, scoring: Scoring) -> None:
        super().__init__(getattr(scoring, "__name__", type(scoring).__name__))
        self._scoring = scoring

    def table(self, text: Dialogue, progress: Progress) -> ScoreTable:
        try:
            return call(self._scoring, text)
        except DiscvizError as error:
            raise DiscvizError(self.failure_on(text, error)) from error.__cause__


class FunctionScorer(Scorer):
    """A function's scores under a corpus's labels. They are the same for every distribution."""

    def __init__(self, function: Function, corpus: Corpus | None) -> None:
        self.name, self.corpus, self._function = function.name, corpus, function
        self._scored: dict[Dialogue, Dialogue] = {}
        """For each text, a copy that holds its scores."""
        self._notes: list[str] = []
        self._links_note = (
            f"{self.name} returns links. No decoder setting changes them, only rules and pins."
        )
        self._refusal = ""
        """Why the function's labels cannot be used with this corpus, if they cannot."""
        self._lock = threading.Lock()

    @property
    def notes(self) -> list[str]:
        return self._notes

    def tables(
        self,
        dialogues: Sequence[Dialogue],
        distribution: Distribution = "head",
        progress: Progress = silent,
    ) -> list[ScoreTable | None]:
        texts = [without_annotation(dialogue) for dialogue in dialogues]
        missing = [text for text in dict.fromkeys(texts) if text not in self._scored]
        scored: list[Dialogue] = []

        def report(*_: int) -> None:
            progress(len(scored), len(missing))

        for text in missing:
            report()
            table = self._function.table(text, report)
            origin = (
                f"Scores of the function {self.name}" if table.stated is None else self._links_note
            )
            scored.append(replace(text, scores=replace(table, origin=origin)))
        if scored:
            self._keep(self.corpus or _corpus_of(dialogues, scored), scored)
        if self._refusal:
            raise DiscvizError(self._refusal)
        return [self._scored[text].scores for text in texts]

    def _keep(self, gold: Corpus, scored: Sequence[Dialogue]) -> None:
        new = with_labels_of(gold, Corpus(tuple(scored), gold.inventory), {})
        with self._lock:
            # Scores do not count when dialogues are compared, so each is its own text's key.
            so_far = self._scored | {each: each for each in new.dialogues}
            predicted = replace(new, dialogues=tuple(so_far.values()))
            notes = label_notes(gold, predicted)
            if any(dialogue.scores and dialogue.scores.stated for dialogue in so_far.values()):
                notes.append(self._links_note)
            self._notes = notes
            self._refusal = self._reason_to_refuse(predicted)
            self._scored = so_far

    def _reason_to_refuse(self, predicted: Corpus) -> str:
        """A corpus without relations has no labels of its own to insist on."""
        gold = self.corpus
        if not (gold and any(dialogue.relations for dialogue in gold.dialogues)):
            return ""
        unknown = unknown_labels(gold, predicted)
        if unknown.total() <= MOST_UNKNOWN * spellings(predicted.dialogues).total():
            return ""
        return (
            f"{self.name}: {gold.name} does not know the labels {some(list(unknown), 8)}. "
            f"Return its own names, such as {gold.inventory.commonest}"
        )


def _corpus_of(
    dialogues: Sequence[Dialogue], scored: Sequence[Dialogue], inventory: Inventory | None = None
) -> Corpus:
    """A corpus for dialogues that came without one, by default with the best-fitting inventory."""
    return Corpus(tuple(dialogues), inventory or inventory_for(spellings((*dialogues, *scored))))


def table_for(
    dialogue: Dialogue, answer: object, inventory: Inventory | None, order: LabelOrder = None
) -> ScoreTable:
    """What a function returned for one dialogue, as a decoder takes it."""
    scored = replace(
        without_annotation(dialogue), scores=scores_of_answer(answer, len(dialogue.edus), order)
    )
    gold = _corpus_of([dialogue], [scored], inventory)
    table = with_labels_of(gold, replace(gold, dialogues=(scored,)), {}).dialogues[0].scores
    assert table
    return table
