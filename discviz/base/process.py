"""How discviz's own processes are set up. The library leaves its host's process alone."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager


def prepare_process() -> None:
    """Call before NumPy is imported. Child processes inherit the limit on threads."""
    # A corpus is millions of lasting objects, which the default pace walks again and again.
    gc.set_threshold(20_000, 10, 100)
    # The matrices are small: more threads only spin, and take the window's core.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@contextmanager
def lasting_objects() -> Iterator[None]:
    """For reading corpora, which live long and hold no cycles: collections would only walk them."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
