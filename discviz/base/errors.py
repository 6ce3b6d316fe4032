"""The errors that discviz raises on purpose."""


class DiscvizError(Exception):
    """Bad input, or a request that cannot be met. The message is one line, fit for a user."""


class Cancelled(DiscvizError):
    """The user, or a newer request, stopped the work."""

    def __init__(self, message: str = "cancelled") -> None:
        super().__init__(message)
