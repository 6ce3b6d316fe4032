"""Measuring a model against the annotation."""

from collections.abc import Sequence

from discviz.analysis.case import Case, decoded, total
from discviz.analysis.matching import Tally
from discviz.base.progress import Progress, silent
from discviz.decoding.settings import Settings
from discviz.discourse.dialogue import Dialogue, game_of
from discviz.discourse.labels import Inventory
from discviz.structure.distribution import Distribution, confirmed, gold_graph
from discviz.systems.scorers import Scorer


def score_model(
    scorer: Scorer,
    inventory: Inventory,
    dialogues: Sequence[Dialogue],
    distribution: Distribution,
    settings: Settings,
    progress: Progress = silent,
) -> Tally:
    tables = scorer.tables(dialogues, distribution, progress)
    cases = [
        Case(dialogue, gold_graph(dialogue, distribution, inventory), None, table)
        for dialogue, table in zip(dialogues, tables, strict=True)
    ]
    return total(decoded(cases, settings, inventory, progress))


def with_cdus(dialogues: Sequence[Dialogue]) -> list[Dialogue]:
    """The dialogues of the games that have CDUs. Only there do the distributions differ."""
    games = {game_of(dialogue) for dialogue in dialogues if confirmed(dialogue).cdus}
    return [dialogue for dialogue in dialogues if game_of(dialogue) in games]
