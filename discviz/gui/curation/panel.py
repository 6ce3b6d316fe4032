"""The question at hand with its answers, over the dialogue's other questions."""

from html import escape

from PySide6.QtCore import Qt, QUrl
from PySide6.QtWidgets import QListWidget, QTextBrowser, QWidget

from discviz.base.direction import isolated
from discviz.base.words import counted, shortened
from discviz.gui.common.boxes import hbox, vbox
from discviz.gui.common.widgets import bold, named, plain_label
from discviz.gui.curation.curator import Curator
from discviz.gui.workspace.workspace import Workspace
from discviz.team.curation.ballot import Ballot, Question
from discviz.team.curation.display import Option, notes_at, options_of, question_title

_IDLE = "Nothing is being curated here. Choose Team ▸ Curate."
_LONGEST_QUOTE = 90


class CurationPanel(QWidget):
    """A click on a name takes that answer. The keyboard stays with the picture."""

    def __init__(self, workspace: Workspace, curator: Curator, buttons: list[QWidget]) -> None:
        super().__init__()
        self._space, self._curator = workspace, curator
        self._options: list[Option] = []
        self.heading, self.quote = bold(plain_label()), plain_label(quiet=True)
        self.answers = named(QTextBrowser(openLinks=False), "Answers")
        self.questions = named(QListWidget(), "Questions in this dialogue")
        self.total = plain_label(quiet=True)
        for widget in (self.answers, self.questions, *buttons):
            widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.questions.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        vbox(
            self,
            self.heading,
            self.quote,
            (self.answers, 3),
            hbox(*buttons),
            (self.questions, 2),
            self.total,
            margins=(6, 6, 6, 4),
        )
        self.answers.anchorClicked.connect(self._take)
        self.questions.clicked.connect(lambda at: self._visit(at.row()))
        curator.changed.connect(self._refresh)
        self._refresh()

    def _take(self, link: QUrl) -> None:
        self._curator.take(self._options[int(link.toString())].people[0])

    def _visit(self, row: int) -> None:
        if ballot := self._curator.ballot:
            self._curator.show(ballot.questions[row])

    def _refresh(self) -> None:
        ballot, question = self._curator.ballot, self._curator.question
        self._show_question(ballot, question)
        self.questions.clear()
        total = ""
        if ballot:
            self.questions.addItems(
                [
                    f"{'○' if it.open else '✓'}  {question_title(ballot, it)}"
                    for it in ballot.questions
                ]
            )
            self.questions.setCurrentRow(ballot.questions.index(question) if question else -1)
            everywhere = sum((self._space.questions or {}).values())
            total = f"{counted(len(ballot.open), 'question')} open here"
            total += "" if self._curator.counting else f", {everywhere:,} in all"
        self.total.setText(total)

    def _show_question(self, ballot: Ballot | None, question: Question | None) -> None:
        picture, heading, quote = self._space.presenter.picture, _IDLE, ""
        self._options, parts = [], []
        if ballot and question and picture:
            heading = question_title(ballot, question) + ("" if question.open else " (settled)")
            quote = f"“{shortened(ballot.gold.edus[question.edu].text, _LONGEST_QUOTE)}”"
            self._options = options_of(ballot, question, picture)
            numbers = {name: number for number, name in enumerate(ballot.work, 1)}
            for index, (people, text, notes, held) in enumerate(self._options):
                who = ",  ".join(f"{numbers[name]} · {name}" for name in people)
                link = f'<a href="{index}"><b>{escape(who)}</b></a>{"  ✓ in gold" if held else ""}'
                parts.append("\n".join([link, *(escape(isolated(it)) for it in (text, *notes))]))
        elif ballot:
            heading = "No question here" if ballot.work else "Nobody has finished this dialogue"
            quote = f"Only {next(iter(ballot.work))} has done it." if len(ballot.work) == 1 else ""
        if ballot and (notes := notes_at(ballot, self._curator.row)):
            parts.append("\n".join(["<b>Notes</b>", *map(escape, map(isolated, notes))]))
        self.answers.setHtml("".join(f'<p style="white-space: pre-wrap">{it}</p>' for it in parts))
        self.heading.setText(heading)
        self.quote.setText(quote)
