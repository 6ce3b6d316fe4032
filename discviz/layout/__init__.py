"""From a picture to shapes, in either view and without Qt; and figures made of those shapes.

A *picture* is what is to be drawn: a dialogue, and its graph in each *lane*. A lane's *content* is
its *edges* (links) and *groups* (CDUs), styled but not yet placed. A *view* is the transcript or
the graph. Laying a picture out gives a *scene*, with a *strip* for the text and for each lane. In a
strip, a *unit* is a placed EDU or CDU and a *route* a placed link, whose label stands in a *pill*.
A *figure* is a page of *shapes*, which the window and every file format draw alike.

Lengths are in pixels, at 96 to the inch. An *ink* is the name of a colour in the theme. A
*position* counts a dialogue's EDUs from 0.
"""
