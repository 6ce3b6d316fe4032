"""Making one gold layer out of several people's.

A *point* is something to decide about a gold dialogue: where a stretch of text is cut, which CDUs
start at an EDU, which links enter it, or its acts. Each person's *answer* is a set of *items*,
stated in gold's own EDUs. A point on which too few agree is a *question*, until it is *settled*.
A *ballot* has all the answers on one dialogue, and a *view* is one person's work in gold's EDUs.
"""
