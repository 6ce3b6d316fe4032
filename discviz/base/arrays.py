"""Names for NumPy's arrays, and the steps on them that work on a whole corpus needs.

A *run* is a stretch of neighbouring entries, such as those of one dialogue.
"""

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.intp]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]


def starts_of(lengths: Indices) -> Indices:
    """Where each run starts, when runs of these lengths follow each other."""
    starts: Indices = lengths.cumsum() - lengths
    return starts


def owners_of(lengths: Indices) -> Indices:
    """For each entry, the number of its run."""
    return np.arange(len(lengths)).repeat(lengths)


def ranges(starts: Indices, lengths: Indices) -> Indices:
    """The positions in these runs, one run after the other."""
    shifts = (starts - starts_of(lengths)).repeat(lengths)
    return shifts + np.arange(len(shifts))


def ranks_among_equals(edus: Indices) -> Indices:
    """For each entry, how many earlier ones name the same EDU. Entries are in order of dialogue."""
    # NumPy sorts 16 bits far faster. EDUs with the same low 16 bits lie in different dialogues,
    # and a stable sort keeps them apart.
    order = np.argsort(edus.astype(np.uint16), kind="stable")
    ranked = np.empty_like(order)
    ranked[order] = ranks(edus[order])
    return ranked


def found_in(ordered: Indices, keys: Indices) -> tuple[Indices, Mask]:
    """Each key's place in a sorted array, and whether it is there at all."""
    places = np.searchsorted(ordered, keys)
    return places, np.append(ordered, -1)[places] == keys


def firsts(ordered: Indices) -> Mask:
    """Which entries of a sorted array differ from the one before."""
    firsts = np.ones(len(ordered), bool)
    firsts[1:] = ordered[1:] != ordered[:-1]
    return firsts


def ranks(ordered: Indices) -> Indices:
    """For each entry of a sorted array, how many equal entries come before it."""
    places = np.arange(len(ordered))
    return places - np.maximum.accumulate(places * firsts(ordered))


def among(keys: Indices, ordered: Indices) -> Mask:
    return found_in(ordered, keys)[1]


def distinct(keys: Indices) -> Indices:
    """The sorted keys without repeats. This is several times as quick as `np.unique`."""
    keys = np.sort(keys)
    return keys[firsts(keys)]
