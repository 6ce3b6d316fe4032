"""A picture on screen, with the selection and hints over it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from PySide6.QtCore import QRect, Qt, Signal
from PySide6.QtGui import QHideEvent, QPainter, QPaintEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from discviz.discourse.dialogue import Dialogue
from discviz.gui.canvas.highlights import Highlights
from discviz.gui.canvas.margins import OVERVIEW_WIDTH, Overview, Titles
from discviz.gui.canvas.painter import draw, measure, qt_font, qt_rect
from discviz.gui.canvas.scenes import SceneRequest, Scenes
from discviz.gui.canvas.viewport import Viewport
from discviz.gui.common.theme import ink
from discviz.layout.contents import shown_edus
from discviz.layout.panes import Panes
from discviz.layout.picture import LaneKind, Options, Picture, Ref
from discviz.layout.scene import TITLE_HEIGHT, PlacedItem, Route, Scene, title_shapes
from discviz.layout.shapes import Area, Rect
from discviz.layout.style import BODY


def _arrangement(picture: Picture, options: Options) -> object:
    """When any of this changes, the EDUs may move far."""
    return options.view, options.overlay, picture.distribution, len(picture.predictions)


class Display(Viewport):
    """Turns a picture into a scene, and paints it with its highlights."""

    scene_changed = Signal()
    theme_changed = Signal()

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.picture: Picture | None = None
        self.options = Options()
        self.marks = Highlights()
        self._scenes = Scenes(self)
        self._scenes.ready.connect(self._show)
        self._scenes.gave_up.connect(self._await_scene)
        self._awaited: Ref | None = None
        """What is to be revealed when the scene is ready."""
        self._anchor: tuple[Ref, int] | None = None
        """The EDU that is being read, and the `y` on the surface that a new layout must keep."""
        self.titles, self.overview = Titles(self), Overview(self)
        self.moved.connect(self.titles.follow)
        self.moved.connect(self.overview.update)
        self.setViewportMargins(0, TITLE_HEIGHT, OVERVIEW_WIDTH, 0)

    @property
    def busy(self) -> bool:
        """Whether a scene is being laid out. What is on show until then cannot be pointed at."""
        return self._scenes.pending and not self._scenes.failure

    @property
    def settled(self) -> bool:
        """Whether the whole scene is on show, and not a draft of what is in sight."""
        return not self._scenes.wanted

    @property
    def preparing(self) -> bool:
        return bool(self._scenes.to_prepare)

    def prepare(self, picture: Picture, options: Options) -> None:
        """Lay out in idle time a picture that may be asked for next."""
        if self.isVisible():
            self._scenes.prepare(SceneRequest(picture, options, self.surface.width()))

    def lay_out_again(self) -> None:
        """With room for the links that are predicted now."""
        self._scenes.release()
        self._lay_out()

    def show_picture(self, picture: Picture | None, options: Options) -> None:
        """Cheap to call again. The scroll position lasts as long as the dialogue and the view."""
        old, before = self.picture, self.options
        self.picture, self.options = picture, options
        same = bool(old and picture and old.dialogue.id == picture.dialogue.id)
        if not same:
            self._awaited = self._anchor = None
        elif old and picture and _arrangement(picture, options) != _arrangement(old, before):
            self._anchor = self._anchor or self._reading_place()
        if not same or options.view != before.view:
            self.scene = self._unscrolled = Scene()
            self._awaited = next(iter(self.marks.selection), self.marks.cursor) if same else None
            self._reset_scroll()
        if options.dark != before.dark:
            self.surface.update()
            self.titles.update()
            self.theme_changed.emit()
        self._lay_out()

    def set_selection(self, refs: Sequence[Ref]) -> None:
        self._highlight(replace(self.marks, selection=tuple(refs)))

    def set_cursor(self, ref: Ref | None) -> None:
        self._highlight(replace(self.marks, cursor=ref))

    def set_hints(self, hints: Mapping[str, str]) -> None:
        self._highlight(replace(self.marks, hints=dict(hints)))

    def light(self, refs: set[Ref]) -> None:
        self._highlight(replace(self.marks, lit=refs))

    def show_line(self, ref: Ref) -> None:
        """In the graph view, move the text alone, so that an EDU's words are in sight."""
        if self.panes and (row := self.scene.columns[0].strip.item(ref)):
            self.bring([(0, row.bounds)])

    def _highlight(self, marks: Highlights) -> None:
        if marks != self.marks:
            self.marks = marks
            self.surface.update()

    def reveal_lane(self, title: str) -> bool:
        """Scroll sideways to a lane, and say whether there is one."""
        top = self.scene_area(self.surface.rect()).top
        for column in self.scene.columns:
            if column.content and column.content.title == title:
                if not self.panes:
                    right = column.left + min(column.width, 240)
                    self.scroll_to(Area(column.left, top, right, top))
                return True
        return False

    def reveal(self, ref: Ref) -> None:
        """Scroll to a thing: to all of a link if it fits, and else to its label."""
        places, seen = self.scene.find(ref), self.scene_area(self.surface.rect())
        self._awaited = ref if self._scenes.pending or not (places or self.settled) else None
        if not places:
            return
        column, item = places[0]
        if self.panes and self.picture:
            self._reveal_in_panes(self.panes, self.picture.dialogue, item)
        elif column.content is None:
            # A row of text spans every lane, so there is no need to scroll sideways.
            x = seen.centre[0]
            self.scroll_to(Area(x, item.bounds.top - 24, x, item.bounds.bottom + 24))
        else:
            self.scroll_to(column.placed(item.bounds).grown(24))
            self.scroll_to(column.placed(item.handle).grown(24))

    def _reveal_in_panes(self, panes: Panes, dialogue: Dialogue, item: PlacedItem) -> None:
        """Scroll every pane to the item, and to its EDU: a link's target, or a CDU's first."""
        columns, refs, scroll = self.scene.columns, [item.ref], None
        unit = item.edge.target if isinstance(item, Route) else item.ref.id
        groups = (group for it in columns if it.content for group in it.content.groups)
        held = (edu for group in groups if unit in (group.id, group.ref.id) for edu in group.edus)
        position = dialogue.position.get(unit, next(held, -1))
        if position in (edus := shown_edus(dialogue, self.options)):
            refs.insert(0, Ref("edu", dialogue.edus[position].id))
            scroll = panes.scroll_of(position - edus.start)
        found = ((pane, it.strip.item(ref)) for ref in refs for pane, it in enumerate(columns))
        self.bring([(pane, each.handle) for pane, each in found if each], scroll)

    def rect_of(self, ref: Ref, lane: LaneKind | None = None) -> QRect:
        """Where a node, a label or a CDU's name is: in that lane, or in the first that has it."""
        for column, item in self.scene.find(ref):
            if column.content and lane in (None, column.content.lane):
                return self.to_surface(column.placed(item.handle)).translated(self.surface.pos())
        return QRect()

    def _lay_out(self) -> None:
        picture, width = self.picture, self.surface.width()
        request = SceneRequest(picture, self.options, width) if picture else None
        self._scenes.request(request, self._sight())
        self._await_scene()

    def _sight(self) -> range:
        """The positions from the first EDU that any lane shows to the last."""
        seen, positions = self.scene_area(self.surface.rect()), []
        for column in self.scene.columns:
            if part := column.part(seen):
                positions += column.strip.edus.positions(part.top, part.bottom)
        return range(min(positions, default=0), max(positions, default=-1) + 1)

    def _await_scene(self) -> None:
        """Repaint with a message where there is no scene yet, or will be none."""
        if self._scenes.failure or not self.scene.columns:
            self._replace_scene(Scene())

    def _show(self, scene: Scene) -> None:
        fresh, awaited = not self.scene.columns, self._awaited
        self._replace_scene(scene)
        anchor, self._anchor = self._anchor, None
        if anchor and (places := self.scene.find(anchor[0])):
            (ref, y), (_, row) = anchor, places[0]
            if self.panes and self.picture:
                self.panes.scroll(self.panes.scroll_of(self.picture.dialogue.position[ref.id]))
                self._follow_panes()
            else:
                self.scroll_by(0, self.to_surface(row.handle).center().y() - y)
        elif fresh and self.panes and self.picture and self.picture.dialogue.edus:
            # Where a graph is wider than its pane, its first EDU may be far from the middle.
            self.reveal(Ref("edu", self.picture.dialogue.edus[0].id))
        if awaited:
            self.reveal(awaited)

    def _reading_place(self) -> tuple[Ref, int] | None:
        """The EDU whose text is in the middle of the surface; None if nothing is scrolled."""
        if self.verticalScrollBar().value() and self.scene.columns:
            text = self.scene.columns[0]
            _, y = text.to_strip(self.to_scene(self.surface.rect().center()))
            for row in text.strip.edus.between(y - 1, y + 1):
                return row.ref, self.to_surface(text.placed(row.handle)).center().y()
        return None

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self._scenes.close()

    def showEvent(self, event: QShowEvent) -> None:
        self._lay_out()

    def _replace_scene(self, scene: Scene) -> None:
        old, self._unscrolled = self._unscrolled, scene
        pairs = zip(scene.columns, old.columns, strict=False)
        changed = [min(new.left, was.left) for new, was in pairs if new != was]
        if len(scene.columns) != len(old.columns) or not scene.columns:
            changed = [0]
        self._fit_scene()
        if changed and not self.panes:
            # The lanes before the first that differs need no painting.
            left = self.to_surface(Area(min(changed), 0, min(changed), 0)).left()
            self.surface.update(self.surface.rect().adjusted(max(0, left), 0, 0, 0))
        if self.settled or not scene.columns:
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
        if self._messages():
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
        draw(painter, scene.shading(area), dark)
        draw(painter, marks.backgrounds(scene, area), dark)
        draw(painter, scene.rules(area), dark)
        for column in scene.columns:
            content, frame = column.content, column.frame
            # In the graph view, bare nodes would stand where the message is written.
            only_message = frame and content and content.message and not content.edges
            if (local := column.part(area)) and not only_message:
                painter.save()
                if frame:
                    painter.setClipRect(qt_rect(frame))
                painter.translate(column.left, column.top)
                painter.scale(column.scale, column.scale)
                draw(painter, marks.below(column, local), dark)
                shapes = column.strip.shapes(local)
                draw(painter, shapes if content else marks.uncovered(scene, shapes), dark)
                draw(painter, marks.above(column, local), dark)
                painter.restore()
            if frame and frame.top and content:
                self._paint_title(painter, frame, content.title, content.caption)
        draw(painter, marks.topmost(scene), dark)

    def _paint_title(self, painter: QPainter, frame: Area, title: str, caption: str) -> None:
        """Only panes below the first row need this. `Titles` paints those of the first."""
        left, top, right, _ = frame
        rules = (Rect(Area(left, y, right, y + 1), fill="rule") for y in (0, TITLE_HEIGHT - 1))
        painter.save()
        painter.translate(0, top - TITLE_HEIGHT)
        shapes = title_shapes(left, right, title, caption, measure)
        draw(painter, (*rules, *shapes), self.options.dark)
        painter.restore()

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
            if not (column.content and column.content.message):
                continue
            if column.frame:
                room = self.to_surface(column.frame.grown(-8))
            else:
                lane = self.to_surface(column.placed(Area(40, 4, column.width, 5)))
                right = surface.right() if column is self.scene.columns[-1] else lane.right()
                width = max(100, right - lane.left() - 8)
                room = QRect(lane.left(), max(4, lane.top()), width, surface.height())
            messages.append((room, column.content.message))
        return messages
