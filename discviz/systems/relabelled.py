"""A scorer with the user's labels. Model labels that map to the same one add up their scores."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from discviz.discourse.dialogue import Dialogue, Link
from discviz.discourse.edits.labels import with_inventory_names
from discviz.discourse.labels import SHIPPED_INVENTORIES, Inventory, shipped_inventory
from discviz.discourse.scores import ScoreTable
from discviz.formats.imported_scores import relabelled
from discviz.structure.distribution import Distribution
from discviz.systems.scorers import Scorer, ScorerWrapper


def with_user_labels(scorer: Scorer, inventory: Inventory | None) -> Scorer:
    """The same scorer each time for equal arguments, since results are cached by scorer."""
    if inventory is None or inventory in map(shipped_inventory, SHIPPED_INVENTORIES):
        return scorer
    return _relabelled(scorer, inventory)


class Relabelled(ScorerWrapper):
    """Another scorer, with its labels mapped to those of the user's inventory."""

    def __init__(self, scorer: Scorer, inventory: Inventory) -> None:
        super().__init__()
        self._scorer, self._inventory = scorer, inventory

    @property
    def name(self) -> str:  # type: ignore[override]
        return self._scorer.name

    @property
    def predicts_cdus(self) -> bool:  # type: ignore[override]
        return self._scorer.predicts_cdus

    @property
    def fingerprint(self) -> str:
        return self._scorer.fingerprint

    @property
    def notes(self) -> list[str]:
        return self._scorer.notes

    def _inner(self, dialogue: Dialogue) -> Scorer:
        return self._scorer

    def _adjust(self, table: ScoreTable, dialogue: Dialogue) -> ScoreTable:
        names = {label: self._inventory[label].name for label in table.labels}
        return relabelled(table, names, self._inventory.commonest)

    def stand_in(self, dialogue: Dialogue) -> Scorer | None:
        quick = self._scorer.stand_in(dialogue)
        return quick and with_user_labels(quick, self._inventory)

    def _inner_label(self, dialogue: Dialogue, link: Link, distribution: Distribution) -> str:
        """The likeliest of the inner scorer's labels that map to the link's label."""
        ranked = self._scorer.table(dialogue, distribution).ranked_labels(link.source, link.target)
        fitting = (name for name, _ in ranked if self._inventory[name].name == link.label)
        return next(fitting, link.label)

    def features(
        self, dialogue: Dialogue, distribution: Distribution, ends: Link, label: str | None
    ) -> list[tuple[str, float]]:
        label = label and self._inner_label(dialogue, ends._replace(label=label), distribution)
        return self._scorer.features(dialogue, distribution, ends, label)

    def with_cdus(self, dialogue: Dialogue, links: Sequence[Link]) -> Dialogue:
        inner = [link._replace(label=self._inner_label(dialogue, link, "head")) for link in links]
        return with_inventory_names(self._inventory, self._scorer.with_cdus(dialogue, inner))

    def chosen(self, dialogue: Dialogue | None = None) -> str:
        return self._scorer.chosen(dialogue)

    def choices(self) -> Mapping[str, Sequence[Dialogue]]:
        return self._scorer.choices()


_relabelled = lru_cache(maxsize=8)(Relabelled)
