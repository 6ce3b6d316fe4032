"""Progress bars in the status bar, each with a button that cancels its work."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QHBoxLayout, QProgressBar, QSizePolicy, QToolButton, QWidget

from discviz.base.progress import Progress
from discviz.gui.common.widgets import named, plain_label
from discviz.gui.workspace.worker import Worker


class Activity(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Preferred)
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(0, 0, 0, 0)
        self._tasks: dict[tuple[Worker, str], tuple[QWidget, QProgressBar]] = {}
        # Work that ends before the first tick is never shown.
        self._tick = QTimer(self, interval=200)
        self._tick.timeout.connect(self._sweep)

    def track(self, title: str, worker: Worker, channel: str) -> Progress:
        """Show the channel's request while it lasts. Pass the answer as its `progress`."""
        key = worker, channel
        if key not in self._tasks:
            task = QWidget(self)
            task.setVisible(False)
            bar = named(QProgressBar(maximum=0), title)
            bar.setMaximumWidth(160)
            bar.setMaximumHeight(16)
            cancel = named(QToolButton(), f"Cancel {title}")
            cancel.setText("Cancel")
            cancel.clicked.connect(lambda: worker.cancel(channel))
            row = QHBoxLayout(task)
            row.setContentsMargins(0, 0, 0, 0)
            for widget in (plain_label(title, wrap=False), bar, cancel):
                row.addWidget(widget)
            self._row.addWidget(task)
            self._tasks[key] = task, bar
            self._tick.start()

        def progress(done: int, total: int) -> None:
            if key in self._tasks:
                self._tasks[key][1].setMaximum(100 if total else 0)
                self._tasks[key][1].setValue(100 * done // total if total else 0)

        return progress

    def _sweep(self) -> None:
        for (worker, channel), (task, _) in list(self._tasks.items()):
            task.setVisible(worker.busy(channel))
            if not worker.busy(channel):
                del self._tasks[worker, channel]
                task.deleteLater()
        if not self._tasks:
            self._tick.stop()
