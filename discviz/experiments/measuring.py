"""Measuring a model against the annotation."""

from collections.abc import Sequence
from dataclasses import replace

from discviz.analysis.case import total
from discviz.analysis.matching import Tally
from discviz.base.progress import Progress, silent
from discviz.decoding.settings import Settings
from discviz.discourse.dialogue import Dialogue, game_of
from discviz.discourse.labels import Inventory
from discviz.pipeline import Parser
from discviz.scoring.models import Model
from discviz.structure.distribution import Distribution, confirmed


def parser_of(model: Model, inventory: Inventory) -> Parser:
    """A parser for a model that has no file."""
    parser = Parser(inventory, model.name)
    parser.model = model
    return parser


def evaluate(
    parser: Parser,
    dialogues: Sequence[Dialogue],
    distribution: Distribution,
    settings: Settings,
    progress: Progress = silent,
) -> Tally:
    # Scores that came with a dialogue would be decoded in place of the model's.
    own = [replace(dialogue, scores=None) for dialogue in dialogues]
    return total(parser.cases(own, distribution, settings, progress))


def with_cdus(dialogues: Sequence[Dialogue]) -> list[Dialogue]:
    """The dialogues of games that are annotated with CDUs, in which distributions differ."""
    games = {game_of(dialogue) for dialogue in dialogues if confirmed(dialogue).cdus}
    return [dialogue for dialogue in dialogues if game_of(dialogue) in games]
