"""The dock, read from left to right: figures, the links behind one, the reason for one link."""

from collections.abc import Mapping
from itertools import pairwise

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QScrollArea, QSplitter, QTabWidget, QWidget

from discviz.gui.analysis.compare import ComparePage
from discviz.gui.analysis.counting import CountingButton
from discviz.gui.analysis.errors import DoubtsPage, ErrorsPage
from discviz.gui.analysis.find import FindPage
from discviz.gui.analysis.heat_map import HeatMapPage
from discviz.gui.analysis.links import LinkList
from discviz.gui.analysis.page import Page
from discviz.gui.analysis.weak_spots import WeakSpotsPage
from discviz.gui.analysis.why import WhyPane
from discviz.gui.common.boxes import hbox, vbox
from discviz.gui.common.widgets import named, plain_label, tooltip
from discviz.gui.window import TABLES_HEIGHT, MainWindow


class AnalysisPanel(QWidget):
    """The tabs, the list and the Why pane, over a line that says what the figures cover."""

    def __init__(self, window: MainWindow, tips: Mapping[str, str]) -> None:
        super().__init__()
        self._window = window
        space = self._workspace = window.workspace
        self.large = False
        """Whether the dock has been enlarged to the height of the window."""
        self.errors, self.heat_map = ErrorsPage(window), HeatMapPage(window)
        self.compare, self.doubts = ComparePage(window), DoubtsPage(window)
        self.weak_spots = WeakSpotsPage(window)
        self.links, self.why = LinkList(space), WhyPane(space)
        self.find_links = FindPage(window, self.links)
        self.basis = plain_label()
        self.basis.setAlignment(Qt.AlignmentFlag.AlignTop)
        # Two lines that scroll, so that no caveat on a score is cut off on a laptop.
        caveats = named(QScrollArea(widgetResizable=True), "What the figures cover")
        caveats.setWidget(self.basis)
        caveats.setFrameShape(QScrollArea.Shape.NoFrame)
        caveats.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        caveats.setFixedHeight(2 * self.fontMetrics().height())
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.tabBar().setAccessibleName("Analyses")
        self.pages: tuple[Page, ...] = (
            *(self.errors, self.weak_spots, self.heat_map),
            *(self.compare, self.doubts, self.find_links),
        )
        for page in self.pages:
            self.tabs.setTabToolTip(self.tabs.addTab(page, page.title), tips[page.title])
            page.listed.connect(self.links.show_hits)
            page.changed.connect(self._show_basis)
        self.tabs.currentChanged.connect(self._show_basis)

        self.counting = CountingButton(space)
        self.footer = hbox((caveats, 1), self.counting, spacing=4)

        splitter = self.body = QSplitter(childrenCollapsible=False)
        policy = splitter.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        splitter.setSizePolicy(policy)
        for widget in (self.tabs, self.links, self.why):
            splitter.addWidget(widget)
        splitter.setSizes([5950, 2400, 2350])
        vbox(self, (splitter, 1), self.footer, margins=(4, 2, 4, 0), spacing=2)

        for signal in (self.links.changed, space.selected):
            signal.connect(self._show_side_panes)
        self._show_side_panes()
        self._listed_for: object = None
        self._settings = space.lineup.judged_settings
        for signal in (space.lineup_changed, space.view_changed):
            signal.connect(self._check_list)
        self._check_list()
        space.filtered.connect(self.links.follow_filter)
        window.commands["parser.stop"].triggered.connect(lambda: self.page.cancel())
        # The enlarged dock would hide a link that the user steps to.
        space.revealed.connect(lambda: self.set_large(False))
        self.links.view.activated.connect(lambda: window.canvas.setFocus())
        self._add_buttons()

    def _add_buttons(self) -> None:
        commands = self._window.commands
        texts = {"enlarge": "Enlarge", "export": "Export table…", "report": "Report…"}
        in_footer = [commands.button(f"analysis.{name}", text) for name, text in texts.items()]
        for row, before, buttons in (
            (self.links.controls, self.links.view, [commands.button("analysis.next", "Next (F8)")]),
            (self.footer, self.counting, in_footer),
        ):
            for first, second in pairwise([before, *buttons]):
                row.addWidget(second)
                self.setTabOrder(first, second)
        tables_changed = (page.changed for page in self.pages)
        for signal in (self.links.changed, self.tabs.currentChanged, *tables_changed):
            signal.connect(commands.refresh)

    def turn_to(self, title: str) -> None:
        self.tabs.setCurrentWidget(next(page for page in self.pages if page.title == title))

    def set_large(self, large: bool) -> None:
        if large != self.large:
            self.large, window = large, self._window
            height = window.height() if large else TABLES_HEIGHT
            window.resizeDocks([window.docks["analysis"]], [height], Qt.Orientation.Vertical)
            window.commands.refresh()

    @property
    def page(self) -> Page:
        return self.pages[self.tabs.currentIndex()]

    def sizeHint(self) -> QSize:
        return QSize(1000, TABLES_HEIGHT)

    def _show_basis(self) -> None:
        self.basis.setText(" ".join(self.page.basis))
        self.basis.setToolTip(tooltip("\n".join(self.page.basis)))

    def _show_side_panes(self) -> None:
        """The table has the whole width until there is something to list or to explain."""
        self.links.setVisible(bool(self.links.hits))
        self.why.setVisible(bool(self.links.hits or self._workspace.selection))

    def _check_list(self) -> None:
        """Clear the list if other lanes are now judged, or mark it if only settings changed."""
        space = self._workspace
        lineup, system = space.lineup, space.lineup[space.lineup.judged].system
        lanes = lineup.reference, lineup.corrected, lineup.judged, system and system.source
        subject = space.document, lanes, space.distribution, space.blind
        if subject != self._listed_for:
            self.links.clear()
        elif lineup.judged_settings != self._settings:
            self.links.outdate()
        self._listed_for, self._settings = subject, lineup.judged_settings
