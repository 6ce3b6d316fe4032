"""When settings only narrow the choice of graphs, and which known graphs they then rule out."""

import numpy as np

from discviz.base.arrays import Mask, starts_of
from discviz.decoding.batch import ScoreBatch
from discviz.decoding.batch_result import BatchResult
from discviz.decoding.effects import Cap
from discviz.decoding.settings import DECODERS, Settings


def tightens(settings: Settings, looser: Settings, batch: ScoreBatch) -> bool:
    """Whether both weigh graphs alike, and `looser` allows every graph that `settings` allow."""
    new, old = settings.effects, looser.effects
    options = ("decoder", *(spec.name for spec in DECODERS[settings.decoder].options))
    if any(settings.values[name] != looser.values[name] for name in options):
        return False
    if (new.on_scores, new.rooted) != (old.on_scores, old.rooted):
        return False
    if not all(any(_implies(cap, other) for cap in new.caps) for other in old.caps):
        return False
    most, most_before = batch.max_links(new.budgets), batch.max_links(old.budgets)
    if most_before is not None and (most is None or (most > most_before).any()):
        return False
    return new.barred == old.barred or not (batch.barred(old) & ~batch.barred(new)).any()


def _implies(cap: Cap, other: Cap) -> bool:
    same_links = (cap.end, cap.matches, cap.labels) == (other.end, other.matches, other.labels)
    return same_links and cap.most <= other.most


def may_break(known: BatchResult, settings: Settings, batch: ScoreBatch) -> Mask:
    """Which dialogues have a known graph that may break these tighter settings."""
    graphs, effects = known.graphs, settings.effects
    broken = np.zeros(len(graphs.sizes), dtype=bool)
    broken[graphs.dialogues[known.rows < 0]] = True
    if not len(batch.attach):
        return broken
    broken[graphs.dialogues[batch.barred(effects)[known.rows]]] = True
    if (most := batch.max_links(effects.budgets)) is not None:
        broken |= np.bincount(graphs.dialogues, minlength=len(broken)) > most
    for cap in effects.caps:
        counted = np.ones(len(known.rows), dtype=bool)
        if cap.matches:
            counted &= batch.matching(cap.matches)[known.rows]
        if cap.labels:
            capped = [cap.labels(name, batch.inventory) for name in graphs.names]
            counted &= np.array(capped, dtype=bool)[graphs.labels]
        owners = graphs.dialogues[counted]
        edus = (graphs.sources if cap.end == "source" else graphs.targets)[counted]
        edus += starts_of(graphs.sizes)[owners]
        broken[owners[np.bincount(edus)[edus] > cap.most]] = True
    return broken
