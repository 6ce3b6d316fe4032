"""Wording that messages share."""


def counted(count: int, noun: str) -> str:
    """`1 EDU`, `3,392 EDUs`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
