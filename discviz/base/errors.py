"""The errors that discviz raises on purpose."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager


class DiscvizError(Exception):
    """Bad input, or a request that cannot be met. The message is one line, fit for a user."""


class Cancelled(Exception):
    """The user, or a newer request, stopped the work. Handlers of bad input must not catch it."""

    def __init__(self, message: str = "cancelled") -> None:
        super().__init__(message)


class WouldReplace(DiscvizError):
    """An export was refused, and would go ahead if told to replace what is there."""

    def __init__(self, place: object, example: object) -> None:
        super().__init__(
            f"{place}: holds different annotation, such as {example}; choose another place or "
            "layer, or replace it with --replace (in Python, replace=True)"
        )


@contextmanager
def logged(*kinds: type[Exception]) -> Iterator[None]:
    """Go on after a failure that the user need not hear of, and leave a line in the log."""
    try:
        yield
    except kinds as error:
        logging.getLogger("discviz").info("ignored: %r", error, stacklevel=3)
