"""The rows of the corpus list.

The model filters and sorts them itself, since a Qt proxy would call into Python for each row.
"""

from collections import defaultdict

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt
from PySide6.QtGui import QFont

from discviz.base.direction import isolated
from discviz.discourse.dialogue import Dialogue, game_of
from discviz.gui.common.rows import Index, Role
from discviz.gui.common.theme import ink
from discviz.gui.common.widgets import tooltip
from discviz.gui.workspace.workspace import Workspace

COLUMNS = {
    "Dialogue": "Its place in its game, and its first words. A third click on a heading restores "
    "the corpus's order",
    "EDUs": "Elementary discourse units",
    "CDUs": "Complex discourse units",
    "F1": "Its link or labelled F1, as chosen in the Decoder panel",
    "Change": "In that F1, from the preset or from your baseline",
    "Open": "The questions that are still to be settled",
    "Done": "✓ reviewed, • in progress",
}
EDUS, CDUS, F1, CHANGE, OPEN, DONE = range(1, len(COLUMNS))
_F1_TITLES = {"link": "Link F1", "labelled": "Lab. F1"}
_STATES = {"untouched": "", "in progress": "•", "reviewed": "✓"}
_TOP = QModelIndex()


class DialogueRows(QAbstractTableModel):
    """The edited layer's dialogues, filtered, and either sorted or under their games."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self.entries: list[Dialogue | str] = []
        """An entry for each row. A string is the name of the game whose dialogues follow."""
        self.rows: dict[str, int] = {}
        self._numbers_in_game: dict[str, int] = {}
        self._column, self._descending = -1, False
        workspace.listed.connect(self._rebuild)
        workspace.filtered.connect(self._rebuild)
        workspace.rows_replaced.connect(self._follow_edit)
        workspace.totals.changed.connect(lambda: self._follow_figures(F1))
        workspace.totals.compared.connect(lambda: self._follow_figures(CHANGE))
        workspace.counted.connect(lambda: self._follow_figures(OPEN))

    @property
    def dialogues(self) -> list[Dialogue]:
        return [entry for entry in self.entries if not isinstance(entry, str)]

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.entries)

    def columnCount(self, parent: Index = _TOP) -> int:
        return len(COLUMNS)

    def flags(self, index: Index) -> Qt.ItemFlag:
        heading = index.isValid() and isinstance(self.entries[index.row()], str)
        return Qt.ItemFlag.NoItemFlags if heading else super().flags(index)

    def title(self, column: int) -> str:
        return _F1_TITLES[self._workspace.measure] if column == F1 else list(COLUMNS)[column]

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> object:
        if orientation != Qt.Orientation.Horizontal:
            return None
        if role == Role.ToolTipRole:
            return list(COLUMNS.values())[section]
        if role != Role.DisplayRole:
            return None
        if section == self._column:
            return self.title(section).removesuffix("s") + ("▾" if self._descending else "▴")
        return self.title(section)

    def data(self, index: Index, role: int = 0) -> object:
        dialogue, column = self.entries[index.row()], index.column()
        if isinstance(dialogue, str):
            return _heading(dialogue if column == 0 else "", role)
        if role not in _DIALOGUE_ROLES or not (document := self._workspace.document):
            return None
        if role == Role.TextAlignmentRole:
            return _RIGHT if column else None
        if role == Role.ToolTipRole:
            opening = "\n".join(edu.text[:80] for edu in dialogue.edus[:3])
            return tooltip(f"{dialogue.id} ({document.state(dialogue.id)})\n{opening}")
        if column == 0:
            words = " ".join(edu.text[:60] for edu in dialogue.edus[:6] if not edu.event)
            return f"{self._numbers_in_game[dialogue.id]}  {isolated(' '.join(words.split()))}"
        if column == DONE:
            return _STATES[document.state(dialogue.id)]
        value = self._value(dialogue, column)
        if value is None:
            return ""
        if column == CHANGE:
            return f"{value:+.2f}".replace("-", "−") if value else ""
        return f"{value:.2f}" if column == F1 else str(value)

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._column, self._descending = column, order == Qt.SortOrder.DescendingOrder
        self._rebuild()

    def _value(self, dialogue: Dialogue, column: int) -> float | None:
        space = self._workspace
        if column == F1:
            score = space.totals.score
            return score.f1[space.measure].get(dialogue.id) if score else None
        if column == CHANGE:
            return space.totals.gains.get(dialogue.id)
        if column == OPEN:
            return (space.questions or {}).get(dialogue.id) or None
        if column == DONE and space.document:
            return list(_STATES).index(space.document.state(dialogue.id))
        return len(dialogue.edus if column == EDUS else dialogue.cdus)

    def _rank(self, dialogue: Dialogue) -> tuple[bool, float]:
        """Dialogues with no figure come last, whichever way the list runs."""
        value = self._value(dialogue, self._column)
        return (value is None) != self._descending, value or 0

    def _sorted(
        self, games: dict[str, list[Dialogue]], dialogues: list[Dialogue]
    ) -> dict[str, list[Dialogue]]:
        # A column without figures may be hidden, and then nobody could undo its order.
        if self._column > 0 and any(self._value(d, self._column) is not None for d in dialogues):
            listed = (dialogue for game in games.values() for dialogue in game)
            return {"": sorted(listed, key=self._rank, reverse=self._descending)}
        if self._column == 0:
            by = -1 if self._descending else 1
            return {name: games[name][::by] for name in sorted(games, key=str.casefold)[::by]}
        return games

    def _rebuild(self) -> None:
        document, shown = self._workspace.document, self._workspace.shown
        dialogues = document.dialogues if document else []
        games = _by_game(dialogues)
        self._numbers_in_game = {
            d.id: place for game in games.values() for place, d in enumerate(game, 1)
        }
        games = {
            name: [d for d in game if shown is None or d.id in shown]
            for name, game in games.items()
        }
        games = self._sorted(games, dialogues)
        self.beginResetModel()
        self.entries = []
        for name, game in games.items():
            self.entries += [name, *game] if name and game else game
        self.rows = {it.id: row for row, it in enumerate(self.entries) if not isinstance(it, str)}
        self.endResetModel()

    def _follow_edit(self, start: int, removed: int, added: int) -> None:
        document = self._workspace.document
        dialogue = document.dialogues[start] if document and removed == added == 1 else None
        if dialogue and dialogue.id in self.rows:
            row = self.rows[dialogue.id]
            self.entries[row] = dialogue
            self.dataChanged.emit(self.index(row, 0), self.index(row, DONE))
        else:
            self._rebuild()

    def _follow_figures(self, column: int) -> None:
        if self._column == column:
            self._rebuild()
        elif self.entries:
            self.dataChanged.emit(self.index(0, column), self.index(len(self.entries) - 1, column))


def _by_game(dialogues: list[Dialogue]) -> dict[str, list[Dialogue]]:
    """The dialogues by game. If no game has more than one, all are in one group without a name."""
    games: dict[str, list[Dialogue]] = defaultdict(list)
    for dialogue in dialogues:
        games[game_of(dialogue)].append(dialogue)
    return {"": dialogues} if len(games) == len(dialogues) else games


def _heading(text: str, role: int) -> object:
    if role == Role.FontRole:
        font = QFont()
        font.setBold(True)
        return font
    if role in (Role.BackgroundRole, Role.ForegroundRole):
        return ink("band" if role == Role.BackgroundRole else "text")
    return {Role.DisplayRole: text, Role.ToolTipRole: tooltip(text)}.get(Role(role))


_DIALOGUE_ROLES = frozenset(map(int, (Role.DisplayRole, Role.ToolTipRole, Role.TextAlignmentRole)))
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
