"""The dialog in which lanes are grouped as the seeds of a system."""

from collections.abc import Sequence

from PySide6.QtWidgets import QDialogButtonBox, QFormLayout, QLineEdit, QScrollArea, QWidget

from discviz.analysis.lineup import Lineup, guessed_groups
from discviz.base.words import shortened
from discviz.gui.common.boxes import vbox
from discviz.gui.common.widgets import Dialog, named, ok_and_cancel, plain_label

_HELP = (
    "Lanes with the same system name are its seeds. They share one set of decoder settings: the "
    "subject's if it is one of them, or else the first one's. A lane with a name is compared even "
    "while it is unticked, and so takes no room in the picture."
)


class SeedsDialog(Dialog):
    """A field for each lane but the reference."""

    def __init__(self, parent: QWidget, lineup: Lineup, files: Sequence[str]) -> None:
        """`files` names the lanes that hold a parser's output."""
        super().__init__(parent, "Systems and seeds")
        self._files = [name for name in files if name != lineup.reference]
        self.fields: dict[str, QLineEdit] = {}
        page = QWidget()
        form = QFormLayout(page)
        for lane in lineup.lanes:
            if lane.name != lineup.reference:
                field = named(QLineEdit(lane.group), f"System of {lane.name}")
                alone = lane.shown or lane.name == lineup.judged
                field.setPlaceholderText("A system by itself" if alone else "Not compared")
                form.addRow(plain_label(shortened(lane.name, 40), wrap=False), field)
                self.fields[lane.name] = field
        area = QScrollArea(widgetResizable=True)
        area.setWidget(page)
        buttons = ok_and_cancel(self)
        self.guess = buttons.addButton("&Group by name", QDialogButtonBox.ButtonRole.ResetRole)
        self.guess.setToolTip("Take files that differ only in their last number as seeds")
        self.guess.setAutoDefault(False)
        self.guess.clicked.connect(self._guess)
        vbox(self, plain_label(_HELP), area, buttons)
        self.resize(480, min(600, page.sizeHint().height() + 160))

    def _guess(self) -> None:
        for name, group in guessed_groups(self._files).items():
            self.fields[name].setText(group)

    def grouped(self, lineup: Lineup) -> Lineup:
        """The lineup with the groups that were typed."""
        return lineup.grouped({name: field.text().strip() for name, field in self.fields.items()})
