"""Choosing the lanes: which layers and systems are shown, edited and judged."""
