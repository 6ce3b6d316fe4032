"""Python functions in the window: choosing one, asking before one runs, and scoring again."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QFileSystemWatcher, QObject
from PySide6.QtWidgets import QInputDialog, QWidget

from discviz.gui.common import choose
from discviz.gui.window import MainWindow
from discviz.systems.functions.in_file import FileFunction
from discviz.systems.functions.naming import Code, functions_in
from discviz.systems.system import System

TIP = "Decode the scores that a function of yours gives each dialogue"


def choose_function(parent: QWidget, use: Callable[[str], object]) -> None:
    """Ask for a Python file and a function in it. The file is read, but not yet run."""
    if not (path := choose.existing(parent, "Choose a Python file", "Python files (*.py)")):
        return
    text = "The function that scores a dialogue. Choosing it runs the file."
    name, agreed = QInputDialog.getItem(parent, path.name, text, functions_in(path))
    if agreed:
        use(str(Code(path, name.strip())))


class Functions(QObject):
    """Runs the functions that the lanes name, once the user has agreed to each."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window, self._space = window, window.workspace
        self._allowed: set[Code] = set()
        """What the user has chosen or agreed to since the window opened. It is never stored."""
        self.running: list[FileFunction] = []
        self._banner_texts: dict[str, str] = {}
        self._watcher = QFileSystemWatcher(self)
        self._watcher.fileChanged.connect(self._show_problems)
        # A function can fail only during a job, so look for failures whenever a job changes.
        self._space.jobs.changed.connect(self._show_problems)
        self._space.opened.connect(self._release_all)
        self._space.lineup_changed.connect(self._follow_lineup)

    def interrupt(self) -> None:
        for function in self.running:
            function.interrupt()

    def score_again(self) -> None:
        self._start({function.code: FileFunction(function.code) for function in self.running})

    def _start(self, functions: Mapping[Code, FileFunction]) -> None:
        """Give each of these functions to the systems that name its code."""

        def started(system: System) -> System:
            function = functions.get(system.code) if system.code else None
            return replace(system, function=function) if function else system

        self._space.set_lineup(self._space.lineup.with_each_system(started))

    def _release_all(self) -> None:
        for function in self.running:
            function.release()
        self.running, self._banner_texts = [], {}

    @property
    def _not_started(self) -> list[Code]:
        systems = self._space.lineup.systems.values()
        return [system.code for system in systems if system.code and not system.function]

    def _follow_lineup(self) -> None:
        if again := [code for code in self._not_started if code in self._allowed]:
            # A preset that names the function in use goes on with its scores.
            known = {function.code: function for function in self.running}
            code = again[0]
            # So that a function whose file has gone is not tried for ever. It is added back below.
            self._allowed.remove(code)
            self._window.commands.attempt(
                lambda: self._start({code: known.get(code) or FileFunction(code)})
            )
        before = self.running
        functions = (system.function for system in self._space.lineup.systems.values())
        self.running = [each for each in dict.fromkeys(functions) if isinstance(each, FileFunction)]
        for function in set(before) - set(self.running):
            function.release()
        self._allowed.update(function.code for function in self.running)
        if watched := self._watcher.files():
            self._watcher.removePaths(watched)
        for function in self.running:
            self._watcher.addPath(str(function.code.file))
        self._ask_consent()
        self._show_problems()

    def _ask_consent(self) -> None:
        if not self._not_started:
            self._window.banners.post("consent", "", {})
            return
        code = self._not_started[0]
        question = (
            f"A lane's scores come from Python code: {code.function} in {code.file}. "
            "It can do all that you can on this computer, so run it only if you trust it."
        )
        attempt = self._window.commands.attempt
        run = partial(attempt, lambda: self._start({code: FileFunction(code)}))
        self._window.banners.post("consent", question, {"Run it": run})

    def _show_problems(self, *_: object) -> None:
        changed = [
            f"{function.code.file.name} has changed. The scores shown are from before."
            for function in self.running
            if function.outdated
        ]
        failures = [function.failure for function in self.running if function.failure]
        again = {"Score again": partial(self._window.commands.attempt, self.score_again)}
        for key, texts in (("changed", changed), ("function", failures)):
            # The same text is not posted twice, so that a dismissed banner stays away.
            if (text := " ".join(dict.fromkeys(texts))) != self._banner_texts.get(key):
                self._banner_texts[key] = text
                self._window.banners.post(key, text, again, urgent=True)
