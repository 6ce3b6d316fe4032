"""Settings for garbage collection and threads. In a user's script, only the pause is used."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager


def prepare_process() -> None:
    """Call before NumPy is imported. Child processes inherit the limit on threads."""
    # A corpus is millions of lasting objects, which the default pace walks again and again.
    # Collections of the young ones must stay short, since they hold up the window.
    gc.set_threshold(10_000, 4, 500)
    # The matrices are small: more threads only spin, and take the window's core.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@contextmanager
def collector_paused() -> Iterator[None]:
    """Pause collection while making many objects without cycles, which it would walk in vain."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@contextmanager
def lasting_objects() -> Iterator[None]:
    """Pause collection while reading a corpus, and make later collections skip its objects."""
    with collector_paused():
        yield
        gc.freeze()
