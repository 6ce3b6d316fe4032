"""The messages between lead and annotator, and the banners that say what is waiting."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import pairwise
from typing import get_args

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QComboBox, QLineEdit

from discviz.base.direction import isolated
from discviz.base.words import counted, shortened, some
from discviz.discourse.dialogue import Dialogue
from discviz.discourse.messages import FROM_ANNOTATOR, Message, MessageKind
from discviz.gui.common.actions import Action
from discviz.gui.common.widgets import named, plain_label
from discviz.gui.editing.dialogs import Form
from discviz.gui.window import MainWindow
from discviz.gui.workspace.document import Document
from discviz.team import messaging
from discviz.team.people import handed_to

_CHOICES: dict[MessageKind, str] = {
    "sent back": "Send it back, to be done again",
    "answered": "Only answer",
    "withdrawn": "Withdraw it",
    "assigned": "Reassign it",
}


class NoteDialog(Form):
    """Asks for a note, and calls `take` with it. An error from that is shown to the user."""

    def __init__(self, window: MainWindow, title: str, take: Callable[[str], object]) -> None:
        def done() -> None:
            take(self.note.text())

        super().__init__(window, title, lambda: window.commands.attempt(done))
        self.note = named(QLineEdit(), "Note")
        self.form.addRow("&Note", self.note)
        self.form.addRow(self.buttons)
        self.note.setFocus()


class SendBackDialog(NoteDialog):
    """Asks what to tell which of the dialogue's `holders`. It could go to one of the `others`."""

    def __init__(
        self,
        window: MainWindow,
        title: str,
        holders: Sequence[str],
        others: Sequence[str],
        take: Callable[[Sequence[str], MessageKind, str, str], object],
    ) -> None:
        def done(note: str) -> None:
            people, kind = self.person.currentData(), self.kind.currentData()
            take(people, kind, self.recipient.currentText(), note)

        super().__init__(window, title, done)
        self.person, self.kind = named(QComboBox(), "Person"), named(QComboBox(), "What to do")
        for name in holders:
            self.person.addItem(name, [name])
        if len(holders) > 1:
            self.person.addItem("Each of them", list(holders))
        for kind, words in _CHOICES.items():
            self.kind.addItem(words, kind)
        self.recipient = named(QComboBox(editable=True), "Reassign to")
        self.recipient.addItems(list(others))
        self.recipient.setEnabled(False)
        self.kind.currentIndexChanged.connect(
            lambda: self.recipient.setEnabled(self.kind.currentData() == "assigned")
        )
        rows = {"&Whose": self.person, "&Do": self.kind, "&To": self.recipient}
        for row, (name, box) in enumerate(rows.items()):
            self.form.insertRow(row, name, box)
        self.form.insertRow(4, plain_label("It reaches them with the next hand-out.", quiet=True))
        for first, second in pairwise([*rows.values(), self.note, self.buttons]):
            self.setTabOrder(first, second)


