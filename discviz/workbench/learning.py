"""Learning from the dialogues that the user has reviewed. The jobs run in another process."""

import shutil
from base64 import b64decode, b64encode
from collections.abc import Mapping
from dataclasses import replace
from hashlib import sha256
from math import ceil
from typing import NamedTuple

import numpy as np

from discviz.analysis.matching import Tally
from discviz.analysis.measuring import score_model
from discviz.analysis.study import Study
from discviz.base.errors import DiscvizError, logged
from discviz.base.files import write_bytes
from discviz.base.paths import cache_dir
from discviz.base.progress import Progress
from discviz.base.words import counted
from discviz.decoding.presets import preset
from discviz.discourse.dialogue import Dialogue
from discviz.discourse.scores import ScoreTable
from discviz.project.project import Project
from discviz.scoring.examples import FEWEST_GAMES, TooLittleData
from discviz.scoring.models import LEARNED, SHIPPED_FILES, SUFFIX, load_model
from discviz.systems.scorers import ModelScorer, Scorer
from discviz.systems.system import System

FEWEST_LINKS = 20
_GROWTH = 0.1
"""Training starts again when this share of the reviewed dialogues is new or changed."""
_PARTNER_SHARES = (0.0, 0.3, 0.6)
"""The weights to try for the shipped model whose scores are mixed with the learned one's."""
_LUCK = 0.25
"""Over the square root of the number of links, this is the gain in F1 that could be chance."""
_KEPT_FILES = 20


class LearnedModel(NamedTuple):
    """A learned model that beats the one in use on the reviewed dialogues, each held out."""

    model: str
    """The model's file, in Base64."""
    dialogues: int
    score: Tally
    beaten: Tally


def lacking(reviewed: Mapping[str, Dialogue], trained_on: Mapping[str, Dialogue]) -> str:
    """What the next training waits for, in words, or "" if it can start. Dialogues go by id."""
    links = [sum(not r.by_model for r in each.relations) for each in reviewed.values()]
    new = sum(trained_on.get(id_) is not each for id_, each in reviewed.items())
    for_folds = FEWEST_GAMES - sum(map(bool, links))
    # Each further dialogue counts as new, but also raises the number that must be new.
    for_growth = ceil((_GROWTH * len(reviewed) - new) / (1 - _GROWTH))
    counts = {
        "more reviewed dialogue": max(for_folds, for_growth),
        "more confirmed link": FEWEST_LINKS - sum(links),
    }
    return " and ".join(counted(number, what) for what, number in counts.items() if number > 0)


def may_replace(system: System, project: Project) -> bool:
    """Whether a learned model may replace the system: not the user's own parser or chosen model."""
    return not (system.layer or system.code) and (system.learned or not has_learned(project))


def learn(study: Study, layer: str, system: System, progress: Progress) -> LearnedModel | None:
    """Train on the reviewed dialogues. None if they are too few or the system in use is as good."""
    # Only this process needs SciPy and scikit-learn.
    from discviz.scoring.stacking import Recipe
    from discviz.scoring.training import fit_model, select

    inventory, current = study.layers[layer].opened.inventory, system.scorer(study.layers)
    try:
        selection = select([d for d in study.layers[layer].dialogues if d.reviewed], FEWEST_LINKS)
        model = fit_model(selection, inventory, Recipe("maxent"), LEARNED, "", progress)
    except TooLittleData:
        return None

    def measure(scorer: Scorer) -> Tally:
        return score_model(scorer, inventory, selection.dialogues, "head", preset("best"), progress)

    partner = load_model(system.model).partner if system.learned else current.chosen()
    partner = next(name for name in (partner, system.model, "stac") if name in SHIPPED_FILES)
    models = [replace(model, partner=partner, partner_share=share) for share in _PARTNER_SHARES]
    scores = {each: measure(ModelScorer(each)) for each in models}
    best, beaten = max(scores, key=lambda each: _merit(scores[each])), measure(current)
    luck = 0 if system.learned else _LUCK / selection.links**0.5
    if _merit(scores[best]) <= _merit(beaten) + luck:
        return None
    stored = b64encode(best.packed()).decode()
    return LearnedModel(stored, len(selection.dialogues), scores[best], beaten)


def _merit(score: Tally) -> float:
    return (score.link.f1 + score.labelled.f1) / 2


def least_sure(
    study: Study, system: System, layer: str, ids: frozenset[str], progress: Progress
) -> str | None:
    """The id of the dialogue, among these, in which the model expects the most errors per link."""
    dialogues = [d for d in study.layers[layer].dialogues if d.id in ids and len(d.edus) > 1]
    tables = system.scorer(study.layers).tables(dialogues, "head", progress)
    doubts = {d.id: _doubt(table) for d, table in zip(dialogues, tables, strict=True) if table}
    return max(doubts, key=doubts.__getitem__, default=None)


def _doubt(table: ScoreTable) -> float:
    """Expected errors per link. Two added links of even odds keep short dialogues from leading."""
    surest = np.zeros(table.size)
    np.maximum.at(surest, table.targets, table.attach * table.label_scores.max(axis=1))
    return float(((1 - surest[1:]).sum() + 1) / (table.size + 1))


def _key(project: Project) -> str:
    return f"{LEARNED} {project.edited}"


def store_model(project: Project, learned: LearnedModel) -> None:
    project.remember(_key(project), learned.model)


def has_learned(project: Project) -> bool:
    return bool(project.recall(_key(project)))


def with_learned(system: System, project: Project) -> System:
    """The system with the model learned from the edited layer, or else with the default one.

    Other processes read a model from a file, so the project's copy is written to the cache.
    """
    with logged(DiscvizError, OSError, TypeError, ValueError):
        folder = cache_dir() / LEARNED
        if content := b64decode(project.recall(_key(project), "")):
            path = folder / sha256(content).hexdigest()[:16] / f"{LEARNED}{SUFFIX}"
            if not path.exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                write_bytes(path, content)
            path.parent.touch()
            for old in sorted(folder.iterdir(), key=lambda it: it.stat().st_mtime)[:-_KEPT_FILES]:
                shutil.rmtree(old)
            return system.with_model(str(path))
    return system.with_model("default")
