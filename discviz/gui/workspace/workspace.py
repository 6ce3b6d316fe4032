"""All that the window knows. Panels read it, ask it for changes, and follow its signals."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

from PySide6.QtCore import QObject, QTimer, Signal

from discviz.analysis.lineup import Lineup
from discviz.base.errors import DiscvizError, logged
from discviz.decoding.settings import Settings
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import Dialogue
from discviz.discourse.labels import Inventory, shipped_inventory
from discviz.discourse.layers import Layer
from discviz.gui.common import preferences
from discviz.gui.jobs.job import Jobs
from discviz.gui.workspace.document import Document
from discviz.gui.workspace.prefetch import Prefetcher
from discviz.gui.workspace.presenter import PictureInputs, Presenter
from discviz.gui.workspace.totals import ScoreRequest, Totals
from discviz.layout.picture import Options, Ref
from discviz.project.editing import annotate
from discviz.project.project import Project
from discviz.structure.distribution import Distribution
from discviz.systems.presets import load_preset
from discviz.systems.system import System
from discviz.team.handouts import is_blind
from discviz.workbench.session import Layout, Session, restored_session


class Workspace(QObject):
    """The open project, the dialogue on screen, the lanes and the view. GUI thread only."""

    opened = Signal()
    """Another document has been opened."""
    listed = Signal()
    """The list of dialogues changed, as when another layer is edited. Also sent after `opened`."""
    rows_replaced = Signal(int, int, int)
    """An edit replaced some rows: the first, how many were removed, and how many added."""
    moved = Signal()
    """Another dialogue is on screen."""
    edited = Signal()
    """The dialogue on screen has been edited. Also sent after `moved`."""
    selected = Signal()
    revealed = Signal(object)
    """The `Ref` that should be scrolled into view."""
    lineup_changed = Signal()
    """The lanes, a system's settings or the layers behind the lanes changed."""
    view_changed = Signal()
    """The drawing options, the layout, the measure or a mode, such as `blind`, changed."""
    counted = Signal()
    """The numbers in `questions` changed."""
    filtered = Signal()
    links_found = Signal(str, object)
    """A title, and `Hit`s of the reference's dialogues to step through."""
    said = Signal(str)
    """A passing remark, for the status bar."""
    recorded = Signal(object)
    """The history has changed. Sends the `losses` of the edit: work that went with its words."""
    stored = Signal(str)
    """After each attempt to store: empty, or why it failed."""

    def __init__(self, jobs: Jobs, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.jobs = jobs
        self.document: Document | None = None
        self.dialogue: Dialogue | None = None
        self.selection: tuple[Ref, ...] = ()
        self.shown: frozenset[str] | None = None
        """The ids that pass the corpus list's filter; None when there is no filter."""
        self.lineup = Lineup.of(Layer("", Corpus((), shipped_inventory())), System.shipped())
        self.options = Options()
        self.blind = self.focus = self.predict_cdus = False
        self.layout: Layout = (
            "annotate" if preferences.recall("layout") == "annotate" else "analyse"
        )
        self.measure = "labelled" if preferences.recall("measure") == "labelled" else "link"
        """Which F1 the curves, the change and the list of dialogues show."""
        self.own_baseline: Settings | None = None
        self.questions: dict[str, int] | None = None
        """While curating: how many are open in each dialogue that has been counted, by its id."""
        self.presenter, self.totals = Presenter(jobs, self), Totals(jobs, self)
        self.prefetcher = Prefetcher(jobs, self.presenter, self._picture_inputs)
        self._remember_soon = QTimer(self, singleShot=True, interval=500)
        self._remember_soon.timeout.connect(self._remember)
        for signal in (self.moved, self.lineup_changed, self.view_changed, self.stored):
            signal.connect(lambda *_: self._remember_soon.start())

    # The project

    def adopt(self, project: Project) -> None:
        if self.document and is_blind(self.document.project):
            # The hand-out forced blind mode on. A lead who only looked into it gets it off again.
            self.blind = False
        self._release()
        document = self.document = Document(project, self.jobs)
        document.replaced.connect(self._follow_edit)
        document.reloaded.connect(self._follow_layers)
        document.recorded.connect(self.recorded)
        document.stored.connect(self.stored)
        self.selection, self.shown = (), None
        session = restored_session(project, document.layers)
        # Only the annotator ends blind mode: what has been seen cannot be unseen.
        self.lineup, self.blind = session.lineup, self.blind or session.blind or is_blind(project)
        self.layout, self.own_baseline = session.layout or self.layout, session.baseline
        self.jobs.layers = tuple(document.layers.values())
        for signal in (self.opened, self.listed, self.view_changed):
            signal.emit()
        self._show(document.row(session.dialogue) or 0)
        self._announce_lineup()

    def close(self) -> None:
        self._release()
        self.jobs.close()

    @property
    def busy(self) -> bool:
        """Whether any answer is still to come, other than those that fill spare time."""
        working = any(not job.gives_way for job in self.jobs.running)
        return working or self.presenter.busy or self.totals.busy

    @property
    def layers(self) -> Mapping[str, Layer]:
        return self.document.layers if self.document else {}

    @property
    def inventory(self) -> Inventory:
        return self.document.project.state.inventory if self.document else shipped_inventory()

    # The dialogue on screen

    def go(self, dialogue_id: str, *refs: Ref) -> None:
        """Show a dialogue of the edited layer, and select and reveal things in it."""
        row = self.document.row(dialogue_id) if self.document else None
        if row is None:
            self.said.emit(f"{dialogue_id} has since been split, merged or removed.")
            return
        if not (self.dialogue and self.dialogue.id == dialogue_id):
            self._show(row)
        if refs:
            self.select(*refs)
            self.revealed.emit(refs[0])

    def select(self, *refs: Ref) -> None:
        if refs != self.selection:
            self.selection = refs
            self.selected.emit()

    def edit(self, title: str, after: Dialogue) -> None:
        """Change the dialogue on screen, as one entry of the history."""
        if self.document and self.dialogue:
            self.document.edit(annotate, title, after)

    def set_shown(self, ids: frozenset[str] | None) -> None:
        self.shown = ids
        self.filtered.emit()

    # The lanes

    @property
    def system(self) -> System:
        """The system that the sliders move."""
        return self.lineup.system

    @property
    def settings(self) -> Settings:
        return self.system.settings

    @property
    def distribution(self) -> Distribution:
        return self.lineup.distribution

    @property
    def baseline(self) -> Settings:
        """What changes are measured from: the user's choice, or else the preset's settings."""
        return self.own_baseline or self.system.start or self.settings

    @property
    def comparing(self) -> bool:
        """Whether the score is of settings that have moved from the baseline."""
        is_scored = self.judging and self.lineup.steered == self.lineup.judged
        return is_scored and self.baseline != self.settings

    def set_baseline(self, settings: Settings | None) -> None:
        self.own_baseline = settings
        self._announce_lineup()

    def set_measure(self, measure: str) -> None:
        self.measure = measure
        preferences.remember("measure", measure)
        self._score()
        self.view_changed.emit()

    def scope(self) -> Lineup:
        """The lanes, over the dialogues that pass the list's filter."""
        if self.shown is None or not self.document:
            return self.lineup
        listed = (each for each in self.document.dialogues if each.id in self.shown)
        return replace(self.lineup, only=frozenset(id_ for each in listed for id_ in each.covers))

    def set_lineup(self, lineup: Lineup) -> None:
        if lineup != self.lineup:
            before, self.lineup = self.lineup, lineup
            if _shown_lanes(before) != _shown_lanes(lineup):
                # A selected prediction names its lane by position, which may now be another lane.
                self.select(
                    *(ref for ref in self.selection if not ref.kind.startswith("predicted"))
                )
            self._announce_lineup()

    def set_system(self, system: System) -> None:
        self.set_lineup(self.lineup.with_system(replace(system, distribution=self.distribution)))

    def set_settings(self, settings: Settings) -> None:
        self.set_system(self.system.adjusted(settings))

    def load_preset(self, name: str, decoder: str | None = None) -> None:
        system, lineup = load_preset(name, self.distribution, decoder, self.system), self.lineup
        # A seed keeps its own model, since the preset's would replace one run of the group.
        is_seed = lineup.other_seeds(lineup[lineup.steered])
        self.set_system(system.with_scorer_of(self.system) if is_seed else system)

    def set_distribution(self, distribution: Distribution) -> None:
        self.set_lineup(self.lineup.with_distribution(distribution))

    # The view

    def set_options(self, options: Options) -> None:
        with self._changing_view():
            self.options = options

    def set_blind(self, blind: bool) -> None:
        with self._changing_view():
            self.blind = blind

    def set_focus(self, focus: bool) -> None:
        with self._changing_view():
            self.focus = focus

    def set_predict_cdus(self, predict_cdus: bool) -> None:
        with self._changing_view():
            self.predict_cdus = predict_cdus

    def set_curating(self, curating: bool) -> None:
        with self._changing_view():
            self.questions = {} if curating else None

    def set_layout(self, layout: Layout) -> None:
        if layout != self.layout:
            self.select(*(ref for ref in self.selection if ref.kind in ("edu", "cdu", "relation")))
            with self._changing_view():
                self.layout = layout

    @contextmanager
    def _changing_view(self) -> Iterator[None]:
        was_judging = self.judging
        yield
        self._update_picture()
        if self.judging != was_judging:
            self._score()
        self.view_changed.emit()

    @property
    def predicting(self) -> bool:
        """Whether predictions are shown. They would influence a blind annotator or a curator."""
        return not self.blind and self.questions is None

    @property
    def judging(self) -> bool:
        """Whether lanes are marked and scored against the reference."""
        return self.layout == "analyse" and not self.blind

    # Keeping the picture and the totals in step

    def _announce_lineup(self) -> None:
        self._update_picture()
        self._score()
        self.lineup_changed.emit()

    def _update_picture(self) -> None:
        self.prefetcher.postpone()
        self.presenter.show(self._picture_inputs(self.dialogue))

    def _picture_inputs(self, dialogue: Dialogue | None) -> PictureInputs | None:
        document = self.document
        if not (document and dialogue):
            return None
        return PictureInputs(
            dialogue,
            originals=tuple(document.layer.originals(dialogue)),
            edited=document.project.edited,
            layers=self.layers,
            lineup=self.lineup,
            blind=not self.predicting,
            cdus=self.predict_cdus,
            layout=self.layout,
        )

    def _score(self, wait: float = 0) -> None:
        if self.document and self.judging:
            edited = self.document.project.edited
            baseline = self.baseline if self.comparing else None
            self.totals.ask(ScoreRequest(self.lineup, edited, baseline, self.measure), wait)
        else:
            self.totals.ask(None)

    def _show(self, row: int) -> None:
        dialogues = self.document.dialogues if self.document else []
        before = self.dialogue
        self.dialogue = dialogues[min(row, len(dialogues) - 1)] if dialogues else None
        if before and self.dialogue and before.id == self.dialogue.id:
            kept = tuple(ref for ref in self.selection if _exists(ref, self.dialogue))
            lost, self.selection = kept != self.selection, kept
        else:
            lost, self.selection = bool(self.selection), ()
            self.moved.emit()
        self._update_picture()
        self.edited.emit()
        if lost:
            self.selected.emit()

    def _follow_edit(self, start: int, removed: int, added: int) -> None:
        """Show the dialogue that changed, so that no undo happens out of sight."""
        self.jobs.layers = tuple(self.layers.values())
        self.rows_replaced.emit(start, removed, added)
        self._show(start)
        self._score(wait=0.7)
        if self.document and not self.document.has_cdus:
            self.set_distribution("head")

    def _follow_layers(self, before: str) -> None:
        """Stay at the same text, in whichever layer is now edited."""
        document, layers = self.document, self.layers
        assert document
        self.jobs.layers = tuple(layers.values())
        edited = layers[document.project.edited]
        self.lineup = self.lineup.fitted(layers, edited.name)
        if edited.name != before:
            self.lineup = self.lineup.editing(edited, before)
        ids = [part.id for part in edited.parts_of(self.dialogue)] if self.dialogue else []
        here = next(iter(ids), "")
        if self.dialogue and self.dialogue.id in ids:
            here = self.dialogue.id
        self.select()
        self.listed.emit()
        self._show(document.row(here) or 0)
        self._announce_lineup()

    def _release(self) -> None:
        self._remember_soon.stop()
        self._remember()
        if self.document:
            self.document.project.close()
        self.document = self.dialogue = None
        self.presenter.show(None)
        self.prefetcher.clear()
        self.totals.ask(None)
        self.jobs.cancel()

    def _remember(self) -> None:
        if document := self.document:
            place = self.dialogue.id if self.dialogue else ""
            # If the project cannot be written, the next edit tells the user.
            with logged(DiscvizError):
                session = Session(self.lineup, place, self.blind, self.layout, self.own_baseline)
                session.store(document.project)
                document.project.sync()


def _shown_lanes(lineup: Lineup) -> list[str]:
    return [lane.name for lane in lineup.lanes if lane.shown]


def _exists(ref: Ref, dialogue: Dialogue) -> bool:
    if ref.link:
        return max(ref.link.source, ref.link.target) < len(dialogue.edus)
    return ref.kind == "predicted_cdu" or any(
        ref.id in ids for ids in (dialogue.position, dialogue.cdu_by_id, dialogue.relation_by_id)
    )
