"""A system: the one value that says how a prediction is made, and what it was tuned on."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from discviz.base.errors import DiscvizError
from discviz.base.files import naming
from discviz.decoding.presets import preset
from discviz.decoding.settings import Settings, applies
from discviz.discourse.aligner.passages import digests
from discviz.discourse.dialogue import Dialogue
from discviz.discourse.labels import Inventory
from discviz.discourse.layers import Layer
from discviz.scoring.encoder import NEURAL, is_neural
from discviz.scoring.models import LEARNED, SHIPPED, SUFFIX
from discviz.structure.distribution import DISTRIBUTIONS, Distribution
from discviz.systems.default import named_scorer
from discviz.systems.functions.calling import Scoring
from discviz.systems.functions.function import CallableFunction, Function
from discviz.systems.functions.in_file import FileFunction
from discviz.systems.functions.naming import Code, code_in
from discviz.systems.relabelled import with_user_labels
from discviz.systems.scorers import LayerScorer, Scorer


@dataclass(frozen=True)
class TunedOn:
    """The dialogues that settings were tuned on. Scores on these dialogues are in-sample."""

    corpora: tuple[str, ...] = ()
    digests: frozenset[str] = frozenset()
    shipped: bool = False
    """They include STAC's training games, on which the threshold of `best` was tuned."""


