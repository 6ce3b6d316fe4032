"""Immutable dialogues, their labels and scores, and edits as pure functions.

A *dialogue* is EDUs in reading order, with CDUs and *relations* over them; all these are its
*parts*. A *link* is an edge between two EDUs, by position. An *inventory* is a set of labels. A
*layer* is one person's or one parser's dialogues. The *lead* is who hands out work to annotators.

A project stores its words once, in five modules that build on each other:

- `lines`: a *line* is a message or turn, a *voice* is who says it, and an EDU is *pieces* of lines.
- `line_versions` makes a new *version* of one line, as when it is retyped.
- `text` holds all lines, grouped in *transcripts*, as opened and as corrected.
- `overlap` finds which EDUs of two layers share words.
- `propagation` carries new versions of lines into a layer's dialogues.
"""
