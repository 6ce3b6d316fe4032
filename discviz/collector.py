"""The garbage collector's pace in discviz's own processes. The library leaves it alone."""

import gc


def collect_seldom() -> None:
    """A corpus is millions of lasting objects, which the default pace walks again and again."""
    gc.set_threshold(20_000, 10, 100)
