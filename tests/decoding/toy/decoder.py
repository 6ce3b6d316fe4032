"""All that it takes to add a decoder: `test_tables` puts this file in `decoders/`."""

from discviz.decoding.records import Decoder, Spec
from discviz.decoding.result import Result
from discviz.discourse.dialogue import Link


def _star(task, clock):
    hub, label = task.settings.hub, task.inventory.commonest
    others = (edu for edu in range(task.scores.size) if edu != hub)
    return Result(tuple(Link(hub, edu, label) for edu in others), "heuristic")


HUB = Spec("hub", "Hub", "The EDU that all others attach to.", "int", default=0, maximum=1)
STAR = Decoder("star", "one parent for all", _star, options=(HUB,))
