"""One dialogue's attachment scores, with gold and prediction marked."""

from discviz.analysis.marks import match
from discviz.analysis.matching import Mark
from discviz.analysis.score_map import score_map
from discviz.analysis.tables import Hit
from discviz.discourse.dialogue import Dialogue
from discviz.gui.analysis.grid import Grid
from discviz.gui.analysis.links import refs_for
from discviz.gui.analysis.page import Page
from discviz.gui.analysis.why import selected_link
from discviz.gui.window import MainWindow


class HeatMapPage(Page):
    """The scores of the dialogue on screen, which are at hand and so need no job."""

    title = "Heat map"

    def __init__(self, window: MainWindow) -> None:
        width = window.fontMetrics().horizontalAdvance("● 100") + 10
        super().__init__(window, Grid(self.title, width))
        self.space.presenter.predicted.connect(self.refresh)
        self.space.edited.connect(self.refresh)
        self.space.selected.connect(self._reveal)
        for signal in (self.grid.clicked, self.grid.activated):
            signal.connect(lambda index: self._select(index.column(), index.row()))

    def inputs(self) -> object:
        presenter = self.space.presenter
        picture, decoded = presenter.picture, presenter.decoded(self.space.lineup.judged)
        return picture and picture.gold, decoded and decoded.request, presenter.live.message

    def ask(self) -> None:
        space, judged, picture = self.space, self.space.lineup.judged, self.space.presenter.picture
        decoded = space.presenter.decoded(judged)
        if not (picture and decoded and decoded.request.dialogue.edus == picture.dialogue.edus):
            is_layer = not space.lineup[judged].system
            self.fail(f"{judged} has no links here." if is_layer else space.presenter.live.message)
            return
        dialogue = picture.dialogue
        marks = list(match(picture.gold, decoded.result.links, len(dialogue.edus)))
        basis = [
            f"{judged} on {dialogue.id}; {space.distribution} distribution.",
            decoded.scores.origin,
        ]
        self.show_table(score_map(dialogue, decoded.scores, marks), basis)
        self._reveal()

    def _reveal(self) -> None:
        """Keep the selected link's cell in sight, unless the user is working in the map itself."""
        if self.table and not self.grid.hasFocus() and (link := selected_link(self.space)):
            index = self.grid.model().index(link.target, link.source)
            self.grid.setCurrentIndex(index)
            self.grid.scrollTo(index, Grid.ScrollHint.PositionAtCenter)

    def dialogues(self) -> dict[str, Dialogue]:
        return {self.space.dialogue.id: self.space.dialogue} if self.space.dialogue else {}

    def _select(self, source: int, target: int) -> None:
        """Select the pair's link, or its EDUs if nothing links them, so that it is explained."""
        picture = self.space.presenter.picture
        if picture and source != target:
            hit = Hit(picture.dialogue.id, Mark(source, target, None, None))
            self.space.go(
                hit.dialogue, *refs_for(hit, (source, target), picture, self.space.lineup.judged)
            )
