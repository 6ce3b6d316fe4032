"""A user's Python function as a scorer.

A `Function` gives each dialogue's scores once and keeps them, in memory only. A callable runs in
the caller's process. One that is named as `FILE.py:FUNCTION` runs in a process of its own.
"""
