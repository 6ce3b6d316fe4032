"""Immutable dialogues, their labels and scores, and edits as pure functions."""
