"""Held-out runs and the papers' tables."""