@dataclass(frozen=True)
class System:
    """A scorer, a distribution and a decoder's settings."""

    settings: Settings
    distribution: Distribution = "head"
    model: str = "default"
    """A shipped model's name, a file, or `FILE.py:FUNCTION`."""
    layer: str = ""
    """If set, the scores of this layer are decoded instead of a model's."""
    preset: str = ""
    """The preset that the system started from, if any."""
    tuned_on: TunedOn = TunedOn()
    start: Settings | None = None
    """The settings before a control of the window was moved; None while none is."""
    modified: int = 0
    """When the model's file was written, so that a retrained model makes another system."""
    function: Function | None = None
    """Only the user's own choice sets this, and it is never stored. Without it no code runs."""

    @classmethod
    def shipped(
        cls, name: str = "best", distribution: Distribution = "head", decoder: str | None = None
    ) -> "System":
        tuned_on = TunedOn(shipped=name == "best")
        return cls(
            preset(name, distribution, decoder), distribution, preset=name, tuned_on=tuned_on
        )

    def scorer(self, layers: Mapping[str, Layer]) -> Scorer:
        """The scorer, with the labels of the first layer's inventory where that has them."""
        inventory = next((layer.opened.inventory for layer in layers.values()), None)
        if self.layer:
            return with_user_labels(LayerScorer(layers[self.layer]), inventory)
        corpora = [layer.opened for layer in layers.values()]
        corpus = min(corpora, key=lambda it: it.predicted, default=None)
        if self.function:
            return self.function.scorer(corpus)
        if self.code:
            raise DiscvizError(f"{self.code.short} waits for your permission to run.")
        if not is_neural(self.model):
            return with_user_labels(named_scorer(self.model, corpus), inventory)
        from discviz.systems.neural import NeuralDefault, neural_scorer

        scorer = NeuralDefault.of(corpus) if self.model == NEURAL else neural_scorer(self.model)
        return with_user_labels(scorer, inventory)

    def fetched(self) -> "System":
        """The system, after downloading any encoder that it needs. The window asks first."""
        if is_neural(self.model) and not self.function:
            from discviz.scoring.encoder.pretrained import fetched
            from discviz.systems.neural import neural_scorer

            fetched(neural_scorer(self.model).encoder)
        return self

    def suggestion_scorer(self, layers: Mapping[str, Layer], dialogue: Dialogue) -> Scorer:
        """The scorer for suggestions. No figure counts those, so a model may fill in gaps."""
        scorer = self.scorer(layers)
        if self.layer and not scorer.tables([dialogue])[0]:
            return replace(self, layer="").scorer(layers)
        return scorer.stand_in(dialogue) or scorer

    @property
    def has_shipped_model(self) -> bool:
        return self.model in (*SHIPPED, NEURAL)

    @property
    def learned(self) -> bool:
        """Whether its model is a project's own, whose file is only a copy in the cache."""
        parts = self.model.replace("\\", "/").split("/")
        return not self.layer and parts[-3::2] == [LEARNED, f"{LEARNED}{SUFFIX}"]

    @property
    def code(self) -> Code | None:
        """The function in a file that `model` names, if it names one."""
        return code_in(self.model)

    @property
    def file(self) -> Path:
        """The file of the model or of the function."""
        return self.code.file if self.code else Path(self.model)

    @property
    def source(self) -> str:
        """A short name for what gives the scores."""
        return self.layer or (self.code.short if self.code else self.file.stem)

    @property
    def description(self) -> str:
        return f"{self.source}, {self.settings.describe()}"

    def with_model(self, model: str | Scoring) -> "System":
        """The system with a model that the user has chosen. If that is code, it may now run."""
        bare = replace(self, layer="", modified=0, function=None)
        if not isinstance(model, str):
            function = CallableFunction(model)
            return replace(bare, model=function.name, function=function)
        if code := code_in(model):
            return replace(bare, model=str(code), function=FileFunction(code))
        if model in (*SHIPPED, NEURAL):
            return replace(bare, model=model)
        with naming(path := Path(model).absolute()):
            return replace(bare, model=str(path), modified=path.stat().st_mtime_ns)

    def with_scorer_of(self, other: "System") -> "System":
        names = ("model", "layer", "modified", "function")
        return replace(self, **{name: getattr(other, name) for name in names})

    def spelled_as_in(self, inventory: Inventory) -> "System":
        """The system with the labels in its rules spelled as the inventory spells them."""

        def respelled(settings: Settings) -> Settings:
            rules = [
                replace(rule, pattern=rule.pattern.spelled_as_in(inventory))
                for rule in settings.rules
            ]
            return replace(settings, rules=()).with_rules(rules)

        start = self.start and respelled(self.start)
        return replace(self, settings=respelled(self.settings), start=start)

    def for_heads(self) -> "System":
        """The system whose graphs become SDRSs. Settings for other distributions link too much."""
        if self.distribution == "head":
            return self
        best = System.shipped().with_scorer_of(self)
        return replace(best, settings=best.settings.with_rules(self.settings.obeyed_rules))

    def adjusted(self, settings: Settings) -> "System":
        """The system with settings chosen by hand, while the open corpus's scores were in view."""
        start = self.start or self.settings
        return replace(self, settings=settings, start=None if settings == start else start)

    @property
    def hand_tuned(self) -> bool:
        """Whether a setting was changed by hand. The decoder and its time limit do not count."""
        ours = {name: getattr(self.settings, name) for name in ("decoder", "time_limit")}
        return self.start is not None and self.start.with_values(ours) != self.settings

    def tuned(self, settings: Settings, corpus: str, dialogues: Iterable[Dialogue]) -> "System":
        """The system with settings that were tuned on these dialogues."""
        before = self.tuned_on
        names = tuple(dict.fromkeys((*before.corpora, corpus)))
        after = TunedOn(names, before.digests.union(digests(dialogues)), before.shipped)
        return replace(self, settings=settings, preset="", tuned_on=after, start=None)

    def settled(self, corpus: str, dialogues: Iterable[Dialogue]) -> "System":
        """The system with any changes by hand recorded as tuning on this corpus, the open one."""
        if self.hand_tuned:
            return self.tuned(self.settings, corpus, dialogues)
        return replace(self, start=None)

    def was_tuned_on(self, dialogues: Sequence[Dialogue]) -> bool:
        """Whether the user chose its settings on any of these dialogues."""
        seen = self.tuned_on.digests
        return self.hand_tuned or (bool(seen) and not seen.isdisjoint(digests(dialogues)))

    def in_sample(self, scorer: Scorer, dialogues: Sequence[Dialogue]) -> bool:
        """Whether its settings were chosen on any of these dialogues, as shipped or since."""
        return self.was_tuned_on(dialogues) or (
            self.tuned_on.shipped
            and applies("threshold", self.settings)
            and any(map(scorer.tuned_best_on, dialogues))
        )

    def as_data(self) -> dict[str, Any]:
        tuned_on = vars(self.tuned_on) | {"digests": " ".join(sorted(self.tuned_on.digests))}
        return {name: value for name, value in vars(self).items() if name != "function"} | {
            "settings": self.settings.as_data(),
            "tuned_on": tuned_on,
            "start": self.start and self.start.as_data(),
        }

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> "System":
        """The inverse of `as_data`. All but the settings may be left out."""
        try:
            tuned = data.get("tuned_on", {})
            names, seen = tuple(tuned.get("corpora", ())), tuned.get("digests", "").split()
            return cls(
                Settings.from_data(data["settings"]),
                DISTRIBUTIONS[DISTRIBUTIONS.index(data.get("distribution", "head"))],
                str(data.get("model", "default")),
                str(data.get("layer", "")),
                str(data.get("preset", "")),
                TunedOn(names, frozenset(seen), bool(tuned.get("shipped"))),
                Settings.from_data(data["start"]) if data.get("start") else None,
            )
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise DiscvizError("not the description of a system") from error
