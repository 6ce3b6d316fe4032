"""A user's Python function as a scorer.

A *text* is a dialogue without its annotation, which is all that a function is given. Each text is
scored once, and the scores are kept in memory only. A callable runs in the caller's process. A
function that is named as `FILE.py:FUNCTION` runs in a process of its own.
"""
