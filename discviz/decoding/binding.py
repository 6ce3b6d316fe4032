"""Which settings shape a result, so that no slider seems dead."""

from collections.abc import Callable, Iterator, Sequence

from discviz.decoding import decode
from discviz.decoding.result import Result
from discviz.decoding.settings import CONSTRAINTS, SPEC_BY_NAME, Settings, Value, applies, in_force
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
    """The constraints whose loosening gives a better graph, and `threshold` if it matters."""
    if result.status == "impossible":
        return frozenset(name for name in result.clash if name in SPEC_BY_NAME)

    def trial(changes: dict[str, Value]) -> Result:
        changed = settings.with_values({**changes, "time_limit": _SECONDS_PER_TRIAL})
        return decode(dialogue, scores, changed, inventory, pins=pins, cancelled=cancelled)

    found = {"time_limit"} if result.status == "limit" else set()
    for changes in _loosenings(settings, len(dialogue.edus)):
        other = trial(changes)
        # A solver may pick another of two equal graphs, or a worse one when it is hurried.
        gain = other.objective - result.objective
        if gain > _GAIN or (gain < -_GAIN and other.status in ("optimal", "heuristic")):
            found.update(changes)
    extremes = (trial({"threshold": value}) for value in (1.0, 0.0))
    if applies("threshold", settings) and any(other.links != result.links for other in extremes):
        found.add("threshold")
    return frozenset(found)


def _loosenings(settings: Settings, size: int) -> Iterator[dict[str, Value]]:
    names = in_force(settings)
    limits = {name: limit for name, limit in settings.link_limits(size).items() if name in names}
    if limits and size > 1:
        # One more link. When both limits stand at the same count, both must give way.
        least = min(limits.values())
        looser = {"density": (least + 1.5) / (size - 1), "extra_links": least + 2 - size}
        yield {name: _capped(name, looser[name]) for name in limits if limits[name] == least}
    for name in names:
        if name in ("max_out", "max_in"):
            yield {name: _capped(name, getattr(settings, name) + 1)}
        elif name not in limits and (name, settings.decoder) != ("right_frontier", "astar"):
            yield {name: CONSTRAINTS[name]}
    if settings.decoder == "astar":
        yield {"right_frontier": "plain" if settings.right_frontier == "threaded" else "threaded"}


def _capped(name: str, value: float) -> Value:
    return value if value <= SPEC_BY_NAME[name].highest else None
