"""Work off the GUI thread. On each channel one request runs, and only the newest answers."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from discviz.base.errors import Cancelled, DiscvizError
from discviz.base.progress import Progress

T = TypeVar("T")


@dataclass(eq=False)
class _Request:
    channel: str
    work: Callable[[Progress], Any]
    done: Callable[[Any], object]
    failed: Callable[[str], object] | None
    progress: Progress | None


class Worker(QObject):
    """One thread. Call from the GUI thread; callbacks run there too."""

    failed = Signal(str)
    """A `DiscvizError` in a request that has no `failed` of its own."""
    _answered = Signal(object, object, object)
    _progressed = Signal(object, int, int)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._newest: dict[str, _Request] = {}
        self._waiting: dict[str, _Request] = {}
        self._changed = threading.Condition()
        self._closed = False
        self._thread: threading.Thread | None = None
        self._answered.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        self._progressed.connect(self._report, Qt.ConnectionType.QueuedConnection)

    def submit(
        self,
        channel: str,
        work: Callable[[Progress], T],
        done: Callable[[T], object],
        *,
        failed: Callable[[str], object] | None = None,
        progress: Progress | None = None,
    ) -> None:
        """Run `work`, which must use frozen inputs only, in place of the channel's last request."""
        if self._closed:
            return
        with self._changed:
            request = _Request(channel, work, done, failed, progress)
            self._newest[channel] = self._waiting[channel] = request
            self._changed.notify()
        if self._thread is None:
            self._thread = threading.Thread(target=self._serve, name="discviz", daemon=True)
            self._thread.start()

    def cancel(self, channel: str | None = None) -> None:
        """Stop the channel's request, or all. None of its callbacks will run."""
        with self._changed:
            for name in self.channels if channel is None else [channel]:
                self._newest.pop(name, None)
                self._waiting.pop(name, None)

    @property
    def channels(self) -> list[str]:
        """Those with an answer still to come."""
        return list(self._newest)

    def busy(self, channel: str | None = None) -> bool:
        return bool(self._newest) if channel is None else channel in self._newest

    def close(self) -> None:
        self.cancel()
        with self._changed:
            self._closed = True
            self._changed.notify()
        if self._thread:
            self._thread.join()

    def _wanted(self, request: _Request) -> bool:
        return self._newest.get(request.channel) is request

    def _serve(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting or self._closed)
                if self._closed:
                    return
                request = self._waiting.pop(next(iter(self._waiting)))
            self._run(request)

    def _run(self, request: _Request) -> None:
        shown = -1

        def progress(done: int, total: int) -> None:
            nonlocal shown
            if not self._wanted(request):
                raise Cancelled
            percent = 100 * done // total if total else 0
            if request.progress and percent != shown:
                shown = percent
                self._progressed.emit(request, done, total)

        try:
            self._answered.emit(request, request.work(progress), None)
        except Exception as error:
            self._answered.emit(request, None, error)

    def _report(self, request: _Request, done: int, total: int) -> None:
        if request.progress and self._wanted(request):
            request.progress(done, total)

    def _deliver(self, request: _Request, value: object, error: Exception | None) -> None:
        if not self._wanted(request):
            return
        del self._newest[request.channel]
        if error is None:
            request.done(value)
        elif isinstance(error, DiscvizError):
            (request.failed or self.failed.emit)(str(error))
        else:
            if request.failed:
                request.failed(f"unexpected error: {error!r}")
            raise error
