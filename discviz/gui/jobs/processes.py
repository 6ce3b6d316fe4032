"""The processes that run corpus-wide jobs. Each keeps the layers that it was sent."""

import pickle
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from discviz.base.child import Child, ChildEnded
from discviz.base.errors import Cancelled, DiscvizError
from discviz.base.progress import Progress
from discviz.discourse.layers import Layer
from discviz.workbench import server

_BATCH = 50
"""Pickling holds the interpreter, so dialogues are sent in parts."""
_PATIENCE = 0.8
"""Seconds that a job may hold up another. Starting a process for the other costs about as much."""
_MOST_IDLE = 2


@dataclass(eq=False)
class Call:
    """A job's work. The function must be importable, and its arguments and answer picklable."""

    function: Callable[..., Any]
    arguments: tuple[object, ...]
    layers: tuple[Layer, ...] | None
    """None for a function that takes no study."""
    cancelled: bool = False


class _Process:
    def __init__(self) -> None:
        self.child = Child()
        self._sent: dict[str, Layer] | None = None
        """The layers that the process has. None until it has started."""
        self.call: Call | None = None
        self.since = 0.0
        """When the present call began."""

    def run(self, call: Call, progress: Progress) -> Any:
        if self._sent is None:
            self.child.call(server.start)
            self._sent = {}
        if call.layers is None:
            return self.child.call(call.function, *call.arguments, progress=progress)
        self._share({layer.name: layer for layer in call.layers}, self._sent)
        return self.child.call(server.on_study, call.function, *call.arguments, progress=progress)

    def _share(self, layers: dict[str, Layer], sent: dict[str, Layer]) -> None:
        """Send the layers that the process lacks. After an edit, only the corrections are sent."""
        changed, opened = [], {}
        for name, layer in layers.items():
            if sent.get(name) is layer:
                continue
            if name not in sent or sent[name].opened is not layer.opened:
                dialogues = layer.opened.dialogues
                starts = range(0, len(dialogues), _BATCH)
                opened[name] = [pickle.dumps(dialogues[at : at + _BATCH]) for at in starts]
            changed.append(replace(layer, opened=replace(layer.opened, dialogues=(), sources={})))
        if changed or list(layers) != list(sent):
            self.child.call(server.keep_layers, list(layers), changed, opened)
        self._sent = layers


class Pool:
    """A job takes a free process, or starts one if the others are busy with long work."""

    def __init__(self) -> None:
        self._processes: list[_Process] = []
        self._changed = threading.Condition()

    def run(self, call: Call, progress: Progress) -> Any:
        """Runs on the job's thread, and waits for the answer."""
        process = self._take(call)
        try:
            return process.run(call, progress)
        except ChildEnded as error:
            raise DiscvizError("The background process stopped; try again.") from error
        finally:
            self._release(process)

    def _take(self, call: Call) -> _Process:
        with self._changed:
            while not call.cancelled:
                free = self._free()
                starts = [process.since for process in self._processes if process.call]
                wait = max(starts) + _PATIENCE - time.monotonic() if starts else 0
                if not free and wait > 0:
                    self._changed.wait(wait)
                    continue
                if not free:
                    free.append(_Process())
                    self._processes += free
                # The oldest process has the most to reuse.
                free[0].call, free[0].since = call, time.monotonic()
                return free[0]
        raise Cancelled

    def _free(self) -> list[_Process]:
        return [each for each in self._processes if not each.call and each.child.alive]

    def _release(self, process: _Process) -> None:
        with self._changed:
            process.call = None
            kept = self._free()[:_MOST_IDLE]
            for spare in [each for each in self._processes if not each.call and each not in kept]:
                self._processes.remove(spare)
                spare.child.end()
            self._changed.notify_all()

    def cancel(self, call: Call) -> None:
        with self._changed:
            call.cancelled = True
            for process in (each for each in self._processes if each.call is call):
                process.child.cancel()
                # This process is about to be free, which is sooner than a new one would start.
                process.since = time.monotonic()
            self._changed.notify_all()

    def close(self) -> None:
        with self._changed:
            for process in self._processes:
                process.child.end()
