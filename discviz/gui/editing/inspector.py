"""The panel that says all that is known about the selection and its dialogue."""

from collections.abc import Iterable, Iterator
from html import escape
from itertools import islice

from PySide6.QtCore import QTimer, QUrl
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QTextBrowser

from discviz.base.direction import isolated
from discviz.base.words import counted
from discviz.discourse.dialogue import NOTE, Features, Link, act_of
from discviz.discourse.edits.links import features_of
from discviz.discourse.messages import joined_messages
from discviz.gui.common.theme import ink
from discviz.gui.editing.editor import Editor
from discviz.gui.workspace.document import Document
from discviz.project.changes import changes_in, filled
from discviz.workbench.reasons import reasons_for, reasons_in

_EARLIER_TURNS = 4
_MOST_CHANGES = 40
_UNCONFIRMED = "Proposed by the model, and not confirmed."


def _text(text: str) -> str:
    return escape(isolated(text)).replace("\n", "<br>")


def _quiet(text: str) -> str:
    return f'<span class="quiet">{_text(text)}</span>' if text else ""


def _link(target: str, text: str) -> str:
    return f'<a href="{target}">{escape(text)}</a>'


def _pairs(features: Features) -> Iterator[str]:
    for name, value in filled(features):
        title = "Note" if name == NOTE else name.replace("_", " ")
        yield f"{_quiet(title)}&nbsp; {_text(value)}"


def _section(title: str, lines: Iterable[str]) -> str:
    body = "".join(f"<p>{line}</p>" for line in lines if line)
    return f"<h4>{escape(title)}</h4>{body}" if body else ""


