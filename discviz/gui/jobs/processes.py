"""The processes that run corpus-wide jobs. Each keeps the layers that it was sent."""

import multiprocessing
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import count
from multiprocessing.connection import wait
from typing import Any

from discviz.base.errors import Cancelled, DiscvizError, logged
from discviz.base.progress import Progress, stopped
from discviz.discourse.layers import Layer
from discviz.workbench import server

_BATCH = 50
"""Pickling holds the interpreter, so dialogues cross in parts."""
_PATIENCE = 0.8
"""Seconds that a job may hold up another. Starting a process for the other costs about as much."""
_GRACE = 2.0
"""Seconds after which a process that goes on with a cancelled job is killed."""
_MOST_IDLE = 2
_numbers = count()


@dataclass(eq=False)
class Call:
    """A job's work. The function must be importable, and its arguments and answer picklable."""

    function: Callable[..., Any]
    arguments: tuple[object, ...]
    layers: tuple[Layer, ...] | None
    """None for a function that takes no study."""
    number: int = field(default_factory=_numbers.__next__)
    cancelled: bool = False


class _Process:
    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        (self._pipe, far_end), (heard, self.cancels) = context.Pipe(), context.Pipe(duplex=False)
        self.process = context.Process(target=server.serve, args=(far_end, heard), daemon=True)
        self.process.start()
        far_end.close()
        heard.close()
        self._sent: dict[str, Layer] = {}
        self._started = False
        self.call: Call | None = None
        self.since = 0.0
        self.deadline = threading.Timer(_GRACE, self.process.kill)

    def run(self, call: Call, progress: Progress) -> Any:
        if not self._started:
            # On Windows, the pipe of a process that is killed while it starts is never closed.
            wait([self._pipe, self.process.sentinel])
            if not self._pipe.poll():
                raise EOFError
            self._started = self._pipe.recv()
        if call.layers is not None:
            self._share(call.layers)
        studies = call.layers is not None
        self._pipe.send(("run", call.number, call.function, call.arguments, studies))
        while True:
            match self._pipe.recv():
                case ("progress", done, total):
                    # The process hears of a cancellation by itself, and must be heard out.
                    stopped(progress, done, total)
                case ("done", value):
                    return value
                case ("failed", error):
                    raise error

    def _share(self, layers: tuple[Layer, ...]) -> None:
        """After an edit, only the corrections cross."""
        changed = []
        for layer in layers:
            if (sent := self._sent.get(layer.name)) is layer:
                continue
            header = replace(layer.opened, dialogues=(), sources={})
            if not sent or sent.opened is not layer.opened:
                for start in range(0, len(layer.opened.dialogues), _BATCH):
                    self._pipe.send(("dialogues", layer.opened.dialogues[start : start + _BATCH]))
                self._pipe.send(("opened", layer.name, header))
            changed.append(replace(layer, opened=header))
        self._sent = {layer.name: layer for layer in layers}
        self._pipe.send(("layers", list(self._sent), changed))

    def end(self) -> None:
        self.deadline.cancel()
        self.process.kill()
        self.process.join()


class Pool:
    """A job takes a free process, or starts one if the others are busy with long work."""

    def __init__(self) -> None:
        self._processes: list[_Process] = []
        self._changed = threading.Condition()

    def run(self, call: Call, progress: Progress) -> Any:
        """On the job's thread."""
        process = self._take(call)
        try:
            return process.run(call, progress)
        except (EOFError, OSError) as error:
            process.end()
            raise DiscvizError("The background process stopped; try again.") from error
        finally:
            self._release(process)

    def _take(self, call: Call) -> _Process:
        with self._changed:
            while not call.cancelled:
                # The oldest process has the most to reuse.
                free = [it for it in self._processes if not it.call and it.process.is_alive()]
                patience = max((it.since for it in self._processes if it.call), default=-_PATIENCE)
                patience += _PATIENCE - time.monotonic()
                if not free and patience > 0:
                    self._changed.wait(patience)
                    continue
                if not free:
                    free.append(_Process())
                    self._processes += free
                free[0].call, free[0].since = call, time.monotonic()
                return free[0]
        raise Cancelled

    def _release(self, process: _Process) -> None:
        with self._changed:
            process.call = None
            process.deadline.cancel()
            idle = [it for it in self._processes if not it.call and it.process.is_alive()]
            for spare in [
                it for it in self._processes if not it.call and it not in idle[:_MOST_IDLE]
            ]:
                self._processes.remove(spare)
                spare.end()
            self._changed.notify_all()

    def cancel(self, call: Call) -> None:
        with self._changed:
            call.cancelled = True
            for process in (it for it in self._processes if it.call is call):
                with logged(OSError):
                    process.cancels.send(call.number)
                # It is about to be free, and so worth waiting for.
                process.since = time.monotonic()
                process.deadline = threading.Timer(_GRACE, process.process.kill)
                process.deadline.daemon = True
                process.deadline.start()
            self._changed.notify_all()

    def close(self) -> None:
        with self._changed:
            for process in self._processes:
                process.end()