class Messages(QObject):
    """Writes and shows messages. In a hand-out the user is the annotator, and else the lead."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window, self._space = window, window.workspace
        self._posted: dict[str, str] = {}
        self._read: set[Message] = set()
        self._space.opened.connect(self._posted.clear)
        for signal in (self._space.edited, self._space.view_changed):
            signal.connect(self._refresh)

    @property
    def _document(self) -> Document:
        assert self._space.document
        return self._space.document

    def holders(self) -> list[str]:
        """The people who were handed the dialogue on screen, first those who wait for the lead."""
        dialogue, layers = self._space.dialogue, handed_to(self._space.layers.values())
        parts = {it.name: it.parts_of(dialogue) for it in layers} if dialogue else {}

        def rank(name: str) -> tuple[bool, bool, bool]:
            status = messaging.status_of(parts[name][0])
            edited = self._document.project.edited
            return status not in FROM_ANNOTATOR, status == "withdrawn", name != edited

        return sorted(filter(parts.__getitem__, parts), key=rank)

    # Writing

    def tell_lead(self, kind: MessageKind) -> None:
        def take(note: str) -> None:
            project = self._document.project
            self._document.edit(messaging.tell, self._space.dialogue, kind, project.who, note)
            self._window.say("The lead sees that when you return this project.")

        title = "Ask the lead" if kind == "asked" else "Skip this dialogue, and say why"
        dialog = NoteDialog(self._window, title, take)
        if kind == "asked":
            dialog.require(dialog.note)
        dialog.open()

    def tell_annotator(self) -> None:
        dialogue, project, holders = self._space.dialogue, self._document.project, self.holders()
        assert dialogue

        def take(people: Sequence[str], kind: MessageKind, recipient: str, note: str) -> None:
            state = project.state
            for name in people:
                if kind == "assigned":
                    edit = messaging.reassign(state, name, dialogue, recipient, project.who, note)
                else:
                    edit = messaging.tell(state, name, dialogue, kind, project.who, note)
                state = edit.state
            title = edit.title if len(people) == 1 else messaging.title_of(kind, some(people, 6))
            self._document.commit(edit._replace(title=title))

        others = [it.author for it in handed_to(project.layers.values()) if it.name not in holders]
        names = holders, list(dict.fromkeys(others))
        dialog = SendBackDialog(self._window, dialogue.id, *names, take)
        if messaging.status_of(project.layers[holders[0]].parts_of(dialogue)[0]) == "asked":
            dialog.kind.setCurrentText(_CHOICES["answered"])
        dialog.open()

    # What is waiting

    def _for_user(self) -> list[tuple[str, Dialogue]]:
        """Each dialogue that waits for the user, with the words that the banner has for it."""
        document = self._document
        waiting = messaging.waiting(document.layers.values())
        if not document.project.is_handout:
            mine = (it for it in waiting if it.for_lead and not self._space.blind)
            return [(f"{it.status} by {it.layer}", it.dialogue) for it in mine]
        # The answer on a finished dialogue only waits to be read.
        unread = (it for it in waiting if not (it.dialogue.done and it.last in self._read))
        from_lead = [(it.status, it.dialogue) for it in unread if not it.for_lead]
        rest = (each for each in document.dialogues if not (each.done or messaging.status_of(each)))
        return [*from_lead, *(("to do", each) for each in rest)]

    def next(self) -> None:
        layer, shown = self._document.layer, self._space.dialogue
        parts = (part for _, each in self._for_user() for part in layer.parts_of(each)[:1])
        ids = list(dict.fromkeys(part.id for part in parts))
        if not ids:
            self._window.say("Nothing is waiting for you here.")
            return
        place = ids.index(shown.id) + 1 if shown and shown.id in ids else 0
        self._space.go(ids[place % len(ids)])
        self._window.canvas.setFocus()

    def _refresh(self) -> None:
        if self._space.document and self._space.dialogue:
            self._post_messages(self._space.dialogue)
            self._post_counts()

    def _post_messages(self, dialogue: Dialogue) -> None:
        document, is_annotator = self._document, self._document.project.is_handout
        layers = handed_to([document.layer] if self._space.blind else document.layers.values())
        parts = (part for it in layers if it.with_messages for part in it.parts_of(dialogue)[:1])
        wanted = get_args(MessageKind) if is_annotator else FROM_ANNOTATOR
        last = [each.messages[-1] for each in parts if messaging.status_of(each) in wanted]
        self._read.update(last)
        text = "  ".join(isolated(shortened(str(each), 300)) for each in last)
        buttons = {"Answer…": self._window.commands["team.send_back"].trigger}
        self._post("message", text, {} if is_annotator or self._space.blind else buttons)

    def _post_counts(self) -> None:
        commands, project = self._window.commands, self._document.project
        counts = Counter(words for words, _ in self._for_user())
        listed = some([f"{number:,} {words}" for words, number in counts.items()], 5)
        sentences = [f"Waiting for you: {listed}."] if counts else []
        buttons = {"Go to the next": commands["team.next"].trigger} if counts else {}
        unsent = [it for it in messaging.waiting(project.layers.values()) if it.is_new]
        if project.is_handout and not counts:
            sentences.append("Nothing is left to do. Send this project back to the lead.")
        elif unsent and not (project.is_handout or self._space.blind):
            people = some(list(dict.fromkeys(it.layer for it in unsent)))
            sentences.append(f"Not yet handed out: {counted(len(unsent), 'message')} for {people}.")
            buttons["Hand out…"] = commands["team.hand_out"].trigger
        self._post("waiting", " ".join(sentences), buttons)

    def _post(self, key: str, text: str, buttons: Mapping[str, Callable[[], object]]) -> None:
        """A banner that was dismissed stays away until it has something else to say."""
        if self._posted.get(key) != text:
            self._posted[key] = text
            self._window.banners.post(key, text, buttons)


def install(window: MainWindow) -> None:
    space, messages = window.workspace, Messages(window)
    act = partial(Action, menu="Team", enabled=lambda: space.dialogue)
    window.commands.add(
        act(
            "team.send_back",
            "&Send back, answer, withdraw or reassign…",
            messages.tell_annotator,
            keys=["B"],
            tip="This dialogue, with a note for whoever has it",
            enabled=lambda: not space.blind and messages.holders(),
            on_canvas=True,
        ),
        act(
            "annotator.ask",
            "&Ask the lead…",
            partial(messages.tell_lead, "asked"),
            keys=["Shift+N"],
            tip="Flag this dialogue with a question",
            on_canvas=True,
        ),
        act(
            "annotator.skip",
            "&Skip this dialogue…",
            partial(messages.tell_lead, "skipped"),
            keys=["Ctrl+Shift+K"],
        ),
        act(
            "team.next",
            "Ne&xt that waits for you",
            messages.next,
            keys=["Ctrl+Shift+N"],
            enabled=lambda: handed_to(space.layers.values()),
        ),
    )
