"""Settling the annotators' disagreements, one key each."""
