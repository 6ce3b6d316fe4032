"""What a project remembers of the window: the lanes, the place in the corpus and the layout."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal, NamedTuple

from discviz.analysis.lineup import Lineup
from discviz.base.errors import DiscvizError
from discviz.decoding.settings import Settings
from discviz.discourse.layers import Layer
from discviz.project.project import Project
from discviz.systems.presets import load_preset
from discviz.systems.system import System
from discviz.team.curation.plan import Plan
from discviz.workbench.learning import with_learned

_KEY = "workspace"
Layout = Literal["analyse", "annotate"]


class Session(NamedTuple):
    """Where the user left off."""

    lineup: Lineup
    dialogue: str = ""
    blind: bool = False
    layout: Layout | None = None
    """None leaves the window as it is."""
    baseline: Settings | None = None

    def store(self, project: Project) -> None:
        data = {
            "lineup": self.lineup.as_data(),
            "baseline": self.baseline and self.baseline.as_data(),
            "edited": project.edited,
        }
        project.remember(_KEY, self._asdict() | data)


def restored_session(project: Project, layers: Mapping[str, Layer]) -> Session:
    """The stored session. What cannot be restored is replaced, and the project gets a notice."""
    state = project.recall(_KEY, {})
    lineup = Lineup.of(layers[project.edited], System.shipped())
    baseline = None
    try:
        if "lineup" in state:
            lineup = Lineup.from_data(state["lineup"])
        elif state:
            system = _system_of_format_1(state, project.notices)
            lineup = Lineup.of(layers[project.edited], system, state["counting"])
        if state.get("baseline"):
            baseline = Settings.from_data(state["baseline"])
    except (DiscvizError, LookupError, TypeError) as error:
        project.notices.append(f"The lanes and settings could not be restored: {error}.")
    lineup = lineup.fitted(layers, project.edited)
    for name, system in lineup.systems.items():
        if system.learned:
            lineup = lineup.with_lane(replace(lineup[name], system=with_learned(system, project)))
        elif not system.has_shipped_model and not os.path.exists(system.file):  # noqa: PTH110
            project.notices.append(f"The model {system.model} is gone; the default one is used.")
            lineup = lineup.with_lane(replace(lineup[name], system=system.with_model("default")))
    if (before := state.get("edited", project.edited)) != project.edited:
        lineup = lineup.editing(layers[project.edited], before)
    layout = state.get("layout")
    if not layout and (plan := Plan.of(project.state)):
        # Scores must count the corrections, or they would miss all that curation has settled.
        lineup, layout = replace(lineup, reference=plan.gold, corrected=True), "annotate"
    if project.is_handout:
        layout = "annotate"
    return Session(lineup, state.get("dialogue", ""), bool(state.get("blind")), layout, baseline)


def _system_of_format_1(state: Mapping[str, Any], notices: list[str]) -> System:
    """The first project format stored one system's preset and settings, and no lanes."""
    try:
        system = load_preset(state["preset"], state["distribution"], state["decoder"])
    except DiscvizError as error:
        system = load_preset("best", state["distribution"], state["decoder"])
        notices.append(f"The preset is best again: {error}.")
    if state["settings"]:
        system = system.adjusted(Settings.from_data(state["settings"]))
    return replace(system, model=state["model"])