class Inspector(QTextBrowser):
    """The panel. Its links are `action:ID`, `show:N` for the Nth id mentioned, and `earlier:`."""

    def __init__(self, editor: Editor) -> None:
        super().__init__(openLinks=False)
        self.setAccessibleName("Inspector")
        self._editor, self._space, self._cursor = editor, editor.space, editor.cursor
        self._mentioned: list[str] = []
        self._shows_previous = False
        self._html = ""
        self._fill_soon = QTimer(self, singleShot=True, interval=0)
        self._fill_soon.timeout.connect(self._fill)
        editor.suggestions.changed.connect(self.refresh)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self.refresh)
        self.anchorClicked.connect(self._open_link)

    def refresh(self) -> None:
        self._fill_soon.start()

    def _open_link(self, url: QUrl) -> None:
        if url.scheme() == "earlier":
            self._shows_previous = not self._shows_previous
            self._fill()
            return
        self._editor.window.canvas.setFocus()
        if url.scheme() == "action":
            self._editor.window.commands[url.path()].trigger()
        else:
            ref = self._cursor.outline.ref(self._mentioned[int(url.path())])
            self._space.go(self._editor.dialogue.id, ref)

    def _fill(self) -> None:
        # A tab behind another counts as visible, but has no region.
        if self.visibleRegion().isEmpty():
            return
        self._mentioned = []
        document = self._space.document if self._space.dialogue else None
        body = "".join([*self._selection(), *self._dialogue(document)]) if document else ""
        style = (
            f"a {{ color: {ink('accent').name()}; text-decoration: none }} "
            f".quiet {{ color: {ink('quiet').name()} }} "
            "h4 { margin: 10px 0 2px 0 } p { margin: 2px 0 }"
        )
        if (html := f"<style>{style}</style>{body}") != self._html:
            self._html, scrolled = html, self.verticalScrollBar().value()
            self.setHtml(html)
            self.verticalScrollBar().setValue(scrolled)

    def _mention(self, id_: str, text: str = "") -> str:
        self._mentioned.append(id_)
        name = text or self._cursor.outline.names.full(id_)
        return _link(f"show:{len(self._mentioned) - 1}", name)

    def _actions(self, **titles: str) -> str:
        """Links to the actions that are enabled. The keyword `link_label` names `link.label`."""
        commands = self._editor.window.commands
        ids = {name.replace("_", ".", 1): title for name, title in titles.items()}
        usable = (id_ for id_ in ids if commands[id_].isEnabled())
        return " · ".join(_link(f"action:{id_}", ids[id_]) for id_ in usable)

    def _selection(self) -> Iterator[str]:
        cursor, outline = self._cursor, self._cursor.outline
        relations, units = cursor.chosen_relations(), cursor.units()
        lane = cursor.prediction.title if cursor.prediction else "Lane"
        for link in cursor.chosen_links()[:3]:
            title = f"{lane}: {link.source + 1} → {link.target + 1} {link.label}"
            actions = self._actions(model_accept="Accept", model_pin="Pin", model_forbid="Forbid")
            yield _section(title, [*_pairs(self._reasons(lane, link)), actions])
        for id_ in relations[:3]:
            yield _section(outline.names.full(id_), self._relation(id_))
        if len(units) > 1:
            actions = self._actions(
                cdu_group="Group", model_accept="Accept", model_confirm="Confirm"
            )
            yield _section(counted(len(units), "unit"), [actions])
        elif units:
            kind = "EDU" if units[0] in outline.dialogue.position else "CDU"
            title = f"{kind} {outline.names.full(units[0])}"
            yield _section(title, self._unit(units[0], with_actions=not relations))
            yield _section("Links", map(self._mention, self._links_of(units[0])))
            yield _section("Reply, as the chat records it", self._parents(recorded=True))
            title = "Nearest" if self._space.blind else "Likeliest parents"
            yield _section(title, self._parents(recorded=False))
        elif not self._space.selection:
            yield '<p class="quiet">Select a unit or a link to see more about it.</p>'

    def _reasons(self, lane: str, link: Link) -> Features:
        space, decoded = self._space, self._space.presenter.decoded(lane)
        layer, scores = space.layers.get(lane), decoded.scores if decoded else None
        return reasons_for(link, self._editor.dialogue, space.distribution, layer, scores)

    def _relation(self, id_: str) -> Iterator[str]:
        outline = self._cursor.outline
        relation = outline.dialogue.relation_by_id[id_]
        for end in (relation.source, relation.target):
            if end in outline.index:
                yield f"{self._mention(end, outline.names.unit(end))} {_text(outline.text(end))}"
        yield _quiet(self._space.inventory[relation.label].definition)
        if relation.by_model:
            yield _UNCONFIRMED
        yield from _pairs(relation.features + reasons_in(relation.extra))
        yield self._actions(
            model_confirm="Confirm",
            link_label="Label",
            link_reverse="Reverse",
            link_delete="Delete",
            edit_note="Note",
        )

    def _unit(self, id_: str, *, with_actions: bool) -> Iterator[str]:
        dialogue = self._editor.dialogue
        yield _text(self._cursor.outline.text(id_))
        if id_ in dialogue.position:
            yield from _pairs(act_of(dialogue.edus[dialogue.position[id_]]))
        elif dialogue.cdu_by_id[id_].by_model:
            yield _UNCONFIRMED
        yield from _pairs(features_of(dialogue, id_))
        if with_actions:
            yield self._actions(
                model_confirm="Confirm",
                link_from="Link",
                edit_note="Note",
                edu_split="Split",
                edu_act="Act",
            )

    def _links_of(self, unit: str) -> list[str]:
        return [r.id for r in self._editor.dialogue.relations if unit in (r.source, r.target)]

    def _parents(self, *, recorded: bool) -> Iterator[str]:
        outline = self._cursor.outline
        for key, parent in enumerate(self._editor.suggestions.parents, 1):
            if parent.recorded != recorded:
                continue
            title = f"Key {key}: {self._editor.hint(parent)} from {outline.names.unit(parent.unit)}"
            words = _quiet(outline.text(parent.unit, 62))
            yield f"{_link(f'action:link.parent{key}', title)} {words}"

    def _dialogue(self, document: Document) -> Iterator[str]:
        dialogue = self._editor.dialogue
        row = document.row(dialogue.id) or 0
        state = document.state(dialogue.id)
        review = "Take the mark off" if dialogue.reviewed else "Mark as reviewed"
        lines = [f"{state.capitalize()}. {self._actions(dialogue_reviewed=review)}"]
        notes = tuple(pair for pair in dialogue.features if pair[0] == NOTE)
        yield _section("This dialogue", [*lines, *_pairs(notes)])
        yield from self._messages(document)
        if dialogue.pins and not self._space.blind:
            yield _section("Pins", self._pins())
        # What was corrected would give away the annotation that blind mode is to keep out.
        if state != "untouched" and not self._space.blind:
            yield _section("Corrections", self._corrections(document))
        # The context comes late, since a log of dice and trades can fill the panel.
        yield _section("Context", self._context())
        if row:
            yield _section("The dialogue before", self._previous_dialogue(document, row))

    def _messages(self, document: Document) -> Iterator[str]:
        layers = [document.layer] if self._space.blind else document.layers.values()
        for layer in layers:
            parts = layer.parts_of(self._editor.dialogue) if layer.origin.assigned else ()
            messages = joined_messages(part.messages for part in parts)
            yield _section(f"Messages, {layer.name}", (_text(str(each)) for each in messages))

    def _pins(self) -> Iterator[str]:
        names = self._cursor.outline.names
        for pin in self._editor.dialogue.pins[:_MOST_CHANGES]:
            what = "forbidden" if pin.forbid else _text(pin.label or "pinned")
            yield f"{names.unit(pin.source)} → {names.unit(pin.target)} {what}"
        yield self._actions(model_unpin="Lift all")

    def _context(self) -> Iterator[str]:
        """The features of the selected EDU's turn, and then the dialogue's."""
        dialogue, units = self._editor.dialogue, self._cursor.units()
        if units and units[0] in dialogue.position:
            edu = dialogue.edus[dialogue.position[units[0]]]
            yield from _pairs(tuple(pair for pair in edu.context if pair not in act_of(edu)))
        yield from _pairs(tuple(pair for pair in dialogue.features if pair[0] != NOTE))

    def _previous_dialogue(self, document: Document, row: int) -> Iterator[str]:
        earlier = document.dialogues[row - 1]
        yield _link(
            "earlier:", "Hide its last turns" if self._shows_previous else "Show its last turns"
        )
        if self._shows_previous:
            if earlier.game != self._editor.dialogue.game:
                yield _quiet("It is from another game.")
            for edu, turn in list(zip(earlier.edus, earlier.turns, strict=True))[-12:]:
                if turn > earlier.turns[-1] - _EARLIER_TURNS:
                    yield f"{_quiet(edu.speaker)} {_text(edu.text)}"

    def _corrections(self, document: Document) -> Iterator[str]:
        dialogue, layer = self._editor.dialogue, document.layer
        originals, found = layer.originals(dialogue), changes_in(layer, dialogue)
        yield self._actions(dialogue_revert="Revert to the original" if originals else "Remove it")
        for change in islice(found, _MOST_CHANGES):
            present = change.after and change.kind != "dialogue"
            now = self._mention(change.id, change.after) if present else _text(change.after)
            was = f'<s class="quiet">{_text(change.before)}</s> ' if change.before else "+ "
            yield was + now
        if more := sum(1 for _ in found):
            yield _quiet(f"and {more:,} more")
