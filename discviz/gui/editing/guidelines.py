"""The lead's guidelines beside the picture, scrolled to the selected label."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain

from PySide6.QtCore import Qt, QTimer, QUrl
from PySide6.QtGui import QImage, QTextBlock, QTextCursor, QTextDocument, QTextFormat
from PySide6.QtWidgets import QTextBrowser, QTextEdit

from discviz.discourse.dialogue import ACT, feature
from discviz.gui.common import choose
from discviz.gui.common.actions import Action
from discviz.gui.common.theme import ink
from discviz.gui.editing.editor import Editor
from discviz.project.editing import read_guidelines, set_guidelines

_MARKDOWN = QTextDocument.MarkdownFeature
_BETWEEN_WORDS = r"[\s_\-‐–.]"


class Guidelines(QTextBrowser):
    """The panel. It follows no outside link, and loads nothing from files or the network."""

    def __init__(self, editor: Editor) -> None:
        super().__init__(openLinks=False)
        self.setAccessibleName("Guidelines")
        self.setPlaceholderText("No guidelines yet.")
        self._editor, self._space, self._markdown = editor, editor.space, ""
        self._space.listed.connect(self._fill)
        self._space.edited.connect(self.follow)
        self._space.selected.connect(self.follow)
        editor.picker.pointed.connect(self._scroll_to_label)
        self.anchorClicked.connect(lambda url: self._scroll_to([url.fragment()]))

    def loadResource(self, kind: int, name: QUrl | str) -> object:
        """Give a blank picture, since Qt would otherwise look for a file of that name."""
        if QUrl(name).scheme() == "data":
            return None
        blank = QImage(1, 1, QImage.Format.Format_ARGB32)
        blank.fill(Qt.GlobalColor.transparent)
        return blank

    def _fill(self) -> None:
        document, window = self._space.document, self._editor.window
        markdown = document.project.state.guidelines if document else ""
        if markdown != self._markdown:
            self._markdown = markdown
            self.setExtraSelections([])
            features = _MARKDOWN.MarkdownDialectGitHub | _MARKDOWN.MarkdownNoHTML
            self.document().setMarkdown(markdown, features)
            self.moveCursor(QTextCursor.MoveOperation.Start)
            if markdown and document and document.project.is_handout:
                # Deferred, since opening a project first brings the layout's own panel to the
                # front.
                QTimer.singleShot(0, self, partial(window.show_dock, "guidelines"))

    def follow(self) -> None:
        """Scroll to the label of the selected link or the unit's link, or else to the EDU's act."""
        cursor, dialogue = self._editor.cursor, self._editor.dialogue
        if links := cursor.relations():
            self._scroll_to_label(dialogue.relation_by_id[links[0]].label)
        elif cursor.edu:
            self._scroll_to_label(
                feature(dialogue.edus[dialogue.position[cursor.edu]].context, ACT)
            )

    def _scroll_to_label(self, name: str) -> None:
        if name and not self.visibleRegion().isEmpty():
            inventory = self._space.inventory
            known = next((it for it in (inventory, *inventory.features) if name in it), inventory)
            # A feature's value is offered as `Confidence: high`.
            self._scroll_to([name, *known[name].aliases, known[name].short, name.partition(":")[0]])

    def _scroll_to(self, names: Sequence[str]) -> None:
        """Mark the shortest heading with one of the names, or else a paragraph that starts so."""
        words = (filter(None, re.split(_BETWEEN_WORDS, name)) for name in names)
        spellings = filter(None, (f"{_BETWEEN_WORDS}*".join(map(re.escape, it)) for it in words))
        patterns = [re.compile(rf"(?<!\w){it}(?!\w)", re.IGNORECASE) for it in spellings]
        blocks = list(self._blocks())
        headings = [each for each in blocks if each.blockFormat().headingLevel()]
        headings.sort(key=QTextBlock.length)
        found = chain(
            (each for pattern in patterns for each in headings if pattern.search(each.text())),
            (each for pattern in patterns for each in blocks if pattern.match(each.text())),
        )
        marks = []
        if block := next(found, None):
            top = self.document().documentLayout().blockBoundingRect(block).top()
            self.verticalScrollBar().setValue(round(top))
            marks.append(mark := QTextEdit.ExtraSelection())
            mark.cursor = QTextCursor(block)
            mark.format.setBackground(ink("selected"))
            mark.format.setProperty(QTextFormat.Property.FullWidthSelection, True)
        self.setExtraSelections(marks)

    def _blocks(self) -> Iterator[QTextBlock]:
        block = self.document().begin()
        while block.isValid():
            yield block
            block = block.next()


def install(editor: Editor) -> None:
    window, space, panel = editor.window, editor.space, Guidelines(editor)

    def load() -> None:
        if path := choose.existing(window, "Load the guidelines", "Markdown (*.md *.txt)"):
            editor.document.commit(set_guidelines(editor.state, read_guidelines(path)))
            window.show_dock("guidelines")

    area = Qt.DockWidgetArea.RightDockWidgetArea
    dock = window.add_dock("guidelines", "Guidelines", panel, area, visible=False, keys=("F3",))
    dock.visibilityChanged.connect(panel.follow, Qt.ConnectionType.QueuedConnection)
    action = Action(
        "labels.guidelines",
        "Load the &guidelines…",
        load,
        "Edit",
        tip="From a Markdown file. They stay in the project, and go out with each hand-out",
        enabled=lambda: space.document,
    )
    window.commands.add(action, apart=False)
