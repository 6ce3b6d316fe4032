"""Which settings shape a result, so that no slider seems dead."""

from collections.abc import Callable, Sequence

from discviz.decoding import decode
from discviz.decoding.clash import least
from discviz.decoding.effects import Weigh
from discviz.decoding.result import Result
from discviz.decoding.settings import DECODERS, Settings, applies, in_force
from discviz.decoding.violations import violations
from discviz.discourse.dialogue import Dialogue, Pin
from discviz.discourse.labels import Inventory
from discviz.discourse.scores import ScoreTable

_SECONDS_PER_TRIAL = 0.5
_GAIN = 1e-5


def binding(
    dialogue: Dialogue,
    scores: ScoreTable,
    settings: Settings,
    inventory: Inventory,
    result: Result,
    *,
    pins: Sequence[Pin] = (),
    cancelled: Callable[[], bool] | None = None,
) -> frozenset[str]:
    """The constraints that shape the graph, and `threshold` if it matters.

    All the other constraints can be lifted together, and the graph stays as good as it is.
    """
    if result.status == "impossible":
        return frozenset(name for name in result.clash if name in settings.values)
    hurried = settings.with_values({"time_limit": _SECONDS_PER_TRIAL})

    def trial(changed: Settings) -> Result:
        return decode(dialogue, scores, changed, inventory, pins=pins, cancelled=cancelled)

    def matter(names: Sequence[str]) -> bool:
        freed = trial(hurried.without(names))
        return is_freed(dialogue, settings, inventory, names, result, freed)

    found = {name for name in in_force(settings) if matter([name])}
    # Constraints can stand in for each other, so that only lifting several together shows them.
    while len(rest := [n for n in in_force(settings) if n not in found]) > 1 and matter(rest):
        found.update(least(rest, matter))
    decoder = DECODERS[settings.decoder]
    if decoder.keeps and decoder.freer:
        # What this decoder cannot lift shows in the graph of one that lacks it.
        free = trial(hurried.with_values({"decoder": decoder.freer[0][0]})).links
        found.update(decoder.keeps.keys() & violations(dialogue, free, settings, inventory))
    extremes = (trial(hurried.with_values({"threshold": value})) for value in (1.0, 0.0))
    if applies("threshold", settings) and any(other.links != result.links for other in extremes):
        found.add("threshold")
    if result.status == "limit":
        found.add("time_limit")
    return frozenset(found)


def is_freed(
    dialogue: Dialogue,
    settings: Settings,
    inventory: Inventory,
    lifted: Sequence[str],
    before: Result,
    after: Result,
) -> bool:
    """Whether the graph differs because these constraints were lifted.

    A solver may also pick another of two equal graphs, or a worse one when it is hurried.
    """
    if after.links == before.links or after.status == "impossible":
        return False
    gain = after.objective - before.objective
    # A weight can change a label and nothing else, and no graph breaks one.
    weighed = any(isinstance(e, Weigh) for name in lifted for e in settings.asked.get(name, ()))
    if gain > _GAIN or ((weighed or gain < -_GAIN) and after.status != "limit"):
        return True
    return not violations(dialogue, after.links, settings, inventory).keys().isdisjoint(lifted)
