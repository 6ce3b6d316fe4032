"""The picture on screen.

A *scene* is a picture laid out as shapes, with a *column* for the text and for each lane. In the
graph view each column scrolls in a *pane*. A *draft* is a quick scene of only the links in sight.
The *surface* is the part of the widget on which the scene is painted. *Highlights* are drawn over
the scene and never exported; a *hint* is a highlight that names a key beside a unit. A *gesture*
lasts from a press of the mouse to its release.

`Viewport` scrolls and zooms, `Display` extends it to paint, and `Canvas` adds the mouse.
"""
