"""One lane's answer for one dialogue, as the window and the figures need it."""

from dataclasses import dataclass, replace
from functools import cached_property

from discviz.base.progress import Progress, silent
from discviz.decoding import predict
from discviz.decoding.result import Result
from discviz.decoding.settings import Settings, unconstrained
from discviz.discourse.dialogue import Dialogue
from discviz.discourse.labels import Inventory
from discviz.discourse.layers import Layer
from discviz.discourse.scores import ScoreTable
from discviz.structure.distribution import Distribution
from discviz.systems.scorers import LayerScorer, Scorer, certain, links_of
from discviz.systems.system import System


@dataclass(frozen=True)
class DecodeRequest:
    """All that a prediction depends on. The dialogue has its EDUs and pins, and no annotation."""

    dialogue: Dialogue
    system: System
    scorer: Scorer
    inventory: Inventory
    cdus: bool = False


@dataclass(frozen=True)
class Decoded:
    """The answer to a request."""

    request: DecodeRequest
    scores: ScoreTable
    result: Result
    sdrs: Dialogue | None = None
    """The prediction with CDUs, if they were asked for and the scorer knows them."""
    provisional: bool = False
    """The scores are a stand-in's, since the system's own scorer has yet to see the dialogue."""

    @cached_property
    def chosen(self) -> str:
        """The model that `default` chose, if that is the scorer."""
        return self.request.scorer.chosen(self.request.dialogue)

    @property
    def settings(self) -> Settings:
        """The settings that the result obeys, without any constraint that gave way to a rule."""
        return self.request.system.settings.without(self.result.lifted)


def decode_request(request: DecodeRequest, progress: Progress = silent) -> Decoded:
    dialogue, system, scorer = request.dialogue, request.system, request.scorer
    scores = scorer.table(dialogue, system.distribution, progress)
    result = predict(
        dialogue,
        scores,
        system.settings,
        request.inventory,
        pins=dialogue.pins,
        progress=progress,
    )
    if not (request.cdus and scorer.predicts_cdus and result.status != "impossible"):
        return Decoded(request, scores, result)
    heads = result
    if system.for_heads() != system:
        # CDUs are built on the graph of the head distribution.
        heads = decode_request(
            replace(request, system=system.for_heads(), cdus=False), progress
        ).result
    return Decoded(request, scores, result, scorer.with_cdus(dialogue, heads.links))


def quick_answer(request: DecodeRequest, progress: Progress) -> Decoded:
    """An answer that waits for no slow scorer."""
    if (stand_in := request.scorer.stand_in(request.dialogue)) is None:
        return decode_request(request, progress)
    decoded = decode_request(replace(request, scorer=stand_in), progress)
    origin = f"For now, without the encoder. {decoded.scores.origin}"
    return replace(decoded, scores=replace(decoded.scores, origin=origin), provisional=True)


def layer_answer(layer: Layer, dialogue: Dialogue, distribution: Distribution) -> Decoded | None:
    """A layer's links, as if decoded from certain scores. None if it lacks the dialogue."""
    if (links := links_of(layer, dialogue, distribution)) is None:
        return None
    bare = replace(dialogue.unannotated(), pins=())
    system = System(unconstrained(), distribution, layer=layer.name)
    request = DecodeRequest(bare, system, LayerScorer(layer), layer.opened.inventory)
    return Decoded(request, certain(bare, links), Result(links, "heuristic"))


def slow_scores(system: System, dialogue: Dialogue, progress: Progress) -> ScoreTable:
    """What a provisional answer waits for. It runs in another process."""
    from discviz.systems.neural import neural_scorer

    return neural_scorer(system.model).table(dialogue)
