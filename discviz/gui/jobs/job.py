"""A job: one piece of work off the GUI thread, with progress, a result and one way to cancel it."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from discviz.analysis.study import Study
from discviz.base.errors import Cancelled, DiscvizError
from discviz.base.progress import Progress, wake_waiters
from discviz.discourse.layers import Layer
from discviz.gui.jobs.processes import Call, Pool

_CLOSING_SECONDS = 3


@dataclass(eq=False)
class Job:
    """A job's callbacks and state. Start it through `Jobs`. Callbacks run on the GUI thread."""

    done: Callable[[Any], object] | None = None
    failed: Callable[[str], object] | None = None
    """Gets the error's message. Without this callback, the user is shown it."""
    title: str = ""
    """A job with a title has a progress bar in the status bar, and a button that cancels it."""
    lasting: bool = False
    """The job writes a file, and so goes on when another corpus is opened."""
    gives_way: bool = False
    """The job only fills spare time, and is cancelled as soon as another needs a process."""
    progressed: Callable[[], object] | None = None
    cancelled: Callable[[], object] | None = None
    discard: Callable[[Any], object] | None = None
    """Releases a result that came too late. It may run on any thread."""
    running: bool = field(default=False, init=False)
    percent: int | None = field(default=None, init=False)
    result: Any = field(default=None, init=False)
    _on_cancel: list[Callable[[], object]] = field(default_factory=list, init=False)
    _thread: threading.Thread | None = field(default=None, init=False)
    _lock: threading.Lock = field(default_factory=threading.Lock, init=False)

    def cancel(self) -> None:
        """The work stops at its next report, and neither `done` nor `failed` is called."""
        with self._lock:
            was_running, self.running = self.running, False
        if was_running:
            wake_waiters()
            self._drop_result()
            for react in tuple(self._on_cancel):
                react()
            if self.cancelled:
                self.cancelled()

    def _drop_result(self) -> None:
        with self._lock:
            result, self.result = self.result, None
        if self.discard and result is not None:
            self.discard(result)


class Jobs(QObject):
    """Starts jobs, from the GUI thread. Each has a thread of its own, so none waits in a queue."""

    changed = Signal(object)
    """A job has started, made progress or ended."""
    failed = Signal(str)
    _called = Signal(object)

    def __init__(self, parent: QObject | None = None, *, synchronous: bool = False) -> None:
        """`synchronous` is for tests: each job is then finished before its start returns."""
        super().__init__(parent)
        self.synchronous = synchronous
        self.layers: tuple[Layer, ...] = ()
        """What `on_study` works on."""
        self.running: list[Job] = []
        self._threads: set[threading.Thread] = set()
        self._pool, self._study = Pool(), Study()
        self._closed = False
        self._called.connect(self._call, Qt.ConnectionType.QueuedConnection)

    def on_thread(self, job: Job, work: Callable[[Progress], Any], after: Job | None = None) -> Job:
        """Run `work`, on a file or a single dialogue, in a thread. Its inputs must be frozen.

        The job `after` is cancelled, and this one waits until that has really stopped.
        """
        earlier = after and after._thread
        if after:
            after.cancel()
        if self._closed:
            return job
        job.running = True
        job._on_cancel.append(partial(self._end, job))
        self.running.append(job)
        self.changed.emit(job)
        if self.synchronous:
            self._run(job, work, None, self._call)
            return job
        arguments = job, work, earlier, self._called.emit
        job._thread = threading.Thread(
            target=self._run, args=arguments, name="discviz", daemon=True
        )
        self._threads = {job._thread, *(each for each in self._threads if each.is_alive())}
        job._thread.start()
        return job

    def in_process(self, job: Job, function: Callable[..., Any], *arguments: object) -> Job:
        """`function(*arguments, progress)` in another process, as it would slow the painting."""
        return self._remote(job, Call(function, arguments, None))

    def on_study(self, job: Job, function: Callable[..., Any], *arguments: object) -> Job:
        """`function(study, *arguments, progress)` in another process, over the present layers."""
        return self._remote(job, Call(function, arguments, self.layers))

    def _remote(self, job: Job, call: Call) -> Job:
        for spare in [other for other in self.running if other.gives_way]:
            spare.cancel()
        if self.synchronous:
            self._study.layers = {layer.name: layer for layer in call.layers or ()}
            study = () if call.layers is None else (self._study,)
            return self.on_thread(job, partial(call.function, *study, *call.arguments))
        job._on_cancel.append(partial(self._pool.cancel, call))
        return self.on_thread(job, partial(self._pool.run, call))

    def cancel(self, *, lasting_too: bool = False) -> None:
        for job in tuple(self.running):
            if lasting_too or not job.lasting:
                job.cancel()

    def close(self) -> None:
        self._closed = True
        self.cancel(lasting_too=True)
        self._pool.close()
        for thread in self._threads:
            thread.join(_CLOSING_SECONDS)

    def _run(
        self,
        job: Job,
        work: Callable[[Progress], Any],
        earlier: threading.Thread | None,
        on_gui_thread: Callable[[Callable[[], None]], object],
    ) -> None:
        def progress(done: int, total: int) -> None:
            if not job.running:
                raise Cancelled
            if (percent := 100 * done // total if total else None) != job.percent:
                job.percent = percent
                on_gui_thread(partial(self._report, job))

        error = None
        try:
            if earlier:
                earlier.join()
            progress(0, 0)
            job.result = work(progress)
        except Exception as caught:
            error = caught
        if job.running:
            on_gui_thread(partial(self._deliver, job, error))
        else:
            job._drop_result()

    def _call(self, function: Callable[[], None]) -> None:
        function()

    def _report(self, job: Job) -> None:
        if job.running:
            self.changed.emit(job)
            if job.progressed:
                job.progressed()

    def _end(self, job: Job) -> None:
        job.running = False
        # A job that has ended may be started again.
        job._on_cancel.clear()
        self.running.remove(job)
        self.changed.emit(job)

    def _deliver(self, job: Job, error: Exception | None) -> None:
        if not job.running:
            return
        self._end(job)
        if isinstance(error, DiscvizError):
            (job.failed or self.failed.emit)(str(error))
        elif error:
            if job.failed:
                job.failed(f"unexpected error: {error!r}")
            raise error
        elif job.done:
            job.done(job.result)
