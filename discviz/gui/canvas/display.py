"""A picture on screen, with the selection and hints over it."""

import math
from collections.abc import Mapping, Sequence

from PySide6.QtCore import QPoint, QRect, QSize, Qt, Signal
from PySide6.QtGui import QHideEvent, QPainter, QPaintEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from discviz.gui.canvas.margins import OVERVIEW_WIDTH, Overview, Titles
from discviz.gui.canvas.marks import Marks
from discviz.gui.canvas.painter import draw, measure, qt_font
from discviz.gui.canvas.scenes import Scenes
from discviz.gui.canvas.viewport import Viewport
from discviz.gui.common.theme import ink
from discviz.layout.picture import Kind, Options, Picture, Ref
from discviz.layout.scene import TITLE_HEIGHT, Column, Scene, title_shapes
from discviz.layout.shapes import Area
from discviz.layout.style import BODY


class Display(Viewport):
    """Turns a picture into a scene, and paints it with its marks."""

    scene_changed = Signal()

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.picture: Picture | None = None
        self.options = Options()
        self.marks = Marks()
        self._scenes = Scenes(self)
        self._scenes.ready.connect(self._show)
        self._scenes.gave_up.connect(self._await_scene)
        self._awaited: Ref | None = None
        """To be revealed when the scene is ready."""
        self._held: tuple[Ref, QPoint] | None = None
        """The EDU that is being read and its place, to be kept when all is laid out anew."""
        self.titles, self.overview = Titles(self), Overview(self)
        self.moved.connect(self.titles.follow)
        self.moved.connect(self.overview.update)
        self.setViewportMargins(0, TITLE_HEIGHT, OVERVIEW_WIDTH, 0)

    @property
    def busy(self) -> bool:
        """Whether a scene is being laid out. What is on show until then cannot be pointed at."""
        return self._scenes.pending and not self._scenes.failure

    def show_picture(self, picture: Picture | None, options: Options) -> None:
        """Cheap to call again. The scroll position lasts as long as the dialogue and the view."""
        old, before = self.picture, self.options
        self.picture, self.options = picture, options
        same = bool(old and picture and old.dialogue.id == picture.dialogue.id)
        if not same:
            self._awaited = self._held = None
        elif (
            old
            and picture
            and (
                (options.view, options.overlay, picture.distribution, len(picture.predictions))
                != (before.view, before.overlay, old.distribution, len(old.predictions))
            )
        ):
            self._held = self._held or self._place()
        if not same or options.view != before.view:
            self.scene = Scene()
            self._awaited = next(iter(self.marks.selection), self.marks.cursor) if same else None
            self._start_afresh()
        if options.dark != before.dark:
            self.surface.update()
            self.titles.update()
            self.scene_changed.emit()
        self._lay_out()

    def set_selection(self, refs: Sequence[Ref]) -> None:
        self._mark("selection", tuple(refs))

    def set_cursor(self, ref: Ref | None) -> None:
        self._mark("cursor", ref)

    def set_hints(self, hints: Mapping[str, str]) -> None:
        self._mark("hints", dict(hints))

    def light(self, refs: set[Ref]) -> None:
        self._mark("lit", refs)

    def _mark(self, name: str, value: object) -> None:
        if getattr(self.marks, name) != value:
            setattr(self.marks, name, value)
            self.surface.update()

    def reveal_lane(self, title: str) -> bool:
        """Scroll sideways to a lane, and say whether there is one."""
        top = self.scene_area(self.surface.rect()).top
        for column in self.scene.columns:
            if column.content and column.content.title == title:
                self.scroll_to(Area(column.left, top, column.left + min(column.width, 240), top))
                return True
        return False

    def reveal(self, ref: Ref) -> None:
        """Scroll to a thing: to all of a link if it fits, and else to its label."""
        self._awaited = ref if self._scenes.pending else None
        places, seen = self.scene.find(ref), self.scene_area(self.surface.rect())
        if not places:
            return
        column, item = places[0]
        if column.content is None:
            # A row is wanted at whatever lane the user is looking.
            x = seen.centre[0]
            self.scroll_to(Area(x, item.bounds.top - 24, x, item.bounds.bottom + 24))
            return
        # An EDU is in every graph: stay with the one that is being looked at.
        column, item = min(places, key=lambda place: self._remoteness(place[0], seen))
        self.scroll_to(column.placed(item.bounds).grown(24))
        self.scroll_to(column.placed(item.handle).grown(24))

    def _remoteness(self, column: Column, seen: Area) -> tuple[bool, float]:
        """Least for the last lane that begins at or before the corner of the surface."""
        if self.scene.stacked:
            lead = seen.top + TITLE_HEIGHT - column.top
        else:
            lead = seen.left + TITLE_HEIGHT - column.left
        return lead < 0, abs(lead)

    def rect_of(self, ref: Ref, lane: Kind | None = None) -> QRect:
        """A node, a label or a CDU's name: in that lane, or in the first that has it."""
        for column, item in self.scene.find(ref):
            if column.content and lane in (None, column.content.lane):
                return self.to_surface(column.placed(item.handle)).translated(self.surface.pos())
        return QRect()

    def _lay_out(self) -> None:
        self._scenes.request(self.picture, self.options, QSize(self.surface.width(), self.height()))
        self._await_scene()

    def _await_scene(self) -> None:
        if self._scenes.failure or not self.scene.columns:
            self._replace_scene(Scene())

    def _show(self, scene: Scene) -> None:
        fresh = not self.scene.columns
        self._replace_scene(scene)
        held, self._held = self._held, None
        if held and self.scene.find(held[0]):
            drift = self.rect_of(held[0]).center() - held[1]
            self.scroll_by(drift.x() if self.options.view == "graph" else 0, drift.y())
        elif fresh and self.options.view == "graph" and self.picture and self.picture.dialogue.edus:
            self._centre_on(Ref("edu", self.picture.dialogue.edus[0].id))
        if self._awaited:
            self.reveal(self._awaited)

    def _place(self) -> tuple[Ref, QPoint] | None:
        """The EDU nearest the middle of the surface; None while nothing has been scrolled."""
        if not (self.verticalScrollBar().value() or self.horizontalScrollBar().value()):
            return None
        seen = self.scene_area(self.surface.rect())
        units = [
            (unit.ref, column.placed(unit.handle))
            for column in self.scene.columns
            if column.content
            for unit in column.strip.within(seen.moved(-column.left, -column.top))[0]
            if unit.ref.kind == "edu"
        ]
        if not units:
            return None
        ref, handle = min(units, key=lambda unit: math.dist(unit[1].centre, seen.centre))
        return ref, self.to_surface(handle).center() + self.surface.pos()

    def _centre_on(self, ref: Ref) -> None:
        """Where a graph is wider than the window, its first EDU may be far from the corner."""
        rect = self.rect_of(ref)
        if not self.rect().contains(rect):
            self.scroll_by(rect.center().x() - self.width() / 2, 0)
            self.reveal(ref)

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self._scenes.close()

    def showEvent(self, event: QShowEvent) -> None:
        self._lay_out()

    def _replace_scene(self, scene: Scene) -> None:
        old, self.scene = self.scene, scene
        pairs = zip(scene.columns, old.columns, strict=False)
        changed = [min(new.left, was.left) for new, was in pairs if new != was]
        if (
            len(scene.columns) != len(old.columns)
            or not scene.columns
            or scene.footnotes != old.footnotes
        ):
            changed = [0]
        self._measure_scene()
        if changed:
            # The lanes before the first that differs need no painting.
            left = self.to_surface(Area(min(changed), 0, min(changed), 0)).left()
            self.surface.update(self.surface.rect().adjusted(max(0, left), 0, 0, 0))
            self.scene_changed.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        surface = self.surface.geometry()
        self.titles.setGeometry(0, 0, surface.width() + OVERVIEW_WIDTH, TITLE_HEIGHT)
        self.overview.setGeometry(
            surface.right() + 1, surface.top(), OVERVIEW_WIDTH, surface.height()
        )
        self._lay_out()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        super().scrollContentsBy(dx, dy)
        if self._messages() or (dx and self.scene.stacked):
            self.surface.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.surface) as painter:
            painter.fillRect(event.rect(), ink("paper", self.options.dark))
            painter.setTransform(self.transform())
            self._paint(painter, self.scene_area(event.rect()))
            painter.resetTransform()
            self._paint_messages(painter)

    def _paint(self, painter: QPainter, area: Area) -> None:
        dark, scene, marks = self.options.dark, self.scene, self.marks
        draw(painter, (*scene.shading(area), *marks.washes(scene, area), *scene.rules(area)), dark)
        for column in scene.columns:
            local = area.moved(-column.left, -column.top)
            # In the graph view, bare nodes would stand where the message is written.
            said = column.content and column.content.message and not column.content.edges
            in_sight = local.right > 0 and local.left < column.width - 1
            if in_sight and not (said and self.options.view == "graph"):
                painter.save()
                painter.translate(column.left, column.top)
                draw(painter, marks.below(column, local), dark)
                shapes = column.strip.shapes(local)
                draw(painter, shapes if column.content else marks.uncovered(scene, shapes), dark)
                draw(painter, marks.above(column, local), dark)
                painter.restore()
            if column.top and (content := column.content):
                painter.save()
                painter.translate(self.to_scene(QPoint())[0], column.top - TITLE_HEIGHT)
                draw(painter, title_shapes(0, 600, content.title, content.caption, measure), dark)
                painter.restore()
        draw(painter, (shape for note in scene.footnotes for shape in note.details), dark)
        draw(painter, marks.topmost(scene), dark)

    def _paint_messages(self, painter: QPainter) -> None:
        painter.setFont(qt_font(BODY))
        painter.setPen(ink("quiet", self.options.dark))
        for room, message in self._messages():
            rect = painter.boundingRect(room, Qt.TextFlag.TextWordWrap, message)
            painter.fillRect(rect.adjusted(-4, -2, 4, 2), ink("paper", self.options.dark))
            painter.drawText(room, Qt.TextFlag.TextWordWrap, message)

    def _messages(self) -> list[tuple[QRect, str]]:
        """What is said in place of a graph. It stays in sight."""
        surface = self.surface.rect()
        if self._scenes.pending and not self.scene.columns:
            return [(surface.adjusted(12, 4, 0, 0), self._scenes.failure or "Laying out…")]
        messages = []
        for column in self.scene.columns:
            if column.content and column.content.message:
                room = self.to_surface(column.placed(Area(40, 4, column.width, 5)))
                right = surface.right() if column is self.scene.columns[-1] else room.right()
                size = max(100, right - room.left() - 8), surface.height()
                messages.append(
                    (QRect(room.left(), max(4, room.top()), *size), column.content.message)
                )
        return messages
