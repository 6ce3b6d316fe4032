"""Finding where the spans of one text lie in a changed copy of it."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import pairwise

from discviz.discourse.dialogue import Span


class OffsetMap:
    """`anchors` are pairs of corresponding offsets. Between them, letters are aligned."""

    def __init__(self, old: str, new: str, anchors: Iterable[tuple[int, int]]) -> None:
        from rapidfuzz.distance import Levenshtein

        self.old, self.new = old, new
        rising = [(0, 0)]
        for here, there in (*anchors, (len(old), len(new))):
            if here >= rising[-1][0] and there >= rising[-1][1]:
                rising.append((here, there))
        # The runs of letters that stay or are replaced one for one: start, end and shift.
        runs = [
            (a + run.src_start, a + run.src_end, b + run.dest_start - a - run.src_start)
            for (a, b), (c, d) in pairwise(rising)
            for run in Levenshtein.opcodes(old[a:c], new[b:d])
            if run.tag in ("equal", "replace")
        ]
        ending = len(old), len(old), len(new) - len(old)
        self._starts, self._ends, self._shifts = zip((0, 0, 0), *runs, ending, strict=True)

    def __call__(self, start: int, end: int) -> Span:
        """The span in the new text. It is empty if all its letters have gone."""
        start, end = (min(max(offset, 0), len(self.old)) for offset in (start, end))
        first, last = bisect_right(self._ends, start), bisect_left(self._starts, end) - 1
        if first > last:
            left = right = self._ends[first - 1] + self._shifts[first - 1]
        else:
            left = max(start, self._starts[first]) + self._shifts[first]
            right = min(end, self._ends[last]) + self._shifts[last]
        was, now = self.old[start:end], self.new[left:right]
        if was.strip() and not now.strip():
            # A deleted span goes right after the word before, to keep it out of the next turn.
            return (len(self.new[:left].rstrip()),) * 2
        if was == was.strip():
            right = left + len(now.rstrip())
            left = right - len(now.strip())
        # A span that held whole words takes in the letters that were added to them.
        floor = self._ends[first - 1] + self._shifts[first - 1]
        ceiling = self._starts[last + 1] + self._shifts[last + 1]
        while floor < left < right and _in_word(self.new, left) and not _in_word(self.old, start):
            left -= 1
        while left < right < ceiling and _in_word(self.new, right) and not _in_word(self.old, end):
            right += 1
        return left, right


def _in_word(text: str, offset: int) -> bool:
    return 0 < offset < len(text) and text[offset - 1 : offset + 1].isalnum()
